"""A model's features as terms of a score, and the joins by which a step reads them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from nbsql.batching import batched
from nbsql.score.constants import PARABOLA, Constants
from nbsql.score.plan import Joins, Parameters, listed
from nbsql.terms import Bag, Quadratic


@dataclass(frozen=True)
class InputColumn:
    """A column of the step nbsql_inputs, and how a lookup compares it."""

    name: str
    level: str = ""
    """It as the text of a level."""
    key: str = ""
    """It in the form that is quickest to join on."""
    stored: str = "level"
    """The column of nbsql_log_likelihoods that it matches."""
    stored_key: str = ""
    is_integer: bool = False

    @property
    def sql(self) -> str:
        return f"r.{self.name}"

    @classmethod
    def of_lookup(
        cls, p: Parameters, name: str, stored: str, *, is_integer: bool, row: str = "r"
    ) -> "InputColumn":
        sql, x = p.dialect.sql, f"{row}.{name}"
        grouped = sql.group_key.format(stored)
        if is_integer:
            return cls(name, sql.exact(x), x, stored, sql.as_integer(grouped), is_integer=True)
        return cls(name, x, sql.join_key(x), stored, sql.join_key(grouped))


@dataclass(frozen=True)
class ScoredTerm:
    id: int
    alias: str
    strategy: str
    """How it is read: "number", "level", "mapped" for a level in a map, or "words"."""
    inputs: tuple[InputColumn, ...]
    number: Quadratic | None = None
    levels: int = 0
    shared: bool = False
    """Whether all classes measure a number from one origin, so that the input is the distance."""
    bag: Bag | None = None


@dataclass(frozen=True)
class Stage:
    """As many terms as one SELECT can add."""

    number: int
    terms: list[ScoredTerm]
    later_inputs: list[str]

    def read_as(self, strategy: str) -> list[ScoredTerm]:
        return [term for term in self.terms if term.strategy == strategy]


def stages_of(terms: Sequence[ScoredTerm], size: int) -> list[Stage]:
    groups = list(batched(terms, size)) or [[]]
    return [
        Stage(number, some, input_names(terms[number * size :]))
        for number, some in enumerate(groups, 1)
    ]


def input_names(terms: Iterable[ScoredTerm]) -> list[str]:
    return list(dict.fromkeys(each.name for term in terms for each in term.inputs))


def log_density(p: Parameters, term: ScoredTerm, constants: Constants, class_id: int | None) -> str:
    number, d = p.macros("terms/number"), term.inputs[0].sql
    if not term.shared:
        d = f"({number.distance(d, *constants.of(term.id, class_id, 'origin', 'per_scale'))})"
    parabola = constants.of(term.id, class_id, *PARABOLA)
    return str(number.log_density(d, *parabola))


def for_one_class(
    p: Parameters, stage: Stage, joins: Joins, class_id: str, suffix: str = ""
) -> dict[int, str]:
    """Each number's and level's term for the class in a column. `suffix` goes on the aliases."""
    number, level, values = p.macros("terms/number"), p.macros("terms/level"), dict[int, str]()
    if numbers := stage.read_as("number"):
        alias = f"g{suffix}"
        constants = Constants(p, alias)
        values |= {term.id: log_density(p, term, constants, None) for term in numbers}
        joins.add(number.join_of_class(constants.select(by_class=True), alias, class_id), alias)
    if mapped := stage.read_as("mapped"):
        joins.add(level.join_maps(p, mapped, f"maps{suffix}", "log_likelihood", class_id))
        values |= {term.id: level.in_map(f"maps{suffix}", term) for term in mapped}
    for term in stage.read_as("level"):
        alias = term.alias + suffix
        if p.indexed:
            joins.add(level.join_stored(p, term, alias, class_id), alias)
        else:
            joins.add(level.join_by_class(p, term, alias, class_id), alias)
        values[term.id] = level.value(alias, "log_likelihood")
    return values


def join_odds(p: Parameters, term: ScoredTerm, joins: Joins) -> None:
    """A lookup with the column odds_<k> for each class but the first."""
    level, others = p.macros("terms/level"), p.classes[1:]
    joins.add(level.join_by_level(p, term, term.alias, level.odds(others), len(others)), term.alias)


def words_of(p: Parameters, term: ScoredTerm, rows: str, carried: Sequence[str] = ()) -> str:
    words = p.macros("terms/words")
    if p.ranks_rows_by == "lateral":
        return str(words.of_this_row(term, listed(carried)))
    return str(words.of_all_rows(term, listed(carried), rows))


def join_vocabulary(
    p: Parameters, term: ScoredTerm, alias: str, *, odds: bool = False, class_id: str | None = None
) -> str:
    """Joins words_of() to each word's odds, or else to its log-likelihood in one or every class."""
    level = p.macros("terms/level")
    word = InputColumn.of_lookup(p, "word", "level", is_integer=False, row="w")
    term = replace(term, inputs=(word,))
    columns = level.odds(p.classes[1:]) if odds else level.of_one_class
    if p.ranks_rows_by == "lateral":
        return str(level.join_one_by_one(p, term, alias, columns, class_id))
    if odds:
        return str(level.join_by_level(p, term, alias, columns, join="JOIN"))
    return str(level.join_by_class(p, term, alias, class_id, "JOIN"))


def join_texts(p: Parameters, term: ScoredTerm, sums: str, same: Mapping[str, str]) -> str:
    return str(p.macros("terms/words").join(term, sums, p.ranks_rows_by == "lateral", same))
