"""A query as a list of named steps, each of which is one template in sql/score/."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from nbsql.definition.tables import Tables
from nbsql.definition.version import Version
from nbsql.dialects import Dialect


@dataclass(frozen=True)
class Parameters:
    """A version, and where a query finds its parameters."""

    dialect: Dialect
    version: Version
    tables: Tables
    for_view: bool = False
    indexed: bool = True
    """False for scratch tables and literal rows, in which no level can be looked up by itself."""
    inlined: Mapping[str, str] = field(default_factory=dict)
    """The steps that `tables` names, in an export."""

    @property
    def follows_log(self) -> bool:
        """Whether the query looks up the model's current version, instead of naming this one."""
        return self.for_view and self.dialect.views_follow_log

    @property
    def version_id(self) -> str:
        if self.follows_log:
            return "(SELECT version_id FROM nbsql_version)"
        return self.dialect.literal(self.version.id)

    @property
    def is_version(self) -> str:
        """What follows `version_id` in a condition. Parallel workers can run this form."""
        return f"{'IN' if self.follows_log else '='} {self.version_id}"

    @property
    def classes(self) -> range:
        return range(len(self.version.classes))

    @property
    def ranks_rows_by(self) -> str:
        how = self.dialect.ranks_rows_by
        return "window" if how == "lateral" and not self.indexed else how

    def macros(self, name: str) -> Any:
        return self.dialect.templates.module(f"score/{name}")


@dataclass
class Joins:
    """What a step joins to its rows."""

    clauses: list[str] = field(default_factory=list)
    small: list[str] = field(default_factory=list)
    """The aliases of those that are worth a hint."""

    def add(self, clause: str, small: str | None = None) -> None:
        self.clauses.append(clause)
        self.small += [small] if small else []

    def __iter__(self) -> Iterator[str]:
        return iter(self.clauses)


class Plan:
    def __init__(self, p: Parameters, previous: str = "") -> None:
        self.p = p
        self.previous = previous
        """The latest step that holds the source's rows."""
        self.understated = 1
        """How many times fewer rows the planner is led to expect than there are."""
        self._steps: list[str] = []

    @classmethod
    def with_classes(cls, p: Parameters) -> "Plan":
        """The steps that every question begins with."""
        plan = cls(p)
        for name, select in p.inlined.items():
            plan.define(name, select)
        if p.follows_log:
            plan.define("nbsql_version", plan.render("version"), p.dialect.sql.not_materialized)
        classes = plan.render("classes")
        if p.dialect.fences_copy_rows:  # the copy is quicker to join than the table
            classes = p.dialect.fence(classes)
        plan.define("nbsql_classes", classes, p.dialect.sql.not_materialized)
        return plan

    def render(self, template: str, carried: Iterable[str] = (), **variables: object) -> str:
        """A step's SELECT. It reads the previous step, and hands on the `carried` columns."""
        variables |= {"p": self.p, "classes": self.p.classes, "previous": self.previous}
        variables["carried"] = listed(carried)
        return self.p.dialect.templates.render(f"score/{template}", variables, indented=True)

    def define(self, name: str, select: str, keyword: str = "") -> str:
        self._steps.append(f"{name} AS {keyword}(\n    {select}\n)")
        return name

    def then(
        self,
        name: str,
        template: str,
        carried: Iterable[str] = (),
        /,
        *,
        fenced: bool = False,
        **variables: object,
    ) -> None:
        select = self.render(template, carried, **variables)
        self.previous = self.define(name, self.p.dialect.fence(select) if fenced else select)

    def compute(
        self,
        name: str,
        carried: Iterable[str],
        sums: Mapping[str, Iterable[str]],
        joins: Joins | None = None,
        *,
        fenced: bool = True,
    ) -> None:
        """A step whose new columns are each a sum of expressions."""
        self.then(name, "sums", carried, fenced=fenced, sums=sums, joins=joins or Joins())

    def select(self, template: str, title: str = "", /, **variables: object) -> str:
        """The whole query, which ends in this template."""
        variables |= {"p": self.p, "previous": self.previous, "understated": self.understated}
        last = self.p.dialect.render(template, **variables)
        return f"-- nbsql {title}\n" * bool(title) + f"WITH {self}\n{last}"

    def __str__(self) -> str:
        return ",\n".join(self._steps)


def listed(columns: Iterable[str]) -> str:
    """Columns of the previous step, each with its comma."""
    return " ".join(f"r.{name}," for name in dict.fromkeys(columns))


def numbered(prefix: str, numbers: Iterable[int]) -> list[str]:
    return [f"{prefix}_{number}" for number in numbers]
