"""Compares two versions' log-loss on the same labelled rows."""

import math
from dataclasses import dataclass, replace

from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.definition.version import Version
from nbsql.errors import NbsqlError, counted, quoted
from nbsql.monitor.checks import BEYOND_CHANCE
from nbsql.score.evaluation import Evaluate
from nbsql.score.questions import Output
from nbsql.sources.relations import Source, open_source
from nbsql.store.context import context_for
from nbsql.store.log import Store

_ROW = "nbsql_row"
_CAP = 3.0
"""A row's loss counts up to this, which is a probability of 5%. How far beyond it the confident
mistakes go differs widely between two samples of the same training data."""


@dataclass(frozen=True, kw_only=True)
class _Losses(Evaluate):
    by: str = "loss"
    per: str | None = _ROW

    def __post_init__(self) -> None:
        pass

    @property
    def figures(self) -> tuple[Output, ...]:
        return (Output("loss", "loss"),)


def objections(
    store: Store, workspace: Workspace, old: Version, new: Version, source: Source
) -> list[str]:
    backend, dialect, question = store.backend, store.backend.dialect, _Losses()
    needs = {**question.needs(old.definition), **question.needs(new.definition)}
    relation = open_source(workspace, source, needs, store.known_levels(new))
    read = list(dict.fromkeys(map(relation.column, needs)))
    columns = {each.name: f"r.{dialect.quote(each.name)}" for each in read}
    numbered = dialect.render(
        "sources/columns_of", columns=columns | {_ROW: dialect.sql.row_number}, source=relation.sql
    )
    relation = replace(
        relation,
        sql=workspace.save(numbered),
        columns=(*read, Column(_ROW, dialect.sql.integer, Family.INTEGER)),
    )
    losses = [
        workspace.save(question.answer(context_for(store, version, question, relation)).sql)
        for version in (old, new)
    ]
    (mean,) = backend.query("monitor/losses", losses=losses, row=_ROW, cap=_CAP)
    if not mean.row_count:
        raise NbsqlError(
            f'{relation.title} has no row with a label in "{new.definition.label.name}", '
            "so it cannot validate."
        )
    if mean.hopeless > mean.row_count / 2:
        raise NbsqlError(
            f"{relation.title} cannot validate, since neither version gives most of its labels any "
            f"chance. Check their spelling: the classes are {quoted(new.labels)}."
        )
    error = math.sqrt(max(mean.squared_rise - mean.rise**2, 0) / max(mean.row_count - 1, 1))
    chance = max(BEYOND_CHANCE * error, _resampling(mean.capped, min(old.rows, new.rows)))
    if mean.new_loss <= mean.old_loss or mean.rise <= chance:
        return []
    return [
        f"On {counted(mean.row_count, 'validation row')}, the log-loss rises from "
        f"{mean.old_loss:.3g} to {mean.new_loss:.3g}."
    ]


def _resampling(loss: float, rows: int) -> float:
    """How far another sample of so many training rows may move a capped loss.

    With less, one lucky version would refuse all later ones. benchmarks/nights.py tries it.
    """
    return min(max(loss / 4, 0.05), max(10 / math.sqrt(rows), loss / 20))
