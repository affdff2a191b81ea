"""What lazy results share: each asks a model a question, and its answer is one SELECT."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

from nbsql.backends.base import Backend
from nbsql.columns import Family
from nbsql.definition.features import Values
from nbsql.definition.version import Definition
from nbsql.dialects import Dialect
from nbsql.errors import NbsqlError
from nbsql.score.outputs import Namer
from nbsql.score.plan import Parameters
from nbsql.sources.frames import POSITION
from nbsql.sources.relations import Relation


@dataclass(frozen=True)
class Output:
    """A column of a result."""

    name: str
    role: str
    key: str = ""
    """Which one of that role: a source column's name, or a class's label."""


@dataclass(frozen=True)
class Answer:
    sql: str
    outputs: tuple[Output, ...]
    reads: tuple[str, ...] = ()
    """The source's columns that it reads, besides those that it needs or shows."""

    @property
    def names(self) -> list[str]:
        return [output.name for output in self.outputs]


@dataclass(frozen=True)
class Context:
    parameters: Parameters
    relation: Relation
    values: Values
    ordered: bool = True
    """Whether rows come in the order of a file or frame. A view has no order."""
    as_csv: bool = False
    guard: str = ""
    """A condition that holds for every row, or else stops the query."""

    @property
    def dialect(self) -> Dialect:
        return self.parameters.dialect

    def carry(self, outputs: Sequence[Output]) -> tuple[dict[str, str], dict[str, str]]:
        """What the scoring steps carry along (alias to expression), and each output's alias."""
        relation, quote = self.relation, self.dialect.quote
        if len(outputs) > self.dialect.max_columns:
            raise NbsqlError(
                f"The result would have {len(outputs):,} columns, and {self.dialect.title} takes "
                f"{self.dialect.max_columns:,}. Name the ones that you need with keep."
            )
        carried, aliases = {}, {}
        for index, output in enumerate(each for each in outputs if each.role == "source"):
            name = relation.column(output.key).name
            stored = relation.kept.get(name, name)
            stored = relation.verbatim.get(name, stored) if self.as_csv else stored
            # The steps' own columns begin with an underscore, and MySQL strips some other starts.
            is_plain = name[0].isalnum()
            aliases[output.name] = quote(name) if is_plain else f"_source_{index}"
            carried[aliases[output.name]] = f"r.{quote(stored)}"
        if self.order:
            carried["_position"] = f"r.{quote(POSITION)}"
        return carried, aliases

    @property
    def order(self) -> list[str]:
        return ["r._position"] if self.ordered and self.relation.ordered else []

    @property
    def source(self) -> str:
        """The FROM item that scoring reads."""
        if self.order and not self.relation.repeatable:
            return self.dialect.render("score/read_first", source=self.relation.sql)
        return self.relation.sql

    def per(self, name: str | None, own: Sequence[Output]) -> tuple[Output | None, dict[str, str]]:
        """The column that a result's figures are grouped by: its output, and what to carry."""
        if name is None:
            return None, {}
        (output,) = self.source_outputs([name], Namer(self.dialect, (each.name for each in own)))
        column = self.relation.column(name)
        value = f"r.{self.dialect.quote(column.name)}"
        return output, {"_per": self.dialect.sql.distinct_values(value, column.family)}

    def source_outputs(self, keep: Iterable[str] | None, namer: Namer) -> list[Output]:
        """The source's columns. `namer` holds the result's own names, and these give way."""
        relation = self.relation
        names = relation.names if keep is None else [relation.column(name).name for name in keep]
        clashing = {name for name in names if name in namer}
        free = {name: namer.claim(name) for name in dict.fromkeys(names) if name not in clashing}
        return [
            Output(free.get(name) or namer.claim(f"source_{name}"), "source", name)
            for name in dict.fromkeys(names)
        ]


@dataclass(frozen=True, kw_only=True)
class Question:
    name: ClassVar[str]
    follows_rows: ClassVar[bool] = True
    """Whether each source row gives the same number of rows, in its place."""
    scans_once: ClassVar[bool] = True
    """Whether its SELECT names the source only once."""

    fixed: tuple[Output, ...] = ()
    """The columns of the view that asks it, which must keep their places."""

    def needs(self, definition: Definition) -> Mapping[str, Family]:
        return definition.needs

    def answer(self, context: Context) -> Answer:
        raise NotImplementedError

    def notes(self, backend: Backend, context: Context) -> list[str]:
        """What a user should know about this source. Finding out may read it."""
        return []

    def keeping(self, names: Sequence[str]) -> Self:
        """With these columns of the source in its answer too."""
        keep = getattr(self, "keep", None)
        return self if keep is None else replace(self, **{"keep": (*names, *keep)})

    def fixed_to(self, answer: Answer) -> Self:
        return replace(self, fixed=answer.outputs)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored | {"fixed": tuple(Output(**each) for each in stored["fixed"])})
