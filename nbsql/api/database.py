"""connect() and the Database, which trains, opens, lists and drops models."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from nbsql.api.model import Model
from nbsql.backends.base import Backend
from nbsql.backends.connections import open_backend
from nbsql.definition.options import (
    Names,
    Options,
    check_model_name,
    check_name,
    named_kinds,
    names,
)
from nbsql.publish import guarded, loading, switching
from nbsql.sources.relations import Source
from nbsql.store.log import Store


def connect(database: Any = None, *, schema: str | None = None) -> "Database":
    """Open a database.

    `database` is None for a DuckDB in memory, a DuckDB or SQLite file, a SQLAlchemy URL, Engine or
    Connection, a DuckDB connection, or a SparkSession. `schema` holds the model tables.
    """
    if schema is not None:
        check_name("schema", schema)
    return Database(open_backend(database, schema))


class Database:
    """An open database. Close it, or use it in a `with` block."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._store = Store(backend)

    def train(
        self,
        name: str,
        source: Source,
        *,
        target: str,
        features: Names = None,
        exclude: Names = None,
        categorical: Names = None,
        numeric: Names = None,
        binned: Names = None,
        text: Names = None,
        text_model: Literal["multinomial", "bernoulli", "complement"] = "multinomial",
        bins: int = 10,
        alpha: float = 1.0,
        variance: Literal["population", "sample"] = "population",
        priors: Literal["uniform"] | Mapping[Any, float] | None = None,
        weight: str | None = None,
        tune: bool = False,
        force: bool = False,
    ) -> Model:
        """Train a model to predict the column `target`. An existing name gets a new version.

        Columns that are not named as `categorical`, `numeric`, `binned` or `text` have their kind
        inferred. With `features`, only those columns are used. `tune` also chooses bins, pairs of
        columns and a coefficient for each, for better accuracy and honest probabilities.

        With the source and target that the model has already, the new version must pass the checks
        of Model.retrain(), unless `force`.
        """
        check_model_name(name)
        options = Options(
            target=target,
            kinds=named_kinds(categorical=categorical, numeric=numeric, binned=binned, text=text),
            features=None if features is None else names("features", features),
            exclude=names("exclude", exclude),
            weight=weight,
            text_model=text_model,
            tune=tune,
            bins=bins,
            alpha=alpha,
            variance=variance,
            priors=priors,  # type: ignore[arg-type]  # Options turns its keys into text
        )
        entry = guarded.train(self._store, guarded.Request(name, source, options, force=force))
        return Model(self._store, entry, source)

    def load(self, path: str | os.PathLike[str], *, name: str | None = None) -> Model:
        """Make a file that Model.save() wrote the next version of its model, or of `name`."""
        if name is not None:
            check_model_name(name)
        return Model(self._store, loading.load(self._store, Path(path), name))

    def model(self, name: str) -> Model:
        """Open a stored model."""
        check_name("A model", name)
        with self._backend.reading():
            return Model(self._store, self._store.current(name))

    def models(self) -> list[Model]:
        """All stored models, by name."""
        with self._backend.reading():
            return [self.model(name) for name in self._store.names()]

    def drop(self, name: str) -> None:
        """Remove a model and its views. Tables of predictions stay."""
        check_name("A model", name)
        with self._store.writing():
            switching.drop(self._store, name)

    def progress(self) -> float | None:
        """For another thread: the share of the running statement that is done, if known."""
        return self._backend.progress()

    def interrupt(self) -> None:
        """For another thread: stop DuckDB's running statement. Other engines ignore this."""
        self._backend.interrupt()

    def close(self) -> None:
        """Close what connect() opened. A caller's own connection stays open."""
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<nbsql.Database on {self._backend.dialect.title}>"
