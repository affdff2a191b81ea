"""Chooses the plan, and the pivoted plan's shape, that is quickest for a model."""

from collections.abc import Sequence
from dataclasses import replace

from nbsql import limits
from nbsql.errors import NbsqlError
from nbsql.score import listed
from nbsql.score.decisions import Choice
from nbsql.score.plan import Parameters
from nbsql.score.stages import ScoredTerm

# Planning a column for each class takes time with the square of their number.
_ROWS_PER_SQUARED_CLASS = 20


def planned(p: Parameters, terms: Sequence[ScoredTerm], choice: Choice) -> Choice:
    """The choice with a plan other than auto."""
    if is_listed(p, terms, choice):
        return replace(choice, plan="pivoted")
    classes, dialect = len(p.classes), p.dialect
    fits = classes * max(1, len(terms)) <= limits.PIVOTED_TERMS and _largest_stage(p) > 0
    fits = fits and len(terms) / _largest_stage(p) <= dialect.max_stages
    if choice.plan == "auto":
        repays = _columns_repay(p, terms, dialect.rows_that_repay_planning * classes)
        is_pivoted = fits and repays and choice.top is None
        return replace(choice, plan="pivoted" if is_pivoted else "ranked")
    if choice.plan == "pivoted" and not fits:
        raise NbsqlError(
            f"The pivoted plan for {classes:,} classes and {len(terms):,} features is "
            f'more than {dialect.title} can run. Use the plan "ranked" or "auto".'
        )
    return choice


def is_listed(p: Parameters, terms: Sequence[ScoredTerm], choice: Choice) -> bool:
    """Whether a row's scores are to be one list."""
    return (
        p.dialect.has_list_functions
        and choice.plan != "ranked"
        and len(p.classes) > limits.CLASS_COLUMNS
        and not _columns_repay(p, terms, _ROWS_PER_SQUARED_CLASS * len(p.classes) ** 2)
        and listed.can_score(terms, choice)
    )


def _columns_repay(p: Parameters, terms: Sequence[ScoredTerm], rows: float) -> bool:
    """A column for each of many classes is slow to plan, which it takes so many rows to repay."""
    is_small = len(p.classes) * max(1, len(terms)) <= p.dialect.max_auto_pivoted_terms
    return is_small and (len(p.classes) <= limits.CLASS_COLUMNS or p.version.rows >= rows)


def stage_size(p: Parameters, terms: int, columns: int) -> int:
    """How many terms a step of the pivoted plan adds, beside these other columns."""
    return max(1, min(_largest_stage(p), p.dialect.quickest_stage(terms, len(p.classes), columns)))


def _largest_stage(p: Parameters) -> int:
    # A numeric term takes five constants per class, and they must all fit in one row.
    return min(p.dialect.max_stage_terms, p.dialect.max_columns // (5 * len(p.classes)))
