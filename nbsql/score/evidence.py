"""The steps that split a prediction into each feature's evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from nbsql.columns import Family
from nbsql.definition import labels
from nbsql.dialects import Dialect
from nbsql.score.decisions import Choice
from nbsql.score.plan import Joins, Plan, numbered
from nbsql.score.questions import Context
from nbsql.score.scoring import Scorer
from nbsql.score.stages import (
    ScoredTerm,
    Stage,
    for_one_class,
    join_odds,
    join_texts,
    join_vocabulary,
    stages_of,
    words_of,
)
from nbsql.terms import MISSING, Value

_SHARING_JOINS = 100
"""How many terms a step reads, where most of them share two joins."""


@dataclass(frozen=True)
class Explained:
    """What an explanation calls a feature. A tuned model may have several terms for one."""

    name: str
    cells: dict[str, Value]
    """For each of its columns, the column of nbsql_evidence that shows the value."""
    when_empty: str = MISSING
    terms: list[int] = field(default_factory=list)

    def value(self, dialect: Dialect) -> str:
        sql = dialect.sql
        first, *rest = (sql.for_people(f"r.{v.sql}", v.family) for v in self.cells.values())
        if not rest:
            return str(first)
        return str(sql.concat([sql.or_else(first, MISSING), "' & '", sql.or_else(*rest, MISSING)]))

    def reason(self, dialect: Dialect) -> str:
        sql, parts = dialect.sql, list[str]()
        for name, value in self.cells.items():
            shown = sql.or_else(sql.for_people(f"r.{value.sql}", value.family), self.when_empty)
            parts += [dialect.literal(f"{' & ' * bool(parts)}{name} = "), shown]
        return str(sql.concat(parts))


@dataclass(frozen=True)
class Evidence:
    plan: Plan
    """It ends in nbsql_evidence, with _subject, _other and _evidence_<n> for each feature."""
    choice: Choice
    kept: list[str]
    """The columns that nbsql_predictions would have had."""
    features: list[Explained]

    @property
    def cells(self) -> list[str]:
        return [value.sql for each in self.features for value in each.cells.values()]

    @property
    def strengths(self) -> list[str]:
        strength = self.plan.p.macros("explain/evidence").strength
        return [strength(f"r._evidence_{n}", n) for n in range(1, len(self.features) + 1)]

    def add_reasons(self, count: int) -> None:
        """Steps that end in _reason_1 and so on. Each finds the next strongest evidence."""
        plan, below = self.plan, self.plan.p.macros("explain/evidence").below
        strengths = {f"_strength_{n}": [each] for n, each in enumerate(self.strengths, 1)}
        # The first step and the last are read twice, which may cost less than a fence.
        fenced = not plan.p.dialect.fences_copy_rows
        plan.compute("nbsql_strengths", [*self.kept, *self.cells], strengths, fenced=fenced)
        values, kept = list(strengths), [*self.kept, *self.cells, *strengths]
        places = numbered("_place", range(1, min(count, len(strengths)) + 1))
        for place in places:
            is_fenced = fenced or place != places[-1]
            plan.then(
                f"nbsql{place}", "greatest", kept, fenced=is_fenced, values=values, name=place
            )
            values, kept = [below(each, place) for each in strengths], [*kept, place]
        reasons = [each.reason(plan.p.dialect) for each in self.features]
        plan.then("nbsql_reasons", "explain/reasons", self.kept, count=count, reasons=reasons)


def weigh(
    context: Context, carried: Mapping[str, str], choice: Choice, subject: str | None
) -> Evidence:
    """`subject` is the label to explain on every row, or None for each row's prediction."""
    p, version = context.parameters, context.parameters.version
    scorer, explained = Scorer(p, context.values), "_class"
    if subject is not None:
        family = version.definition.label.family
        explained = str(labels.index_of(subject, version.labels, family, option="reasons_for"))
    choice = scorer.planned(replace(choice, subject=explained))
    features, cells = _features(context, scorer)
    plan = scorer.plan(context.source, {**carried, **cells}, choice, context.guard)

    predicted = [
        *carried,
        "_class",
        "_probability",
        *numbered("_probability", choice.probabilities),
    ]
    other = "_other" if len(p.classes) > 2 else f"{len(p.classes) - 1} - {explained}"
    classes = {"_subject": [explained], "_other": [other]}
    kept, evidence = [*predicted, *cells, *classes], p.macros("explain/evidence")
    if scorer.gives_odds(choice):
        odds = {term.id: f"_odds_{term.id}" for term in scorer.terms}
        plan.compute("nbsql_subjects", [*predicted, *cells, *odds.values()], classes)
        terms, words = {each: evidence.towards(f"r.{name}") for each, name in odds.items()}, []
    else:
        plan.compute("nbsql_subjects", [*predicted, *cells, *scorer.inputs], classes)
        found = _add_terms(plan, scorer.terms, kept, choice)
        terms = {term.id: f"_term_{term.id}" for term in scorer.terms}
        words = [name for name in found if name.startswith("_words")]
    sums = {
        f"_evidence_{n}": [terms[term] for term in each.terms] or [p.dialect.sql.as_double(0)]
        for n, each in enumerate(features, 1)
    }
    plan.compute("nbsql_evidence", [*kept, *words], sums, fenced=False)
    return Evidence(plan, choice, predicted, features)


def _add_terms(plan: Plan, terms: list[ScoredTerm], kept: list[str], choice: Choice) -> list[str]:
    """Steps that end in _term_<id>, and _words_<id> for a text. Returns those columns."""
    p, found = plan.p, list[str]()
    size = p.dialect.max_stage_terms // 2  # each joins twice
    if sum(term.strategy in ("level", "words") for term in terms) <= (
        p.dialect.max_lookup_joins or -1
    ):
        size = max(size, _SHARING_JOINS)
    by_odds = choice.plan == "pivoted" and len(p.classes) > 1
    for stage in stages_of(terms, size):
        joins = Joins()
        if columns := _terms(plan, stage, joins, by_odds=by_odds):
            sums = {name: [each] for name, each in columns.items()}
            plan.compute(
                f"nbsql_terms_{stage.number}", [*kept, *stage.later_inputs, *found], sums, joins
            )
        found += columns
    return found


def _terms(plan: Plan, stage: Stage, joins: Joins, *, by_odds: bool) -> dict[str, str]:
    """With few classes, one join to a lookup's odds is quicker than two to its rows."""
    p, evidence = plan.p, plan.p.macros("explain/evidence")
    levels = stage.read_as("level") if by_odds else []
    rest = replace(stage, terms=[term for term in stage.terms if term not in levels])
    pro, contra = (for_one_class(p, rest, joins, f"r.{c}", c) for c in ("_subject", "_other"))
    columns = {f"_term_{each}": f"{pro[each]}\n            - {contra[each]}" for each in pro}
    for term in levels:
        join_odds(p, term, joins)
        columns[f"_term_{term.id}"] = evidence.from_odds(term.alias, p.classes)
    for term in stage.read_as("words"):
        both = {name: name for name in ("_subject", "_other")}
        vocabularies = [join_vocabulary(p, term, f"l{c}", class_id=f"w.{c}") for c in both]
        select = evidence.of_words(p, words_of(p, term, "nbsql_subjects", [*both]), vocabularies)
        joins.add(join_texts(p, term, select, both))
        columns[f"_term_{term.id}"] = p.macros("terms/level").value(term.alias, "evidence")
        columns[f"_words_{term.id}"] = f"{term.alias}.words"
    return columns


def _features(context: Context, scorer: Scorer) -> tuple[list[Explained], dict[str, str]]:
    """Also gives the source's values that they show, as alias to expression."""
    aliases = {column: f"_value_{index}" for index, column in enumerate(context.values)}
    scored = {term.id: term for term in scorer.terms}
    features: dict[tuple[str, ...], Explained] = {}
    cells: dict[str, str] = {}
    for feature_id, feature in context.parameters.version.definition.features.items():
        key, term = tuple(sorted(feature.needs)), scored.get(feature_id)
        if key not in features and term and term.bag:
            words = {feature.name: Value(f"_words_{feature_id}", Family.TEXT)}
            features[key] = Explained(feature.name, words, "(absent words)")
        elif key not in features:
            values = {column: context.values[column] for column in feature.needs}
            cells |= {aliases[column]: value.sql for column, value in values.items()}
            shown = {column: Value(aliases[column], v.family) for column, v in values.items()}
            features[key] = Explained(feature.name, shown)
        features[key].terms.extend([feature_id] if term else [])
    return list(features.values()), cells
