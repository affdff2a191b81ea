"""The ranked plan: a row for each source row and class, of which the best is kept."""

from collections.abc import Sequence

from nbsql.score.decisions import Choice, merit
from nbsql.score.plan import Joins, Plan, numbered
from nbsql.score.stages import (
    Stage,
    for_one_class,
    input_names,
    join_texts,
    join_vocabulary,
    words_of,
)


def add_steps(plan: Plan, stages: Sequence[Stage], carried: Sequence[str], choice: Choice) -> None:
    """Steps that end in nbsql_predictions. Without stages, they rank the pivoted plan's scores."""
    p, how, rows = plan.p, plan.p.ranks_rows_by, plan.previous
    best_first = p.macros("terms/decision").best_first
    # A window has no outer row to come back to, so the source's columns travel along.
    along = {"window": [*carried, "_row"], "lateral_on_number": ["_row"], "lateral": []}[how]
    inner = Plan(p) if how == "lateral" else plan
    _add_scores(inner, stages, along)
    if how == "lateral_on_number":
        inner, along = Plan(p, plan.previous), []
    findings = _add_findings(inner, along, choice)
    if how == "window":
        columns = [*carried, *findings]
        plan.then(
            "nbsql_predictions",
            "ranked/predictions_by_window",
            columns=columns,
            choice=choice,
            best_first=best_first,
        )
        return
    best = inner.select("score/ranked/best", columns=findings, choice=choice, best_first=best_first)
    row, plan.previous = "r" if how == "lateral" else "source_row", rows
    plan.then("nbsql_predictions", "ranked/predictions", columns=carried, row=row, best=best)


def _add_scores(plan: Plan, stages: Sequence[Stage], along: Sequence[str]) -> None:
    p = plan.p
    inputs = input_names(term for stage in stages for term in stage.terms)
    plan.then("nbsql_sum_0", "ranked/priors", [*along, *inputs], is_scored=not stages)
    for stage in stages:
        joins = Joins()
        values = for_one_class(p, stage, joins, "r._class")
        for term in stage.read_as("words"):
            class_id = "r._class" if p.ranks_rows_by == "lateral" else None
            vocabulary = join_vocabulary(p, term, "l", class_id=class_id)
            words = words_of(p, term, "nbsql_inputs")
            select = p.macros("terms/words").sums(
                p, words, vocabulary, ["log_likelihood"], by_class=True
            )
            joins.add(join_texts(p, term, select, {"class_id": "_class"}))
            values[term.id] = p.macros("terms/level").value(term.alias, "log_likelihood")
        score = {"_score": ["r._score", *(values[term.id] for term in stage.terms)]}
        plan.compute(
            f"nbsql_sum_{stage.number}", [*along, *stage.later_inputs, "_class"], score, joins
        )


def _add_findings(plan: Plan, along: Sequence[str], choice: Choice) -> list[str]:
    """Steps that end in each class's _gap to the winner. Returns the columns of a prediction."""
    p, rule, subject = plan.p, choice.rule, choice.compared(plan.p.classes)
    per_row = "PARTITION BY _row" if p.ranks_rows_by == "window" else ""
    by_number, kept = p.ranks_rows_by == "lateral_on_number", [*along, "_class"]
    plan.then(
        "nbsql_gaps", "ranked/gaps", kept, score="_score", per_row=per_row, of_source_row=by_number
    )
    plan.then(
        "nbsql_probabilities",
        "ranked/probabilities",
        [*kept, "_gap"],
        choice=choice,
        per_row=per_row,
    )
    plan.then(
        "nbsql_with_others",
        "ranked/others",
        [*kept, "_probability"],
        needed=dict.fromkeys([*choice.probabilities, *(rule.reads if rule else [])]),
        subject=subject,
        per_row=per_row,
        best_first=p.macros("terms/decision").best_first,
    )
    findings = ["_class", "_probability", *numbered("_probability", choice.probabilities)]
    findings += ["_other"] * (subject is not None)
    if rule:
        shares = numbered("_probability", p.classes)
        merits = {k: merit(p, rule, k, "_gap", "_probability", shares) for k in rule.singles_out}
        otherwise = merit(p, rule, None, "_gap", "_probability", shares)
        kept = [*along, *findings]
        plan.then("nbsql_merits", "ranked/merits", kept, merits=merits, otherwise=otherwise)
        plan.then(
            "nbsql_merit_gaps",
            "ranked/gaps",
            kept,
            score="_merit",
            per_row=per_row,
            of_source_row=False,
        )
    return findings
