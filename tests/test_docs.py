"""The examples in the docs run, and what the docs quote is current."""

import os
import re
import shlex
import shutil

import click
import duckdb
import pytest
from click.testing import CliRunner

import nbsql
from nbsql.cli import main
from tests.support.processes import NBSQL, finished
from tests.support.samples import ROOT

ALL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The examples of two pages need the reader's own files and servers.
PAGES = [page for page in ALL_PAGES if page.stem not in ("engines", "files")]
DEMO = "nbsql-demo.duckdb"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def demo_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / DEMO
    assert CliRunner().invoke(main, ["demo", "--db", str(path)]).exit_code == 0
    return path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, demo_database, monkeypatch):
    shutil.copy(demo_database, DEMO)
    monkeypatch.setenv("NBSQL_DB", DEMO)
    namespace = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        elif language == "sql" and not code.startswith("-- nbsql"):
            with duckdb.connect(DEMO) as connection:
                assert connection.execute(code).fetchall(), code
        elif language == "sh":
            for line in re.findall(r"^nbsql (.*)", code.replace("\\\n", " "), re.MULTILINE):
                words = shlex.split(line.partition(" > ")[0], comments=True)
                done = CliRunner().invoke(main, words, catch_exceptions=False)
                assert done.exit_code == 0, (line, done.stderr)
    for value in namespace.values():
        if isinstance(value, nbsql.Database):
            value.close()


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_shows_the_sql_that_runs(caplog):
    readme = blocks(ROOT / "README.md")
    namespace = {}
    with caplog.at_level("DEBUG", "nbsql"):
        exec(next(code for _, code in readme if "overcast" in code), namespace)
    ranked = namespace["model"].predict("weather", keep=[], plan="ranked").sql
    ranked = re.sub("'[0-9a-f]{16}'", "'…'", ranked)
    training, prediction = (code for language, code in readme if language == "sql")
    assert prediction.split() == ranked.split()
    assert " ".join(training.partition("\n")[2].split()) in " ".join(caplog.text.split())


def test_the_command_reference_is_current():
    """To rewrite it, run this test with NBSQL_WRITE_DOCS=1."""
    page = ROOT / "docs" / "commands.md"
    text = page.read_text("utf-8").partition("\n## nbsql ")[0]
    for name, command in main.commands.items():
        context = click.Context(command, info_name=f"nbsql {name}", terminal_width=100)
        usage = re.sub(r"\n.*Show this message and exit.", "", command.get_help(context))
        text += f"\n## nbsql {name}\n\n```text\n{usage}\n```\n"
    if os.environ.get("NBSQL_WRITE_DOCS"):
        page.write_text(text, "utf-8")
    assert page.read_text("utf-8") == text


def test_the_nightly_job_exits_as_its_page_says(demo_database):
    shutil.copy(demo_database, DEMO)
    (script,) = (code for kind, code in blocks(ROOT / "docs" / "nightly.md") if kind == "bash")
    with nbsql.connect(DEMO) as db:
        db.train("churn", "demo_customers", target="churned")

    def night(change):
        with duckdb.connect(DEMO) as connection:
            connection.execute(change)
        command = f'nbsql() {{ {shlex.join(NBSQL)} "$@"; }}\n{script}'
        done = finished("sh", "-c", command, environment={"NBSQL_DB": DEMO})
        with duckdb.connect(DEMO) as connection:
            ((logged,),) = connection.execute("SELECT COUNT(*) FROM churn_log").fetchall()
        return done.returncode, logged, done.stderr

    copies = "SELECT * REPLACE (-customer_id AS customer_id) FROM demo_customers"
    more = f"INSERT INTO demo_held_out {copies}"
    assert night("DELETE FROM demo_customers WHERE customer_id <= 100")[:2] == (0, 2000)
    *outcome, said = night(f"DELETE FROM demo_customers WHERE customer_id > 2000; {more}")
    assert outcome == [1, 3900] and "The rows fall from 7,900 to 1,900." in said
    *outcome, said = night("UPDATE demo_held_out SET monthly_charge = 100 * monthly_charge")
    assert outcome == [1, 3900]
    assert re.search(r'"monthly_charge": .* \(mean: \d\d\.?\d? to \d{4}', said)
