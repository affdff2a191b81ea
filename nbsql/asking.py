"""Puts a question to a stored version, about an open source."""

from nbsql.conform import KnownLevels, conformed
from nbsql.questions import Context, Question
from nbsql.scoring import Parameters
from nbsql.sources import Relation
from nbsql.store import Store
from nbsql.version import Version


def context_for(store: Store, version: Version, question: Question, relation: Relation) -> Context:
    needs = question.needs(version.definition)
    values = conformed(store.runner, relation, needs, known_levels(store, version))
    return Context(Parameters(store.runner.engine, version, store.tables), relation, values)


def known_levels(store: Store, version: Version) -> KnownLevels:
    def levels_of(column: str) -> list[str]:
        if column == version.definition.label.name:
            return version.labels
        rows = store.runner.query(
            "store/some_levels", tables=store.tables, version_id=version.id, column=column
        )
        return [row.level for row in rows]

    return levels_of
