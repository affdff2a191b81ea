"""Keeps PostgreSQL from compiling a view's query while that takes longer than running it.

It goes by a query's estimated cost, and a view cannot turn compiling off. Compiling takes seconds,
and pays from some millions of rows on. So the planner is led to expect fewer rows in the scoring
steps, and the true number again after them. No row is added or lost.
"""

from collections.abc import Sequence

from nbsql.score.plan import Joins, Plan
from nbsql.score.stages import ScoredTerm

_ONE_IN = 200
"""The share of rows that the planner expects to meet a condition which it knows nothing about."""
_FEWEST_ROWS = 10
"""Expecting fewer, it would read each lookup anew for every row."""
_TEXT_FACTOR = 2_000


def factor(terms: Sequence[ScoredTerm], classes: int) -> int:
    """How many times too costly a row looks. Any more would also rule out parallel workers."""
    return max(len(terms) * (classes + 4) // 12, _TEXT_FACTOR * any(term.bag for term in terms))


def understate(plan: Plan, factor: int, x: str, joins: Joins) -> list[str]:
    """Adds to the source's joins, and returns conditions. `x` is any column of the source."""
    sql, conditions = plan.p.dialect.sql, 1 if factor * _FEWEST_ROWS <= 2 * _ONE_IN else 2
    phantoms = max(_FEWEST_ROWS, _ONE_IN**conditions // factor)
    plan.understated = _ONE_IN**conditions // phantoms
    joins.add(sql.join_phantoms(phantoms))
    return [sql.seldom_expected(x, number) for number in range(conditions)]
