"""Starts real database servers on loopback, from the programs that are installed."""

import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa


class NotInstalled(Exception):
    pass


@contextmanager
def needed(name):
    """Skips the test if a program is missing, or fails it where every engine is required."""
    try:
        yield
    except NotInstalled as missing:
        import pytest  # the benchmarks start these servers too

        stop = pytest.fail if os.environ.get("NBSQL_REQUIRE_ENGINES") else pytest.skip
        stop(f"{name}: {missing}")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        raise NotInstalled(f"{name} is not installed")
    return found


@contextmanager
def _running(url, setup, command, stop_signal):
    """`setup` and `command` take the server's folder and give arguments."""
    # The servers refuse to run as root.
    # Popen's own `user` would fork, which can fail in a process as large as this one.
    user = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] * (os.geteuid() == 0)
    with tempfile.TemporaryDirectory(prefix="nbsql-server-") as folder:
        if user:
            shutil.chown(folder, "nobody")
        with Path(folder, "log").open("w+") as log:
            options = {"cwd": folder, "stdout": log, "stderr": log}
            subprocess.run([*user, *setup(folder)], check=False, **options)
            server = subprocess.Popen([*user, *command(folder)], **options)
            try:
                _wait_for(url, server, log)
                yield url
            finally:
                server.send_signal(stop_signal)
                server.wait()


def _wait_for(url, server, log):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        try:
            sa.create_engine(url, poolclass=sa.NullPool).connect().close()
            return
        except sa.exc.OperationalError:
            time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{Path(log.name).read_text()}")


def conda_program(environment, name):
    """A program of another version of an engine, in an environment that .ci/run makes."""
    folder = os.environ.get("NBSQL_TEST_PROGRAMS", "NBSQL_TEST_PROGRAMS")
    return program(str(Path(folder, environment, "bin", name)))


def postgresql(*settings, environment=None):
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = conda_program(environment, "initdb") if environment else program("initdb", *folders)
    port = free_port()
    postgres = Path(initdb).resolve().with_name("postgres")
    return _running(
        sa.make_url(f"postgresql+psycopg://admin@127.0.0.1:{port}/postgres"),
        lambda folder: [
            initdb,
            f"{folder}/data",
            *("-U", "admin", "-A", "trust", "-E", "UTF8", "-N", "--locale", "C"),
        ],
        lambda folder: [
            *(postgres, "-D", f"{folder}/data", "-k", folder, "-h", "127.0.0.1", "-p", str(port)),
            *(f"--{setting}" for setting in settings),
        ],
        stop_signal=3,
    )


def pgbouncer(server):
    """In transaction mode. Its sessions take turns, so no client keeps one by luck."""
    pooler, port = program("pgbouncer", "/usr/sbin"), free_port()

    def configure(folder):
        Path(folder, "users").write_text(f'"{server.username}" ""\n')
        Path(folder, "ini").write_text(
            f"[databases]\n* = host={server.host} port={server.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = trust\n"
            "auth_file = users\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        return ["true"]

    return _running(server.set(port=port), configure, lambda _: [pooler, "ini"], stop_signal=9)


def postgresql_replica(primary):
    """A read-only standby with what the primary holds now."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    postgres, port = Path(program("initdb", *folders)).resolve().with_name("postgres"), free_port()
    source = ("-h", primary.host, "-p", str(primary.port), "-U", primary.username)
    return _running(
        primary.set(port=port),
        lambda folder: [postgres.with_name("pg_basebackup"), *source, "-NRc", "fast", "-D", "data"],
        lambda folder: [postgres, "-D", "data", "-k", folder, "-h", "127.0.0.1", "-p", str(port)],
        stop_signal=3,
    )


def _mysql_family(server, setup, settings):
    port = free_port()
    return _running(
        sa.make_url(f"mysql+pymysql://root@127.0.0.1:{port}/"),
        lambda folder: [
            setup[0],
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--tmpdir={folder}",
            *setup[1:],
        ],
        lambda folder: [
            *(server, "--no-defaults", f"--datadir={folder}/data", f"--socket={folder}/socket"),
            f"--tmpdir={folder}",  # a server that starts clears it
            *("--bind-address=127.0.0.1", f"--port={port}", "--character-set-server=utf8mb4"),
            *(f"--{setting}" for setting in settings),
        ],
        stop_signal=9,
    )


def mariadb(*settings):
    setup = [program("mariadb-install-db"), "--auth-root-authentication-method=normal"]
    return _mysql_family(program("mariadbd", "/usr/sbin"), [*setup, "--skip-test-db"], settings)


def mysql(*settings, at_setup=()):
    """MySQL's server has the same name as MariaDB's, so it is not looked for on the PATH."""
    server = conda_program("mysql", "mysqld")
    setup = [server, "--initialize-insecure", *(f"--{setting}" for setting in at_setup)]
    return _mysql_family(server, setup, ["mysqlx=OFF", *at_setup, *settings])


@contextmanager
def spark(master="local[1]", **settings):
    _need_spark()
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory(prefix="nbsql-spark-") as folder:
        settings = {
            "spark.sql.warehouse.dir": folder,
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
        } | settings
        session = SparkSession.builder.master(master).config(map=settings).getOrCreate()
        try:
            yield session
        finally:
            session.stop()


def _need_spark():
    program("java")
    if not importlib.util.find_spec("pyspark"):
        raise NotInstalled("pyspark is not installed")


@contextmanager
def spark_cluster(**settings):
    """The URL of a Spark Connect server whose two executors are processes of their own."""
    _need_spark()
    port = free_port()
    settings |= {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
    }
    # A process has room for one Spark, and the tests' own may be running.
    command = [sys.executable, "-m", __name__, json.dumps(settings)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as server:
        if b"ready\n" not in server.stdout:
            raise RuntimeError("The Spark cluster did not start.")
        yield f"sc://127.0.0.1:{port}"


if __name__ == "__main__":
    with spark("local-cluster[2,1,1024]", **json.loads(sys.argv[1])):
        print("ready", flush=True)
        sys.stdin.read()
