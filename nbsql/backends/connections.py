"""Turns whatever names a database into a Runner."""

import importlib
import os
import re
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

import duckdb
import sqlalchemy as sa
from sqlalchemy.dialects import registry

from nbsql.backends import locked_files
from nbsql.backends.base import Backend
from nbsql.backends.duckdb_driver import DriverConnection
from nbsql.dialects import dialect_named
from nbsql.errors import DatabaseError, NbsqlError, OptionError, quoted, require

registry.register("duckdb.nbsql", "nbsql.backends.duckdb_driver", "DuckDBDialect")
registry.register("spark.nbsql", "nbsql.backends.spark_driver", "SparkDialect")

# A URL with a slip, or a driver's own connection string. As a file's name, it would be shown.
_MEANT_AS_URL = re.compile(r"^[\w+]+:.*:.*@|\b(password|pwd|token)\s*=", re.IGNORECASE)


def backend_named(name: str) -> type[Backend]:
    dialect = dialect_named(name)
    module = importlib.import_module(f"nbsql.backends.{dialect.name}")
    backend: type[Backend] = getattr(module, f"{dialect.title}Backend")
    return backend


def open_backend(database: Any = None, schema: str | None = None) -> Backend:
    with ExitStack() as cleanup:
        connection = _connect(database, cleanup)
        is_mariadb = getattr(connection.dialect, "is_mariadb", False)
        backend = backend_named("mariadb" if is_mariadb else connection.dialect.name)(
            connection, schema
        )
        backend.check_installation()
        backend.cleanup.push(cleanup.pop_all())
        return backend


def url_of(database: str | os.PathLike[str] | sa.URL) -> sa.URL:
    """The URL of a file or of a URL as people paste it, with the driver filled in."""
    if not isinstance(database, sa.URL):
        text = os.fspath(database)
        if "://" not in text and not _MEANT_AS_URL.search(text):
            return _file_url(Path(text).expanduser())
        if text.startswith("sc://"):
            return sa.URL.create("spark+nbsql", query={"remote": text})
        try:
            database = sa.make_url(text)
        except (sa.exc.ArgumentError, ValueError):
            database = None  # type: ignore[assignment]
        # Neither the text nor the parser's error is shown: they may hold a password.
        if not isinstance(database, sa.URL) or "@" in (database.host or ""):
            raise OptionError(
                "The database URL cannot be read. Write it as engine://user:password@host/name, "
                "with @ in a password as %40."
            ) from None
    name, _, driver = database.drivername.partition("+")
    backend = backend_named(name)
    return database.set(drivername=f"{backend.dialect.name}+{driver or backend.driver_name}")


def _file_url(path: Path) -> sa.URL:
    name = "sqlite" if path.suffix.lower() in (".sqlite", ".sqlite3") else "duckdb"
    # Windows lets nobody read a file that DuckDB holds. The engine will say who does.
    with suppress(PermissionError):
        if path.is_file():
            start = locked_files.first_bytes(path)
            name = (locked_files.engine_of(start) or "") if start else "sqlite"
    if not name:
        raise NbsqlError(
            f'"{path}" is not a DuckDB or SQLite database. '
            "To read a data file, give it as the source."
        )
    return sa.URL.create(f"{name}+{backend_named(name).driver_name}", database=str(path))


def _connect(database: Any, cleanup: ExitStack) -> sa.Connection:
    if isinstance(database, sa.Connection):
        return database
    if isinstance(database, sa.Engine):
        pool = database
    else:
        pool = _create_pool(":memory:" if database is None else database)
        cleanup.callback(pool.dispose)
        if backend_named(pool.dialect.name).in_process:
            sa.event.listen(pool, "handle_error", _keep_open_after_interrupt)
    try:
        is_embedded = pool.dialect.name in ("duckdb", "sqlite")
        with locked_files.OPENING if is_embedded else nullcontext():
            connection = cleanup.enter_context(pool.connect())
    except sa.exc.DBAPIError as error:
        cause = backend_named(pool.dialect.name).explain(error.orig or error)
        raise DatabaseError(f"Cannot open the database. {cause}") from error
    except TypeError as error:  # how a driver refuses an option that it does not know
        if not pool.url.query:
            raise
        raise _bad_options(pool.url, error) from None
    if isinstance(database, str | os.PathLike | sa.URL | None):  # nobody else uses this session
        for setting in backend_named(pool.dialect.name).session_settings:
            connection.exec_driver_sql(setting)
        connection.commit()
    return connection


def _bad_options(url: sa.URL, error: Exception) -> OptionError:
    if isinstance(error, OptionError):
        return error
    # The driver's own message is not shown, since it may quote a value.
    named = [name for name in url.query if f"'{name}'" in str(error)] or list(url.query)
    part = f"the URL's option {quoted(named)}" if named else "this form of URL"
    return OptionError(f"The driver {url.get_driver_name()} does not take {part}. Check the URL.")


def _keep_open_after_interrupt(context: sa.engine.ExceptionContext) -> None:
    """SQLAlchemy would close the connection, which is the end of a database in memory."""
    if not isinstance(context.original_exception, Exception):
        context.is_disconnect = False


def _create_pool(database: Any) -> sa.Engine:
    if isinstance(database, duckdb.DuckDBPyConnection):
        return _lent("duckdb+nbsql://", DriverConnection(database, borrowed=True))
    if type(database).__name__ == "SparkSession":
        from nbsql.backends.spark_driver import DriverConnection as SparkConnection

        return _lent("spark+nbsql://", SparkConnection(database, borrowed=True))
    if not isinstance(database, str | os.PathLike | sa.URL):
        raise OptionError(
            f"Cannot connect to a {type(database).__name__}. Give a file, a URL, a SQLAlchemy "
            "Engine or Connection, a DuckDB connection or a SparkSession."
        )
    url = url_of(database)
    backend = backend_named(url.get_backend_name())
    dialect = backend.dialect
    if backend.driver_module and url.get_driver_name() == backend.driver_name:
        require(backend.driver_module, extra=dialect.name)
    try:
        url, arguments = backend.for_driver(url)
        pool = sa.create_engine(url, poolclass=sa.NullPool, connect_args=arguments)
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        raise NbsqlError(
            f'The driver "{url.get_driver_name()}" is not installed. Begin the URL with '
            f"{dialect.name}:// to use the driver of nbsql[{dialect.name}]."
        ) from error
    except (ValueError, sa.exc.ArgumentError) as error:
        raise _bad_options(url, error) from None
    sa.event.listen(pool, "connect", lambda driver, _: backend.configure(driver))
    return pool


def _lent(url: str, connection: Any) -> sa.Engine:
    return sa.create_engine(url, creator=lambda: connection, poolclass=sa.NullPool)
