"""Tells nbsql's columns from the user's, in a table whose mark does not list them."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise, takewhile

from nbsql.backends.base import Backend
from nbsql.columns import Family
from nbsql.names import TableName
from nbsql.score.evaluation import COLUMNS
from nbsql.score.questions import Answer
from nbsql.sources.relations import Relation

_EXPLANATION = ("runner_up", "feature", "value", "evidence", "evidence_rank")
_EVALUATION = ("feature", "kind", "importance", *" ".join(COLUMNS.values()).split())


def recognised(
    backend: Backend, table: TableName, names: Sequence[str], answer: Answer, relation: Relation
) -> tuple[str, tuple[str, ...]]:
    """The question that the table answers, and the columns that are surely nbsql's."""
    label = [o.name for o in answer.outputs if o.role == "label" and o.name in names]
    label += [a for a, b in pairwise(names) if b in (f"{a}_probability", "runner_up")]
    if not label:
        question = "importance" if "importance" in names else "evaluate"
        return question, tuple(takewhile({*_EVALUATION, *answer.names}.__contains__, names))

    place = names.index(label[0])
    is_explanation = "evidence_rank" in names[place:]
    found = {
        *(
            name
            for name in names[:place]
            if backend.dialect.adds_columns_last or name in relation.names
        ),
        *names[place : place + 2],
        *(_EXPLANATION if is_explanation else _predicted(backend, table, names[place + 2 :])),
    }
    return "explain" if is_explanation else "predict", tuple(n for n in names if n in found)


def _predicted(backend: Backend, table: TableName, names: Sequence[str]) -> list[str]:
    """Of the columns after the label, those whose values are a prediction's."""
    source = backend.dialect.quote(table)
    columns = backend.catalog.describe(f"SELECT * FROM {source}")
    numbers = {column.name for column in columns if column.family in (Family.NUMBER, Family.NULL)}
    classes = [name for name in names if name.startswith("probability_") and name in numbers]
    reasons = [name for name in names if re.fullmatch(r"reason_\d+", name)]
    (row,) = backend.query("publish/contents", source=source, classes=classes, reasons=reasons)
    means, odd = row[1 : 1 + len(classes)], row[1 + len(classes) :]
    # The classes' columns add up to 1. One that comes after those is a class only if it is 0.
    totals = accumulate(mean or 0 for mean in means)
    count = next((n for n, total in enumerate(totals, 1) if abs(total - 1) < 1e-9), 0)
    return [
        *(name for n, name in enumerate(classes) if n < count or not means[n]),
        *(name for name, others in zip(reasons, odd, strict=True) if not others),
        "predicted_rank",
    ]
