"""MySQL, and MariaDB."""

import re
from dataclasses import replace
from typing import ClassVar

from nbsql.columns import Column, Family
from nbsql.dialects.base import Dialect


class MySQL(Dialect):
    name = "mysql"
    title = "MySQL"
    parser = "mysql"
    macro_files: ClassVar[tuple[str, ...]] = ("mysql",)
    families = {
        Family.TEXT: r"LONGTEXT|VARCHAR\(\d+\)",
        Family.INTEGER: r"BIGINT",
        Family.NUMBER: r"FLOAT|DOUBLE|DECIMAL.*|BIGINT UNSIGNED",
        Family.DATE: r"DATE|(DATE)?TIME.*",
        Family.NULL: r"NULL",
    }
    zoned_types = r"TIMESTAMP\(6\)"
    fences_copy_rows = True
    transactional_ddl = False
    max_stages = 25  # MariaDB takes 64 CTEs
    max_name_bytes = 64
    max_comment = 2048
    adds_columns_last = False

    def _quote_identifier(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def _quote_text(self, text: str) -> str:
        # What a backslash means depends on sql_mode, and a view holds only 3-byte characters.
        if any(each in "\\\0" or each > "\uffff" for each in text):
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return super()._quote_text(text)

    def legal_name(self, name: str) -> str:
        name = "".join("_" if each == "\0" or each > "\uffff" else each for each in name)
        # A name cannot end in a space, and an alias loses the spaces and controls at its start.
        return re.sub(r"^[\0- \x7f]|\s\Z", "_", name)

    def fence(self, select: str) -> str:
        # A union is not merged into the query around it, and filters are still pushed into it.
        return self._fenced_by_union(select)

    def label_column(self, column: Column) -> Column:
        return replace(column, type=self.sql.timestamp) if self.is_zoned(column) else column


class MariaDB(MySQL):
    title = "MariaDB"
    macro_files = ("mysql", "mariadb")


MYSQL = MySQL()
MARIADB = MariaDB()
