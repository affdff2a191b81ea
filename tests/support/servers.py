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
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="nbsql-server-") as folder:
        if user:
            shutil.chown(folder, "nobody")
        with Path(folder, "log").open("w+") as log:
            options = {"cwd": folder, "stdout": log, "stderr": log, **user}
            subprocess.run(setup(folder), check=False, **options)
            server = subprocess.Popen(command(folder), **options)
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


def postgresql(*settings):
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb, port = program("initdb", *folders), free_port()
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


def _mysql_family(server, setup, settings):
    port = free_port()
    return _running(
        sa.make_url(f"mysql+pymysql://root@127.0.0.1:{port}/"),
        lambda folder: [setup[0], "--no-defaults", f"--datadir={folder}/data", *setup[1:]],
        lambda folder: [
            *(server, "--no-defaults", f"--datadir={folder}/data", f"--socket={folder}/socket"),
            *("--bind-address=127.0.0.1", f"--port={port}", "--character-set-server=utf8mb4"),
            *(f"--{setting}" for setting in settings),
        ],
        stop_signal=9,
    )


def mariadb(*settings):
    setup = [program("mariadb-install-db"), "--auth-root-authentication-method=normal"]
    return _mysql_family(program("mariadbd", "/usr/sbin"), [*setup, "--skip-test-db"], settings)


def mysql(*settings):
    """MySQL's server has the same name as MariaDB's, so NBSQL_TEST_MYSQLD says where it is."""
    server = program(os.environ.get("NBSQL_TEST_MYSQLD", "NBSQL_TEST_MYSQLD"))
    return _mysql_family(server, [server, "--initialize-insecure"], ["mysqlx=OFF", *settings])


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
