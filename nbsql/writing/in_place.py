"""Writes predictions into the source table itself."""

from dataclasses import replace

from nbsql.answering.asking import context_for
from nbsql.answering.outputs import Namer, prediction_names
from nbsql.answering.prediction import Predict
from nbsql.columns import Column, Family
from nbsql.errors import NbsqlError, OptionError
from nbsql.reading.sources import Relation
from nbsql.running import sqltext
from nbsql.running.runner import Runner
from nbsql.storage.store import Store
from nbsql.storage.version import Version
from nbsql.writing.destinations import COLUMN_MARK


def predict_in_place(
    store: Store, version: Version, relation: Relation, question: Predict, where: str | None
) -> int:
    """Returns how many rows changed."""
    runner, engine = store.runner, store.runner.engine
    if not engine.updates_rows:
        raise NbsqlError(f"{engine.title} cannot update a table's rows. Use --table (to_table).")
    if relation.origin.kind != "table" or relation.reads[0].kind != "table":
        raise NbsqlError(
            f"{relation.title} is not a table, so it cannot be changed in place. "
            "Use --table (to_table) or --output (to_file)."
        )
    table = relation.reads[0].table
    context = context_for(store, version, question, relation)
    label_name, probability_name = prediction_names(Namer(engine), version.definition.label.name)
    columns = [
        replace(version.definition.label, name=label_name),
        Column(probability_name, engine.sql.double, Family.NUMBER),
    ]

    # Rows are matched by the values that they are scored on. That needs no key, and unlike a row's
    # address it cannot come to mean another row while others write to the table.
    read = [relation.column(name) for name in version.definition.needs]
    where = _checked(where)
    chosen = engine.render("score/chosen_rows", table=table, where=where)
    engine.describe(runner, chosen)  # a bad condition fails here, before any column is added
    fingerprint = engine.render("score/fingerprint", columns=read, row="r")
    _, steps = question.steps(
        replace(context, relation=replace(relation, sql=f"({chosen})")),
        {"_fingerprint": fingerprint},
    )
    statement = engine.render(
        "score/in_place",
        table=table,
        steps=steps,
        matching=engine.render("score/fingerprint", columns=read, row=engine.quote(table.name)),
        where=where,
        label=columns[0],
        probability=columns[1],
    )
    _add_columns(runner, relation, columns)
    return engine.rows_changed(runner.execute(statement))


def _checked(where: str | None) -> str | None:
    if where is None:
        return None
    if not isinstance(where, str) or not sqltext.is_one_expression(where):
        raise OptionError("where must be one SQL condition, such as \"day = '2027-01-02'\".")
    return f"(\n{where}\n)"


def _add_columns(runner: Runner, relation: Relation, columns: list[Column]) -> None:
    engine, table = runner.engine, relation.reads[0].table
    present = {column.name.lower(): column for column in relation.columns}
    ours = engine.marked_columns(runner, table, COLUMN_MARK)
    statements = []
    for column in columns:
        old = present.get(column.name.lower())
        if old is None:
            statements += [engine.sql.add_column(table, column, COLUMN_MARK)]
            statements += [engine.sql.mark_column(table, column, COLUMN_MARK)]
        elif old.name not in ours:
            raise NbsqlError(
                f'{relation.title} has a column "{old.name}" that nbsql did not add in place. '
                "Rename or drop it, or use --table (to_table)."
            )
        elif not engine.can_hold(old, column):
            raise NbsqlError(
                f'Column "{old.name}" has the type {old.type}, and the labels are now '
                f"{column.type}. Drop the column, and it will be added again."
            )
    runner.alter(statements)
