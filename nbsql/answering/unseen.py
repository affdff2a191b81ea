"""Notices a column whose values are mostly levels that training never saw."""

from nbsql.answering.questions import Context
from nbsql.batching import batched
from nbsql.running.runner import Runner

_FIRST_ROWS = 20_000


def notes(runner: Runner, context: Context) -> list[str]:
    columns = {
        column: (context.values[column], feature_id, stored)
        for column, feature_id, stored in context.parameters.version.definition.level_places
    }
    found = []
    for names in batched(columns, 50):
        (row,) = runner.query(
            "infer/unseen",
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
