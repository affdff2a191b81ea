"""Spark SQL, whose plain tables have no transactions and can only be appended to."""

import re

from nbsql.columns import Family
from nbsql.dialects.base import Dialect

_MOST_STEPS = 12


class Spark(Dialect):
    name = "spark"
    title = "Spark"
    parser = "spark"
    macro_files = ("spark",)
    families = {
        Family.TEXT: r"string( collate \w+)?|(var)?char\(\d+\)",
        Family.INTEGER: r"tinyint|smallint|int|bigint",
        Family.NUMBER: r"float|double|decimal\(.*\)",
        Family.BOOLEAN: r"boolean",
        Family.DATE: r"date|time[\w()]*",
        Family.NULL: r"void",
    }
    zoned_types = "timestamp"
    fractions_vary = True
    raises_on_overflow = False
    tokenizes = True
    transactional_ddl = False
    savepoints = False
    updates_rows = False
    adds_columns_last = False
    max_columns = 10_000
    max_lookup_joins = 20  # each is a job, and a chain of 250 overflows the JVM's stack
    max_stage_terms = 250  # planning takes time with the square of the chained steps
    max_name_bytes = 128
    max_packed_groups = 60_000

    def _quote_identifier(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def _quote_text(self, text: str) -> str:
        # Spark would also substitute ${…} inside a literal.
        return "'" + re.sub(r"['\\$\0]", lambda found: f"\\u{ord(found[0]):04X}", text) + "'"

    def quickest_stage(self, terms: int, classes: int, columns: int) -> int:
        # About the bytes of Java that a column and a term take, of those that fence() explains.
        size = (7_000 - 45 * columns) // (115 * classes + 55)
        return size if size > 0 and terms <= size * _MOST_STEPS else terms

    def fence(self, select: str) -> str:
        # Spark makes one Java method of adjacent steps, and the JVM compiles none above 8,000
        # bytes. This hint ends the method. It merges no partitions, and moves no rows.
        return select.replace("SELECT", "SELECT /*+ COALESCE(1000000) */", 1)


SPARK = Spark()
