"""Training's options, and the checks on options that need no data."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from nbsql import limits
from nbsql.definition import labels
from nbsql.errors import OptionError, quoted

Names = str | Iterable[str] | None


@dataclass(frozen=True)
class Options:
    target: str
    kinds: dict[str, str] = field(default_factory=dict)
    """Column name to kind: those that the user named, and after inference all features."""
    features: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    weight: str | None = None
    bins: int = 10
    alpha: float = 1.0
    variance: str = "population"
    priors: str | dict[str, float] | None = None
    """None, "uniform", or a probability for each label's text."""
    text_model: str = "multinomial"
    tune: bool = False

    def __post_init__(self) -> None:
        check_name("target", self.target)
        if self.weight is not None:
            check_name("weight", self.weight)
        check_whole("bins", self.bins, 2, limits.BINS)
        check_number("alpha", self.alpha, 0, 1e100)
        check_choice("variance", self.variance, ("population", "sample"))
        check_choice("text_model", self.text_model, ("multinomial", "bernoulli", "complement"))
        if self.tune not in (True, False):
            raise OptionError(f"tune must be True or False, not {self.tune!r}.")
        object.__setattr__(self, "tune", bool(self.tune))
        object.__setattr__(self, "bins", int(self.bins))
        object.__setattr__(self, "alpha", float(self.alpha))
        object.__setattr__(self, "priors", _checked_priors(self.priors))


def names(option: str, given: Names) -> tuple[str, ...]:
    """One column name or several, without repeats."""
    if given is None:
        return ()
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    for name in listed:
        check_name(option, name)
    return tuple(dict.fromkeys(listed))


def named_kinds(**columns_by_kind: Names) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for kind, given in columns_by_kind.items():
        for name in names(kind, given):
            if kinds.setdefault(name, kind) != kind:
                raise OptionError(f'"{name}" is named as {kinds[name]} and as {kind}. Choose one.')
    return kinds


def check_name(option: str, name: object) -> None:
    if not isinstance(name, str) or not name or "\0" in name:
        raise OptionError(f"{option} takes a name as text, not {name!r}.")


def check_model_name(name: str) -> None:
    check_name("A model", name)
    if len(name) > limits.MODEL_NAME:
        raise OptionError(f"A model's name has at most {limits.MODEL_NAME} characters.")


def check_choice(option: str, value: object, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise OptionError(f"{option} must be one of {quoted(choices)}, not {value!r}.")


def check_whole(option: str, value: Any, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise OptionError(f"{option} must be a whole number from {low} to {high:,}, not {value!r}.")


def check_number(option: str, value: Any, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise OptionError(f"{option} must be a number from {low:g} to {high:g}, not {value!r}.")


def _checked_priors(priors: object) -> str | dict[str, float] | None:
    if priors is None or (isinstance(priors, str) and priors == "uniform"):
        return priors
    if not isinstance(priors, Mapping):
        raise OptionError(
            f'priors must be "uniform" or give each class a probability, not {priors!r}.'
        )
    for label, prior in priors.items():
        check_number(f'The prior of "{label}"', prior, 0, 1)
    total = math.fsum(priors.values())
    if abs(total - 1) > 1e-5:
        raise OptionError(f"priors must sum to 1, and these sum to {total:g}.")
    return {labels.text_of(label): float(prior) for label, prior in priors.items()}
