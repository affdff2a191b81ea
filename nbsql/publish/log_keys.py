"""Finds the source's rows that a log lacks, by their key."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.columns import Family
from nbsql.errors import NbsqlError, counted, quoted
from nbsql.names import TableName
from nbsql.sources.relations import Relation


def unscored(
    workspace: Workspace, relation: Relation, log: TableName | None, key: Mapping[str, str]
) -> Relation:
    """`key` has each of its columns' name in the log. The rows are copied, so that they stay."""
    backend, dialect = workspace.backend, workspace.backend.dialect
    # A file's column goes into results as it was written, and not as a feature reads it.
    names = [relation.kept.get(name, name) for name in key]
    described = {c.name: c for c in backend.catalog.describe(f"SELECT * FROM {relation.sql} AS r")}
    ours = {f"r.{dialect.quote(name)}": described[name].family for name in names}
    select = f"SELECT * FROM {relation.sql} AS r"
    if log:
        stored = backend.catalog.describe(f"SELECT * FROM {dialect.quote(log)}")
        families = {column.name.lower(): column.family for column in stored}
        theirs = {f"logged.{dialect.quote(n)}": families[n.lower()] for n in key.values()}
        backend.ddl.alter(backend.ddl.index(log, list(key.values())))
        select = dialect.render(
            "publish/log/unscored",
            source=relation.sql,
            table=log,
            theirs=[dialect.sql.row_key(*each) for each in theirs.items()],
            ours=[
                dialect.sql.row_key(
                    dialect.sql.exact(x) if kept is Family.TEXT is not own else x, kept
                )
                for (x, own), kept in zip(ours.items(), theirs.values(), strict=True)
            ],
        )
    rows = workspace.save(select)
    keys = [dialect.sql.groupable(x, f) if f is Family.TEXT else x for x, f in ours.items()]
    is_table = relation.origin.kind == "table" and relation.reads[0].kind == "table"
    primary = backend.catalog.primary_key(relation.reads[0].table) if log and is_table else []
    is_whole = log is None or (primary and set(primary) <= set(key))
    for source in (rows,) if is_whole else (rows, relation.sql):
        _check(backend, relation.title, source, keys, list(key))
    return replace(relation, sql=rows, repeatable=True)


def _check(
    backend: Backend, title: str, source: str, keys: Sequence[str], names: Sequence[str]
) -> None:
    for rows, *values in backend.query("publish/log/bad_key", source=source, keys=keys):
        if None in values:
            cause = f'has no value in "{names[values.index(None)]}" in some rows'
        else:
            cause = f"has {quoted(values)} in {quoted(names)} in {counted(rows, 'row')}"
        raise NbsqlError(
            f"{title} {cause}, so nothing was added. A key needs a value of its own in every row."
        )
