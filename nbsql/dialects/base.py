"""How to write SQL for an engine. Each overrides what differs, here and in sql/dialects/."""

import math
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Literal

from nbsql.columns import Column, Family
from nbsql.dialects.templates import Templates
from nbsql.names import TableName
from nbsql.terms import Value

# Texts, names and comments, and then what parts a SELECT's columns.
_PUNCTUATION = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--.*|[(),]|\bFROM\b""")


class Dialect:
    name: ClassVar[str]
    title: ClassVar[str]
    parser: ClassVar[str]
    """SQLGlot's name for its dialect."""
    macro_files: ClassVar[tuple[str, ...]]
    """The files in sql/dialects/ that override default.sql, later ones winning."""
    may_be_pooled: ClassVar[bool] = False
    """Whether a pooler may give each transaction another session."""

    is_embedded: ClassVar[bool] = False
    """Whether a database is a file."""

    families: ClassVar[Mapping[Family, str]]
    """For each family, a pattern that matches the names of its types."""

    zoned_types: ClassVar[str] = ""
    """A pattern that matches its types for instants."""

    fractions_vary: ClassVar[bool] = False
    """Whether its versions spell some fractions in different ways."""

    ranks_rows_by: ClassVar[Literal["lateral", "lateral_on_number", "window"]] = "window"
    """How the ranked plan reaches one row's scores.

    lateral: they are computed in a subquery that is correlated with the row.
    lateral_on_number: the same subquery only reads them, by a row number.
    window: they are partitioned by a row number, for engines that cannot correlate a LIMIT.
    """

    pays_by_operator: ClassVar[bool] = False
    """Whether the cost lies in the number of operators, which makes it pay to merge lookups
    and to sum numeric terms as one inner product."""

    has_list_functions: ClassVar[bool] = False
    """Whether it can compute with a list of scores in each row."""

    pays_for_nulls: ClassVar[bool] = False
    """Whether arithmetic is much quicker on columns that hold no NULL."""

    fences_copy_rows: ClassVar[bool] = False
    """Whether a fence costs a copy of every column that passes it."""

    raises_on_overflow: ClassVar[bool] = True
    """Whether arithmetic on doubles can fail, where IEEE 754 would give infinity or zero."""

    typed_columns: ClassVar[bool] = True
    """Whether all values of a column have its type."""

    tokenizes: ClassVar[bool] = False
    """Whether it can split text into words."""

    transactional_ddl: ClassVar[bool] = True
    """Whether a rollback undoes CREATE and ALTER. If not, they commit what is pending."""

    savepoints: ClassVar[bool] = True
    """Whether a failed statement can be undone without the rest of its transaction."""

    comments_apart: ClassVar[bool] = False
    """Whether a new table's or column's comment takes a statement of its own."""

    adds_columns_last: ClassVar[bool] = True
    """Whether a column that a user adds always comes after the others."""

    updates_rows: ClassVar[bool] = True
    """Whether it has UPDATE and DELETE."""

    views_follow_log: ClassVar[bool] = False
    """Whether a view looks up the current version, because replacing it would wait for readers."""

    max_columns: ClassVar[int] = 1600
    max_stage_terms: ClassVar[int] = 50
    """How many terms one SELECT adds. SQLite and MySQL stop at about 60 tables in a join."""
    max_stages: ClassVar[int] = 100
    """How many chained steps of the pivoted plan it can plan."""
    max_lookup_joins: ClassVar[int | None] = None
    """How many lookups a query may join one by one, if any more can be read from maps."""
    rows_that_repay_planning: ClassVar[float] = math.inf
    """With this many training rows for each term or class, a query that is slow to plan and quick
    to run is the better one."""
    max_auto_pivoted_terms: ClassVar[int] = 5_000
    """The features times classes up to which the pivoted plan is the faster one."""
    max_comment: ClassVar[int] = 1_000_000
    max_name_bytes: ClassVar[int] = 255
    max_scans: ClassVar[int] = 1
    """How many scans that count levels are best put in one statement."""
    max_packed_groups: ClassVar[int] = 20_000
    """How many groups one GROUP BY over several features may have before it slows down."""

    @cached_property
    def templates(self) -> Templates:
        return Templates(self)

    @property
    def sql(self) -> Any:
        """The macros of sql/dialects/."""
        return self.templates.expressions

    def render(self, template: str, /, **variables: object) -> str:
        return self.templates.render(template, variables)

    def quote(self, name: str | TableName) -> str:
        if isinstance(name, TableName):
            return ".".join(self.quote(part) for part in name.parts)
        return self._quote_identifier(name)

    def _quote_identifier(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def literal(self, value: object) -> str:
        if isinstance(value, Value):
            return value.sql
        if isinstance(value, str):
            return self._quote_text(value)
        if isinstance(value, float):
            assert math.isfinite(value)
            # Without an exponent, 0.1 would be a DECIMAL.
            return repr(float(value)) + ("" if "e" in repr(float(value)) else "e0")
        assert value is None or isinstance(value, int)
        return "NULL" if value is None else str(int(value))

    def _quote_text(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def level(self, value: Value) -> str:
        """The text that stands for a value as a level or label. NULL where it is missing."""
        return str(self.sql.level(self.sql.groupable(value.sql, value.family), value.family))

    def number(self, value: Value) -> str:
        """A column of numbers or booleans as a double."""
        return str(self.sql.number(value.sql, value.family))

    def legal_name(self, name: str) -> str:
        """The nearest column name that the engine takes, length aside."""
        return name.replace("\0", "_")

    def quickest_stage(self, terms: int, classes: int, columns: int) -> int:
        """How many of these terms a step of the pivoted plan should add, beside these columns."""
        return terms

    def fence(self, select: str) -> str:
        """Keep the planner from pasting these columns' expressions into each of their uses.

        A filter on the query's result must still reach the source.
        """
        return select

    def _fenced_by_union(self, select: str) -> str:
        depth, columns = 0, 1
        for found in _PUNCTUATION.findall(select):
            depth += (found == "(") - (found == ")")
            if depth == 0 and found == "FROM":
                break
            columns += depth == 0 and found == ","
        return str(self.sql.fenced(select, columns))

    def family(self, type_name: str) -> Family:
        for family, pattern in self.families.items():
            if re.fullmatch(pattern, type_name, re.IGNORECASE | re.DOTALL):
                return family
        return Family.OTHER

    def is_single(self, column: Column) -> bool:
        """Whether it holds 4-byte floats."""
        return column.family is Family.NUMBER and column.type.upper() == self.sql.single != ""

    def is_zoned(self, column: Column) -> bool:
        """Whether it holds instants, which each session shows in its own time zone."""
        return bool(self.zoned_types and re.fullmatch(self.zoned_types, column.type, re.I))

    def label_column(self, column: Column) -> Column:
        """The target, with the type that predicted labels get."""
        return column
