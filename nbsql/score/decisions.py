"""What a plan decides for each row, and the rules that pick another class than the likeliest."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nbsql.definition import labels
from nbsql.definition.options import check_number
from nbsql.definition.version import Version
from nbsql.errors import OptionError
from nbsql.score.plan import Parameters

_LARGEST_COST = 1e100
# Expected costs are tied within 1e-12 of the largest cost, and scores within 1e-9.
_COST_SCALE = 1e3


@dataclass(frozen=True)
class Threshold:
    class_id: int
    value: float

    @property
    def reads(self) -> list[int]:
        """The classes whose probabilities it needs."""
        return [self.class_id]

    @property
    def singles_out(self) -> list[int]:
        """The classes whose merit has an expression of its own."""
        return [self.class_id]


@dataclass(frozen=True)
class Costs:
    mistake: float
    """What a mistake costs where the user gave no figure."""
    excess: dict[int, dict[int, float]]
    """By predicted and then actual class: the given cost, less the usual one."""

    @property
    def reads(self) -> list[int]:
        return sorted({actual for by_actual in self.excess.values() for actual in by_actual})

    @property
    def singles_out(self) -> list[int]:
        return sorted(self.excess)


Rule = Threshold | Costs


@dataclass(frozen=True)
class Choice:
    """What the steps are to give for each row, besides _class and _probability."""

    plan: str = "auto"
    top: int | None = None
    """That many rows, with _rank."""
    probabilities: Sequence[int] = ()
    """The classes that get _probability_<id>."""
    logarithms: bool = False
    """Whether the probabilities are given as logarithms, which do not underflow."""
    rule: Rule | None = None
    subject: str | None = None
    """To explain a prediction, an expression for the class that is explained. What its evidence
    needs is then kept. With three classes or more, _other is the likeliest class but this one."""

    def compared(self, classes: range) -> str | None:
        return self.subject if len(classes) > 2 else None


def merit(
    p: Parameters, rule: Rule, k: int | None, gap: str, own: str, shares: Sequence[str]
) -> str:
    """What a rule makes of class k, given its score's gap to the best and the probabilities."""
    decision = p.macros("terms/decision")
    if isinstance(rule, Threshold):
        return decision.merit_by_threshold(own, rule.value) if k == rule.class_id else gap
    excess = rule.excess.get(-1 if k is None else k, {})
    savings = [decision.saving(-cost, shares[actual]) for actual, cost in excess.items()]
    return p.dialect.templates.added([decision.saving(rule.mistake, own), *savings])


def checked_threshold(given: Any) -> dict[str, float] | None:
    if given is None:
        return None
    if not isinstance(given, Mapping) or len(given) != 1:
        raise OptionError(
            'threshold names one class and its probability, as {"yes": 0.2} or --threshold '
            f"yes=0.2, not {given!r}."
        )
    ((label, value),) = given.items()
    check_number(f'The threshold of "{label}"', value, 0, 1)
    return {labels.text_of(label): float(value)}


def checked_costs(given: Any) -> dict[str, dict[str, float]] | None:
    if given is None:
        return None
    if not isinstance(given, Mapping) or not all(isinstance(v, Mapping) for v in given.values()):
        raise OptionError(
            'costs go by actual and then predicted class, as {"yes": {"no": 5}, "no": {"yes": 1}}.'
        )
    costs: dict[str, dict[str, float]] = defaultdict(dict)
    for actual, row in given.items():
        for predicted, cost in row.items():
            what = f'The cost of "{predicted}" for an actual "{actual}"'
            check_number(what, cost, -_LARGEST_COST, _LARGEST_COST)
            costs[labels.text_of(actual)][labels.text_of(predicted)] = float(cost)
    return dict(costs)


def rule_for(
    version: Version,
    threshold: Mapping[str, float] | None,
    costs: Mapping[str, Mapping[str, float]] | None,
    *,
    lenient: bool,
) -> Rule | None:
    """With `lenient`, a class that the model lacks has vanished, and is no slip."""
    classes, family = version.labels, version.definition.label.family

    def class_id(label: str, option: str) -> int | None:
        if lenient and labels.find(label, classes, family) is None:
            return None
        return labels.index_of(label, classes, family, option=option)

    for label, value in (threshold or {}).items():
        if (found := class_id(label, "threshold")) is not None:
            return Threshold(found, value)
    cells = {}
    for actual, row in (costs or {}).items():
        for predicted, cost in row.items():
            truth, choice = class_id(actual, "costs"), class_id(predicted, "costs")
            if truth is not None and choice is not None:
                cells[truth, choice] = cost
    return _costs(cells, len(classes)) if cells else None


def _costs(cells: Mapping[tuple[int, int], float], classes: int) -> Costs:
    mistakes = sum(actual != predicted for actual, predicted in cells)
    mistake = float(mistakes < classes * (classes - 1))
    unit = _COST_SCALE / max(mistake, *map(abs, cells.values()), 1 / _LARGEST_COST)
    excess: dict[int, dict[int, float]] = defaultdict(dict)
    for (actual, predicted), cost in cells.items():
        excess[predicted][actual] = unit * (cost - mistake * (actual != predicted))
    return Costs(unit * mistake, dict(excess))
