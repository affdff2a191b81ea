"""Makes for each fold a model that has not seen it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from nbsql import limits
from nbsql.backends.workspace import Workspace
from nbsql.columns import Family
from nbsql.definition.tables import Tables
from nbsql.definition.version import ClassCount, Definition
from nbsql.ids import new_id
from nbsql.score.plan import Parameters
from nbsql.score.scoring import Scorer
from nbsql.store import parameters
from nbsql.tally import counting
from nbsql.tally.counting import Tally
from nbsql.tally.rows import TrainingRows, take_census
from nbsql.terms import Value
from nbsql.train.dealing import FOLD, Dealt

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
    rows, dialect = dealt.rows, dealt.rows.backend.dialect
    prefix = dialect.sql.exact(f"{_FIRST_FOLD} + {FOLD}")
    by_fold = replace(rows, label=Value(dialect.sql.concat([prefix, rows.label_text]), Family.TEXT))
    groups = rows.backend.query(
        "tally/class_counts", rows=by_fold, limit=dealt.folds * limits.CLASSES
    )
    classes = {g.label: ClassCount(int(g.row_count), float(g.weight)) for g in groups}
    whole = counting.count(by_fold, classes, {} if tune else definition.features)
    parts = _split(whole)
    no_rows = {label: ClassCount() for part in parts.values() for label in part.classes}

    for name in parts:
        number = int(name) - _FIRST_FOLD
        with Workspace(rows.backend) as workspace:
            others = [(part, 1) for other, part in parts.items() if other != name]
            if whole.value_counts:
                select = dialect.render(
                    "train/other_folds", value_counts=whole.value_counts, prefix=name
                )
                others.append((Tally({}, {}, f"({select})"), 1))
            counts, learned = counting.merged(workspace, others), definition
            if tune:
                others_rows = replace(dealt, rows=replace(rows, workspace=workspace)).without(
                    number
                )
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


def _split(whole: Tally) -> dict[str, Tally]:
    """Each fold's classes and moments, by the number that its labels begin with."""
    parts: dict[str, Tally] = defaultdict(lambda: Tally({}, {}, None))
    for label, count in sorted(whole.classes.items()):
        parts[label[:3]].classes[label[3:]] = count
    for feature_id, by_label in whole.moments.items():
        for label, moments in by_label.items():
            parts[label[:3]].moments.setdefault(feature_id, {})[label[3:]] = moments
    return dict(parts)
