"""The questions "why this class?" and "which features matter?"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist, pstdev

from nbsql import limits
from nbsql.backends.base import Backend
from nbsql.columns import Family
from nbsql.definition.options import check_whole
from nbsql.definition.transforms import Words
from nbsql.definition.version import Definition
from nbsql.score import evidence, unseen
from nbsql.score.decisions import Choice
from nbsql.score.outputs import Namer
from nbsql.score.plan import Plan, numbered
from nbsql.score.questions import Answer, Context, Output, Question

PRIOR = "(prior)"
_QUANTILES = [NormalDist().inv_cdf((n + 0.5) / 32) for n in range(32)]
_SPREAD = pstdev(_QUANTILES)
_NORMAL_POINTS = [z / _SPREAD for z in _QUANTILES]

_OWN_COLUMNS = {
    "runner_up": "other.label",
    "feature": "r._feature",
    "value": "r._value",
    "evidence": "r._evidence",
    "evidence_rank": "r._rank",
}


@dataclass(frozen=True, kw_only=True)
class Explain(Question):
    name = "explain"

    keep: Sequence[str] | None = None
    reasons: int | None = None
    reasons_for: str | None = None

    def __post_init__(self) -> None:
        if self.reasons is not None:
            check_whole("reasons", self.reasons, 1, limits.CLASSES)
            object.__setattr__(self, "reasons", int(self.reasons))

    def notes(self, backend: Backend, context: Context) -> list[str]:
        return unseen.notes(backend, context)

    def answer(self, context: Context) -> Answer:
        outputs = self.fixed or self._outputs(context)
        carried, aliases = context.carry(outputs)
        found = evidence.weigh(context, carried, Choice(), self.reasons_for)
        plan, features, kept = found.plan, found.features, [*found.kept, "_subject", "_other"]
        evidences = numbered("_evidence", range(len(features) + 1))
        shown = [*kept, *found.cells, *evidences[1:]]
        plan.then("nbsql_order", "explain/order", shown, fenced=True, strengths=found.strengths)
        plan.then(
            "nbsql_by_feature",
            "explain/by_feature",
            kept,
            evidences=evidences,
            values=[each.value(context.dialect) for each in features],
            names=list(enumerate([PRIOR, *(each.name for each in features)])),
        )
        expressions = _OWN_COLUMNS | {"label": "classes.label"}
        sql = plan.select(
            "score/explain/answer",
            f"explanation, {found.choice.plan} plan",
            columns=[(o.name, expressions.get(o.role) or f"r.{aliases[o.name]}") for o in outputs],
            most=self.reasons and min(self.reasons, len(features)),
            order=context.order,
        )
        return Answer(sql, outputs)

    def _outputs(self, context: Context) -> tuple[Output, ...]:
        namer = Namer(context.dialect)
        target = context.parameters.version.definition.label.name
        own = [Output(namer.claim(f"predicted_{target}"), "label")]
        own += [Output(namer.claim(name), name) for name in _OWN_COLUMNS]
        return (*context.source_outputs(self.keep, namer), *own)


@dataclass(frozen=True, kw_only=True)
class Importance(Question):
    """It reads the model tables alone, so its source is nbsql_features."""

    name = "importance"
    follows_rows = False

    def needs(self, definition: Definition) -> Mapping[str, Family]:
        return {}

    def answer(self, context: Context) -> Answer:
        version = context.parameters.version
        features, kinds = version.definition.features, version.definition.options.kinds
        # Columns that tuning left out are listed too, with a feature id that nothing has.
        terms = [(name, kind, 0) for name, kind in kinds.items()]
        terms += [(f.name, kinds.get(f.name, f.kind), each) for each, f in features.items()]
        places = {name: place for place, (name, _, _) in enumerate(terms)}
        sql = context.dialect.render(
            "score/explain/importance",
            p=context.parameters,
            steps=Plan.with_classes(context.parameters),
            classes=len(version.classes),
            bags=[each for each, feature in features.items() if feature.kind == Words.kind],
            names=[(places[term[0]], *term) for term in dict.fromkeys(terms)],
            points=_NORMAL_POINTS,
            ordered=context.ordered,
        )
        return Answer(sql, tuple(Output(name, name) for name in ("feature", "kind", "importance")))
