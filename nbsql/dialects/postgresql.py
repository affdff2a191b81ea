"""PostgreSQL."""

import re
from dataclasses import replace

from nbsql.columns import Column, Family
from nbsql.dialects.base import Dialect


class PostgreSQL(Dialect):
    name = "postgresql"
    title = "PostgreSQL"
    parser = "postgres"
    macro_files = ("postgresql",)
    may_be_pooled = True
    families = {
        Family.TEXT: r'text|citext|name|"char"|bpchar|character( varying)?(\(\d+\))?',
        Family.INTEGER: r"smallint|integer|bigint",
        Family.NUMBER: r"real|double precision|numeric(\(.*\))?",
        Family.BOOLEAN: r"boolean",
        Family.DATE: r"date|time(stamp)?(\(\d\))? with(out)? time zone",
    }
    zoned_types = r"timestamp(\(\d\))? with time zone"
    ranks_rows_by = "lateral"
    tokenizes = True
    comments_apart = True
    views_follow_log = True
    max_name_bytes = 63
    max_packed_groups = 16_000  # what the default work_mem holds

    def _quote_text(self, text: str) -> str:
        quoted = super()._quote_text(text)
        # This form means the same whatever standard_conforming_strings is.
        return "E" + quoted.replace("\\", "\\\\") if "\\" in text else quoted

    def fence(self, select: str) -> str:
        # OFFSET 0 would also stop filters and parallel workers. A set-returning function does not,
        # and this one is folded away once it has done its job.
        return select.replace("SELECT", "SELECT NULL + generate_series(1, 1) AS _fence,", 1)

    def label_column(self, column: Column) -> Column:
        # A view's column cannot change its type, not even from varchar(5) to varchar(10).
        unsized = re.sub(r"^(character varying|numeric)\(.*\)$", r"\1", column.type)
        return replace(column, type=re.sub(r"^character\(\d+\)$", "bpchar", unsized))


class _WithoutWords(PostgreSQL):
    title = "PostgreSQL without ICU or UTF-8"
    tokenizes = False


POSTGRESQL = PostgreSQL()
WITHOUT_WORDS = _WithoutWords()
