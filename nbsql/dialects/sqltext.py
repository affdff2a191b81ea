"""What nbsql reads out of users' SQL, with SQLGlot. Where that fails, it assumes the worst.

No parser sees through a macro or a function, so the engines have checks of their own as well.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from nbsql.names import TableName

if TYPE_CHECKING:
    from sqlglot.tokens import Token  # type: ignore[attr-defined]

_QUERY = re.compile(
    r"(?>\s+|--[^\n]*|/\*.*?\*/)*(\(|(select|with|from|values)(?![\w$]))(?>\s+|--.*?\n|/\*.*?\*/)*[^./-]",
    re.IGNORECASE | re.DOTALL,
)
_WRITES = {"INSERT", "UPDATE", "DELETE", "MERGE"}
# These make a query costly to run again, or let it return other rows each time.
_UNREPEATABLE = {"DISTINCT", "FETCH", "GROUP_BY", "JOIN", "LIMIT", "ORDER_BY", "TABLE_SAMPLE"}
_PLAIN_BEFORE_PARENTHESIS = {
    *("and", "as", "else", "from", "in", "not", "or", "select", "then", "when", "where"),
    *("abs", "cast", "coalesce", "hash", "lower", "mod", "nullif", "read_parquet", "trim", "upper"),
}


def is_query(text: str) -> bool:
    """Whether a source was meant as a query. A table's name does not wait for SQLGlot's import."""
    return bool(_QUERY.match(text))


@dataclass(frozen=True)
class SqlText:
    text: str
    dialect: str
    """As SQLGlot names it."""

    @cached_property
    def _tokens(self) -> "list[Token]":
        """Empty where a quote or a comment does not end."""
        import sqlglot

        try:
            return sqlglot.tokenize(self.text, self.dialect)
        except sqlglot.errors.TokenError:
            return []

    @cached_property
    def _kinds(self) -> list[str]:
        return [token.token_type.name for token in self._tokens]

    def trimmed(self) -> "SqlText":
        """Without its closing semicolons and comments."""
        ends = [token.end for token in self._tokens if token.token_type.name != "SEMICOLON"]
        return SqlText(self.text[: ends[-1] + 1], self.dialect) if ends else self

    @property
    def is_enclosable(self) -> bool:
        """Whether all of it stays inside a pair of parentheses that is put around it."""
        kinds = self._kinds
        depths = list(accumulate((kind == "L_PAREN") - (kind == "R_PAREN") for kind in kinds))
        comments = (comment for token in self._tokens for comment in token.comments)
        # MySQL runs what stands in /*! … */.
        hides_code = self.dialect == "mysql" and any(c.startswith(("!", "M!")) for c in comments)
        is_balanced = bool(kinds) and min(depths) >= 0 and depths[-1] == 0
        return is_balanced and "SEMICOLON" not in kinds and not hides_code

    @property
    def writes(self) -> bool:
        """Whether a statement that changes rows follows or stands in a WITH clause."""
        kinds = self._kinds
        return any(
            before in ("L_PAREN", "R_PAREN")
            and kind in _WRITES
            and after not in ("L_PAREN", "R_PAREN", "COMMA", "ALIAS")
            and (after in ("INTO", "FROM") or "SET" in kinds)
            for before, kind, after in zip(kinds, kinds[1:], kinds[2:], strict=False)
        )

    @cached_property
    def _query(self) -> "list[Token]":
        """Some catalogs give a view's text with its CREATE VIEW … AS."""
        is_definition = self._kinds[:1] == ["CREATE"] and "ALIAS" in self._kinds
        return self._tokens[self._kinds.index("ALIAS") + 1 :] if is_definition else self._tokens

    @property
    def is_repeatable(self) -> bool:
        """Whether a query only picks rows and columns, so that each run is cheap and the same."""
        words = [(token.token_type.name, token.text.lower()) for token in self._query]
        return (
            bool(words)
            and _UNREPEATABLE.isdisjoint(self._kinds)
            and not any(
                (
                    kind == "L_PAREN"
                    and word.isidentifier()
                    and word not in _PLAIN_BEFORE_PARENTHESIS
                )
                or (word == "from" and kind == "STRING" and not following.endswith(".parquet"))
                or following == "sample"
                for (_, word), (kind, following) in pairwise(words)
            )
        )

    @property
    def words(self) -> set[str]:
        """Its names, keywords and texts, without their quotes."""
        return {token.text for token in self._query}

    @property
    def tables(self) -> set[TableName]:
        """Every name that may stand for a table. Some may be CTEs or files."""
        from sqlglot import Dialect, errors, exp

        try:
            trees = Dialect.get_or_raise(self.dialect).parser().parse(self._query, self.text)
        except (errors.SqlglotError, RecursionError):
            return self._all_names()
        names = set()
        for table in (table for tree in trees if tree for table in tree.find_all(exp.Table)):
            if table.name:
                names.add(TableName(table.name, table.db or None, table.catalog or None))
            else:  # a function, such as query_table('name')
                for text in (literal.name for literal in table.find_all(exp.Literal)):
                    inner = SqlText(text, self.dialect)
                    names |= inner.tables if is_query(text) else {TableName.parse(text)}
        return names

    def _all_names(self) -> set[TableName]:
        chains: list[list[str]] = []
        for before, token in pairwise(self._query):
            if before.text == "." and chains:
                chains[-1].append(token.text)
            elif token.text != ".":
                chains.append([token.text])
        return {TableName(*chain[::-1][:3]) for chain in chains if re.search(r"\w", chain[-1])}
