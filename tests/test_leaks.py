"""What nbsql makes shows nobody more than they could see, and runs nothing in a spreadsheet."""

import csv
import gzip
from pathlib import Path

import pytest
from click.testing import CliRunner

import nbsql
from nbsql.cli import main
from tests.support.release import in_first_release
from tests.support.samples import mixed

MODEL_TABLES = ("nbsql_value_counts", "nbsql_log_likelihoods", "nbsql_level_lift", "nbsql_models")


@pytest.fixture
def anon(backend):
    """A role that default privileges give everything."""
    role = f"anon_{backend.schema}"
    backend.execute(
        f"CREATE ROLE {role}",
        f"GRANT USAGE ON SCHEMA {backend.schema} TO {role}",
        f"ALTER DEFAULT PRIVILEGES IN SCHEMA {backend.schema} GRANT ALL ON TABLES TO {role}",
    )
    backend.create("t", *mixed(40))
    return role


def readable(backend, role, *tables):
    return [
        t
        for t in tables
        if backend.column(f"SELECT has_table_privilege('{role}', '{t}', 'SELECT')")[0]
    ]


def hide_rows(backend):
    backend.execute(
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY", "CREATE POLICY few ON t USING (id < 3)"
    )


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("source", ["t", "SELECT * FROM hidden()", "mine"])
def test_default_privileges_show_no_hidden_rows(backend, db, anon, source):
    hide_rows(backend)
    backend.execute(
        "CREATE FUNCTION hidden() RETURNS SETOF t LANGUAGE plpgsql "
        "AS 'BEGIN RETURN QUERY TABLE t; END'",
        "CREATE VIEW mine AS TABLE t",
        f"REVOKE ALL ON mine FROM {anon}",
    )
    model = db.train("m", source, target="y")
    assert f'"{anon}" did not get the default privileges on the model tables' in model.notes[-1]
    result = model.predict(source)
    result.to_table("scores")
    assert f'"{anon}" did not get' in result.notes[-1]
    model.explain("scores").to_table("second_hand")
    model.predict("scores").to_view("on_scores")
    model.evaluate(by="confusion").to_table("folds")
    made = ("scores", "second_hand", "on_scores", "folds")
    assert readable(backend, anon, *made, *MODEL_TABLES) == []
    result.to_view("live")
    if source == "mine":
        assert readable(backend, anon, "live") == []
    else:
        backend.execute(f"SET ROLE {anon}")
        assert backend.column("SELECT id FROM live ORDER BY id") == [0, 1, 2]
        backend.execute("RESET ROLE")

    backend.execute(f"GRANT SELECT ON scores, live, nbsql_models TO {anon}")
    model.update(source).predict(source).to_table("scores")
    result.to_view("live")
    assert len(readable(backend, anon, "scores", "live", "nbsql_models")) == 3


@pytest.mark.engines("postgresql")
def test_default_privileges_hold_until_a_source_hides_rows(backend, db, anon):
    model = db.train("m", "t", target="y")
    model.predict("t").to_table("scores")
    assert len(readable(backend, anon, "scores", *MODEL_TABLES)) == 5
    hide_rows(backend)
    model.retrain().predict("t").to_table("scores")
    assert readable(backend, anon, "scores", *MODEL_TABLES) == []


@pytest.mark.engines("postgresql")
def test_what_is_made_again_regains_no_grant(backend, db, anon):
    model = db.train("m", "t", target="y")
    model.predict("t").to_view("scores")
    backend.execute(f"REVOKE SELECT ON scores FROM {anon}")
    narrow = model.predict("t", keep="id")
    for send in (narrow.to_view, narrow.to_table, narrow.to_view):
        send("scores", replace=True)
        assert readable(backend, anon, "scores") == []


def test_a_querys_literals_are_not_passed_on(backend, db):
    backend.create("t", *mixed(40))
    query = "SELECT c, x, y FROM t WHERE y <> 'S3cret' AND id <> 987654 -- hunter2\n AND 1 = 1"
    model = db.train("m", query, target="y")
    assert backend.column("SELECT source FROM nbsql_model_summary") == ["(a query)"]
    if backend.name == "duckdb":
        query = query.replace("SELECT c,", "SELECT replace(c, 'S3cret', 'x'),")
        model = db.train("unnamed", query, target="y")
        for source in (None, query):
            model.report("report.html", source)
            assert not any(
                s in Path("report.html").read_text() for s in ("S3cret", "987654", "hunter2")
            )


@pytest.mark.engines("postgresql", "mariadb")
def test_an_old_store_hides_its_queries_once_it_is_upgraded(backend, db):
    backend.create("t", *mixed(40))
    in_first_release(backend, "db.train('m', \"SELECT * FROM t WHERE y <> 'S3cret'\", target='y')")
    if backend.name == "postgresql":
        backend.execute("ALTER VIEW nbsql_model_summary SET (security_invoker = true)")
    assert "Nothing changed" in db.model("m").retrain().notes[-1]
    assert backend.column("SELECT source FROM nbsql_model_summary") == ["(a query)"]
    if backend.name == "postgresql":
        options = "SELECT reloptions FROM pg_class WHERE oid = 'nbsql_model_summary'::regclass"
        assert backend.column(options) == [["security_invoker=true"]]


FORMULAS = ["=1+1", "=", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+3!A1", "-A1\n(", "+(1)x"]
HARMLESS = ["+49 (30) 123-45.6", "-(1)", "-5", "@ann", "- a dash", "a=(1)", "'=1", "+1e5"]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz"])
def test_a_cell_that_a_spreadsheet_would_run_becomes_text(memory, name):
    rows = [{"=name": text, "n": -1.5, "y": "=yes"} for text in FORMULAS + HARMLESS]
    result = memory.train("m", rows, target="y", features="n").predict(rows, keep=["=name", "n"])

    def written(**options):
        result.to_file(name, **options)
        with (gzip.open if name.endswith("gz") else open)(name, "rt", newline="") as file:
            return [row[:3] for row in csv.reader(file, delimiter="\t" if "tsv" in name else ",")]

    cells = [f"'{text}" for text in FORMULAS] + HARMLESS
    assert written() == [
        ["'=name", "n", "predicted_y"],
        *([cell, "-1.5", "'=yes"] for cell in cells),
    ]
    assert f"before {1 + len(FORMULAS) + len(rows)} cells" in result.notes[-1]
    assert [row[0] for row in written(verbatim=True)] == ["=name", *FORMULAS, *HARMLESS]
    assert result.notes == []


def test_standard_output_is_never_changed():
    Path("in.csv").write_text("c,y\n=1+1,a\n")
    with nbsql.connect("nbsql.duckdb") as db:
        db.train("m", "in.csv", target="y")

    def predict(*options):
        return CliRunner().invoke(
            main, ["predict", "m", "in.csv", *options], catch_exceptions=False
        )

    assert "\n=1+1," in predict().stdout
    assert "before 1 cell" in predict("--output", "out.csv").stderr
    assert "\n'=1+1," in Path("out.csv").read_text()
    predict("--output", "out.csv", "--verbatim")
    assert "\n=1+1," in Path("out.csv").read_text()
