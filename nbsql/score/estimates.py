"""Keeps PostgreSQL from compiling a view's query while that takes longer than running it.

It goes by a query's estimated cost, and a view cannot turn compiling off. Compiling takes seconds,
and pays from some millions of rows on. So the planner is led to expect fewer rows in the scoring
steps, and more again after them. No row is added or lost.
"""

import math
from collections.abc import Sequence

from nbsql.score.plan import Joins, Plan
from nbsql.score.stages import ScoredTerm

_ONE_IN = 3
"""The share of rows that the planner expects to meet a comparison which it knows nothing about."""
_TEXT_COST = 250
_MOST_RESTORED = 81
"""A single row is multiplied too, and would look like too many to the query around the view."""


def thinnings(terms: Sequence[ScoredTerm], classes: int) -> int:
    """How many such comparisons it takes. More would also rule out parallel workers."""
    cost = len(terms) * (classes + 4) / 12 + _TEXT_COST * sum(bool(term.bag) for term in terms)
    return round(math.log(max(cost, 1), _ONE_IN))


def understate(plan: Plan, thinnings: int, x: str, joins: Joins) -> str:
    """Adds to the source's joins, and returns a condition. `x` is any column of the source."""
    sql = plan.p.dialect.sql
    plan.understated = min(_ONE_IN**thinnings, _MOST_RESTORED)
    # One more, which this join takes back. Expecting one row, it would read each lookup anew.
    joins.add(sql.join_phantoms(_ONE_IN))
    return str(sql.seldom_expected(x, thinnings + 1))
