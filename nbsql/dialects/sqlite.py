"""SQLite, in which any column can hold any type."""

from nbsql.columns import Family
from nbsql.dialects.base import Dialect


class SQLite(Dialect):
    name = "sqlite"
    title = "SQLite"
    parser = "sqlite"
    macro_files = ("sqlite",)
    is_embedded = True
    families = {
        Family.BOOLEAN: r"BOOL(EAN)?",
        Family.DATE: r"DATE|(DATE)?TIME.*",
        Family.INTEGER: r".*INT.*",
        Family.TEXT: r".*(CHAR|CLOB|TEXT).*",
        Family.NUMBER: r".*(REAL|FLOA|DOUB|NUMERIC|DECIMAL).*",
        Family.OTHER: r"JSONB?|UUID",
        Family.NULL: r".*",  # the values decide
    }
    fractions_vary = True
    fences_copy_rows = True
    typed_columns = False
    max_columns = 2000
    max_name_bytes = 10_000

    def _quote_text(self, text: str) -> str:
        return super()._quote_text(text).replace("\0", "' || char(0) || '")

    def fence(self, select: str) -> str:
        # LIMIT would also stop filters. A union with a row that has no FROM stops only flattening.
        return self._fenced_by_union(select)


SQLITE = SQLite()
