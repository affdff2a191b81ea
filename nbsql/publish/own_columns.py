"""Tells nbsql's columns from the user's, in a table whose mark does not list them."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from nbsql.backends.base import Backend
from nbsql.columns import Family
from nbsql.names import TableName
from nbsql.score.evaluation import COLUMNS
from nbsql.score.questions import Answer
from nbsql.sources.relations import Relation

_AFTER_THE_LABEL = re.compile(r"reason_\d+|predicted_rank|runner_up|feature|value|evidence(_rank)?")


def recognised(
    backend: Backend, table: TableName, names: Sequence[str], answer: Answer, relation: Relation
) -> tuple[str, tuple[str, ...]]:
    """The question that the table answers, and the columns that are surely nbsql's."""
    own = {name.lower() for name in answer.names}
    label = [o.name for o in answer.outputs if o.role == "label" and o.name in names]
    label += [a for a, b in pairwise(names) if b in (f"{a}_probability", "runner_up")]
    if not label:
        question = "importance" if "importance" in names else "evaluate"
        own |= {"feature", "kind", "importance", *" ".join(COLUMNS.values()).split()}
        return question, tuple(name for name in names if name.lower() in own)

    place = names.index(label[0])
    question = "explain" if "evidence_rank" in names[place:] else "predict"
    before, later = names[:place], names[place + 2 :]
    found = {
        *(name for name in before if backend.dialect.adds_columns_last or name in relation.names),
        *names[place : place + 2],
        *filter(_AFTER_THE_LABEL.fullmatch, later),
        *_classes(backend, table, later),
    }
    return question, tuple(name for name in names if name in found or name.lower() in own)


def _classes(backend: Backend, table: TableName, names: Sequence[str]) -> list[str]:
    """The classes' columns add up to 1. One that comes after those is a class only if it is 0."""
    source = backend.dialect.quote(table)
    columns = backend.catalog.describe(f"SELECT * FROM {source}")
    numbers = {column.name for column in columns if column.family in (Family.NUMBER, Family.NULL)}
    alike = [name for name in names if name.startswith("probability_") and name in numbers]
    if not alike:
        return []
    (means,) = backend.query("publish/mean_sizes", source=source, names=alike)
    totals = list(accumulate(mean or 0 for mean in means))
    count = next((n for n, total in enumerate(totals, 1) if abs(total - 1) < 1e-9), 0)
    return [name for n, name in enumerate(alike) if n < count or not means[n]]
