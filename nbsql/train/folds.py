"""Makes for each fold a model that has not seen it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from nbsql.backends.workspace import Workspace
from nbsql.columns import Family
from nbsql.definition.tables import Tables
from nbsql.definition.version import ClassCount, Definition
from nbsql.ids import new_id
from nbsql.score.plan import Parameters
from nbsql.score.scoring import Scorer
from nbsql.store import parameters
from nbsql.tally import counting
from nbsql.tally.rows import TrainingRows, take_census
from nbsql.terms import Value
from nbsql.train.dealing import FOLD, Dealt

Tuner = Callable[[Definition, TrainingRows, dict[str, ClassCount], Tables], Definition]


@dataclass(frozen=True)
class HeldOut:
    scorer: Scorer
    source: str
    """The fold's rows as a FROM item."""


def held_out(
    dealt: Dealt,
    definition: Definition,
    tables: Tables,
    tune: Tuner | None = None,
) -> Iterator[HeldOut]:
    """Each model knows all classes, and lasts until the next is asked for."""
    rows, dialect = dealt.rows, dealt.rows.backend.dialect
    whole = counting.count_by(
        rows, Value(FOLD, Family.INTEGER), {} if tune else definition.features
    )
    no_rows = {label: ClassCount() for part in whole.groups.values() for label in part.classes}
    for number in whole.groups:
        with Workspace(rows.backend) as workspace:
            counts, learned = whole.without(workspace, number), definition
            if tune:
                others_rows = dealt.without(workspace, int(number))
                seen = take_census(others_rows, title="A fold", target="", weight=None)
                learned = tune(definition, seen.rows, seen.classes, tables)
                counts = counting.count(seen.rows, seen.classes, learned.features)
            counts = replace(counts, classes=no_rows | counts.classes)
            sink = parameters.ScratchWriter(workspace, tables)
            levels = parameters.checked_levels(rows.backend, learned, counts)
            version = parameters.write(sink, new_id(), learned, counts, levels)
            source = rows.where(f"{FOLD} = {number}").select("*")
            scorer = Scorer(Parameters(dialect, version, sink.tables, indexed=False), rows.values)
            yield HeldOut(scorer, f"({source})")
