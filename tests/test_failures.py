"""A full disk, Ctrl-C, a lost connection, a closed pipe and a read-only folder."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

import nbsql
from tests.support.processes import (
    NBSQL,
    assert_fails_briefly,
    before_each_statement,
    finished,
    started,
    wait_until,
)
from tests.support.samples import COLOURS, as_dicts, by_id, mixed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and mounts")

ENDLESS = (
    "SELECT endless.* FROM t AS endless, t AS b, t AS c, t AS d, t AS e "
    "WHERE SIN(endless.id + b.id + c.id + d.id + e.id) = 0.5"
)
LOGGING = [
    sys.executable,
    "-c",
    "import logging; logging.basicConfig(filename='sql.log', level=logging.DEBUG); "
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "  # as on a terminal
    "from nbsql.cli import main; main()",
]


@pytest.fixture
def intact(backend):
    """Trains "m" and writes out.csv, and afterwards checks that both are as they were."""
    backend.create("t", *mixed(300))
    with nbsql.connect(backend.database) as db:
        result = db.train("m", "t", target="y").predict("t")
        result.to_file("out.csv")
        rows, file = by_id(result.rows()), Path("out.csv").read_bytes()
    yield
    with nbsql.connect(backend.database) as db:
        assert db.model("m").version == 1
        assert by_id(db.model("m").predict("t").rows()) == rows
    assert Path("out.csv").read_bytes() == file
    assert not list(Path().glob(".nbsql*"))


def _busy_in_one_statement(process):
    """Wait until the process has spent a while on the endless query without starting another."""
    log, since = Path("sql.log"), {}

    def busy():
        assert process.poll() is None, process.stderr.read()
        text = log.read_text() if log.exists() else ""
        ticks = int(Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11])
        return "endless" in text and ticks - since.setdefault(len(text), ticks) > 50

    wait_until(busy)


def _stuck_session(backend):
    # Other statements are soon over, and the endless one never is.
    looks = []

    def stuck():
        looks.append(backend.running())
        return len(looks) > 20 and all(look == looks[-1] for look in looks[-20:]) and looks[-1]

    return wait_until(stuck)[0]["session"]


@contextmanager
def _in_a_long_statement(backend, *arguments):
    with backend.released(), started(*LOGGING, *arguments, "--db", backend.database) as process:
        if backend.name in ("duckdb", "sqlite"):
            yield process, _busy_in_one_statement(process)
        else:
            yield process, _stuck_session(backend)


@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb")  # those with a URL
@pytest.mark.parametrize(
    "arguments",
    [("retrain", "m", ENDLESS), ("predict", "m", ENDLESS, "--output", "out.csv")],
    ids=["retrain", "predict"],
)
def test_ctrl_c_stops_a_long_statement(backend, intact, arguments):
    with _in_a_long_statement(backend, *arguments) as (process, session):
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=10)
    assert_fails_briefly(process.returncode, errors, "Aborted")
    if session:
        wait_until(lambda: not backend.running(), 10)


def test_ctrl_c_in_python_keeps_a_database_in_memory(memory, request):
    # A job that a shell started in the background ignores the signal.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    rows = as_dicts(*COLOURS)
    model = memory.train("m", rows, target="y")

    pending = [signal.SIGINT]

    def interrupt_once(_cursor, statement, _context):
        if statement.startswith("INSERT") and pending:
            signal.raise_signal(pending.pop())

    sa.event.listen(memory._backend.connection.engine, "do_execute_no_params", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        model.retrain(rows * 2)
    assert memory.model("m").version == 1
    assert model.retrain(rows * 2).version == 2


@pytest.mark.engines("postgresql", "mariadb")
def test_a_dropped_connection(backend, intact):
    arguments = ("predict", "m", ENDLESS, "--output", "out.csv")
    with _in_a_long_statement(backend, *arguments) as (process, session):
        backend.disconnect(session)
        _, errors = process.communicate(timeout=10)
    assert_fails_briefly(process.returncode, errors, "connection to .* was lost.*Try again")


def _dropping(backend, connection, at):
    """Ends the connection's session just before its first statement that begins so."""
    asked = "pg_backend_pid()" if backend.name == "postgresql" else "CONNECTION_ID()"
    sessions = [connection.exec_driver_sql(f"SELECT {asked}").scalar()]
    listed = (
        "SELECT pid FROM pg_stat_activity"
        if backend.name == "postgresql"
        else "SELECT id FROM information_schema.processlist"
    )

    def drop(statement):
        if statement.startswith(at) and sessions:
            backend.disconnect(session := sessions.pop())
            wait_until(lambda: session not in backend.column(listed))

    return before_each_statement(drop)


@pytest.mark.engines("postgresql", "mariadb")
def test_a_connection_lost_while_storing_a_model_is_opened_again(backend, intact):
    with sa.create_engine(backend.url, poolclass=sa.NullPool).connect() as connection:
        db, dropping = nbsql.connect(connection), _dropping(backend, connection, "INSERT")
        connection.commit()
        with dropping, pytest.raises(nbsql.NbsqlError, match="was lost"):
            db.train("m", "t", target="y", alpha=2)
        assert db.model("m").version == 1


@pytest.mark.engines("postgresql", "mariadb")
def test_a_caller_cannot_miss_that_their_transaction_was_lost(backend, intact):
    with sa.create_engine(backend.url, poolclass=sa.NullPool).connect() as connection:
        connection.exec_driver_sql("DELETE FROM t WHERE id = 0")
        with (
            _dropping(backend, connection, "INSERT"),
            pytest.raises(nbsql.NbsqlError, match="aborted your open transaction"),
        ):
            nbsql.connect(connection).train("other", "t", target="y")
        with pytest.raises(sa.exc.PendingRollbackError):
            connection.commit()


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("command", [("predict", "m", "t"), ("models",)], ids=lambda c: c[0])
def test_output_that_cannot_be_written(backend, intact, command):
    reader, writer = os.pipe()
    os.close(reader)
    with backend.released(), os.fdopen(writer, "w") as pipe, Path("/dev/full").open("w") as full:
        for output, message in ((pipe, "closed the pipe"), (full, "No space left")):
            run = finished(*NBSQL, *command, "--db", backend.database, stdout=output)
            assert_fails_briefly(run.returncode, run.stderr, message)


def _on_a_small_disk(backend, *arguments, read_only=False):
    """Run nbsql on a copy of the folder in a file system with 64 kB to spare, then copy it back."""
    if not shutil.which("unshare") or subprocess.call(["unshare", "-rm", "true"]):
        pytest.skip("mount namespaces are not available")
    script = f"""
        disk=$(mktemp -d)
        mount -t tmpfs -o size=$(($(du -sk --apparent-size . | cut -f1) + 64))k tmpfs "$disk"
        cp -a . "$disk"
        mount -o remount,{"ro" if read_only else "rw"} "$disk"
        (cd "$disk" && exec "$@")
        status=$?
        find . -mindepth 1 -delete && cp -a "$disk/." . && umount "$disk" && rmdir "$disk"
        exit $status
    """
    command = (*NBSQL, *arguments, "--db", Path(backend.database).name)
    with backend.released():
        return finished("unshare", "-rm", "sh", "-c", script, "sh", *command)


LARGE = "SELECT a.id, a.id * 1000 + b.id + 0.5 AS c, a.x, a.y FROM t AS a, t AS b WHERE b.id < 100"


@pytest.mark.engines("duckdb", "sqlite")
def test_a_full_disk_while_training(backend, intact):
    run = _on_a_small_disk(backend, "train", "m", LARGE, "--target", "y", "--categorical", "c")
    assert_fails_briefly(run.returncode, run.stderr, r"disk is full.*Free some space")


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("name", ["out.csv", "new.xlsx"])
def test_a_full_disk_while_writing_a_file(backend, intact, name):
    source = f"SELECT a.* FROM t AS a, t AS b WHERE b.id < {100 if name == 'out.csv' else 10}"
    run = _on_a_small_disk(backend, "predict", "m", source, "--output", name)
    assert_fails_briefly(run.returncode, run.stderr, r"disk is full.*Free some space")
    assert not Path("new.xlsx").exists()


@pytest.mark.engines("duckdb", "sqlite")
def test_a_read_only_folder(backend, intact):
    for arguments in (
        ("train", "m", "t", "--target", "y", "--alpha", "2"),
        ("predict", "m", "t", "--output", "out.csv"),
    ):
        run = _on_a_small_disk(backend, *arguments, read_only=True)
        assert_fails_briefly(run.returncode, run.stderr, r"(?i)read-only")
    run = _on_a_small_disk(backend, "predict", "m", "t", read_only=True)
    assert (run.returncode, len(run.stdout.splitlines())) == (0, 301)
