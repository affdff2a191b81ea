"""Builds the steps that take a source's rows to probabilities. This needs no connection."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from nbsql import limits
from nbsql.batching import batched
from nbsql.engines import Engine
from nbsql.errors import NbsqlError
from nbsql.features import Values
from nbsql.schema import Tables
from nbsql.terms import Key, Lookup, Quadratic
from nbsql.version import Version

PLANS = ("auto", "ranked", "pivoted")
TIE = 1e-9

_SHORT_MAP = 16
_PACK_FROM_CLASSES = 4
_PACK_COMBINATIONS = 8_000


@dataclass(frozen=True)
class Parameters:
    """A version, and where a query finds its parameters."""

    engine: Engine
    version: Version
    tables: Tables
    follows_log: bool = False
    """Whether the query looks up the model's current version, instead of naming this one."""


@dataclass(frozen=True)
class Input:
    """A column of the step nbsql_inputs."""

    name: str
    is_integer: bool = False


@dataclass(frozen=True)
class Addend:
    """A feature's term, as the templates see it."""

    id: int
    alias: str
    shape: str
    inputs: tuple[Input, ...]
    levels: int = 0
    shared: bool = False
    mapped: bool = False
    """Whether this lookup reads a map, instead of having a join of its own."""


@dataclass(frozen=True)
class Stage:
    """As many terms as one SELECT can add."""

    number: int
    terms: list[Addend]
    later_inputs: list[str]
    packs: list[list[Addend]]
    """Lookups that are merged into one for each list."""

    @property
    def quadratics(self) -> list[Addend]:
        return [term for term in self.terms if term.shape == Quadratic.shape]


class Scorer:
    def __init__(self, parameters: Parameters, values: Values) -> None:
        self.parameters = parameters
        self.keys: dict[Key, Input] = {}
        self.numbers: list[tuple[str, Addend]] = []
        self.terms: list[Addend] = []
        version = parameters.version
        for feature_id, feature in version.definition.features.items():
            slug = re.sub(r"[^a-z0-9]+", "_", feature.name.lower())[:24].strip("_")
            alias = f"f{feature_id}_{slug}".rstrip("_")
            match feature.term(parameters.engine, values):
                case Lookup(keys) if feature_id in version.levels:
                    inputs = tuple(self._input(key, alias, n) for n, key in enumerate(keys))
                    levels = version.levels[feature_id]
                    self.terms.append(Addend(feature_id, alias, Lookup.shape, inputs, levels))
                case Quadratic(number) if feature_id in version.shared:
                    inputs, shared = (Input(f"_{alias}"),), version.shared[feature_id]
                    self.terms.append(Addend(feature_id, alias, Quadratic.shape, inputs, 0, shared))
                    self.numbers.append((number, self.terms[-1]))
        self.terms = _within_joins(self.terms, parameters.engine.max_lookup_joins)

    def _input(self, key: Key, alias: str, position: int) -> Input:
        return self.keys.setdefault(key, Input(f"_{alias}{'_b' * position}", key.matches_integers))

    def choose_plan(self, plan: str, top: int | None) -> str:
        classes = len(self.parameters.version.classes)
        engine = self.parameters.engine
        size = classes * max(1, len(self.terms))
        fits = size <= limits.PIVOTED_TERMS and self._pivoted_stage_size() > 0
        fits = fits and len(self.terms) / self._pivoted_stage_size() <= engine.max_stages
        if plan == "auto":
            few = classes <= limits.CLASS_COLUMNS and size <= engine.max_auto_pivoted_terms
            return "pivoted" if fits and few and top is None else "ranked"
        if plan == "pivoted" and not fits:
            raise NbsqlError(
                f"The pivoted plan for {classes:,} classes and {len(self.terms):,} features is "
                f'more than {engine.title} can run. Use the plan "ranked" or "auto".'
            )
        return plan

    def _pivoted_stage_size(self) -> int:
        # A numeric term takes five constants per class, and they must all fit in one row.
        engine, classes = self.parameters.engine, len(self.parameters.version.classes)
        return min(engine.max_stage_terms, engine.max_columns // (5 * classes))

    def stages(self, size: int | None = None, *, packed: bool = False) -> list[Stage]:
        size = size or self.parameters.engine.max_stage_terms
        groups = list(batched(self.terms, size)) or [[]]
        return [
            Stage(
                number=index + 1,
                terms=terms,
                later_inputs=_input_names(term for later in groups[index + 1 :] for term in later),
                packs=_packs(terms) if packed else [],
            )
            for index, terms in enumerate(groups)
        ]

    def steps(
        self,
        source: str,
        carried: Mapping[str, str],
        *,
        guard: str,
        plan: str,
        top: int | None = None,
        probabilities: Sequence[int] = (),
    ) -> str:
        """CTEs that end in nbsql_predictions.

        That has the `carried` columns, which are given as alias to expression, then _class and
        _probability, _probability_<id> for each of `probabilities`, and with `top` also _rank.
        """
        engine, classes = self.parameters.engine, len(self.parameters.version.classes)
        if plan == "pivoted":
            packed = engine.vectorized and classes >= _PACK_FROM_CLASSES
            stages = self.stages(self._pivoted_stage_size(), packed=packed)
        else:
            stages = self.stages()
        return engine.render(
            "score/steps",
            p=self.parameters,
            source=source,
            guard=guard,
            expressions=carried,
            carried=list(carried),
            keys=self.keys,
            numbers=self.numbers,
            inputs=_input_names(self.terms),
            stages=stages,
            plan=plan,
            classes=range(classes),
            top=top,
            probabilities=probabilities,
            tie=TIE,
        )


def _within_joins(terms: list[Addend], limit: int | None) -> list[Addend]:
    plain = [term for term in terms if term.shape == Lookup.shape and len(term.inputs) == 1]
    if limit is None or len(plain) <= limit:
        return terms
    # A map is searched from end to end, so the features with many levels keep their joins.
    largest = sorted(plain, key=lambda term: -term.levels)[:limit]
    mapped = set(plain) - {term for term in largest if term.levels > _SHORT_MAP}
    return [replace(term, mapped=term in mapped) for term in terms]


def _input_names(terms: Iterable[Addend]) -> list[str]:
    return list(dict.fromkeys(each.name for term in terms for each in term.inputs))


def _packs(terms: Sequence[Addend]) -> list[list[Addend]]:
    lookups = [term for term in terms if term.shape == Lookup.shape]
    packs: list[list[Addend]] = []
    for term in sorted(lookups, key=lambda each: -each.levels):
        for pack in packs:
            if math.prod(each.levels + 1 for each in (*pack, term)) <= _PACK_COMBINATIONS:
                pack.append(term)
                break
        else:
            packs.append([term])
    return [pack for pack in packs if len(pack) > 1]
