"""The little that nbsql reads out of SQL text: names, the tables in a query, and its form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

_TOKEN = re.compile(
    r"""(?P<comment> --[^\n]* | /\*.*?\*/ )
      | '(?:[^']|'')*' | "(?:[^"]|"")*" | `(?:[^`]|``)*` | [\w$]+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_QUERY_OPENERS = {"select", "with", "from", "values", "("}
_ENDS_FROM = {"select", "where", "group", "having", "order", "window", "qualify", "limit"}
# These make a query costly to run again, or let it return other rows each time.
_UNREPEATABLE = {"distinct", "fetch", "group", "join", "limit", "order", "sample", "tablesample"}
_PLAIN_BEFORE_PARENTHESIS = {
    *("and", "as", "else", "from", "in", "not", "or", "select", "then", "when", "where"),
    *("abs", "cast", "coalesce", "hash", "lower", "mod", "nullif", "read_parquet", "trim", "upper"),
}


@dataclass(frozen=True)
class TableName:
    name: str
    schema: str | None = None
    catalog: str | None = None

    @classmethod
    def parse(cls, text: str) -> "TableName":
        """Read name, schema.name or catalog.schema.name. A part may be in double quotes."""
        part = r'"(?:[^"]|"")+"|[^.]+'
        if not re.fullmatch(rf"(?:{part})(?:\.(?:{part})){{0,2}}", text):
            return cls(text)
        return cls(*(_unquote(found) for found in re.findall(rf"({part})(?:\.|\Z)", text)[::-1]))

    @property
    def parts(self) -> list[str]:
        return [part for part in (self.catalog, self.schema, self.name) if part is not None]

    def __str__(self) -> str:
        return ".".join(self.parts)


def _unquote(word: str) -> str:
    mark = word[0]
    is_quoted = len(word) > 2 and mark in '"`' and word[-1] == mark
    return word[1:-1].replace(mark * 2, mark) if is_quoted else word


def _matches(sql: str) -> Iterator[re.Match[str]]:
    return (match for match in _TOKEN.finditer(sql) if not match["comment"])


def _tokens(sql: str) -> list[str]:
    return [match[0] for match in _matches(sql)]


def is_query(text: str) -> bool:
    words = _tokens(text)
    return len(words) > 1 and words[0].lower() in _QUERY_OPENERS and words[1] not in "./-"


def single_statement(sql: str) -> str | None:
    """The query without its closing semicolon and comments, or None if it is several."""
    matches = list(_matches(sql))
    while matches[-1][0] == ";":
        matches.pop()
    return None if any(match[0] == ";" for match in matches) else sql[: matches[-1].end()]


def is_one_expression(sql: str) -> bool:
    """Whether the text stays inside a pair of parentheses that is put around it."""
    tokens = _tokens(sql)
    depths = list(accumulate((token == "(") - (token == ")") for token in tokens))
    return bool(tokens) and ";" not in tokens and min(depths) >= 0 and depths[-1] == 0


def is_repeatable(sql: str) -> bool:
    """Whether a query only picks rows and columns, so that each run is cheap and the same."""
    words = [token.lower() for token in _tokens(sql)]
    start = next((i for i, word in enumerate(words) if word in ("select", "from")), 0)
    return _UNREPEATABLE.isdisjoint(words) and not any(
        (second == "(" and first.isidentifier() and first not in _PLAIN_BEFORE_PARENTHESIS)
        or (first == "from" and second.startswith("'") and not second.endswith(".parquet'"))
        for first, second in pairwise(words[start:])
    )


def tables_named(sql: str) -> set[TableName]:
    """Every name that stands where a table can. Some may be CTEs or functions."""
    tokens = [*_tokens(sql), ""]
    names = set()
    in_from = [False]  # one entry for each open parenthesis
    for index, token in enumerate(tokens[:-1]):
        word = token.lower()
        starts_item = word in ("from", "join") or (in_from[-1] and word in ",(")
        if word == "(":
            in_from.append(in_from[-1])
        elif word == ")":
            in_from = in_from[:-1] or [False]
        elif word == "from" or word in _ENDS_FROM:
            in_from[-1] = word == "from"
        if starts_item and re.match(r'[\w"`]', tokens[index + 1]):
            end = index + 2
            while tokens[end] == "." and end < index + 6:
                end += 2
            names.add(TableName(*map(_unquote, tokens[index + 1 : end : 2][::-1])))
    return names


def count_columns(select: str) -> int:
    """How many columns a SELECT lists."""
    depth, columns = 0, 1
    for token in _tokens(select):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token == "FROM":
            break
        columns += depth == 0 and token == ","
    return columns
