"""An exported SELECT gives the same answers on another engine, with no model tables."""

import duckdb
import jinja2
import pyarrow
import pytest

import nbsql
from tests.support.samples import as_dicts, assert_same_rows, by_id, mixed

LEVELS = ["{{ 1 + 1 }}", "{% raw %}", "{#\r\n{\r", "it's \\ 100% ${x} :y", "雨😀", "a", "A", "a "]


def awkward():
    columns, rows = mixed(64, "ABC")
    columns |= {"odd": "text", "rate": "double", "n": "integer", "flag": "boolean"}
    extra = [[LEVELS[n % 8], [1e-5, 0.1, 3.0][n % 3], n % 5, n % 7 < 3] for n in range(64)]
    return columns, [row + more for row, more in zip(rows, extra, strict=True)]


@pytest.mark.parametrize("keep", [None, ["id"]])
def test_a_model_from_duckdb_scores_anywhere(backend, memory, keep):
    columns, rows = awkward()
    dicts = as_dicts(columns, rows)
    model = memory.train("m", dicts, target="y", categorical=["rate", "odd"], binned="n")
    backend.create("t", columns, rows + rows[:1])
    sql = model.export_sql("t", dialect=backend.name, keep=keep)
    assert jinja2.Template(sql).render() == sql
    wanted = by_id(model.predict(dicts + dicts[:1], keep=keep).rows())
    got = [row | {"flag": bool(row["flag"])} if not keep else row for row in backend.query(sql)]
    assert_same_rows(by_id(got), wanted)
    assert backend.tables() == {"t"}


@pytest.mark.slow_on_spark
def test_an_export_outlives_its_model_and_runs_in_duckdb(backend, db):
    classes = list(range(60))
    columns, rows = mixed(240, classes)
    backend.create("t", columns | {"y": "integer"}, rows)
    model = db.train("m", "t", target="y")
    wanted, own = by_id(model.predict("t").rows()), model.export_sql("t")
    foreign = model.export_sql("frame", dialect="duckdb")
    db.drop("m")
    assert_same_rows(by_id(backend.query(own)), wanted)
    with duckdb.connect() as other:
        other.register("frame", pyarrow.Table.from_pylist(as_dicts(columns, rows)))
        assert_same_rows(by_id(other.sql(foreign).to_arrow_table().to_pylist()), wanted)


@pytest.mark.engines("duckdb", "postgresql", "spark")
def test_text_is_exported(backend, memory):
    columns = {"id": "integer", "body": "text", "y": "text"}
    rows = [[0, "win a prize", "{{spam}}"], [1, "lunch, then win", "ham"], [2, None, "ham"]]
    model = memory.train("m", as_dicts(columns, rows), target="y", text="body")
    sql = model.export_sql(backend.create("t", columns, rows), dialect=backend.name)
    assert jinja2.Template(sql).render() == sql
    wanted = model.predict(as_dicts(columns, rows)).rows()
    assert_same_rows(*([[*row.values()] for row in by_id(r)] for r in (backend.query(sql), wanted)))
    with pytest.raises(nbsql.NbsqlError, match="cannot split text"):
        model.export_sql("t", dialect="sqlite")


def test_a_dbt_reference_stays_a_reference(memory):
    model = memory.train("m", as_dicts(*mixed(20)), target="y")
    for call in ("ref('people')", "ref('people', v=2)", 'source("crm", "all people")'):
        reference = "{{ " + call + " }}"
        assert f"FROM {reference} AS r" in model.export_sql(reference)
    with pytest.raises(nbsql.NbsqlError, match='does not run on "oracle"'):
        model.export_sql("t", dialect="oracle")
