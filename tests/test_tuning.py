"""tune=True, from the source to each thing that a model can do."""

import math
import random

import pytest

from tests.support.samples import PLANS, as_dicts, assert_same_rows, by_id, probabilities

COLUMNS = {"id": "integer", "a": "text", "b": "integer", "x": "double", "noise": "double"}
COLUMNS |= {"y": "text"}


def crossed(count, seed=0):
    """The label is a XOR (b > 50), unless x is missing. The plain model can see neither."""
    generator = random.Random(seed)
    rows = []
    for number in range(count):
        a, b = generator.choice("pq"), generator.randrange(100)
        x = None if generator.random() < 0.2 else round(generator.random(), 4)
        yes = (x is None or (a == "p") != (b > 50)) != (generator.random() < 0.03)
        rows.append([number, a, b, x, round(generator.random(), 4), "yes" if yes else "no"])
    return rows


def test_a_tuned_model_learns_pairs_on_every_engine(backend, db, memory):
    rows = crossed(600)
    backend.create("t", COLUMNS, rows)
    model = db.train("m", "t", target="y", tune=True)
    here = memory.train("m", as_dicts(COLUMNS, rows[::-1]), target="y", tune=True)
    wanted = here.predict(as_dicts(COLUMNS, rows), keep="id", reasons=2).rows()
    for plan in PLANS:
        got = by_id(model.predict("t", keep="id", plan=plan, reasons=2).rows())
        assert_same_rows(got, wanted, 1e-6)
    (summary,) = here.evaluate(as_dicts(COLUMNS, crossed(1000, seed=1))).rows()
    assert summary["accuracy"] > 0.93
    assert summary["log_loss"] < 0.25
    _, a, b, *_ = next(row for row in rows if row[3] is not None)
    assert f"a = {a} & b = {b}" in {row["reason_1"] for row in wanted}
    assert "x = (missing)" in {row[f"reason_{n}"] for row in wanted for n in (1, 2)}


@pytest.mark.engines("duckdb")
def test_everything_works_with_a_tuned_model(backend, db):
    rows = crossed(700)
    backend.create("t", COLUMNS, rows[:500])
    model = db.train("m", "t", target="y", tune=True)
    predicted = by_id(model.predict("t").rows())
    odds = max(probabilities(predicted[0])) / min(probabilities(predicted[0]))
    explained = [row for row in model.explain("t").rows() if row["id"] == 0]
    assert sum(row["evidence"] for row in explained) == pytest.approx(math.log(odds))
    assert model.explain().rows()[0]["feature"] == "a & b"
    assert_same_rows(by_id(backend.query(model.export_sql("t"))), predicted)
    assert model.evaluate(folds=3).rows()[0]["accuracy"] > 0.9
    assert model.retrain().version == 1

    settings = "SELECT DISTINCT settings FROM nbsql_features ORDER BY 1"
    before = backend.query(settings)
    model.update(as_dicts(COLUMNS, rows[500:]))
    assert backend.query(settings) == before
    assert_same_rows(
        by_id(model.forget(as_dicts(COLUMNS, rows[500:])).predict("t").rows()), predicted
    )

    shifted = db.train("p", "t", target="y", tune=True, priors={"yes": 0.01, "no": 0.99})
    share = sum(row[-1] == "yes" for row in rows[:500]) / 500
    old, new = predicted[0], by_id(shifted.predict("t").rows())[0]
    assert new["probability_yes"] / new["probability_no"] == pytest.approx(
        old["probability_yes"] / old["probability_no"] * (1 - share) / share / 99
    )


@pytest.mark.engines("duckdb", "postgresql")
def test_a_text_column_gets_one_coefficient(backend, db):
    generator = random.Random(0)
    rows = []
    for number in range(300):
        word = "good" if (number % 2) != (generator.random() < 0.2) else "bad"
        rows.append([f"{word} " * 8, "AB"[number % 2]])  # the same evidence, eight times
    backend.create("t", {"body": "text", "y": "text"}, rows)
    model = db.train("m", "t", target="y", text="body", tune=True)
    assert backend.column("SELECT coefficient FROM nbsql_features") == [
        pytest.approx(1 / 8, abs=0.04)
    ]
    assert model.evaluate("t").rows()[0]["log_loss"] < 0.56


@pytest.mark.engines("duckdb")
def test_a_large_table_is_sampled_the_same_in_any_order(backend, db):
    table = (
        "SELECT a, b, CASE WHEN (a = b) <> (range % 97 < 9) THEN 'yes' ELSE 'no' END AS y FROM "
        "(SELECT range, range % 2 = 0 AS a, range % 4 < 2 AS b FROM range(250000)) ORDER BY {}"
    )
    for name, order in (("one", "range"), ("other", "hash(range)")):
        backend.execute(f"CREATE TABLE {name} AS {table.format(order)}")
        model = db.train(name, name, target="y", tune=True)
    assert (
        len(backend.query("SELECT DISTINCT settings FROM nbsql_features WHERE kind = 'pair'")) == 1
    )
    row = model.predict([{"a": True, "b": True}]).rows()[0]
    assert row["probability_yes"] == pytest.approx(88 / 97, abs=0.01)


@pytest.mark.parametrize("labels", ["A" * 80, "AB" * 5])
def test_too_little_to_tune_on_gives_the_plain_model(memory, labels):
    rows = [{"x": n % 7 / 2, "body": f"word{n % 3} more", "y": y} for n, y in enumerate(labels)]
    tuned, plain = (
        memory.train(str(t), rows, target="y", text="body", tune=t) for t in (True, False)
    )
    assert_same_rows(tuned.predict(rows).rows(), plain.predict(rows).rows())
    assert any("the model is plain" in note for note in tuned.notes)


def test_a_column_that_tuning_leaves_out_is_not_read(memory):
    rows = as_dicts(COLUMNS, crossed(15_000))
    model = memory.train("m", rows, target="y", tune=True)
    assert any('It left out "noise".' in note for note in model.notes)
    assert model.predict([{"a": "p", "b": 3, "x": 0.5}]).rows()[0]["predicted_y"] == "yes"


def test_noise_alone_gives_the_priors(memory):
    generator = random.Random(0)
    rows = [{"x": generator.random(), "y": "AAAB"[n % 4]} for n in range(2000)]
    model = memory.train("m", rows, target="y", tune=True)
    for plan in PLANS:
        (row,) = model.predict([{"x": 0.5}], plan=plan, reasons=1).rows()
        assert row["probability_A"] == pytest.approx(0.75, abs=0.02)
    assert [row["feature"] for row in model.explain(rows[:1]).rows()][-1] == "(prior)"
