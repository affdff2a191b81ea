"""Drift is the population stability index, is quiet on fresh samples and says what moved."""

import datetime
import math
import random
import statistics
from collections import Counter

import pytest

from tests.support.samples import as_dicts, assert_same_rows

COLUMNS = {"id": "integer", "line": "text", "charge": "double", "zip": "text", "y": "text"}


def customers(count, seed=0):
    generator = random.Random(seed)
    return [
        [
            n,
            generator.choices(["Fiber", "DSL", "None", None], [44, 34, 17, 5])[0],
            None if generator.random() < 0.1 else round(generator.gauss(65, 30), 2),
            f"z{int(generator.paretovariate(0.3))}",
            generator.choice("AB"),
        ]
        for n in range(count)
    ]


def moved(rows):
    return [
        [n, line and line.replace("Fiber", "Fibre"), x and x * 100, *r] for n, line, x, *r in rows
    ]


def by_feature(result):
    return {row["feature"]: row for row in result.rows()}


def index(then, now):
    old, new = Counter(then), Counter(now)
    shares = [(old[cell] / len(then), new[cell] / len(now)) for cell in old]
    return sum((q - p) * math.log(q / p) for p, q in shares)


@pytest.fixture
def model(backend, db):
    return db.train("m", backend.create("t", COLUMNS, customers(1500)), target="y")


def test_it_equals_the_formulas(backend, model):
    then = customers(1500)
    now = [
        [n, line, x * 1.2 + 5 if x and n % 4 else None, *r] for n, line, x, *r in customers(900, 1)
    ]
    now = [row for row in now if row[1] != "DSL" or row[0] % 2]
    found = by_feature(model.drift(backend.create("u", COLUMNS, now)))
    assert found["line"]["drift"] == pytest.approx(
        index(*([r[1] for r in rs] for rs in (then, now)))
    )

    numbers = [[r[2] for r in rows if r[2] is not None] for rows in (then, now)]
    (m, v), (n, w) = ((statistics.fmean(x), statistics.pvariance(x)) for x in numbers)
    curves = (v / w + w / v - 2 + (m - n) ** 2 * (1 / v + 1 / w)) / 2
    missing = index(*([r[2] is None for r in rows] for rows in (then, now)))
    assert found["charge"]["drift"] == pytest.approx(curves + missing)
    assert found["charge"]["missing_then"] == pytest.approx(1 - len(numbers[0]) / 1500)
    assert found["charge"]["missing_now"] == pytest.approx(1 - len(numbers[1]) / len(now))
    assert [row["drift"] for row in model.drift("t").rows()] == pytest.approx([0] * 3, abs=1e-9)


@pytest.mark.slow_on_spark
def test_it_names_a_renamed_level_and_other_units(backend, model):
    result = model.drift(backend.create("u", COLUMNS, moved(customers(1500))))
    assert result.columns == ["feature", "drift", "missing_then", "missing_now", "unseen", "change"]
    charge, line, steady = result.rows()
    share = sum(row[1] == "Fiber" for row in customers(1500)) / 1500
    assert line["change"] == f"Fibre: 0% to {share:.0%}" and line["unseen"] == pytest.approx(share)
    mean = statistics.fmean(row[2] for row in customers(1500) if row[2] is not None)
    assert charge["change"] == f"mean: {mean:.1f} to {100 * mean:.1f}".replace(".0 ", " ")
    assert charge["drift"] > line["drift"] > 1 and steady["drift"] < 1e-9


@pytest.mark.parametrize("options", [{}, {"binned": "charge"}], ids=str)
@pytest.mark.parametrize(("trained", "fresh"), [(300, 3000), (5000, 150), (5000, 5000)])
def test_a_fresh_sample_is_stable(memory, trained, fresh, options):
    rows = as_dicts(COLUMNS, customers(trained))
    model = memory.train("m", rows, target="y", categorical="zip", **options)
    for seed in range(1, 6):
        found = model.drift(as_dicts(COLUMNS, customers(fresh, seed))).rows()
        assert max(row["drift"] for row in found) < 0.1


def test_a_view_follows_the_source_and_the_model(backend, model):
    backend.create("u", COLUMNS, [])
    model.drift("u").to_view("drift")
    assert [row["drift"] for row in backend.query("SELECT * FROM drift")] == [None] * 3
    backend.insert("u", moved(customers(1500)))
    assert len(backend.query("SELECT * FROM drift WHERE drift > 0.25")) == 2
    model.retrain("u")
    assert backend.column("SELECT MAX(drift) FROM drift") == [pytest.approx(0, abs=1e-9)]


@pytest.mark.engines("postgresql")
def test_a_view_on_postgresql_stays_as_it_is_through_a_switch(backend, model):
    model.drift("t").to_view("drift")
    text = backend.column("SELECT pg_get_viewdef('drift')")
    more = [
        [n, f"line {n}", *rest] if n % 3 == 0 else [n, "DSL", *rest]
        for n, _, *rest in customers(6000)
    ]
    model.retrain(backend.create("u", COLUMNS, more))
    assert backend.column("SELECT pg_get_viewdef('drift')") == text


@pytest.mark.slow_on_spark
def test_per_gives_each_groups_own_figures(backend, model):
    days = [datetime.date(2027, 1, 1), datetime.date(2027, 2, 1), None]
    parts = [customers(200, 1), moved(customers(300, 2)), customers(50, 3)]
    rows = [[*row, day] for day, part in zip(days, parts, strict=True) for row in part]
    backend.create(
        "u",
        COLUMNS | {"month": "DATE"},
        [[*r[:-1], r[-1] and (str(r[-1]) if backend.name == "sqlite" else r[-1])] for r in rows],
    )
    found = model.drift("u", per="month").rows()
    assert next(iter(found[0])) == "month"
    for day, part in zip(days, parts, strict=True):
        own = [row | {"month": 0} for row in found if str(row["month"]) == str(day)]
        assert_same_rows(
            own, [{"month": 0} | r for r in model.drift(as_dicts(COLUMNS, part)).rows()]
        )


@pytest.mark.slow_on_spark
def test_a_date_goes_by_its_missing_share_and_a_bin_by_its_range(db):
    def rows(day, every, shift):
        return [
            {
                "day": datetime.date(2027, 1, day) if n % every else None,
                "x": n % 10 + shift,
                "y": "AB"[n % 2],
            }
            for n in range(400)
        ]

    model = db.train("m", rows(1, 10, 0), target="y", categorical="day", binned="x", bins=2)
    assert by_feature(model.drift(rows(2, 10, 0)))["day"]["drift"] == pytest.approx(0)
    found = by_feature(model.drift(rows(2, 2, 3)))
    assert found["day"]["change"] == "missing: 10% to 50%"
    assert found["day"]["drift"] == pytest.approx(0.4 * math.log(5) + 0.4 * math.log(0.9 / 0.5))
    assert found["x"]["change"] == "(4, inf]: 50% to 80%"


@pytest.mark.slow_on_spark
def test_constant_empty_and_extreme_numbers(backend, db):
    columns = {"flat": "double", "empty": "double", "far": "double", "y": "text"}
    rows = [[0.1, None, 1e12 + n % 7, "AB"[n % 2]] for n in range(140)]
    model = db.train("m", backend.create("t", columns, rows), target="y", numeric=list(columns)[:3])
    assert [row["drift"] for row in model.drift("t").rows()] == pytest.approx([0] * 3, abs=1e-6)
    odd = [[0.2, 1e-200, [math.nan, 1e300, 1e12][n % 3], "A"] for n in range(140)]
    found = model.drift(backend.create("u", columns, odd)).rows()
    assert all(1 < row["drift"] < math.inf for row in found)


@pytest.mark.engines("duckdb", "postgresql", "spark")
@pytest.mark.parametrize("text_model", ["multinomial", "bernoulli"])
def test_a_texts_words_are_its_levels(backend, db, text_model):
    def texts(seed, extra=""):
        generator = random.Random(seed)
        return [
            {"body": " ".join(f"w{int(generator.paretovariate(0.5))}" for _ in range(9)) + extra}
            | {"y": generator.choice("AB")}
            for _ in range(400)
        ]

    model = db.train("m", texts(0), target="y", text="body", text_model=text_model)
    assert model.drift(texts(1)).rows()[0]["drift"] < 0.1
    (row,) = model.drift(texts(1, " unsubscribe")).rows()
    assert row["drift"] > 0.25 and row["change"].startswith("unsubscribe: 0% to 1")
    (row,) = model.drift([{"body": None}] * 50).rows()
    assert row["drift"] > 1 and row["missing_now"] == 1


def test_a_tuned_models_columns_and_weights(memory):
    def rows(seed):
        generator = random.Random(seed)
        cells = ([generator.choice("pq"), generator.choice(["r", "s", None])] for _ in range(2000))
        return [
            {"a": a, "b": b, "w": 1 + 3 * (a == "p"), "y": (a == "p") == (b == "r")}
            for a, b in cells
        ]

    model = memory.train("m", rows(0), target="y", weight="w", tune=True)
    found = by_feature(model.drift(rows(1)))
    assert set(found) == {"a", "b"} and all(row["drift"] < 0.02 for row in found.values())
    assert found["b"]["missing_then"] == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize(("levels", "rows"), [(3, 14), (50, 200), (200, 500)])
def test_a_small_sample_shows_rare_levels_that_vanish(memory, levels, rows):
    generator = random.Random(0)

    def sample(count, step):
        return [
            {"c": f"l{generator.randrange(0, levels, step)}", "y": "AB"[n % 2]}
            for n in range(count)
        ]

    model = memory.train("m", sample(4000, 1), target="y")
    assert model.drift(sample(rows, 3)).rows()[0]["drift"] > 0.25
    assert max(model.drift(sample(max(rows, 100), 1)).rows()[0]["drift"] for _ in range(10)) < 0.1
