"""Puts a question to a stored version, about an open source."""

from nbsql.answering.questions import Context, Question
from nbsql.answering.scoring import Parameters
from nbsql.reading.conform import conformed
from nbsql.reading.sources import Relation
from nbsql.storage.respelling import respelled
from nbsql.storage.store import Store
from nbsql.storage.version import Version


def context_for(store: Store, version: Version, question: Question, relation: Relation) -> Context:
    needs = question.needs(version.definition)
    engine = store.runner.engine
    known, singles = store.known_levels(version), version.definition.singles(engine)
    values = conformed(store.runner, relation, needs, known, singles)
    matched = respelled(store, version, relation, values)
    tables = matched.tables.for_reading(engine, sum(version.levels.values()) * len(version.classes))
    parameters = Parameters(engine, version, tables, indexed=matched.tables == store.tables)
    return Context(parameters, relation, matched.values)
