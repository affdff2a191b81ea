"""Makes the plain model's feature for a column."""

from nbsql.columns import Column, Family
from nbsql.definition.features import KINDS, Binned, Categorical, Feature, Text
from nbsql.definition.options import Options
from nbsql.tally.rows import TrainingRows


def fitted(kind: str, column: Column, options: Options, rows: TrainingRows) -> Feature:
    name, family, alpha = column.name, column.family, options.alpha
    if kind == "categorical":
        single = rows.backend.dialect.is_single(column)
        return Categorical(column=name, family=family, alpha=alpha, single=single)
    if kind == "text":
        return Text(column=name, family=Family.TEXT, alpha=alpha, model=options.text_model)
    if kind == "binned":
        return Binned(column=name, family=family, alpha=alpha, edges=_edges(name, options, rows))
    return KINDS[kind](column=name, family=family, alpha=alpha)


def _edges(column: str, options: Options, rows: TrainingRows) -> tuple[float, ...]:
    value = rows.values[column]
    number = rows.backend.sql.number(value.sql, value.family)
    found = rows.backend.query("train/bin_edges", rows=rows, number=number, bins=options.bins)
    if len(found) == 1 and found[0].previous is not None:
        # Nearly all rows share the largest value. It gets a bin of its own.
        return (found[0].previous,)
    return tuple(each.edge for each in found[:-1])
