"""The question "do these rows still look like those that it learned from?"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from nbsql.batching import batched
from nbsql.columns import Column, Family, matching_name
from nbsql.definition.options import check_name
from nbsql.definition.transforms import Bins, Level
from nbsql.monitor.places import Place, places
from nbsql.score.plan import Plan
from nbsql.score.questions import Answer, Context, Output, Question
from nbsql.sources.conform import value_of
from nbsql.tally import counting
from nbsql.tally.rows import Scan
from nbsql.terms import Bag, Key, Lookup, Quadratic, Value

COLUMNS = ("feature", "drift", "missing_then", "missing_now", "unseen", "change")
_COLUMNS_IN_A_SCAN = 100

Packs = Sequence[Sequence[str]]
"""For each scan that counts levels, its columns."""


@dataclass(frozen=True)
class _Answer(Answer):
    packs: Packs = ()


@dataclass(frozen=True, kw_only=True)
class Drift(Question):
    name = "drift"
    follows_rows = scans_once = False

    per: str | None = None
    packs: Packs = ()
    """A view keeps its own, so that its text does not change with the numbers of levels."""

    def __post_init__(self) -> None:
        if self.per is not None:
            check_name("per", self.per)

    def fixed_to(self, answer: Answer) -> Self:
        assert isinstance(answer, _Answer)
        return replace(super().fixed_to(answer), packs=answer.packs)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | ({} if self.fixed else {"packs": ()})

    def answer(self, context: Context) -> Answer:
        dialect, relation, p = context.dialect, context.relation, context.parameters
        figures = tuple(Output(name, name) for name in COLUMNS)
        per, _ = context.per(self.per, figures)
        by = relation.column(per.key) if per else None
        weight = _weight(context)
        plan = Plan.with_classes(p)
        source = relation.sql
        if not relation.repeatable:
            read = [*map(relation.column, context.values), *filter(None, [by, weight])]
            columns = {each.name: f"r.{dialect.quote(each.name)}" for each in read}
            select = dialect.render("sources/columns_of", columns=columns, source=source)
            source = plan.define("nbsql_source", select, dialect.sql.materialized)
        rows = Scan(
            source,
            value_of(dialect, by) if by else Value("0", Family.INTEGER),
            dialect.render("monitor/weight", weight=value_of(dialect, weight)) if weight else None,
        )

        watched = dict(enumerate(places(p.version.definition.features).values()))
        terms = {number: _term(context, place) for number, place in watched.items()}
        keys = {watched[n].input.column: (n, t) for n, t in terms.items() if isinstance(t, Key)}
        packs = self.packs
        if sorted(column for pack in packs for column in pack) != sorted(keys):
            packs = _packed(context, watched, dict(keys.values()))
        counts = [
            counting.level_counts(dialect, rows, {keys[c][0]: Lookup((keys[c][1],)) for c in pack})
            for pack in packs
        ] + [
            dialect.render("tally/word_counts", rows=rows, feature_id=number, bag=term)
            for number, term in terms.items()
            if isinstance(term, Bag)
        ]
        sql = plan.select(
            "monitor/drift",
            "drift",
            rows=replace(rows, conditions=(context.guard,) if context.guard else ()),
            places=watched,
            terms=terms,
            scans=list(batched(watched, _COLUMNS_IN_A_SCAN)),
            level_counts=counting.union([f"({each})" for each in counts]),
            per=per and by and replace(dialect.label_column(by), name=per.name),
            ordered=context.ordered,
        )
        outputs = (per, *figures) if per else figures
        if p.for_view:
            sql = dialect.sql.uncompiled(sql, [output.name for output in outputs])
        return _Answer(sql, outputs, (weight.name,) if weight else (), packs)


def _weight(context: Context) -> Column | None:
    """The source's rows are weighed as in training, if they have that column."""
    name, relation = context.parameters.version.definition.options.weight, context.relation
    column = relation.column(name) if name and matching_name(name, relation.names) else None
    return column if column and column.family.is_numeric else None


def _term(context: Context, place: Place) -> Key | Quadratic | Bag | Value:
    value, transform = context.values[place.input.column], place.input.transform
    if place.kind == "date":
        return value
    if isinstance(transform, Level | Bins):
        transform = replace(transform, counts_missing=False)
    return transform.apply(context.dialect, value, place.input.family)


def _packed(context: Context, watched: Mapping[int, Place], keys: Mapping[int, Key]) -> Packs:
    levels = context.parameters.version.levels
    sizes = {key: key.levels or levels.get(watched[n].feature_id, 1) for n, key in keys.items()}
    lookups = {number: Lookup((key,)) for number, key in keys.items()}
    packs = counting.packs_of(lookups, sizes, context.dialect.max_packed_groups)
    return [[watched[number].input.column for number in pack] for pack in packs]
