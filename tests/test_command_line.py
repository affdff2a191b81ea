"""The commands, their formats and their exit status, in a pipe and on a terminal."""

import csv
import io
import json
import re
import shlex
import sys
from pathlib import Path

import duckdb
import pytest
from click.testing import CliRunner

from nbsql.cli import main
from tests.support.processes import (
    NBSQL,
    assert_fails_briefly,
    finished,
    on_a_terminal,
    started,
)
from tests.support.samples import COLOURS, mixed
from tests.support.servers import free_port


def attempt(line, **environment):
    """Runs a command in this process, which is many times quicker than starting one."""
    return CliRunner().invoke(main, shlex.split(line), env=environment, catch_exceptions=False)


def run(line, **environment):
    done = attempt(line, **environment)
    assert done.exit_code == 0, done.stderr
    return done


def rows_of(line):
    return json.loads(run(f"{line} --format json").stdout)


def save(name, columns, rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows([columns, *rows])


def query(sql, database="nbsql.duckdb"):
    with duckdb.connect(database) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def trained():
    """The default database, with the table `t` and its model `m`."""
    save("colours.csv", *COLOURS)
    query("CREATE TABLE t AS FROM 'colours.csv'")
    run("train m t --target y")


def test_the_demo_runs_twice_in_a_file_of_its_own_and_its_suggestions_work(trained):
    mine = Path("nbsql.duckdb").read_bytes()
    first, second = (run("demo", NBSQL_DB="nbsql.duckdb").stdout for _ in range(2))
    assert Path("nbsql.duckdb").read_bytes() == mine
    assert re.findall(r"[\d.]+%", first) == re.findall(r"[\d.]+%", second) != []
    suggested = re.findall(r"^\s*nbsql (.*--db nbsql-demo\.duckdb.*)$", second, re.MULTILINE)
    assert suggested
    for line in suggested:
        assert run(line).output
    (view,) = query("SELECT view_name FROM nbsql_views LIMIT 1", "nbsql-demo.duckdb")[0]
    assert query(f"SELECT COUNT(*) FROM {view}", "nbsql-demo.duckdb")[0][0] > 0


@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb")  # test_spark.py has Spark's
def test_the_life_of_a_model(backend):
    def command(line):
        with backend.released():
            return run(f"{line} --format json", NBSQL_DB=backend.database)

    def best():
        return backend.column("SELECT MAX(predicted_y_probability) FROM scores")[0]

    backend.create("t", *COLOURS)
    (summary,) = json.loads(command("train m t --target y").stdout)
    assert (summary["model"], summary["version"], summary["row_count"]) == ("m", 1, 4)
    for destination in ("--view scores", "--table scored"):
        assert command(f"predict m t {destination}").stdout == ""
    assert best() == pytest.approx(27 / 32)
    assert backend.column("SELECT predicted_y FROM scored") == ["A"] * 4

    backend.insert("t", [["blue", "B"]] * 2)
    retrained = command("retrain m")
    assert json.loads(retrained.stdout)[0]["version"] == 2
    assert "rows 4 to 6" in retrained.stderr
    assert best() == pytest.approx(3 / 4)
    (listed,) = json.loads(command("models").stdout)
    assert (listed["version"], listed["views"]) == (2, "scores")
    (feature,) = json.loads(command("models m").stdout)
    assert (feature["feature"], feature["kind"]) == ("c", "categorical")

    assert json.loads(command("rollback m").stdout)[0]["version"] == 1
    assert best() == pytest.approx(27 / 32)
    assert "2 rows" in command("""predict m t --in-place --where "c = 'red'" """).stderr
    assert backend.column("SELECT COUNT(predicted_y) FROM t") == [2]

    assert "scores" in command("drop m").stderr
    assert json.loads(command("models").stdout) == []
    assert {"scores", "scored"} & backend.tables() == {"scored"}


def test_training_options_reach_the_model(memory):
    columns, rows = mixed(80)
    save("t.csv", [*columns, "a,b", "w"], [[*row, row[0] % 3, row[0] % 2 + 1] for row in rows])
    run(
        """train m t.csv --target y --exclude id --binned x --bins 3 --categorical 'c,"a,b"' """
        "--alpha 0.5 --priors A=0.2,B=0.8 --weight w"
    )
    options = {"binned": "x", "bins": 3, "categorical": ["c", "a,b"], "alpha": 0.5, "weight": "w"}
    model = memory.train(
        "m", "t.csv", target="y", exclude="id", priors={"A": 0.2, "B": 0.8}, **options
    )
    assert {row["feature"]: row["kind"] for row in rows_of("models m")} == model.features
    expected = model.predict("t.csv", keep="id", top=2).rows()
    assert rows_of("predict m t.csv --keep id --top 2") == [pytest.approx(row) for row in expected]


def test_predict_writes_a_file_or_only_prints_its_query(trained):
    assert run("predict m t --output out.parquet").stdout == ""
    assert query("SELECT predicted_y FROM 'out.parquet'") == [("A",)] * 4
    for plan in ("ranked", "pivoted"):
        sql = run(f"predict m t --sql --plan {plan}").stdout
        assert f"{plan} plan" in sql
        assert query(f"SELECT MAX(probability_A) FROM ({sql})") == [(pytest.approx(27 / 32),)]


def test_a_pipe_gets_all_rows_as_csv_and_a_terminal_a_short_table():
    save("t.csv", *mixed(300))
    trained = finished(*NBSQL, "train", "m", "t.csv", "--target", "y")
    assert [row["model"] for row in csv.DictReader(io.StringIO(trained.stdout))] == ["m"]
    assert '"id"' in trained.stderr  # the note on a skipped column
    piped = finished(*NBSQL, "predict", "m", "t.csv")
    rows = list(csv.DictReader(io.StringIO(piped.stdout)))
    assert [row["id"] for row in rows] == [str(number) for number in range(300)]
    as_json = rows_of("predict m t.csv")
    assert [float(row["probability_A"]) for row in rows] == [r["probability_A"] for r in as_json]

    with on_a_terminal("stdout", *NBSQL, "predict", "m", "t.csv", "--keep", "id") as (_, screen):
        lines = screen().splitlines()
    assert 5 < len(lines) < 30
    assert "predicted_y" in "".join(lines[:3]) and "," not in "".join(lines[:5])
    asked = run("predict m t.csv --keep id --format table").stdout
    assert asked.split() == " ".join(lines).split()


@pytest.mark.engines("sqlite")
def test_slow_work_shows_a_progress_bar_on_a_terminal_only(backend):
    backend.create("t", *COLOURS)
    command = (*NBSQL, "train", "m", "t", "--target", "y", "--db", backend.database)
    backend.execute("BEGIN IMMEDIATE")  # the trainers wait for this, however fast the machine is
    with started(*command) as piped, on_a_terminal("stderr", *command) as (shown, screen):
        screen(until=r"Training.*0:00:0[2-9]")
        backend.execute("ROLLBACK")
        assert "\x1b[?25h" in screen()  # the cursor is back
        (output, errors), (shown_output, _) = piped.communicate(), shown.communicate()
    assert (piped.returncode, shown.returncode) == (0, 0)
    assert "\x1b" not in output + errors + shown_output and "Training" not in errors

    with on_a_terminal("stderr", *NBSQL, "drop", "m", "--db", backend.database) as (_, screen):
        assert "Dropping" not in screen()


@pytest.mark.parametrize("command", ["", *main.commands])
def test_help_shows_examples_that_parse(command):
    text = run(f"{command} --help").stdout.replace("\\\n", " ")
    examples = re.findall(r"^\s+nbsql (.*)$", text.partition("Example")[2], re.MULTILINE)
    assert any(example.startswith(command) for example in examples)
    for example in examples:
        name, *arguments = shlex.split(re.split(r" [>|] ", example)[0])
        assert main.commands[name].make_context(name, arguments).params


def test_help_imports_nothing_heavy():
    done = finished(sys.executable, "-X", "importtime", "-m", "nbsql", "train", "--help")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"alembic", "duckdb", "jinja2", "numpy", "rich", "sqlalchemy"}


def test_a_failure_is_short_and_exits_with_1(trained):
    for line, message in (
        ("train m nothing --target y", 'no table, view or file "nothing"'),
        ("train m t --target yy", 'no column "yy"'),
        ("predict n t", 'no model "n"'),
        ("predict m t --table t", "cannot be replaced"),
        ("predict m t --output colours.csv", "--replace"),
        ("rollback m", "no earlier version"),
        ("drop n", 'no model "n"'),
        ("models --db other.duckdb", "no database.*--db"),
        ("train m nothing --target y --db other.duckdb", "nothing"),
        ("models --db colours.csv", "not a DuckDB or SQLite database"),
    ):
        done = attempt(line)
        assert_fails_briefly(done.exit_code, done.stderr, message)
        assert done.stdout == ""
    assert {path.name for path in Path().iterdir()} == {"colours.csv", "nbsql.duckdb"}
    assert rows_of("models")[0]["version"] == 1


def test_wrong_usage_exits_with_2(trained):
    for line, message in (
        ("tarin", "No such command"),
        ("train m t", "--target"),
        ("train m t --target y --alpha -1", "alpha"),
        ("train m t --target y --priors A=half", "CLASS=NUMBER"),
        ("predict m t --view a --table b", "exclude each other"),
        ("predict m t --in-place --output a.csv", "exclude each other"),
        ("predict m t --where TRUE", "--in-place"),
        ("predict m t --top 0", "top"),
        ("models --format xml", "xml"),
    ):
        done = attempt(line)
        assert (done.exit_code, done.stdout) == (2, ""), line
        assert message in done.stderr


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/shop",
        "postgresql://me@127.0.0.1:{port}/shop?password=hunter2",
        "mysql://me:hunter2@127.0.0.1:{port}/shop",
        "mysql://me:hunter2@127.0.0.1:{port}/shop?ssl-mode=REQUIRED",
        "postgresql://me:hunter2@127.0.0.1:port/shop",
        "postgresql:/me:hunter2@127.0.0.1:{port}/shop",
        "jdbc:postgresql://127.0.0.1:{port}/shop?user=me&password=hunter2",
        "host=127.0.0.1 port={port} user=me password=hunter2",
    ],
)
def test_an_error_never_shows_a_password(url):
    for command in ("models", "train m t --target y"):
        done = attempt(command, NBSQL_DB=url.format(port=free_port()))
        assert done.exit_code in (1, 2) and done.stderr.startswith("Error")
        assert "hunter2" not in done.output
    assert not list(Path().iterdir())


def test_a_locked_file_is_explained_and_readers_share_one(trained):
    with duckdb.connect("nbsql.duckdb"):
        done = finished(*NBSQL, "retrain", "m")
    assert_fails_briefly(done.returncode, done.stderr, "locked by another process.*Close")
    with duckdb.connect("nbsql.duckdb", read_only=True):
        done = finished(*NBSQL, "predict", "m", "t")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 5)


@pytest.mark.engines("sqlite")
def test_a_model_is_saved_listed_and_loaded(backend):
    backend.create("t", *mixed(40))

    def run(*words):
        done = CliRunner().invoke(main, [*words, "--db", backend.url, "--format", "json"])
        assert done.exit_code == 0, done.stderr
        return done.stdout and json.loads(done.stdout)

    run("train", "m", "t", "--target", "y")
    run("save", "m", "m.json")
    run("load", "m.json")
    run("rollback", "m", "--to", "1")
    listed = [(row["version"], row["action"], row["current"]) for row in run("versions", "m")]
    assert listed == [(2, "load", False), (1, "train", True)]
