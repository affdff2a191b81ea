"""Notices a column whose values are mostly levels that training never saw."""

from nbsql.backends.base import Backend
from nbsql.batching import batched
from nbsql.score.questions import Context

_FIRST_ROWS = 20_000


def notes(backend: Backend, context: Context) -> list[str]:
    columns = {
        column: (context.values[column], feature_id, stored)
        for column, feature_id, stored in context.parameters.version.definition.level_places
    }
    found = []
    for names in batched(columns, 50):
        (row,) = backend.query(
            "score/unseen",
            p=context.parameters,
            source=context.relation.sql,
            columns=[columns[name] for name in names],
            size=_FIRST_ROWS,
        )
        found += [
            f'Most values of "{name}" are levels unseen in training ({present - seen:,} of the '
            f"first {present:,}), and add nothing. Check their spelling, or retrain."
            for name, (present, seen) in zip(names, batched(row, 2), strict=True)
            if seen < present / 2
        ]
    return found
