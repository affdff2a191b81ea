"""Opens a source for a question, and matches its columns to a stored version."""

from dataclasses import replace

from nbsql.backends.workspace import Workspace
from nbsql.definition.version import Version
from nbsql.score.plan import Parameters
from nbsql.score.questions import Context, Question
from nbsql.sources.conform import conformed
from nbsql.sources.relations import Relation, Source, open_source
from nbsql.store.log import Store
from nbsql.store.respelling import respelled


def open_for(
    workspace: Workspace, store: Store, version: Version, question: Question, source: Source
) -> Relation:
    needs = question.needs(version.definition)
    relation = open_source(workspace, source, needs, store.known_levels(version))
    return relation if question.scans_once else reopenable(workspace, relation)


def reopenable(workspace: Workspace, relation: Relation) -> Relation:
    """One that a query can name twice, which MySQL does not allow a temporary table."""
    if relation.lasting or (copy := workspace.reopenable(relation.sql)) == relation.sql:
        return relation
    return replace(relation, sql=copy)


def context_for(store: Store, version: Version, question: Question, relation: Relation) -> Context:
    needs = question.needs(version.definition)
    dialect = store.backend.dialect
    known, singles = store.known_levels(version), version.definition.singles(dialect)
    values = conformed(store.backend, relation, needs, known, singles)
    matched = respelled(store, version, relation, values)
    tables = matched.tables.for_reading(
        dialect, sum(version.levels.values()) * len(version.classes)
    )
    parameters = Parameters(dialect, version, tables, indexed=matched.tables == store.tables)
    return Context(parameters, relation, matched.values)
