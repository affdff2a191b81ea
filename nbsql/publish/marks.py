"""The comment by which a table or a column tells that nbsql made it, and for which model.

It goes wherever its table goes, and writing it takes no right to the model tables.
"""

import re
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

from nbsql.columns import Column
from nbsql.errors import NbsqlError
from nbsql.ids import digest
from nbsql.names import TableName
from nbsql.store.log import Store

_MARK = re.compile(r"(?P<words>(?:Made|Added) by nbsql)(?: \((?P<fields>model=[^()]*)\))?")
# What parts the fields, and what some engine cannot hold in a comment.
_SPECIAL = re.compile(r"""[%=,;()'"\\*$\0-\x1f\U00010000-\U0010ffff]""")
TABLE, COLUMN = "Made by nbsql", "Added by nbsql"


@dataclass(frozen=True)
class Mark:
    """The marks of format 0001 have the words alone."""

    words: str
    model: str = ""
    model_id: str = ""
    store: tuple[str, ...] = ()
    """The schema and catalog of the model tables, unless they are beside this table."""
    question: str = ""
    closed: bool = False
    """Whether default privileges have been taken back."""
    columns: tuple[str, ...] = ()
    """Those of a table that nbsql made."""

    @classmethod
    def read(cls, words: str, comment: str | None) -> "Mark | None":
        found = _MARK.search(comment or "")
        if not found or found["words"] != words:
            return None
        pairs = (each.partition("=") for each in (found["fields"] or "").split("; "))
        fields = {name: tuple(map(unquote, text.split(","))) for name, _, text in pairs}
        model, model_id, question = (fields.get(n, [""])[0] for n in ("model", "id", "question"))
        store, columns = fields.get("store", ()), fields.get("columns", ())
        return cls(words, model, model_id, store, question, "closed" in fields, columns)

    @classmethod
    def of(cls, words: str, store: Store, model: str, model_id: str, table: TableName) -> "Mark":
        home = store.schema.name_of(table.name)
        place = () if home == table else tuple(home.parts[-2::-1] or ["main"])
        return cls(words, model, model_id, place)

    def __str__(self) -> str:
        fields = {
            **{"model": [self.model], "id": [self.model_id], "store": self.store},
            **{"question": [self.question], "closed": ["yes"] * self.closed},
            "columns": self.columns,
        }
        listed = (f"{name}={','.join(map(_escaped, v))}" for name, v in fields.items() if any(v))
        return f"{self.words} ({'; '.join(listed)})"

    def written_into(self, comment: str | None, limit: int) -> str:
        """A comment with this mark in it, and with what the user has written around the old one."""
        for mark in (self, replace(self, columns=(_digest(self.columns),))):
            text = _MARK.sub(str(mark), comment or self.words, count=1)
            if len(text) <= limit:
                break
        return text

    def own_columns(self, names: Sequence[str]) -> Sequence[str]:
        """Empty where that cannot be told. A digest stands for a list that was too long."""
        if len(self.columns) != 1:
            return self.columns
        starts = (names[:count] for count in range(len(names), 0, -1))
        return next((start for start in starts if _digest(start) == self.columns[0]), ())

    def has_owner_of(self, other: "Mark") -> bool:
        return (self.model, self.model_id, self.store) == (other.model, other.model_id, other.store)

    def refuse_if_owned(self, store: Store, table: TableName, what: str) -> None:
        if owner := self.owner(store, table):
            raise taken(f"{what} belongs to {owner}")

    def owner(self, store: Store, table: TableName) -> str | None:
        """A model that was dropped owns nothing, also if another has its name now."""
        if not self.model:
            return None
        home = Store(store.backend, TableName("", *self.store) if self.store else table)
        # A model that cannot be looked up may well be there.
        with suppress(NbsqlError), store.backend.transactions.savepoint():
            # Its schema may have been renamed to this one.
            if home.schema.revision() is None:
                home = store
            if home.model_id(self.model) != self.model_id:
                return None
        is_near = home.schema.name_of("") == store.schema.name_of("")
        where = "" if is_near else f' in the schema "{home.schema.name_of("").schema}"'
        return f'model "{self.model}"{where}'


def taken(cause: str) -> NbsqlError:
    return NbsqlError(
        f"{cause}. Choose another name, or overwrite it with --replace (replace=True)."
    )


def adopt(store: Store, table: TableName, column: Column | None, comment: str) -> None:
    """Put an owner into a mark that has none, unless this session may change only the rows."""
    backend = store.backend
    if backend.dialect.transactional_ddl or not backend.transactions.joined:
        # Without transactional DDL, the statement would end the savepoint.
        undoable = (
            backend.transactions.savepoint() if backend.dialect.transactional_ddl else nullcontext()
        )
        with suppress(NbsqlError), undoable:
            backend.ddl.alter(backend.ddl.set_comment(table, column, comment))


def _digest(names: Sequence[str]) -> str:
    return digest(repr(sorted(name.lower() for name in names)))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: quote(found[0], safe=""), text)
