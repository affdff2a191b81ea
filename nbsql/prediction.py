"""The question "which class?", and the columns of its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from nbsql import limits
from nbsql.errors import NbsqlError
from nbsql.options import check_choice, check_whole
from nbsql.outputs import Namer, prediction_names
from nbsql.questions import Answer, Context, Output, Question
from nbsql.scoring import PLANS, Scorer


@dataclass(frozen=True, kw_only=True)
class Predict(Question):
    name = "predict"

    keep: Sequence[str] | None = None
    top: int | None = None
    plan: str = "auto"

    def __post_init__(self) -> None:
        check_choice("plan", self.plan, PLANS)
        if self.top is not None:
            check_whole("top", self.top, 1, limits.CLASSES)
            object.__setattr__(self, "top", int(self.top))

    def answer(self, context: Context) -> Answer:
        engine = context.engine
        class_ids = {label: i for i, label in enumerate(context.parameters.version.classes)}
        outputs = self._outputs(context)
        if len(outputs) > engine.max_columns:
            raise NbsqlError(
                f"The result would have {len(outputs):,} columns, and {engine.title} takes "
                f"{engine.max_columns:,}. Name the ones that you need with keep."
            )
        carried, aliases = context.carry(outputs)

        def expression(output: Output) -> str:
            if output.role == "source":
                return f"r.{aliases[output.name]}"
            if output.role != "class":
                return "classes.label" if output.role == "label" else f"r._{output.role}"
            vanished = output.key not in class_ids
            return (
                engine.sql.as_double(0) if vanished else f"r._probability_{class_ids[output.key]}"
            )

        shown = [class_ids[o.key] for o in outputs if o.role == "class" and o.key in class_ids]
        plan, steps = self.steps(context, carried, shown)
        sql = engine.render(
            "score/predict",
            plan=plan,
            steps=steps,
            columns=[(output.name, expression(output)) for output in outputs],
            order=[*context.order, "r._rank"] if context.order and self.top else context.order,
        )
        return Answer(sql, outputs)

    def steps(
        self, context: Context, carried: dict[str, str], probabilities: Sequence[int] = ()
    ) -> tuple[str, str]:
        """The plan's name, and the CTEs that end in nbsql_predictions."""
        scorer = Scorer(context.parameters, context.values)
        plan = scorer.choose_plan(self.plan, self.top)
        return plan, scorer.steps(
            context.relation.sql,
            carried,
            guard=context.guard,
            plan=plan,
            top=self.top,
            probabilities=probabilities,
        )

    def _outputs(self, context: Context) -> tuple[Output, ...]:
        version = context.parameters.version
        namer = Namer(context.engine, (output.name for output in self.fixed))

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
        return (*context.source_outputs(self.keep, namer), *own)
