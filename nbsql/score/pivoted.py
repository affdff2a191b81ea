"""The pivoted plan: a score column for each class, in one pass with no sort.

Lookups and most numbers are stated relative to the first class, which saves that class's terms.
"""

import math
from collections.abc import Sequence

from nbsql.score.constants import PARABOLA, Constants
from nbsql.score.decisions import Choice, merit
from nbsql.score.plan import Joins, Plan, numbered
from nbsql.score.stages import (
    ScoredTerm,
    Stage,
    join_odds,
    join_texts,
    join_vocabulary,
    log_density,
    words_of,
)

_PACK_FROM_CLASSES = 4
_PACK_COMBINATIONS = 8_000

Terms = dict[int, dict[object, str]]
"""Each class's terms, by feature id where a term is one feature's."""


def add_scores(
    plan: Plan, stages: Sequence[Stage], carried: Sequence[str], *, with_odds: bool
) -> list[str]:
    """Steps that end in _score_<k> for each class. Returns the columns that they hand on.

    `with_odds`, for two classes, adds _odds_<id>: what each term says for the second class.
    """
    p, kept = plan.p, list(carried)
    plan.define("nbsql_priors", plan.render("pivoted/priors"))
    for stage in stages:
        joins, start = Joins(), "priors" if stage.number == 1 else "r"
        terms: Terms = {k: {"start": f"{start}._score_{k}"} for k in p.classes}
        if stage.number == 1:
            joins.add(p.dialect.sql.join_one("nbsql_priors", "priors", "r._row"), "priors")
        if len(p.classes) > 1:
            _add_terms(plan, stage, joins, terms)
        odds = {
            f"_odds_{t.id}": [" - ".join(terms[k][t.id] for k in (1, 0) if t.id in terms[k])]
            for t in (stage.terms if with_odds else ())
        }
        name = "nbsql_scores" if stage is stages[-1] else f"nbsql_scores_{stage.number}"
        scores = {f"_score_{k}": list(each.values()) for k, each in terms.items()}
        plan.compute(name, [*kept, *stage.later_inputs, "_row"], odds | scores, joins)
        kept += odds
    return kept


def _add_terms(plan: Plan, stage: Stage, joins: Joins, terms: Terms) -> None:
    p, others = plan.p, plan.p.classes[1:]
    level, words, sql = p.macros("terms/level"), p.macros("terms/words"), p.dialect.sql
    merges = p.dialect.pays_by_operator
    numbers, levels = stage.read_as("number"), stage.read_as("level")
    dotted = [term for term in numbers if term.shared and merges and len(others) > 1]
    packs = _packs(levels) if merges and len(p.classes) >= _PACK_FROM_CLASSES else []

    constants = Constants(p, "k", literal=not p.follows_log)
    for term in (term for term in numbers if term not in dotted):
        for k in others if term.shared else p.classes:
            terms[k][term.id] = log_density(p, term, constants, k)
    if dotted or packs:
        _add_merged_terms(plan, stage.number, dotted, packs, joins, terms)
    if mapped := stage.read_as("mapped"):
        entry = sql.struct(numbered("odds", others))
        joins.add(level.join_maps(p, mapped, "maps", entry, others=others))
    levels = [term for term in levels if not any(term in pack for pack in packs)]
    for term in levels:
        join_odds(p, term, joins)
    # The wide row comes after the lookups, each of which would copy it.
    lookups = ", ".join(["r._row", *(f"{term.alias}.odds_1" for term in levels)])
    constants.join(plan, f"nbsql_constants_{stage.number}", joins, lookups)
    for term in stage.read_as("words"):
        vocabulary = join_vocabulary(p, term, "l", odds=True)
        select = words.sums(
            p, words_of(p, term, "nbsql_inputs"), vocabulary, numbered("odds", others)
        )
        joins.add(join_texts(p, term, select, {}))
    for k in others:
        for term in (*levels, *stage.read_as("words")):
            terms[k][term.id] = level.value(term.alias, f"odds_{k}")
        for term in mapped:
            terms[k][term.id] = level.in_map("maps", term, f".odds_{k}")


def _add_merged_terms(
    plan: Plan,
    number: int,
    dotted: list[ScoredTerm],
    packs: list[list[ScoredTerm]],
    joins: Joins,
    terms: Terms,
) -> None:
    """For an engine that pays by the operator: one inner product, and few joins."""
    p, others, level = plan.p, plan.p.classes[1:], plan.p.macros("terms/level")
    literals = Constants(p, literal=True)
    for n, pack in enumerate(packs, 1):
        select = plan.render(
            "pivoted/pack", pack=pack, odds=level.odds(others), combination=_combination(pack)
        )
        name = plan.define(f"nbsql_pack_{number}_{n}", select)
        joins.add(f"JOIN {name} AS pack_{n} ON pack_{n}.combination = r._pack_{n}")
    for k in others:
        terms[k] |= {
            pack: f"{pack}.odds_{k}" for pack in numbered("pack", range(1, len(packs) + 1))
        }
        if dotted:
            parts = [part for term in dotted for part in literals.of(term.id, k, *PARABOLA)]
            terms[k]["dotted"] = f"list_inner_product(r._powers, [{', '.join(parts)}])"
    plan.then(
        f"nbsql_vectors_{number}",
        "pivoted/vectors",
        combinations=map(_combination, packs),
        distances=[term.inputs[0].sql for term in dotted],
        joins=[level.join_number(p, term) for pack in packs for term in pack],
    )


def _packs(levels: Sequence[ScoredTerm]) -> list[list[ScoredTerm]]:
    packs: list[list[ScoredTerm]] = []
    for term in sorted(levels, key=lambda each: -each.levels):
        for pack in packs:
            if math.prod(each.levels + 1 for each in (*pack, term)) <= _PACK_COMBINATIONS:
                pack.append(term)
                break
        else:
            packs.append([term])
    return [pack for pack in packs if len(pack) > 1]


def _combination(pack: Sequence[ScoredTerm]) -> str:
    """One number for a combination of levels, with a digit for each."""
    number = f"COALESCE({pack[0].alias}.level_id, 0)"
    for term in pack[1:]:
        number = f"({number} * {term.levels + 1} + COALESCE({term.alias}.level_id, 0))"
    return number


def add_decision(plan: Plan, carried: Sequence[str], choice: Choice) -> None:
    """From the scores to nbsql_predictions."""
    p, rule, subject = plan.p, choice.rule, choice.compared(plan.p.classes)
    first_of_best = p.macros("terms/decision").first_of_best
    scores, merits = (numbered(name, p.classes) for name in ("_score", "_merit"))
    odds = [p.dialect.sql.exp(f"{each} - _best") for each in scores]
    shares = [f"{each} / _total" for each in odds]
    # With few classes, repeating an expression costs less than a fence around it.
    fenced = len(p.classes) > 3 or bool(rule) or subject is not None

    kept = [*carried, *scores]
    plan.then("nbsql_best", "greatest", kept, fenced=fenced, values=scores, name="_best")
    kept.append("_best")
    winner = first_of_best(scores, "_best")
    plan.then("nbsql_totals", "pivoted/totals", kept, fenced=fenced, odds=odds, winner=winner)
    kept.append("_total")
    if rule:
        sums = {
            merits[k]: [merit(p, rule, k, f"{scores[k]} - _best", shares[k], shares)]
            for k in p.classes
        }
        plan.compute("nbsql_merits", kept, sums)
        plan.then(
            "nbsql_most_merit",
            "greatest",
            [*kept, *merits],
            fenced=True,
            values=merits,
            name="_most",
        )
        plan.compute("nbsql_decided", kept, {"_class": [first_of_best(merits, "_most")]})
    if subject is not None:
        rivals = [p.macros("terms/decision").unless(subject, k, scores[k]) for k in p.classes]
        plan.then(
            "nbsql_compared",
            "greatest",
            [*kept, "_class"],
            fenced=True,
            values=rivals,
            name="_next",
        )
    runner_up = subject is not None and first_of_best(scores, "_next", subject)
    plan.then(
        "nbsql_predictions",
        "pivoted/predictions",
        carried,
        choice=choice,
        shares=shares,
        runner_up=runner_up,
    )
