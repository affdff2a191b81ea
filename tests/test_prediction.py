"""The columns of a prediction, its SQL, and sources whose types have changed."""

import re

import duckdb
import pandas as pd
import pytest

import nbsql
from tests.support.samples import COLOURS, PLANS, as_dicts, mixed


@pytest.fixture
def colours(memory):
    return memory.train("m", as_dicts(*COLOURS), target="y")


def test_columns_come_in_order(colours):
    own = ["predicted_y", "predicted_y_probability", "probability_A", "probability_B"]
    rows = [{"z": 1, "C": "red", "predicted_y": "old", "_score": 2}]
    assert colours.predict(rows).columns == ["z", "C", "source_predicted_y", "_score", *own]
    assert colours.predict(rows, keep=["_score", "z"]).rows()[0] == pytest.approx(
        dict(zip(["_score", "z", *own], [2, 1, "A", 27 / 32, 27 / 32, 5 / 32], strict=True))
    )
    assert colours.predict(rows, keep=[]).columns == own
    assert colours.predict(rows, keep=[], top=5).columns == [*own[:2], "predicted_rank"]


def test_names_that_clash_or_are_too_long_get_a_suffix(backend, db):
    labels = ["A", "a", "é" * 70 + "1", "é" * 70 + "2"]
    backend.create("t", COLOURS[0], [[str(n), label] for n, label in enumerate(labels)])
    db.train("m", "t", target="y").predict("t").to_table("scored")
    (row,) = backend.query("SELECT * FROM scored WHERE c = '1'")
    assert list(row)[4:6] == ["probability_A", "probability_a_2"]
    assert list(row.values())[2:] == pytest.approx(["a", 0.4, 0.2, 0.4, 0.2, 0.2])


def test_a_source_may_share_names_with_the_query(backend, db):
    names = ["score", "class_id", "label", "_class", "_row", "level", "r"]
    backend.create(
        "classes", dict.fromkeys([*names, "y"], "text"), [[c] * 7 + [y] for c, y in COLOURS[1]]
    )
    model = db.train("m", "classes", target="y", features="_class")
    for plan in PLANS:
        rows = [row for row in model.predict("classes", plan=plan).rows() if row["r"] == "red"]
        assert [row["_row"] for row in rows] == ["red", "red"]
        assert rows[0]["probability_A"] == pytest.approx(27 / 32)


def test_the_sql_reads_the_model_tables_and_fails_once_they_are_gone(backend, db):
    model = db.train("m", backend.create("t", *COLOURS), target="y")
    queries = {plan: model.predict("t", plan=plan).sql for plan in PLANS}
    for plan, sql in queries.items():
        assert f"-- nbsql prediction, {plan} plan" in sql
        assert "nbsql_log_likelihoods" in sql
        assert {row["predicted_y"] for row in backend.query(sql)} == {"A"}
    correlates = backend.name in ("duckdb", "postgresql")
    assert re.search(
        r"ORDER BY .* DESC.*\s+LIMIT 1" if correlates else "_rank = 1", queries["ranked"]
    )
    db.drop("m")
    for sql in queries.values():
        with pytest.raises(Exception, match="retrained or dropped"):
            backend.query(sql)


def test_the_ranked_text_does_not_grow_with_the_classes(memory):
    def length(classes):
        rows = [{"c": "pq"[n % 2], "y": n % classes} for n in range(1_000)]
        return len(memory.train("m", rows, target="y").predict(rows, plan="ranked").sql)

    assert length(60) == length(200)


def test_top_repeats_the_index_of_a_frame(colours):
    frame = pd.DataFrame({"c": ["red", "blue"]}, index=["k", "j"])
    result = colours.predict(frame, top=2).df()
    assert list(zip(result.index, result["predicted_y"], strict=True)) == [
        *zip("kkjj", "ABAB", strict=True)
    ]
    assert colours.predict(frame.iloc[:0]).df().shape == (0, 5)


def test_a_result_uses_the_version_that_is_current_when_it_runs(memory, colours):
    result = colours.predict([{"c": "red"}])
    for label in "XYZ":
        memory.train("m", [{"c": "red", "y": label}], target="y")
    assert result.rows()[0]["predicted_y"] == "Z"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": [{"colour": "red"}]}, 'has no column "c"'),
        ({"keep": ["idd"]}, 'no column "idd". Did you mean "id"'),
        ({"top": 0}, "top must be a whole number"),
        ({"plan": "fast"}, "plan must be one of"),
    ],
)
def test_bad_input_is_explained(colours, options, message):
    with pytest.raises(nbsql.NbsqlError, match=message):
        colours.predict(**{"source": as_dicts(*mixed(3))} | options)


@pytest.mark.parametrize(
    ("kind", "trained", "scored"),
    [
        ("categorical", [3, 4], ["3", "4.0"]),
        ("categorical", ["3", "4"], [3, 4]),
        ("categorical", [3, 4], [3.0, 4.0]),
        ("categorical", [False, True], [0, 1]),
        ("categorical", [0, 1], [False, True]),
        ("categorical", [False, True], ["FALSE", "true"]),
        ("categorical", ["FALSE", "TRUE"], [False, True]),
        ("numeric", [1.5, 2.5], [" 1.5", "2.5"]),
    ],
)
def test_a_changed_type_is_matched_where_that_is_certain(db, kind, trained, scored):
    rows = [{"c": value, "y": label} for value, label in zip(trained, "AB", strict=True)]
    model = db.train("m", rows, target="y", **{kind: "c"})
    expected = [row["probability_A"] for row in model.predict(rows).rows()]
    result = model.predict([{"c": value} for value in [*scored, None]]).rows()
    assert [row["probability_A"] for row in result] == pytest.approx([*expected, 0.5])
    assert expected[0] > 0.6


@pytest.mark.parametrize(
    ("trained", "scored"),
    [
        (["01234", "99999"], 1234),
        (["yes", "no"], True),
        (["yes", "no"], 1),
        ([1.5, 2.5], "n/a"),
        ([False, True], 2),
    ],
)
def test_a_changed_type_is_refused_where_it_is_not(db, trained, scored):
    model = db.train(
        "m", [{"c": v, "y": y} for v, y in zip(trained, "AB", strict=True)], target="y"
    )
    with pytest.raises(nbsql.NbsqlError, match=r'"c" held \w+ in training.*Cast it'):
        model.predict([{"c": scored}])


def test_an_empty_column_may_have_any_type(colours):
    frame = pd.DataFrame({"c": [float("nan")]})
    assert colours.predict(frame).rows()[0]["probability_A"] == pytest.approx(0.75)


def test_a_frame_is_read_through_a_lent_connection_in_a_transaction():
    frame = pd.DataFrame(as_dicts(*COLOURS))
    with duckdb.connect() as connection:
        connection.begin()
        model = nbsql.connect(connection).train("m", frame, target="y")
        assert model.predict(frame).df()["probability_A"][0] == pytest.approx(27 / 32)


@pytest.mark.engines("duckdb")
def test_a_filtered_source_streams_past_the_lookups(backend, db):
    model = db.train("m", backend.create("t", *mixed(300, "ABCD")), target="y", categorical="id")
    sql = model.predict("SELECT * FROM t WHERE id % 5 = 0 AND id + 1 = 6").sql
    (plan,) = backend.query(f"EXPLAIN (FORMAT json) {sql}")
    assert '"LEFT"' in plan["explain_value"]
    assert not re.search(r'"RIGHT",\s*"Conditions": "key_1', plan["explain_value"])
