"""DuckDB, the embedded default."""

from nbsql.columns import Family
from nbsql.dialects.base import Dialect


class DuckDB(Dialect):
    name = "duckdb"
    title = "DuckDB"
    parser = "duckdb"
    macro_files = ("duckdb",)
    is_embedded = True
    families = {
        Family.TEXT: r"VARCHAR|ENUM\(.*\)",
        Family.INTEGER: r"U?(TINYINT|SMALLINT|INTEGER)|BIGINT",
        Family.NUMBER: r"FLOAT|DOUBLE|DECIMAL\([\d, ]+\)|U?HUGEINT|UBIGINT",
        Family.BOOLEAN: r"BOOLEAN",
        Family.DATE: r"DATE|TIME[\w ]*",
        Family.NULL: r'"?NULL"?',
    }
    zoned_types = "TIMESTAMP WITH TIME ZONE"
    ranks_rows_by = "lateral_on_number"  # correlating on every input is 20 times slower
    pays_by_operator = True
    has_list_functions = True
    pays_for_nulls = True
    raises_on_overflow = False
    tokenizes = True
    savepoints = False
    comments_apart = True
    max_columns = 20_000
    max_lookup_joins = 40  # setting them up takes time with the square of their number
    max_scans = 8
    rows_that_repay_planning = 200

    def _quote_text(self, text: str) -> str:
        return super()._quote_text(text).replace("\0", "' || chr(0) || '")


DUCKDB = DuckDB()
