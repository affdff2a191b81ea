"""Cross-validation estimates how the model does on new rows, however the table repeats them."""

import random
from collections import Counter

import pytest

from tests.support.samples import as_dicts, assert_same_rows, mixed

COUNTED = {"c": "text", "y": "text", "n": "integer"}


def accuracy(db, source, folds=5, **options):
    return db.train("m", source, target="y", **options).evaluate(folds=folds).rows()[0]["accuracy"]


def coin_flips(count, levels, columns=1, seed=0):
    generator = random.Random(seed)
    return [
        {
            **{f"c{n}": f"v{generator.randrange(levels)}" for n in range(columns)},
            "y": generator.choice("ab"),
        }
        for _ in range(count)
    ]


def counted(rows):
    return [dict(row, n=n) for row, n in Counter(tuple(row.items()) for row in rows).items()]


@pytest.mark.parametrize(("count", "levels"), [(8000, 3000), (8000, 500), (40_000, 400)])
def test_rows_that_are_equal_by_chance_give_no_advantage(memory, count, levels):
    rows = coin_flips(count, levels)
    limit = 4 * 0.5 / count**0.5
    assert accuracy(memory, rows, categorical="c0") == pytest.approx(0.5, abs=limit)
    assert accuracy(memory, counted(rows), categorical="c0", weight="n") == pytest.approx(
        0.5, abs=limit
    )


@pytest.mark.parametrize(
    ("columns", "levels", "repeat"),
    [
        (5, 200, lambda rows: rows * 3),
        (5, 200, lambda rows: rows + rows[:600]),
        (5, 200, lambda rows: random.Random(1).choices(rows, k=4000)),
        (2, 1500, lambda rows: rows * 2),
        (1, 1500, lambda rows: rows * 3),
        (5, 200, lambda rows: [row | {"n": 1000 + n} for n, row in enumerate(rows)]),
        (5, 200, lambda rows: [row | {"n": 0.5 + n % 7} for n, row in enumerate(rows)]),
    ],
    ids=["tripled", "partly", "resampled", "two_columns", "one_column", "heavy", "fractional"],
)
def test_copies_stay_together(memory, columns, levels, repeat):
    rows = repeat(coin_flips(2000, levels, columns))
    options = {"weight": "n"} if "n" in rows[0] else {}
    names = [f"c{n}" for n in range(columns)]
    assert accuracy(memory, rows, categorical=names, **options) == pytest.approx(0.5, abs=0.05)


def test_copies_of_a_text_stay_together(memory):
    rows = [
        {"body": " ".join(list(row.values())[:6]), "y": row["y"]} for row in coin_flips(600, 900, 6)
    ]
    assert accuracy(memory, rows + rows[:400], text="body") == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("kinds", [2, 12, 60])
def test_few_distinct_rows_are_cases_and_not_copies(memory, kinds):
    rows = [
        {name: f"{name}{n % kinds}" for name in "abcd"} | {"y": n % 2} for n in range(kinds * 30)
    ]
    assert accuracy(memory, rows) == 1


def test_counts_behave_as_the_rows_that_they_stand_for(backend, db):
    counts = [["p", "A", 900], ["p", "B", 100], ["q", "A", 100], ["q", "B", 900], ["q", "A", 0]]
    model = db.train("m", backend.create("t", COUNTED, counts), target="y", weight="n")
    (summary,) = model.evaluate(folds=2).rows()
    assert (summary["row_count"], summary["accuracy"]) == (2000, pytest.approx(0.9))
    assert summary["roc_auc"] == pytest.approx(0.9, abs=0.03)


@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb")
def test_small_counts_are_dealt_exactly_as_their_rows(backend, db):
    rows = [[c, y] for _, c, _, y in mixed(70, "ABC")[1]]
    backend.create("listed", {"c": "text", "y": "text"}, rows)
    backend.create("counts", COUNTED, [[*row, n] for row, n in Counter(map(tuple, rows)).items()])
    listed, counts = (
        db.train("a", "listed", target="y"),
        db.train("b", "counts", target="y", weight="n"),
    )
    for by in ("summary", "class", "confusion", "threshold", "decile", "calibration"):
        assert_same_rows(
            counts.evaluate(by=by, folds=2).rows(), listed.evaluate(by=by, folds=2).rows()
        )


def test_folds_of_copies_are_the_same_in_any_order(memory):
    rows = as_dicts(*mixed(300)) * 2
    results = [memory.train("m", each, target="y").evaluate().rows() for each in (rows, rows[::-1])]
    assert_same_rows(*results)


def test_a_tuned_model_is_cross_validated_on_counts(memory):
    generator = random.Random(0)
    rows = [{"a": generator.randrange(6), "b": generator.randrange(6)} for _ in range(5000)]
    rows = [row | {"y": (row["a"] + row["b"] + (generator.random() < 0.1)) % 2} for row in rows]
    found = accuracy(memory, counted(rows), categorical=["a", "b"], weight="n", tune=True)
    assert found == pytest.approx(0.9, abs=0.02)


def test_something_that_recurs_is_no_copy_though_its_columns_agree(memory):
    generator = random.Random(0)
    products = [
        {"code": f"p{n}", "price": generator.random(), "y": generator.choice("ab")}
        for n in range(300)
    ]
    assert accuracy(memory, generator.choices(products, k=9000), categorical="code") == 1


def test_copies_are_seen_in_a_small_table_and_past_stray_rows(memory):
    names = [f"c{n}" for n in range(5)]
    few = [row | {"n": 50} for row in coin_flips(90, 200, 5)]
    assert accuracy(memory, few, categorical=names, weight="n") < 0.65
    tripled = coin_flips(2000, 1500) * 3 + coin_flips(5, 1500, seed=1)
    assert accuracy(memory, tripled, categorical="c0") == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("scale", [1e-3, 1e18])
def test_counts_of_any_scale(memory, scale):
    cells = [("p", "A", 450), ("p", "B", 50), ("q", "A", 50), ("q", "B", 450)]
    rows = [{"c": c, "y": y, "n": n * scale} for c, y, n in cells]
    assert accuracy(memory, rows, weight="n") == pytest.approx(0.9)
