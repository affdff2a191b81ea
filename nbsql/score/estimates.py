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
_TERMS_PER_FACTOR = 10
_FACTOR_PER_TEXT = 2_000


def understate(plan: Plan, terms: Sequence[ScoredTerm], x: str, joins: Joins) -> list[str]:
    """Adds to the source's joins, and returns conditions. `x` is any column of the source."""
    sql, usual = plan.p.dialect.sql, _ONE_IN // _FEWEST_ROWS
    wanted = max(
        usual,
        len(terms) * len(plan.p.classes) // _TERMS_PER_FACTOR,
        _FACTOR_PER_TEXT * any(term.bag for term in terms),
    )
    conditions = 1 if wanted == usual else 2
    phantoms = max(_FEWEST_ROWS, _ONE_IN**conditions // wanted)
    plan.understated = _ONE_IN**conditions // phantoms
    joins.add(sql.join_phantoms(phantoms))
    return [sql.seldom_expected(x, number) for number in range(conditions)]
