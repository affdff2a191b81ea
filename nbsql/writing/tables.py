"""Writes a result into a table."""

from collections.abc import Sequence

from nbsql.answering.questions import Answer
from nbsql.columns import Column
from nbsql.ids import new_id
from nbsql.reading.sources import Relation
from nbsql.running.runner import Runner
from nbsql.running.sqltext import TableName
from nbsql.writing import destinations
from nbsql.writing.destinations import TABLE_MARK


def write(runner: Runner, answer: Answer, relation: Relation, name: str, replace: bool) -> None:
    engine = runner.engine
    table, old = destinations.claim(runner, name, "table", relation, replace=replace)
    if not engine.transactional_ddl:  # a writer that died may have left its staging table
        engine.tidy(runner, table.schema)
    if old is None:
        runner.alter(engine.create_table(runner, table, answer.sql, TABLE_MARK))
    elif old.kind == "table" and destinations.is_ours(old) and engine.updates_rows:
        _refill(runner, table, answer)
    elif engine.transactional_ddl:
        create = engine.create_table(runner, table, answer.sql, TABLE_MARK)
        runner.alter([engine.sql.drop(old.kind, table), *create])
    else:
        # Nothing would bring the old one back, so it goes only when the new one is whole.
        staging = TableName(f"nbsql_scratch_{new_id()}", table.schema, table.catalog)
        create = engine.create_table(runner, staging, answer.sql, TABLE_MARK)
        with engine.lock(runner, staging.name):  # tells tidy() that it is in use
            runner.alter([*create, *engine.swap_table(old, staging)])


def _refill(runner: Runner, table: TableName, answer: Answer) -> None:
    """Change the rows and, if need be, the columns, so that grants and indexes stay."""
    sql = runner.engine.sql
    old = _by_name(
        runner.engine.describe_stored(runner, f"SELECT * FROM {runner.engine.quote(table)}")
    )
    new = _by_name(runner.engine.describe_stored(runner, answer.sql))
    has_classes = any(output.role == "class" for output in answer.outputs)
    vanished = [
        column.name
        for key, column in old.items()
        if key not in new and has_classes and key.startswith("probability_")
    ]
    retyped = [key for key in new if key in old and old[key].type != new[key].type]
    unwanted = [key for key in old if key not in new and old[key].name not in vanished]
    runner.alter(
        [sql.add_column(table, column, None) for key, column in new.items() if key not in old]
        + [sql.drop_column(table, old[key].name) for key in unwanted]
        + [
            each
            for key in retyped
            for each in runner.engine.retype_column(table, old[key], new[key])
        ]
    )
    names = [old.get(key, column).name for key, column in new.items()]
    select = f"SELECT result.*{', 0' * len(vanished)} FROM (\n{answer.sql}\n) AS result"
    runner.execute(sql.empty_table(table))
    runner.execute(sql.fill_table(table, names + vanished, select))


def _by_name(columns: Sequence[Column]) -> dict[str, Column]:
    return {column.name.lower(): column for column in columns}
