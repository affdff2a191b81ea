"""Makes the plain model's feature for a column."""

from nbsql.columns import Column, Family
from nbsql.definition.features import Feature, Input
from nbsql.definition.options import Options
from nbsql.definition.transforms import KINDS, Bins, Level, Words
from nbsql.tally.rows import TrainingRows


def fitted(kind: str, column: Column, options: Options, rows: TrainingRows) -> Feature:
    family, transform = column.family, KINDS[kind]()
    if kind == Level.kind:
        transform = Level(single=rows.backend.dialect.is_single(column))
    elif kind == Bins.kind:
        transform = Bins(_edges(column.name, options, rows))
    elif kind == Words.kind:
        family, transform = Family.TEXT, Words(options.text_model)
    return Feature((Input(column.name, family, transform),), options.alpha)


def _edges(column: str, options: Options, rows: TrainingRows) -> tuple[float, ...]:
    number = rows.backend.dialect.number(rows.values[column])
    found = rows.backend.query("train/bin_edges", rows=rows, number=number, bins=options.bins)
    if len(found) == 1 and found[0].previous is not None:
        # Nearly all rows share the largest value. It gets a bin of its own.
        return (found[0].previous,)
    return tuple(each.edge for each in found[:-1])
