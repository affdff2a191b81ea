"""The steps that split a prediction into each feature's evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from nbsql.columns import Family
from nbsql.definition import labels
from nbsql.score.questions import Context
from nbsql.score.scoring import Choice, Scorer
from nbsql.terms import MISSING, Bag, Value


@dataclass(frozen=True)
class Explained:
    """What an explanation calls a feature. A tuned model may have several terms for one."""

    name: str
    terms: list[int]
    cells: dict[str, Value]
    """For each of its columns, the column of nbsql_evidence that shows the value."""
    when_empty: str = MISSING


@dataclass(frozen=True)
class Evidence:
    plan: str
    steps: str
    """CTEs that end in nbsql_evidence."""
    kept: list[str]
    """Its columns that nbsql_predictions would have had."""
    witnesses: list[Explained]

    @property
    def cells(self) -> list[str]:
        return [value.sql for each in self.witnesses for value in each.cells.values()]


def weigh(
    context: Context, carried: Mapping[str, str], choice: Choice, subject: str | None
) -> Evidence:
    """`subject` is the label to explain on every row, or None for each row's prediction."""
    parameters, version = context.parameters, context.parameters.version
    scorer = Scorer(parameters, context.values)
    choice = scorer.planned(replace(choice, compares=True))
    if subject is not None:
        family = version.definition.label.family
        class_id = labels.index_of(subject, version.labels, family, option="reasons_for")
        choice = replace(choice, subject=class_id)

    witnesses, cells = _witnesses(context, {term.id for term in scorer.terms})
    kept = [*carried, "_class", "_probability"]
    kept += [f"_probability_{class_id}" for class_id in choice.probabilities]
    scoring = scorer.steps(context.relation.sql, {**carried, **cells}, choice, context.guard)
    weighing = context.dialect.render(
        "score/explain/evidence",
        p=parameters,
        choice=choice,
        classes=len(version.classes),
        kept=[*kept, *cells],
        inputs=scorer.inputs,
        texts=scorer.texts,
        stages=scorer.stages(context.dialect.max_stage_terms // 2),  # each is joined twice
        witnesses=witnesses,
    )
    return Evidence(choice.plan, f"{scoring},\n{weighing}", kept, witnesses)


def _witnesses(context: Context, scored: set[int]) -> tuple[list[Explained], dict[str, str]]:
    """Also gives the source's values that they show, as alias to expression."""
    aliases = {column: f"_value_{index}" for index, column in enumerate(context.values)}
    witnesses: dict[tuple[str, ...], Explained] = {}
    cells: dict[str, str] = {}
    for feature_id, feature in context.parameters.version.definition.features.items():
        terms = [feature_id] if feature_id in scored else []
        columns = tuple(sorted(feature.needs))
        if columns in witnesses:
            witnesses[columns].terms.extend(terms)
        elif terms and isinstance(feature.term(context.dialect, context.values), Bag):
            words = {feature.column: Value(f"_words_{feature_id}", Family.TEXT)}
            witnesses[columns] = Explained(feature.name, terms, words, "(absent words)")
        else:
            values = {column: context.values[column] for column in feature.needs}
            cells |= {aliases[column]: value.sql for column, value in values.items()}
            shown = {column: Value(aliases[column], v.family) for column, v in values.items()}
            witnesses[columns] = Explained(feature.name, terms, shown)
    return list(witnesses.values()), cells
