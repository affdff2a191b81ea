"""Builds the steps that take a source's rows to probabilities. This needs no connection."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from nbsql import limits
from nbsql.batching import batched
from nbsql.definition.features import Values
from nbsql.definition.tables import Tables
from nbsql.definition.version import Version
from nbsql.dialects import Dialect
from nbsql.errors import NbsqlError
from nbsql.score.decisions import Rule
from nbsql.terms import Bag, Key, Lookup, Quadratic

PLANS = ("auto", "ranked", "pivoted")
TIE = 1e-9

_SHORT_MAP = 16
_PACK_FROM_CLASSES = 4
_PACK_COMBINATIONS = 8_000


@dataclass(frozen=True)
class Parameters:
    """A version, and where a query finds its parameters."""

    dialect: Dialect
    version: Version
    tables: Tables
    follows_log: bool = False
    """Whether the query looks up the model's current version, instead of naming this one."""
    indexed: bool = True
    """False for scratch tables and literal rows, in which no level can be looked up by itself."""
    inlined: str = ""
    """The CTEs that `tables` names, each with its comma."""

    @property
    def ranks_rows_by(self) -> str:
        how = self.dialect.ranks_rows_by
        return "window" if how == "lateral" and not self.indexed else how


@dataclass(frozen=True)
class Choice:
    """What the steps are to give for each row, besides _class and _probability."""

    plan: str = "auto"
    top: int | None = None
    """That many rows, with _rank."""
    probabilities: Sequence[int] = ()
    """The classes that get _probability_<id>."""
    logarithms: bool = False
    """Whether those columns, and with `top` _probability, hold logarithms. They do not
    underflow."""
    rule: Rule | None = None
    compares: bool = False
    """Whether to keep the inputs, and with three classes or more to give _other: the likeliest
    class but the subject."""
    subject: int | None = None
    """None for each row's own _class."""


@dataclass(frozen=True)
class Input:
    """A column of the step nbsql_inputs."""

    name: str
    is_integer: bool = False


@dataclass(frozen=True)
class ScoredTerm:
    """A feature's term, as the templates see it."""

    id: int
    alias: str
    shape: str
    inputs: tuple[Input, ...]
    levels: int = 0
    shared: bool = False
    bag: Bag | None = None
    mapped: bool = False
    """Whether this lookup reads a map, instead of having a join of its own."""


@dataclass(frozen=True)
class Stage:
    """As many terms as one SELECT can add."""

    number: int
    terms: list[ScoredTerm]
    later_inputs: list[str]
    packs: list[list[ScoredTerm]]
    """Lookups that are merged into one for each list."""

    @property
    def quadratics(self) -> list[ScoredTerm]:
        return [term for term in self.terms if term.shape == Quadratic.shape]

    @property
    def lookups(self) -> list[ScoredTerm]:
        """Those that have a join each."""
        return [term for term in self.terms if term.shape == Lookup.shape and not term.mapped]

    @property
    def mapped(self) -> list[ScoredTerm]:
        return [term for term in self.terms if term.mapped]

    @property
    def bags(self) -> list[ScoredTerm]:
        return [term for term in self.terms if term.bag]


class Scorer:
    def __init__(self, parameters: Parameters, values: Values) -> None:
        self.parameters = parameters
        self.keys: dict[Key, Input] = {}
        self.numbers: list[tuple[str, ScoredTerm]] = []
        self.terms: list[ScoredTerm] = []
        version = parameters.version
        for feature_id, feature in version.definition.features.items():
            slug = re.sub(r"[^a-z0-9]+", "_", feature.name.lower())[:24].strip("_")
            alias = f"f{feature_id}_{slug}".rstrip("_")
            match feature.term(parameters.dialect, values):
                case Lookup(keys) if feature_id in version.levels:
                    inputs = tuple(self._input(key, alias, n) for n, key in enumerate(keys))
                    levels = version.levels[feature_id]
                    self.terms.append(ScoredTerm(feature_id, alias, Lookup.shape, inputs, levels))
                case Quadratic(number) if feature_id in version.shared:
                    inputs, shared = (Input(f"_{alias}"),), version.shared[feature_id]
                    self.terms.append(
                        ScoredTerm(feature_id, alias, Quadratic.shape, inputs, 0, shared)
                    )
                    self.numbers.append((number, self.terms[-1]))
                case Bag() as bag if feature_id in version.levels:
                    inputs = (Input(f"_{alias}"),)
                    self.terms.append(ScoredTerm(feature_id, alias, Bag.shape, inputs, bag=bag))
        if version.rows < parameters.dialect.rows_that_repay_planning * len(self.terms):
            self.terms = _within_joins(self.terms, parameters.dialect.max_lookup_joins)

    @property
    def inputs(self) -> list[str]:
        return _input_names(self.terms)

    @property
    def texts(self) -> list[str]:
        """The further columns of nbsql_inputs, which hold the documents that are split later."""
        if self.parameters.ranks_rows_by == "lateral":
            return []
        return [f"{term.inputs[0].name}_text" for term in self.terms if term.bag]

    def _input(self, key: Key, alias: str, position: int) -> Input:
        return self.keys.setdefault(key, Input(f"_{alias}{'_b' * position}", key.matches_integers))

    def planned(self, choice: Choice) -> Choice:
        """The choice with a plan other than auto."""
        classes = len(self.parameters.version.classes)
        dialect = self.parameters.dialect
        size = classes * max(1, len(self.terms))
        fits = size <= limits.PIVOTED_TERMS and self._pivoted_stage_size() > 0
        fits = fits and len(self.terms) / self._pivoted_stage_size() <= dialect.max_stages
        if choice.plan == "auto":
            # The pivoted plan takes longer to plan, which only many rows repay.
            repays = self.parameters.version.rows >= dialect.rows_that_repay_planning * classes
            few = (
                classes <= limits.CLASS_COLUMNS or repays
            ) and size <= dialect.max_auto_pivoted_terms
            pivoted = fits and few and choice.top is None
            return replace(choice, plan="pivoted" if pivoted else "ranked")
        if choice.plan == "pivoted" and not fits:
            raise NbsqlError(
                f"The pivoted plan for {classes:,} classes and {len(self.terms):,} features is "
                f'more than {dialect.title} can run. Use the plan "ranked" or "auto".'
            )
        return choice

    def _pivoted_stage_size(self) -> int:
        # A numeric term takes five constants per class, and they must all fit in one row.
        dialect, classes = self.parameters.dialect, len(self.parameters.version.classes)
        return min(dialect.max_stage_terms, dialect.max_columns // (5 * classes))

    def stages(self, size: int | None = None, *, packed: bool = False) -> list[Stage]:
        size = size or self.parameters.dialect.max_stage_terms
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
        self, source: str, carried: Mapping[str, str], choice: Choice, guard: str = ""
    ) -> str:
        """CTEs that end in nbsql_predictions, with the `carried` columns (alias to expression).

        The choice is one that planned() gave.
        """
        dialect, classes = self.parameters.dialect, len(self.parameters.version.classes)
        if choice.plan == "pivoted":
            packed = dialect.pays_by_operator and classes >= _PACK_FROM_CLASSES
            stages = self.stages(self._pivoted_stage_size(), packed=packed)
        else:
            stages = self.stages()
        return dialect.render(
            "score/steps",
            p=self.parameters,
            source=source,
            guard=guard,
            expressions=carried,
            carried=[*carried, *(self.inputs + self.texts if choice.compares else [])],
            keys=self.keys,
            numbers=self.numbers,
            bags=[term for term in self.terms if term.bag],
            inputs=self.inputs,
            stages=stages,
            choice=choice,
            classes=range(classes),
            tie=TIE,
        )


def _within_joins(terms: list[ScoredTerm], limit: int | None) -> list[ScoredTerm]:
    plain = [term for term in terms if term.shape == Lookup.shape and len(term.inputs) == 1]
    if limit is None or len(plain) <= limit:
        return terms
    # A map is searched from end to end, so the features with many levels keep their joins.
    largest = sorted(plain, key=lambda term: -term.levels)[:limit]
    mapped = set(plain) - {term for term in largest if term.levels > _SHORT_MAP}
    return [replace(term, mapped=term in mapped) for term in terms]


def _input_names(terms: Iterable[ScoredTerm]) -> list[str]:
    return list(dict.fromkeys(each.name for term in terms for each in term.inputs))


def _packs(terms: Sequence[ScoredTerm]) -> list[list[ScoredTerm]]:
    lookups = [term for term in terms if term.shape == Lookup.shape and not term.mapped]
    packs: list[list[ScoredTerm]] = []
    for term in sorted(lookups, key=lambda each: -each.levels):
        for pack in packs:
            if math.prod(each.levels + 1 for each in (*pack, term)) <= _PACK_COMBINATIONS:
                pack.append(term)
                break
        else:
            packs.append([term])
    return [pack for pack in packs if len(pack) > 1]
