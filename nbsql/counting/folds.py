"""Deals rows into folds, and makes for each fold a model that has not seen it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from nbsql.answering.scoring import Parameters, Scorer
from nbsql.columns import Family
from nbsql.counting import tally
from nbsql.counting.tally import Tally
from nbsql.counting.training_rows import ClassCount, TrainingRows
from nbsql.ids import new_id
from nbsql.running.runner import Workspace
from nbsql.storage import parameters
from nbsql.storage.schema import Tables
from nbsql.storage.version import Definition
from nbsql.terms import Value

Tuner = Callable[[Definition, TrainingRows, dict[str, ClassCount], Tables], Definition]

TURN = "r.turn"
_BUCKET_ROWS = 100_000
_FIRST_FOLD = 100
"""So that every fold's number has three digits."""


@dataclass(frozen=True)
class HeldOut:
    scorer: Scorer
    source: str
    """The fold's rows as a FROM item."""


def deal(rows: TrainingRows, keep: int | None = None) -> TrainingRows:
    """A copy of the rows, or of about `keep` of them, that has the column TURN."""
    runner, sql = rows.runner, rows.runner.engine.sql
    values = [rows.label, *(rows.values[name] for name in sorted(rows.values))]
    keys = [sql.groupable(each.sql, each.family) for each in values]
    size = min(keep or rows.size, rows.size)
    dealt = rows.copied(
        "tally/dealt",
        label_hash=runner.engine.row_hash(runner, keys[:1]),
        row_hash=runner.engine.row_hash(runner, [*keys, rows.weight] if rows.weight else keys),
        buckets=1 + rows.size // _BUCKET_ROWS,
        keep=size,
    )
    return replace(dealt, size=size)


def held_out(
    rows: TrainingRows,
    folds: int,
    definition: Definition,
    tables: Tables,
    tune: Tuner | None = None,
) -> Iterator[HeldOut]:
    """`rows` are dealt. Each model knows all classes, and lasts until the next is asked for."""
    engine, fold = rows.runner.engine, f"{TURN} % {folds}"
    prefix = engine.sql.exact(f"{_FIRST_FOLD} + {fold}")
    by_fold = replace(rows, label=Value(engine.sql.concat([prefix, rows.label_text]), Family.TEXT))
    groups = rows.runner.query("tally/class_counts", rows=by_fold, limit=rows.size * 2)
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
                size = sum(count.rows for count in counts.classes.values())
                seen = replace(rows.where(f"{fold} <> {number}"), workspace=workspace, size=size)
                learned = tune(definition, seen, counts.classes, tables)
                counts = tally.count(seen, counts.classes, learned.features)
            counts = replace(counts, classes=no_rows | counts.classes)
            sink = parameters.Scratch(workspace, tables)
            levels = parameters.checked_levels(rows.runner, learned, counts)
            version = parameters.write(sink, new_id(), learned, counts, levels)
            source = rows.where(f"{fold} = {number}").select("*")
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
