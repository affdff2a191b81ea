"""The question "which class?", and the columns of its answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nbsql import limits
from nbsql.backends.base import Backend
from nbsql.definition.options import check_choice, check_whole
from nbsql.errors import OptionError
from nbsql.score import decisions, evidence, unseen
from nbsql.score.decisions import Choice
from nbsql.score.outputs import Namer, prediction_names
from nbsql.score.plan import Plan
from nbsql.score.questions import Answer, Context, Output, Question
from nbsql.score.scoring import PLANS, Scorer

_EXCLUSIVE = [("threshold", "costs"), ("top", "threshold"), ("top", "costs"), ("top", "reasons")]


@dataclass(frozen=True, kw_only=True)
class Predict(Question):
    name = "predict"

    keep: Sequence[str] | None = None
    top: int | None = None
    plan: str = "auto"
    reasons: int | None = None
    reasons_for: str | None = None
    threshold: Mapping[str, float] | None = None
    costs: Mapping[str, Mapping[str, float]] | None = None

    def __post_init__(self) -> None:
        check_choice("plan", self.plan, PLANS)
        if self.reasons is None and self.reasons_for is not None:
            object.__setattr__(self, "reasons", 3)
        for first, second in _EXCLUSIVE:
            if getattr(self, first) is not None and getattr(self, second) is not None:
                raise OptionError(f"{first} and {second} exclude each other. Choose one.")
        for option, limit in (("top", limits.CLASSES), ("reasons", limits.REASONS)):
            if (given := getattr(self, option)) is not None:
                check_whole(option, given, 1, limit)
                object.__setattr__(self, option, int(given))
        object.__setattr__(self, "threshold", decisions.checked_threshold(self.threshold))
        object.__setattr__(self, "costs", decisions.checked_costs(self.costs))

    def notes(self, backend: Backend, context: Context) -> list[str]:
        return unseen.notes(backend, context)

    def answer(self, context: Context) -> Answer:
        dialect = context.dialect
        class_ids = {label: i for i, label in enumerate(context.parameters.version.classes)}
        outputs = self._outputs(context)
        carried, aliases = context.carry(outputs)

        def expression(output: Output) -> str:
            if output.role == "source":
                return f"r.{aliases[output.name]}"
            if output.role == "reason":
                return f"r._reason_{output.key}"
            if output.role != "class":
                return "classes.label" if output.role == "label" else f"r._{output.role}"
            vanished = output.key not in class_ids
            return (
                dialect.sql.as_double(0) if vanished else f"r._probability_{class_ids[output.key]}"
            )

        shown = [class_ids[o.key] for o in outputs if o.role == "class" and o.key in class_ids]
        name, plan = self.planned(context, carried, shown)
        sql = plan.select(
            "score/answer",
            f"prediction, {name} plan",
            columns=[(output.name, expression(output)) for output in outputs],
            order=[*context.order, "r._rank"] if context.order and self.top else context.order,
        )
        return Answer(sql, outputs)

    def planned(
        self, context: Context, carried: dict[str, str], probabilities: Sequence[int] = ()
    ) -> tuple[str, Plan]:
        """The plan's name, and its steps up to the prediction and its reasons."""
        version = context.parameters.version
        rule = decisions.rule_for(version, self.threshold, self.costs, lenient=bool(self.fixed))
        choice = Choice(self.plan, self.top, probabilities, rule=rule)
        if self.reasons:
            found = evidence.weigh(context, carried, choice, self.reasons_for)
            found.add_reasons(self.reasons)
            return found.choice.plan, found.plan
        scorer = Scorer(context.parameters, context.values)
        choice = scorer.planned(choice)
        return choice.plan, scorer.plan(context.source, carried, choice, context.guard)

    def _outputs(self, context: Context) -> tuple[Output, ...]:
        version = context.parameters.version
        namer = Namer(context.dialect, (output.name for output in self.fixed))

        def class_columns() -> list[Output]:
            if self.top or len(version.classes) > limits.CLASS_COLUMNS:
                return []
            present = {output.key for output in self.fixed if output.role == "class"}
            new = [label for label in version.classes if label not in present]
            return [Output(namer.claim(f"probability_{label}"), "class", label) for label in new]

        if self.fixed:
            return (*self.fixed, *class_columns())
        label, probability = prediction_names(namer, version.definition.label.name)
        own = [Output(label, "label"), Output(probability, "probability"), *class_columns()]
        if self.top:
            own.append(Output(namer.claim("predicted_rank"), "rank"))
        places = range(1, (self.reasons or 0) + 1)
        own += [Output(namer.claim(f"reason_{place}"), "reason", str(place)) for place in places]
        return (*context.source_outputs(self.keep, namer), *own)
