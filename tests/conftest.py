"""`backend` and `db` run a test once on each engine. `@pytest.mark.engines(...)` narrows them."""

import os
from collections import Counter
from contextlib import ExitStack

import pytest

import nbsql
from tests.support import backends, servers

ENGINES = os.environ.get("NBSQL_TEST_ENGINES", "duckdb,sqlite").split(",")

# Tiny tables gain nothing from compiled code or many partitions.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MetaspaceSize=512m"
QUICK_SPARK = {
    "spark.driver.memory": "4g",
    "spark.driver.extraJavaOptions": f"{QUICK_JAVA} -Xmn1g",
    "spark.executor.extraJavaOptions": QUICK_JAVA,
    "spark.buffer.pageSize": "1m",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.ui.retainedExecutions": "5",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
}
# Azure's defaults, and what a careful administrator adds.
STRICT_MYSQL = (
    *("sql-generate-invisible-primary-key=ON", "disabled-storage-engines=MyISAM"),
    *("innodb-flush-log-at-trx-commit=0", "skip-log-bin"),
)


def pytest_configure(config):
    for marker in (
        "engines(*names): the engines that a test is about. mariadb includes mysql",
        "gap(engine, reason, run=True): what nbsql cannot do on this engine, an expected failure",
        "slow_on_spark: takes Spark only when no other engine is chosen",
    ):
        config.addinivalue_line("markers", marker)
    config.addinivalue_line("filterwarnings", "ignore:PySpark does not yet fully support pandas")


def pytest_generate_tests(metafunc):
    if "engine" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("engines")
    named = set(marker.args if marker else ENGINES)
    wanted = [name for name in ENGINES if {name, name.replace("mysql", "mariadb")} & named]
    # One worker starts Spark, and takes all of its tests.
    group = {"spark": [pytest.mark.xdist_group("spark")]}
    metafunc.parametrize("engine", [pytest.param(e, marks=group.get(e, [])) for e in wanted])


def pytest_collection_modifyitems(config, items):
    engines = {
        item: item.callspec.params.get("engine", "") if hasattr(item, "callspec") else ""
        for item in items
    }
    # A test for none of the chosen engines would be listed as skipped.
    config.hook.pytest_deselected(items=[i for i in items if not isinstance(engines[i], str)])
    items[:] = [item for item in items if isinstance(engines[item], str)]
    for item in items:
        for gap in item.iter_markers("gap"):
            engine, reason = gap.args
            if engines[item] == engine:
                item.add_marker(pytest.mark.xfail(reason=reason, strict=True, **gap.kwargs))
        is_slow = engines[item] == "spark" and item.get_closest_marker("slow_on_spark")
        if is_slow and len(ENGINES) > 1:
            item.add_marker(pytest.mark.skip("slow: it runs with NBSQL_TEST_ENGINES=spark"))


def pytest_terminal_summary(terminalreporter):
    reasons = [report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])]
    for reason, count in Counter(each for each in reasons if "not installed" in each).items():
        terminalreporter.write_line(f"{reason}. Tests not run: {count}.", yellow=True)


@pytest.fixture(scope="session")
def server():
    starters = {
        "postgresql": lambda: servers.postgresql("fsync=off"),
        "mariadb": lambda: servers.mariadb("innodb-flush-log-at-trx-commit=0", "skip-sync-frm"),
        "mysql": lambda: servers.mysql("innodb-flush-log-at-trx-commit=0", "skip-log-bin"),
        "strict_mysql": lambda: servers.mysql(*STRICT_MYSQL, at_setup=["lower-case-table-names=1"]),
        "old_postgresql": lambda: servers.postgresql("fsync=off", environment="postgresql-13"),
        "spark": lambda: servers.spark(**QUICK_SPARK),
        "spark_cluster": lambda: servers.spark_cluster(**QUICK_SPARK),
    }
    running = {}
    with ExitStack() as stack:

        def started(name):
            if name not in running:
                with servers.needed(name):
                    running[name] = stack.enter_context(starters[name]())
            return running[name]

        yield started


@pytest.fixture
def backend(engine, server, tmp_path):
    match engine:
        case "duckdb":
            made = backends.DuckDB(tmp_path)
        case "sqlite":
            made = backends.SQLite(tmp_path)
        case "postgresql":
            made = backends.PostgreSQL(engine, server(engine))
        case "spark":
            made = backends.Spark(server(engine))
        case _:
            made = backends.MySQL(engine, server(engine))
    yield made
    made.close()


@pytest.fixture
def db(backend):
    with nbsql.connect(backend.database) as database:
        yield database


@pytest.fixture
def memory():
    """A DuckDB in memory, for what does not depend on the engine."""
    with nbsql.connect() as database:
        yield database


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NBSQL_DB", raising=False)
