"""Makes for each fold a model that has not seen it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from nbsql import limits
from nbsql.answering.scoring import Parameters, Scorer
from nbsql.columns import Family
from nbsql.counting import tally
from nbsql.counting.dealing import FOLD, Dealt
from nbsql.counting.tally import Tally
from nbsql.counting.training_rows import ClassCount, TrainingRows, take_census
from nbsql.ids import new_id
from nbsql.running.runner import Workspace
from nbsql.storage import parameters
from nbsql.storage.schema import Tables
from nbsql.storage.version import Definition
from nbsql.terms import Value

Tuner = Callable[[Definition, TrainingRows, dict[str, ClassCount], Tables], Definition]

_FIRST_FOLD = 100
"""So that every fold's number has three digits."""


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
    rows, engine = dealt.rows, dealt.rows.runner.engine
    prefix = engine.sql.exact(f"{_FIRST_FOLD} + {FOLD}")
    by_fold = replace(rows, label=Value(engine.sql.concat([prefix, rows.label_text]), Family.TEXT))
    groups = rows.runner.query(
        "tally/class_counts", rows=by_fold, limit=dealt.folds * limits.CLASSES
    )
    classes = {g.label: ClassCount(int(g.row_count), float(g.weight)) for g in groups}
    whole = tally.count(by_fold, classes, {} if tune else definition.features)
    parts = _split(whole)
    no_rows = {label: ClassCount() for part in parts.values() for label in part.classes}

    for name in parts:
        number = int(name) - _FIRST_FOLD
        with Workspace(rows.runner) as workspace:
            others = [(part, 1) for other, part in parts.items() if other != name]
            if whole.value_counts:
                select = engine.render(
                    "tally/other_folds", value_counts=whole.value_counts, prefix=name
                )
                others.append((Tally({}, {}, f"({select})"), 1))
            counts, learned = tally.merged(workspace, others), definition
            if tune:
                others_rows = replace(dealt, rows=replace(rows, workspace=workspace)).without(
                    number
                )
                seen = take_census(others_rows, title="A fold", target="", weight=None)
                learned = tune(definition, seen.rows, seen.classes, tables)
                counts = tally.count(seen.rows, seen.classes, learned.features)
            counts = replace(counts, classes=no_rows | counts.classes)
            sink = parameters.Scratch(workspace, tables)
            levels = parameters.checked_levels(rows.runner, learned, counts)
            version = parameters.write(sink, new_id(), learned, counts, levels)
            source = rows.where(f"{FOLD} = {number}").select("*")
            scorer = Scorer(Parameters(engine, version, sink.tables, indexed=False), rows.values)
            yield HeldOut(scorer, f"({source})")


def _split(whole: Tally) -> dict[str, Tally]:
    """Each fold's classes and moments, by the number that its labels begin with."""
    parts: dict[str, Tally] = defaultdict(lambda: Tally({}, {}, None))
    for label, count in sorted(whole.classes.items()):
        parts[label[:3]].classes[label[3:]] = count
    for feature_id, by_label in whole.moments.items():
        for label, moments in by_label.items():
            parts[label[:3]].moments.setdefault(feature_id, {})[label[3:]] = moments
    return dict(parts)
