"""Probabilities against an oracle in plain Python, and against scikit-learn."""

import random

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB, GaussianNB

import nbsql
from tests.support.oracle import Oracle
from tests.support.samples import (
    COLOURS,
    PLANS,
    as_dicts,
    assert_like_oracle,
    assert_same_rows,
    by_id,
    mixed,
    probabilities,
)


def random_table(seed):
    generator = random.Random(seed)
    label_type, labels = generator.choice(
        [("text", ["b", "B", "a ", "é", "a", "10"]), ("integer", [10, -1, 7, 2, 0, 100])]
    )
    labels = labels[: generator.randint(2, 6)]
    columns, kinds, makers = {"id": "integer", "w": "double", "y": label_type}, {}, {}
    for index in range(generator.randint(1, 7)):
        name = f"f{index}"
        scale = 10.0 ** generator.choice([-60, -7, 0, 0, 9, 60])
        offset = generator.choice([0, 0, 40, 1e5])
        narrow = generator.choice([1, 1, 1e-4, 0])
        kinds[name], columns[name], makers[name] = generator.choice(
            [
                (
                    "categorical",
                    "text",
                    lambda k: generator.choice(["a", "A", "a ", "", "xy"[k % 2]]),
                ),
                ("categorical", "integer", lambda k: generator.randint(-1, k + 1)),
                ("categorical", "double", lambda k: generator.choice([0.5, 3.0, 1e-7, k])),
                ("categorical", "boolean", lambda k: generator.random() < 0.2 + k / 10),
                ("numeric", "integer", lambda k: generator.randint(0, 3 + 2 * k)),
                ("binned", "double", lambda k: round(generator.expovariate(1 / (k + 1)), 1)),
                (
                    "numeric",
                    "double",
                    lambda k, s=scale, o=offset, n=narrow: (
                        s * (o + generator.gauss(k, 1 if k else n))
                    ),
                ),
            ]
        )
    rows = []
    for number in range(generator.randint(8, 90)):
        k = generator.randrange(len(labels))
        cells = [None if generator.random() < 0.15 else make(k) for make in makers.values()]
        rows.append([number, generator.choice([0, 0.25, 1, 3]), labels[k], *cells])
    options = {
        "alpha": generator.choice([0, 0.5, 1, 1]),
        "variance": generator.choice(["population", "sample"]),
        "priors": generator.choice([None, "uniform"]),
        "weight": generator.choice([None, "w"]),
        "bins": generator.choice([2, 4, 10]),
    }
    return columns, rows, kinds, options


def train_on_kinds(db, source, kinds, **options):
    named = {kind: [name for name in kinds if kinds[name] == kind] for kind in kinds.values()}
    return db.train("m", source, target="y", features=list(kinds), **named, **options)


def check_random_table(backend, db, seed):
    columns, rows, kinds, options = random_table(seed)
    known = as_dicts(columns, rows[: len(rows) * 3 // 4])
    oracle = Oracle(known, "y", kinds, **options)
    order = random.Random(seed).sample(list(columns), len(columns))
    shuffled = random.Random(seed).sample(as_dicts(columns, rows), len(rows))
    backend.create(
        "t", {n: columns[n] for n in order}, [[row[n] for n in order] for row in shuffled]
    )
    model = train_on_kinds(db, f"SELECT * FROM t WHERE id < {len(known)}", kinds, **options)
    assert model.classes == oracle.classes
    for plan in PLANS:
        result = by_id(model.predict("t", plan=plan).rows())
        assert_like_oracle(result, oracle, as_dicts(columns, rows))


@pytest.mark.parametrize("seed", range(4))
def test_random_tables(backend, db, seed):
    check_random_table(backend, db, seed)


@pytest.mark.slow_on_spark
@pytest.mark.parametrize("seed", range(4, 24))
def test_more_random_tables(backend, db, seed):
    check_random_table(backend, db, seed)


@pytest.mark.parametrize("classes", [2, 5])
def test_equals_scikit_learn(memory, classes):
    import pandas as pd

    generator = np.random.default_rng(classes)
    y = generator.integers(classes, size=20_000)
    levels = (generator.integers([2, 5, 40, 700], size=(len(y), 4)) + y[:, None] % 2) % [
        2,
        5,
        40,
        700,
    ]
    numbers = generator.normal(y[:, None] / 2, 1 + y[:, None] / 3, (len(y), 3)) * [1, 1e3, 1e-3] + 5
    weights = generator.uniform(0.1, 2, len(y))
    frame = (
        pd.DataFrame(levels.astype(str)).add_prefix("c").join(pd.DataFrame(numbers).add_prefix("x"))
    )
    model = memory.train("m", frame.assign(y=y, w=weights), target="y", weight="w", alpha=0.3)

    scores = (
        CategoricalNB(alpha=0.3, fit_prior=False).fit(levels, y, weights).predict_log_proba(levels)
    )
    scores += GaussianNB(var_smoothing=0).fit(numbers, y, weights).predict_log_proba(numbers)
    expected = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    for plan in PLANS:
        got = model.predict(frame, plan=plan).df().filter(regex="^probability_").to_numpy()
        assert np.abs(got - expected).max() < 1e-9


def test_worked_example(backend, db):
    model = db.train("m", backend.create("t", *COLOURS), target="y")
    rows = model.predict([{"c": "red"}, {"c": "blue"}, {"c": "green"}, {"c": None}]).rows()
    assert [row["probability_A"] for row in rows] == pytest.approx([27 / 32, 9 / 14, 0.75, 0.75])


def test_no_value_makes_the_query_fail(backend, db):
    columns = {"id": "integer", "x": "double", "z": "double", "y": "text"}
    train = [[0, x, z, y] for x, z, y in [(-1, 0, "A"), (0, 1e-9, "A"), (1, -1e-9, "A")]]
    train += [[0, x, z, y] for x, z, y in [(-2, 5, "B"), (1e-300, 9, "B"), (2, -14, "B")]]
    extremes = [1.7e308, -1.7e308, 1e-300, 5e-324, 0.0, float("nan"), float("inf"), 1e18, None]
    score = [[n, x, z, "A"] for n, (x, z) in enumerate((x, z) for x in extremes for z in extremes)]
    kinds = {"x": "numeric", "z": "numeric"}
    model = train_on_kinds(db, backend.create("train", columns, train), kinds)
    backend.create("score", columns, score)
    oracle = Oracle(as_dicts(columns, train), "y", kinds)
    for plan in PLANS:
        result = by_id(model.predict("score", plan=plan).rows())
        assert_like_oracle(result, oracle, as_dicts(columns, score), tolerance=1e-6)


def test_precision_does_not_rest_on_the_first_rows(backend, db):
    columns = {"id": "integer", "x": "double", "flag": "integer", "y": "text"}
    rows = [[n, None, 0, "AB"[n % 2]] for n in range(5_000)]
    rows += [[n, 1e5 + n % 7 / 10 + n % 2, n % 5, "AB"[n % 2]] for n in range(5_000, 5_100)]
    rows += [[5_100, float("inf"), 0, "A"]]
    model = db.train("m", backend.create("t", columns, rows), target="y")
    assert model.features == {"x": "numeric", "flag": "numeric"}
    result = by_id(model.predict("SELECT * FROM t WHERE id >= 5000").rows())
    rows = as_dicts(columns, rows)
    assert_like_oracle(result, Oracle(rows, "y", model.features), rows[5_000:])


@pytest.mark.parametrize(("scale", "word"), [(1e200, "large"), (1e-200, "small")])
def test_a_variance_that_no_double_holds_is_refused(backend, db, scale, word):
    backend.create("t", {"x": "double", "y": "text"}, [[n * scale, "AB"[n > 2]] for n in range(6)])
    with pytest.raises(nbsql.NbsqlError, match=f'"x".*too {word}.*binned'):
        db.train("m", "t", target="y", numeric="x")
    model = db.train("m", "t", target="y", binned="x", bins=2)
    assert model.predict([{"x": 5 * scale}]).rows()[0]["probability_B"] == pytest.approx(0.8)


@pytest.mark.parametrize("common", [0.0, 100.0])
def test_a_column_of_one_common_value_gets_two_bins(memory, common):
    rows = [{"x": common, "y": "A"}] * 97 + [{"x": 50.0 + n, "y": "B"} for n in range(3)]
    model = memory.train("m", rows, target="y", binned="x", alpha=0)
    scored = model.predict([{"x": common}, {"x": 51.0}]).rows()
    assert [row["predicted_y"] for row in scored] == ["A", "B"]


def test_given_priors(memory):
    rows = as_dicts(*COLOURS)
    model = memory.train("m", rows, target="y", priors={"A": 0.1, "B": 0.9})
    assert_like_oracle(
        model.predict(rows).rows(),
        Oracle(rows, "y", model.features, priors={"A": 0.1, "B": 0.9}),
        rows,
    )
    model = memory.train("m", rows, target="y", priors={"A": 0, "B": 1})
    for plan in PLANS:
        assert [probabilities(row) for row in model.predict(rows, plan=plan).rows()] == [[0, 1]] * 4


def test_top_lists_classes_in_order(backend, db):
    columns, rows = mixed(60, "ABCD")
    model = db.train("m", backend.create("t", columns, rows), target="y")
    oracle = Oracle(as_dicts(columns, rows), "y", model.features)
    expected = [
        {"id": row["id"], "predicted_y": y, "predicted_y_probability": p, "predicted_rank": rank}
        for row in as_dicts(columns, rows)
        for ranked in [
            sorted(zip("ABCD", oracle.probabilities(row), strict=True), key=lambda c: -c[1])
        ]
        for rank, (y, p) in enumerate(ranked[:3], 1)
    ]
    for plan in PLANS:
        result = model.predict("t", keep="id", top=3, plan=plan).rows()
        assert_same_rows(sorted(result, key=lambda r: (r["id"], r["predicted_rank"])), expected)


def test_500_features(backend, db):
    generator = random.Random(1)
    columns = {"id": "integer", "y": "text"}
    columns |= {
        f"f{n}": ["double", "text" if n % 10 == 1 else "integer"][n % 2] for n in range(500)
    }

    def cell(kind, k):
        level = generator.randint(0, 1)
        return {"double": generator.gauss(k / 30, 1), "text": str(level), "integer": level}[kind]

    kinds = list(columns.values())[2:]
    rows = [[n, "ABC"[n % 3], *(cell(kind, n % 3) for kind in kinds)] for n in range(120)]
    model = db.train("m", backend.create("t", columns, rows[:110]), target="y")
    assert len(model.features) == 500
    oracle = Oracle(as_dicts(columns, rows[:110]), "y", model.features)
    backend.create("new", columns, rows[110:])
    for plan in PLANS if backend.name != "spark" else ["auto"]:
        result = by_id(model.predict("new", plan=plan).rows())
        assert_like_oracle(result, oracle, as_dicts(columns, rows[110:]))


def test_1000_classes(backend, db):
    columns, rows = mixed(4_000, [f"class {n}" for n in range(1_000)])
    rows += [[9_000 + n, "p", float(n), f"class {n}"] for n in range(1_000)]
    model = db.train("m", backend.create("t", columns, rows), target="y")
    assert len(model.classes) == 1_000
    result = model.predict("SELECT * FROM t WHERE id < 12")
    assert ("list_transform" if backend.name == "duckdb" else "ranked plan") in result.sql
    assert len(result.sql) < 8_000
    rows = as_dicts(columns, rows)
    assert_like_oracle(by_id(result.rows()), Oracle(rows, "y", model.features), rows[:12])
