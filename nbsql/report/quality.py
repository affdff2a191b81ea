"""How well a model does: its rows are scored once, and every evaluation reads those scores."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.columns import Family
from nbsql.definition.origin import Origin
from nbsql.definition.version import Version
from nbsql.report import extent
from nbsql.score.evaluation import Evaluate, choice_for
from nbsql.score.scoring import Scorer
from nbsql.sources.relations import Relation, Source
from nbsql.store.context import context_for
from nbsql.store.log import Store
from nbsql.train.cross_validation import CrossValidate, ScoredRows, held_out, save_scores

Point = tuple[float, float]


@dataclass(frozen=True)
class Curves:
    """One class against the rest."""

    roc: list[Point]
    lift: list[Point]
    calibration: list[Point]
    calibration_rows: list[int]


@dataclass(frozen=True)
class Quality:
    origin: Origin
    folds: int | None
    """None where the rows were given, and scored by the model itself."""
    notes: tuple[str, ...]
    summary: dict[str, Any]
    baseline: dict[str, float]
    classes: list[Any]
    """The rows of by=class, in class order. Here and below, labels are text."""
    confusion: dict[tuple[str, str], int]
    curves: dict[str, Curves]


def measure(
    workspace: Workspace, store: Store, version: Version, relation: Relation | None, frame: Source
) -> Quality | str:
    """Without a relation, by cross-validation. A text says why there is nothing to measure."""
    folds = None if relation else CrossValidate.folds
    if relation:
        judged = _scored(workspace, store, version, relation)
    elif version.definition.origin.kind == "frame" and frame is None:
        return version.definition.origin.why_unreadable
    elif version.rows < 2:
        return "The model was trained on one row, too few to cross-validate."
    else:
        judged = held_out(workspace, store, version, frame, CrossValidate.folds, probabilities=True)

    backend = store.backend
    places = {label: place for place, label in enumerate(judged.classes)}
    classes = sorted(
        _evaluated(backend, judged, "class"), key=lambda row: places.get(row[0], len(places))
    )
    if not classes:
        return f'{judged.source.title} has no row with a label in "{judged.label.name}".'
    supports = {row[0]: int(row.support) for row in classes if row.support}
    charted = [
        label
        for label in extent.largest_classes(version, extent.COLOURED_CLASSES)
        if label in places and label in supports and len(supports) > 1
    ]
    return Quality(
        origin=judged.source.origin,
        folds=folds,
        notes=judged.source.notes,
        summary=_evaluated(backend, judged, "summary")[0]._asdict(),
        baseline=_baseline(list(supports.values()), is_binary=len(places) == 2),
        classes=classes,
        confusion={(a, p): int(rows) for a, p, rows in _evaluated(backend, judged, "confusion")},
        curves=_curves(backend, judged, charted) if charted else {},
    )


def _scored(workspace: Workspace, store: Store, version: Version, relation: Relation) -> ScoredRows:
    question, label = Evaluate(), version.definition.label
    context = context_for(store, version, question, relation)
    scorer = Scorer(context.parameters, context.values)
    choice = choice_for(scorer, probabilities=True)
    actual = context.dialect.level(context.values[label.name])
    notes = (*relation.notes, *question.notes(store.backend, context))
    return ScoredRows(
        save_scores(workspace, scorer, relation.sql, {"_actual": actual}, choice),
        version.labels,
        label,
        wide=choice.top is None,
        source=replace(relation, notes=notes),
    )


def _evaluated(
    backend: Backend, judged: ScoredRows, by: str, only: Sequence[str] | None = None
) -> Sequence[Any]:
    """The classes other than `only` may be left out."""
    question, dialect, rows = Evaluate(by=by), backend.dialect, judged.sql
    if not judged.wide:
        rows = dialect.render(
            "report/some_scores",
            judged=rows,
            winners=not question.needs_probabilities,
            class_ids=[judged.classes.index(label) for label in only or ()],
        )
    as_text = replace(judged.label, family=Family.TEXT)
    return backend.fetch(
        question.over(
            dialect, rows, judged.classes, as_text, wide=judged.wide, weighted=judged.weighted
        ).sql
    )


def _baseline(supports: Sequence[int], *, is_binary: bool) -> dict[str, float]:
    """The figures of always picking the commonest class, with the classes' shares as odds."""
    total = sum(supports)
    shares = [support / total for support in supports]
    return {
        "accuracy": max(shares),
        "roc_auc": 0.5,
        "macro_f1": 2 * max(shares) / (1 + max(shares)) / len(shares),
        "log_loss": sum(share * math.log(1 / share) for share in shares),
        "brier": (1 - sum(share**2 for share in shares)) / (2 if is_binary else 1),
    }


def _curves(backend: Backend, judged: ScoredRows, labels: Sequence[str]) -> dict[str, Curves]:
    found: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for by in ("threshold", "decile", "calibration"):
        for row in _evaluated(backend, judged, by, labels):
            found[by, row[0]].append(row)
    return {
        label: _curves_of(*(found[by, label] for by in ("threshold", "decile", "calibration")))
        for label in labels
    }


def _curves_of(cuts: Sequence[Any], deciles: Sequence[Any], bins: Sequence[Any]) -> Curves:
    # An overconfident model has few rows between the thresholds. The deciles fill those gaps.
    roc = {(0.0, 0.0), *((float(cut.false_positive_rate), float(cut.recall)) for cut in cuts)}
    all_rows = sum(int(decile.row_count) for decile in deciles)
    positives = int(cuts[0].true_positives)
    lift, rows = [], 0
    for decile in deciles:
        rows += int(decile.row_count)
        gain = float(decile.gain)
        roc.add(((rows - gain * positives) / (all_rows - positives), gain))
        lift.append((rows / all_rows, float(decile.cumulative_lift)))
    return Curves(
        roc=sorted(roc, key=sum),  # both rise, and their sum is not upset by rounding in one
        lift=lift,
        calibration=[(float(each.mean_probability), float(each.observed_rate)) for each in bins],
        calibration_rows=[int(each.row_count) for each in bins],
    )
