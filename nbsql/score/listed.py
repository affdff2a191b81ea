"""The pivoted plan for hundreds of classes: a row's scores are one list, and not a column each.

Its text does not grow with the classes, so it takes no time to plan.
"""

from collections.abc import Sequence

from nbsql.score.constants import Constants
from nbsql.score.decisions import Choice
from nbsql.score.plan import Joins, Plan
from nbsql.score.stages import ScoredTerm, log_density


def can_score(terms: Sequence[ScoredTerm], choice: Choice) -> bool:
    """It gives the likeliest class of levels and numbers, and nothing else."""
    asks_more = choice.top or choice.probabilities or choice.rule or choice.subject
    return not asks_more and all(term.strategy in ("level", "number") for term in terms)


def add_steps(plan: Plan, terms: Sequence[ScoredTerm], carried: Sequence[str]) -> None:
    """Steps that end in nbsql_predictions."""
    p, level = plan.p, plan.p.macros("terms/level")
    dotted = [term for term in terms if term.shared]
    constants, joins = Constants(p, "_c"), Joins()
    values = [log_density(p, t, constants, None) for t in terms if t.number and not t.shared]
    curves = constants.select(by_class=True) if values else None
    select = plan.render("listed/classes", terms=dotted, curves=curves)
    joins.add(f"CROSS JOIN {plan.define('nbsql_class_list', select)} AS v")
    values += ["list_inner_product(r._powers, _c.coefficients)"] * bool(dotted)
    for term in (term for term in terms if term.strategy == "level"):
        joins.add(level.join_by_level(p, term, term.alias, level.in_a_list))
        values.append(level.value(term.alias, "log_likelihoods[_k]"))
    plan.then("nbsql_spread", "listed/spread")
    distances = [term.inputs[0].sql for term in dotted]
    plan.then("nbsql_vectors", "pivoted/vectors", combinations=[], distances=distances, joins=[])
    plan.then("nbsql_scores", "listed/scores", [*carried, "_unique"], values=values, joins=joins)
    plan.then("nbsql_predictions", "listed/predictions", carried)
