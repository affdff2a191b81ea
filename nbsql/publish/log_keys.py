"""Finds the source's rows that a log lacks, by their key."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.dialects import Dialect
from nbsql.errors import NbsqlError, counted, quoted
from nbsql.names import TableName
from nbsql.publish.log_columns import other_type
from nbsql.sources.relations import Relation, primary_key


def unscored(
    workspace: Workspace, relation: Relation, log: TableName, key: Mapping[str, str]
) -> Relation:
    """`key` has each of its columns' name in the log."""
    backend, dialect, names = workspace.backend, workspace.backend.dialect, list(key)
    stored = {c.name.lower(): c for c in backend.catalog.describe_source(dialect.quote(log))}
    logged = [stored[name.lower()] for name in key.values()]
    pairs = list(zip(_columns(backend, relation, names), logged, strict=True))
    ours = [_as_logged(dialect, log, *pair) for pair in pairs]
    theirs = [dialect.sql.row_key(f"logged.{dialect.quote(c.name)}", c.family) for c in logged]
    backend.ddl.alter(backend.ddl.index(log, list(key.values())))
    primary = primary_key(backend, relation)
    # SQLite lets NULL into a primary key.
    is_unique = bool(primary) and set(primary) <= set(key) and dialect.typed_columns
    if not relation.repeatable:
        relation = replace(relation, sql=workspace.save(f"SELECT * FROM {relation.sql} AS r"))
    if not is_unique:
        if len(pairs) == 1 and (later := _after_all_logged(backend, relation, log, *pairs[0])):
            relation = replace(relation, sql=workspace.save(later), repeatable=True)
            check(backend, relation, names)
            return relation
        check(backend, relation, names)
    render = partial(dialect.render, source=relation.sql, ours=ours)
    keys = workspace.save(render("publish/log/new_keys", table=log, theirs=theirs))
    is_indexed = is_unique and not any(_needs_cast(*pair) for pair in pairs)
    rows = render("publish/log/unscored", keys=keys, is_indexed=is_indexed)
    return replace(relation, sql=rows, repeatable=True)


def _needs_cast(own: Column, logged: Column) -> bool:
    return logged.family is Family.TEXT and own.family is not Family.TEXT


def _as_logged(dialect: Dialect, log: TableName, own: Column, logged: Column) -> str:
    """A column of the source's key, in the form that the log's is compared with."""
    value = f"r.{dialect.quote(own.name)}"
    if _needs_cast(own, logged):
        if dialect.typed_columns and own.family in (Family.DATE, Family.NUMBER):
            raise other_type(log, logged, own)  # these have many spellings
        value = dialect.sql.exact(value)
    elif logged.family.is_numeric and own.family is Family.TEXT:
        raise other_type(log, logged, own)
    return str(dialect.sql.row_key(value, logged.family))


def _after_all_logged(
    backend: Backend, relation: Relation, log: TableName, own: Column, logged: Column
) -> str | None:
    """The query for the new rows, if the source has only gained higher keys than the log has."""
    quote = backend.dialect.quote
    if not backend.sql.integer_hash or {own.family, logged.family} != {Family.INTEGER}:
        return None
    sums, ours = partial(backend.query, "publish/log/key_sums"), f"r.{quote(own.name)}"
    (theirs,) = sums(source=quote(log), key=f"r.{quote(logged.name)}")
    if theirs[0] is None or sums(source=relation.sql, key=ours, last=theirs[0]) != [theirs]:
        return None
    return f"SELECT * FROM {relation.sql} AS r WHERE {ours} > {theirs[0]}"


def check(backend: Backend, relation: Relation, key: Sequence[str]) -> None:
    dialect = backend.dialect
    values = ((f"r.{dialect.quote(c.name)}", c.family) for c in _columns(backend, relation, key))
    keys = [dialect.sql.distinct_values(*each) for each in values]
    spare = dialect.render("publish/log/spare_rows", source=relation.sql, key=keys[0])
    if len(keys) == 1 and not backend.value(spare):
        return
    for rows, *found in backend.query("publish/log/bad_key", source=relation.sql, keys=keys):
        if None in found:
            cause = f'has no value in "{key[found.index(None)]}" in some rows'
        else:
            cause = f"has {quoted(found)} in {quoted(key)} in {counted(rows, 'row')}"
        raise NbsqlError(
            f"{relation.title} {cause}, so nothing was added. "
            "A key needs a value of its own in every row."
        )


def _columns(backend: Backend, relation: Relation, key: Sequence[str]) -> list[Column]:
    """A file's column goes into results as it was written, and not as a feature reads it."""
    named = {c.name: c for c in (*relation.columns, *backend.catalog.describe_source(relation.sql))}
    return [named[relation.kept.get(name, name)] for name in key]
