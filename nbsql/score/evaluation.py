"""The question "how good is it?"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nbsql.backends.base import Backend
from nbsql.columns import Column, Family
from nbsql.definition import labels
from nbsql.definition.options import check_choice, check_name
from nbsql.definition.version import Definition
from nbsql.dialects import Dialect
from nbsql.errors import counted
from nbsql.score import unseen
from nbsql.score.decisions import Choice
from nbsql.score.questions import Answer, Context, Output, Question
from nbsql.score.scoring import Scorer

COLUMNS = {
    "summary": "row_count accuracy baseline_accuracy log_loss brier macro_f1 roc_auc",
    "class": "class precision recall f1 support",
    "confusion": "actual predicted row_count",
    "threshold": "class threshold true_positives false_positives false_negatives true_negatives "
    "precision recall f1 false_positive_rate",
    "decile": "class decile row_count positives min_probability lift cumulative_lift gain",
    "calibration": "class low high row_count mean_probability observed_rate",
}
_EDGES = {
    # Like a threshold in a prediction, these are reached from 1e-12 below.
    "threshold": [step / 20 - 1e-12 for step in range(1, 21)],
    "calibration": [step * 0.1 for step in range(1, 10)],
}


def choice_for(scorer: Scorer, *, probabilities: bool) -> Choice:
    """Every class's probability comes as a column each, or with many classes as a row each."""
    if not probabilities:
        return scorer.planned(Choice())
    classes = scorer.parameters.classes
    choice = scorer.planned(Choice(probabilities=classes))
    return choice if choice.plan == "pivoted" else Choice(choice.plan, top=len(classes))


def without_label(backend: Backend, context: Context, column: str) -> list[str]:
    actual = context.dialect.level(context.values[column])
    source = context.relation.sql
    ((rows,),) = backend.query("score/evaluate/unlabelled", source=source, actual=actual)
    return [f'Left out {counted(rows, "row")} with no label in "{column}".'] if rows else []


@dataclass(frozen=True, kw_only=True)
class Evaluate(Question):
    name = "evaluate"
    follows_rows = False

    by: str = "summary"
    per: str | None = None

    def __post_init__(self) -> None:
        check_choice("by", self.by, list(COLUMNS))
        if self.per is not None:
            check_name("per", self.per)

    def to_json(self) -> dict[str, Any]:
        # Older views are recognised by a digest of this.
        return {name: value for name, value in super().to_json().items() if value is not None}

    @property
    def needs_probabilities(self) -> bool:
        return self.by not in ("class", "confusion")

    @property
    def figures(self) -> tuple[Output, ...]:
        return tuple(Output(name, name) for name in COLUMNS[self.by].split())

    def needs(self, definition: Definition) -> Mapping[str, Family]:
        return definition.needs | {definition.label.name: definition.label.family}

    def notes(self, backend: Backend, context: Context) -> list[str]:
        target = context.parameters.version.definition.label.name
        return without_label(backend, context, target) + unseen.notes(backend, context)

    def answer(self, context: Context) -> Answer:
        dialect, version = context.dialect, context.parameters.version
        label = version.definition.label
        scorer = Scorer(context.parameters, context.values)
        choice = choice_for(scorer, probabilities=self.needs_probabilities)
        per, carried = context.per(self.per, self.figures)
        carried["_actual"] = dialect.level(context.values[label.name])
        return self.over(
            dialect,
            "nbsql_predictions",
            version.labels,
            labels.common_type(dialect, label, context.relation.column(label.name)),
            wide=choice.top is None,
            steps=str(scorer.plan(context.relation.sql, carried, choice, context.guard)),
            ordered=context.ordered,
            per=per,
        )

    def over(
        self,
        dialect: Dialect,
        judged: str,
        classes: Sequence[str],
        label: Column,
        *,
        wide: bool,
        weighted: bool = False,
        steps: str = "",
        ordered: bool = True,
        per: Output | None = None,
        is_stored: bool = False,
        has_probabilities: bool = True,
    ) -> Answer:
        """The answer for a FROM item of predictions, with each true label's text as _actual."""
        sql = dialect.render(
            "score/evaluate/evaluation",
            by=self.by,
            needs_probabilities=self.needs_probabilities,
            judged=judged,
            classes=range(len(classes)),
            labels=list(enumerate(classes)),
            label=label,
            wide=wide,
            weighted=weighted,
            edges=_EDGES.get(self.by),
            steps=steps,
            ordered=ordered,
            per=per and per.name,
            is_stored=is_stored,
            has_probabilities=has_probabilities,
        )
        return Answer(sql, (per, *self.figures) if per else self.figures)
