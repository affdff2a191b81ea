"""The shapes that make a query quick give right answers, and the plans that they are meant to."""

import random
import re

import pytest

from tests.support.oracle import Oracle
from tests.support.processes import before_each_statement
from tests.support.samples import as_dicts, assert_like_oracle, assert_same_rows, by_id, mixed

COUNT = "SELECT predicted_y, COUNT(*) FROM v GROUP BY 1"


def steps_of(backend, sql):
    """The nodes of a PostgreSQL plan as it ran, each with the types of those above it."""
    (top,) = backend.column(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}")[0]
    steps = [top["Plan"] | {"above": [], "compiled": "JIT" in top}]
    for step in steps:
        steps += [
            each | {"above": [*step["above"], step["Node Type"]]} for each in step.get("Plans", [])
        ]
    return steps


def source_scan(steps):
    (scan,) = [step for step in steps if step.get("Relation Name") == "big"]
    return scan


def repeated(backend, times):
    """The table `big`: the rows of `t` so many times, with a key."""
    backend.execute(
        "CREATE TABLE big AS SELECT ROW_NUMBER() OVER () AS n, t.* "
        f"FROM t, generate_series(1, {times})",
        "ALTER TABLE big ADD PRIMARY KEY (n)",
        "ANALYZE big",
    )


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("classes", ["AB", "ABCDEFGHIJ"])
def test_a_view_scores_in_parallel_workers_and_is_not_compiled(backend, db, classes):
    model = db.train("m", backend.create("t", *mixed(400, classes)), target="y")
    repeated(backend, 500)
    model.predict("big").to_view("v")

    steps = steps_of(backend, COUNT)
    above = source_scan(steps)["above"]
    gather = next(place for place, kind in enumerate(above) if kind.startswith("Gather"))
    assert above[gather:].count("Hash Join") >= 4
    assert not steps[0]["compiled"]
    whole = steps_of(backend, "SELECT n FROM v")[0]
    assert whole["Actual Rows"] == 200_000
    assert whole["Plan Rows"] == pytest.approx(200_000, rel=0.2)
    by_key = steps_of(backend, "SELECT * FROM v WHERE n = 7")
    assert source_scan(by_key)["Actual Rows"] == 1
    assert by_key[0]["Plan Rows"] < 10


@pytest.mark.engines("postgresql")
def test_a_filter_that_is_underestimated_reads_each_lookup_once(backend, db):
    model = db.train("m", backend.create("t", *mixed(400, "ABCDEF")), target="y", categorical="id")
    repeated(backend, 5)
    model.predict("big").to_view("v")
    steps = steps_of(backend, "SELECT * FROM v WHERE n / 9999 = 0 AND n / 8888 = 0")
    assert steps[0]["Actual Rows"] == 2000
    aggregates = [step for step in steps if step["Node Type"] == "Aggregate"]
    assert {step["Actual Loops"] for step in aggregates} == {1}


@pytest.mark.engines("postgresql")
def test_a_view_looks_up_each_word_once(backend, db):
    rows = [[f"word{n % 7} and word{n % 5}!", "AB"[n % 2]] for n in range(40)]
    model = db.train(
        "m", backend.create("t", {"body": "text", "y": "text"}, rows), target="y", text="body"
    )
    repeated(backend, 100)
    model.predict("big").to_view("v")
    for sql, most in ((COUNT, 9), ("SELECT * FROM v WHERE n = 7", 4)):
        steps = steps_of(backend, sql)
        (words,) = [step for step in steps if step.get("Relation Name") == "nbsql_log_likelihoods"]
        assert words["Actual Loops"] <= most


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("question", ["predict", "explain"])
def test_one_row_of_a_view_with_several_texts_is_not_compiled(backend, db, question):
    columns = dict.fromkeys(["a", "b", "c", "y"], "text")
    rows = [[f"one{n % 7}", f"two{n % 5}", f"three{n % 3}", "ABC"[n % 3]] for n in range(40)]
    model = db.train("m", backend.create("t", columns, rows), target="y", text=["a", "b", "c"])
    repeated(backend, 300)
    getattr(model, question)("big", reasons=2).to_view("v")
    assert not steps_of(backend, "SELECT * FROM v WHERE n = 7")[0]["compiled"]


@pytest.mark.engines("postgresql")
def test_in_place_meets_a_trigger_once_for_each_row(backend, db):
    model = db.train("m", backend.create("t", *mixed(40)), target="y")
    model.predict_in_place("t", where="FALSE")
    backend.execute(
        """CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        new.predicted_y = lower(new.predicted_y); RETURN CASE WHEN new.id > 0 THEN new END;
        END $$""",
        "CREATE TRIGGER meddle BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION meddle()",
    )
    assert model.predict_in_place("t") == 39


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("plan", ["pivoted", "ranked"])
def test_no_learned_figure_stands_in_a_views_definition(backend, db, plan):
    model = db.train("m", backend.create("t", *mixed(60, "ABC")), target="y")
    model.predict("t", plan=plan, reasons=2).to_view("v")
    (text,) = backend.column("SELECT pg_get_viewdef('v')")
    model.retrain(backend.create("u", *mixed(90, "ABC", seed=1)))
    assert backend.column("SELECT pg_get_viewdef('v')") == [text]
    assert not re.search(r"'[pqr]'|\d\.\d*[1-9]\d{5}", re.sub(r"9\.9+EEEE|1\.79769\d+", "", text))
    fresh = by_id(model.predict("t", plan=plan, reasons=2).rows())
    assert_same_rows(by_id(backend.query("SELECT * FROM v")), fresh)


@pytest.mark.engines("postgresql")
def test_in_place_reaches_a_row_that_changes_while_it_is_scored(backend, db):
    model = db.train("m", backend.create("t", *mixed(40)), target="y")
    model.predict_in_place("t", where="FALSE")
    pending = ["UPDATE t SET x = 9 WHERE id = 3", "UPDATE t SET y = 'C' WHERE id = 4"]
    with backend.another() as writer:

        def interfere(statement):
            while statement.startswith("UPDATE") and pending:
                writer.execute(pending.pop())

        with before_each_statement(interfere):
            assert model.predict_in_place("t") == 40
    assert not pending
    stored = backend.query("SELECT * FROM t ORDER BY id")
    fresh = by_id(model.predict("SELECT id, c, x, y FROM t").rows())
    assert_same_rows(stored, [{name: row[name] for name in stored[0]} for row in fresh])


def many_classes():
    """Two classes are twins, and so tie. One is so narrow in z that it has its own origin."""
    generator = random.Random(0)
    columns, rows = mixed(600, [f"k{n:02}" for n in range(60)])
    for row in rows:
        row.append(generator.gauss(0, 1e-4 if row[3] == "k07" else 1))
    rows += [[1000 + row[0], *row[1:3], "twin", row[4]] for row in rows if row[3] == "k03"]
    return columns | {"z": "double"}, rows


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("features", [["c", "x", "z"], ["c"], ["x"], ["z"]])
def test_many_classes_are_scored_in_a_list(backend, db, features):
    columns, rows = many_classes()
    model = db.train("m", backend.create("t", columns, rows), target="y", features=features)
    odd = [[5000, "new", float("nan"), "k00", 1e300], [5001, None, None, "k00", None]]
    backend.insert("t", [*odd, odd[1]])
    result = model.predict("t")
    assert "list_transform" in result.sql
    assert [row["id"] for row in result.rows()] == backend.column("SELECT id FROM t")
    result.to_view("v")
    assert_same_rows(
        *(
            backend.query(f"SELECT id, predicted_y FROM {each} ORDER BY id")
            for each in ("v", f"({result.sql})")
        )
    )
    oracle = Oracle(as_dicts(columns, rows), "y", model.features)
    assert_like_oracle(
        by_id(result.rows()), oracle, by_id(as_dicts(columns, [*rows, *odd, odd[1]]))
    )


@pytest.mark.engines("duckdb")
def test_a_list_of_scores_leaves_other_columns_as_they_are(backend, db):
    model = db.train("m", backend.create("t", *many_classes()), target="y")
    source = """
        SELECT c, x, z, word COLLATE NOCASE AS word, [1, 2] AS tags, MAP {'a': 1} AS map,
            '{"a": 1}'::JSON AS json, 1::VARIANT AS variant, -0e0 AS zero, INTERVAL 30 DAY AS wait
        FROM t, (VALUES ('a'), ('A'), ('A')) AS words (word) WHERE id = 1"""
    found = [
        sorted(repr(list(row.values())[:-1]) for row in model.predict(source, plan=plan).rows())
        for plan in ("auto", "ranked")
    ]
    assert len(found[0]) == 3
    assert found[0] == found[1]


def test_a_mean_far_from_zero_is_read_to_its_last_bit(backend, db):
    generator = random.Random(1)
    centres = [10.0 ** generator.uniform(-30, 30) for _ in range(12)]
    columns = {"id": "integer", "y": "text"} | {f"x{n}": "double" for n in range(12)}
    rows = [
        [n, "AB"[n % 2], *(c * (1 + 1e-12 * generator.gauss(n % 2 / 4, 1)) for c in centres)]
        for n in range(30)
    ]
    model = db.train("m", backend.create("t", columns, rows), target="y")
    pivoted, ranked = (by_id(model.predict("t", plan=p).rows()) for p in ("pivoted", "ranked"))
    assert_same_rows(pivoted, ranked)


def test_levels_on_either_side_of_a_short_key_stay_apart(backend, db):
    levels = ["é" * 15 + end for end in ("", "a", "a ", "aa", "ab", "aaa", "aab")] + ["", " "]
    rows = [[n, levels[n % 9], "AB"[n % 9 > n % 10]] for n in range(90)]
    columns = {"id": "integer", "c": "text", "y": "text"}
    model = db.train("m", backend.create("t", columns, rows), target="y", categorical="c")
    rows = as_dicts(columns, rows)
    assert_like_oracle(by_id(model.predict("t").rows()), Oracle(rows, "y", model.features), rows)


@pytest.mark.slow_on_spark
@pytest.mark.parametrize("classes", ["AB", "ABC"])
def test_hundreds_of_features_are_ranked_by_their_evidence(backend, db, classes):
    generator, names = random.Random(0), [f"x{n}" for n in range(260)]
    rows = [[n, classes[n % len(classes)], *(generator.random() for _ in names)] for n in range(12)]
    backend.create("t", {"id": "integer", "y": "text"} | dict.fromkeys(names, "double"), rows)
    model = db.train("m", "t", target="y")
    found = model.explain("SELECT * FROM t WHERE id = 4", keep="id").rows()
    *features, prior = sorted(found, key=lambda row: row["evidence_rank"])
    assert [row["evidence_rank"] for row in (*features, prior)] == list(range(1, 262))
    assert features == sorted(features, key=lambda row: -row["evidence"])
    assert prior["feature"] == "(prior)"
    values = {row["feature"]: float(row["value"]) for row in features}
    assert values == pytest.approx(dict(zip(names, rows[4][2:], strict=True)))
