"""Evidence, reasons, importance, the analysts' views, and rules for deciding."""

import math
import random

import pytest

import nbsql
from tests.support.oracle import Oracle
from tests.support.samples import COLOURS, PLANS, as_dicts, by_id, mixed, probabilities

KINDS = {"c": "categorical", "x": "numeric"}


def evidence_of(oracle, row, subject):
    """The runner-up, and each feature's evidence against it."""
    scores = dict(zip(oracle.classes, oracle.scores(row), strict=True))
    other = max((k for k in oracle.classes if k != subject), key=lambda k: round(scores[k], 9))
    found = {
        name: 0 if row[name] is None else term(subject, row[name]) - term(other, row[name])
        for name, term in oracle.terms.items()
    }
    return other, found | {"(prior)": math.log(oracle.priors[subject] / oracle.priors[other])}


def shown(value):
    return None if value is None else str(value).removesuffix(".0")


@pytest.mark.parametrize(
    ("classes", "subject"),
    [
        ("ABCD", None),
        pytest.param("AB", "B", marks=pytest.mark.slow_on_spark),
        pytest.param("ABCD", "C", marks=pytest.mark.slow_on_spark),
    ],
)
def test_evidence_and_reasons(backend, db, classes, subject):
    columns, rows = mixed(50, classes)
    model = db.train("m", backend.create("t", columns, rows), target="y")
    dicts = as_dicts(columns, rows)
    oracle = Oracle(dicts, "y", KINDS)
    explained = model.explain("t", keep="id", reasons_for=subject).rows()
    assert len(explained) == 150
    with_reasons = [
        by_id(model.predict("t", reasons=3, reasons_for=subject, plan=plan).rows())
        for plan in PLANS
    ]
    for row in dicts:
        other, wanted = evidence_of(oracle, row, subject or oracle.label(row))
        own = sorted(
            (e for e in explained if e["id"] == row["id"]), key=lambda e: e["evidence_rank"]
        )
        ranked = sorted(KINDS, key=lambda name: -wanted[name])
        assert [each["feature"] for each in own] == [*ranked, "(prior)"]
        assert [each["evidence_rank"] for each in own] == [1, 2, 3]
        assert {e["feature"]: e["evidence"] for e in own} == pytest.approx(wanted, abs=1e-9)
        assert [each["value"] for each in own] == [*(shown(row[name]) for name in ranked), None]
        assert {(e["predicted_y"], e["runner_up"]) for e in own} == {(oracle.label(row), other)}
        reasons = [f"{name} = {shown(row[name])}" for name in ranked if wanted[name] > 1e-9]
        for result in with_reasons:
            got = [result[row["id"]][f"reason_{place}"] for place in (1, 2, 3)]
            assert got == [*reasons, None, None, None][:3]


@pytest.mark.gap("spark", "planning hundreds of features takes minutes", run=False)
def test_wide_models_explain_and_views_follow(backend, db):
    names = [f"f{number}" for number in range(120)]
    rows = [[*(y if n > 110 else "same" for n in range(120)), y] for y in "AABBC"]
    backend.create("t", dict.fromkeys([*names, "y"], "text"), rows)
    model = db.train("m", "t", target="y")
    model.predict("t", keep="y", reasons=2).to_view("why")
    model.explain("t", keep="y", reasons=1).to_view("evidence")
    model.explain().to_view("importance")
    backend.insert("t", [["same"] * 111 + ["D"] * 10] * 2)
    model.retrain()
    why = backend.query("SELECT reason_1, reason_2 FROM why WHERE y = 'D'")
    assert why == [{"reason_1": "f111 = D", "reason_2": "f112 = D"}] * 2
    assert backend.column("SELECT feature FROM evidence WHERE y = 'D'") == ["f111"] * 2
    assert len(backend.query("SELECT * FROM importance WHERE importance > 0.01")) == 9


def test_one_class_has_no_backend_up(memory):
    rows = [{"c": "p", "x": 1.5, "y": "A"}, {"c": "q", "x": 2, "y": "A"}]
    model = memory.train("m", rows, target="y")
    assert {(e["runner_up"], e["evidence"]) for e in model.explain(rows).rows()} == {(None, 0)}
    assert [row["reason_1"] for row in model.predict(rows, reasons=1).rows()] == [None, None]
    assert [row["importance"] for row in model.explain().rows()] == [0, 0]


def test_importance_puts_signal_above_noise_and_the_views_agree(backend, db):
    generator = random.Random(0)
    rows = [
        [
            f"n{generator.randrange(200)}",
            generator.gauss(0, 1),
            generator.gauss(k, 1),
            "pq"[k ^ (generator.random() < 0.1)],
            k + n % 3,
            "AB"[k],
        ]
        for n in range(400)
        for k in [n % 2]
    ]
    columns = {"code": "text", "noise": "double", "weak": "double", "strong": "text"}
    backend.create("t", columns | {"b": "double", "y": "text"}, rows)
    model = db.train("m", "t", target="y", binned="b", bins=2)
    ranking = model.explain().rows()
    assert [(row["feature"], row["kind"]) for row in ranking][:2] == [
        ("strong", "categorical"),
        ("weak", "numeric"),
    ]
    assert all(row["importance"] < 0.02 for row in ranking if row["feature"] in ("code", "noise"))

    lifts = backend.query("SELECT * FROM nbsql_level_lift WHERE label = 'A' AND feature <> 'code'")
    assert {row["level"] for row in lifts} == {"p", "q", "(-inf, 1]", "(1, inf]"}
    (of_p,) = [row for row in lifts if row["level"] == "p"]
    in_a, in_b = (sum(row[3] == "p" and row[5] == y for row in rows) + 1 for y in "AB")
    assert (of_p["likelihood"], of_p["lift"]) == pytest.approx(
        (in_a / 202, 2 * in_a / (in_a + in_b))
    )
    model.predict("t").to_view("scores")
    (summary,) = backend.query("SELECT * FROM nbsql_model_summary")
    assert summary | {"action": ""} == {"action": ""} | {
        name: value for name, value in model.summary().items() if name in summary
    }


@pytest.mark.parametrize(
    "leak",
    [
        lambda n, y: f"{y}{n % 3}",
        lambda n, y: n % 17 + 0.5 if y == "A" else 0.0,
        lambda n, y: n % 17 + 0.5 if y == "A" else None,
        lambda n, y: f"why{n % 3}" if y == "A" else None,
    ],
)
def test_training_warns_of_a_leak(memory, leak):
    rows = [row | {"after": leak(row["id"], row["y"])} for row in as_dicts(*mixed(5000))]
    (warning,) = [note for note in memory.train("m", rows, target="y").notes if "Warning" in note]
    assert '"after" alone gives away "y"' in warning


@pytest.mark.parametrize("plan", PLANS)
def test_thresholds_and_costs_decide(backend, db, plan):
    columns, rows = mixed(80, "ABC")
    model = db.train("m", backend.create("t", columns, rows), target="y")
    costs = {"A": {"B": 9, "C": 0.5}, "C": {"A": 3, "C": -0.2}}

    def cheapest(p):
        def expected(choice):
            return sum(p[k] * costs.get(k, {}).get(choice, k != choice) for k in p)

        return min(p, key=expected)

    for rule, choose in [
        ({"threshold": {"C": 0.2}}, lambda p: "C" if p["C"] >= 0.2 else max("AB", key=p.get)),
        ({"threshold": {"A": 0.9}}, lambda p: "A" if p["A"] >= 0.9 else max("BC", key=p.get)),
        ({"costs": costs}, cheapest),
    ][:: 2 if backend.name == "spark" else 1]:
        for row in model.predict("t", plan=plan, reasons=1, **rule).rows():
            shares = dict(zip("ABC", probabilities(row), strict=True))
            assert row["predicted_y"] == choose(shares)
            assert row["predicted_y_probability"] == pytest.approx(shares[choose(shares)])


def test_views_and_tables_keep_their_rule(backend, db):
    model = db.train("m", backend.create("t", *COLOURS), target="y")
    model.predict("t", threshold={"B": 5 / 14}).to_view("scores")
    labels = "SELECT DISTINCT c, predicted_y FROM {} ORDER BY c"
    wanted = [{"c": "blue", "predicted_y": "B"}, {"c": "red", "predicted_y": "A"}]
    assert backend.query(labels.format("scores")) == wanted
    model.predict("t", costs={"B": {"A": 2}}).to_table("scored")
    assert backend.query(labels.format("scored")) == wanted
    if backend.name != "spark":  # which cannot update rows
        model.predict_in_place("t", costs={"B": {"A": 2}})
        assert backend.query(labels.format("t")) == wanted
    model.retrain("SELECT * FROM t UNION ALL SELECT * FROM t WHERE c = 'blue'")
    assert backend.query(labels.format("scores")) == wanted
    model.retrain("SELECT * FROM t WHERE y = 'A'")
    assert set(backend.column("SELECT predicted_y FROM scores")) == {"A"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": {"A": 0.2}, "costs": {}}, "threshold and costs exclude"),
        ({"top": 2, "reasons": 1}, "top and reasons exclude"),
        ({"top": 2, "threshold": {"A": 0.2}}, "top and threshold exclude"),
        ({"threshold": 0.2}, "names one class"),
        ({"threshold": {"A": 2}}, "from 0 to 1"),
        ({"threshold": {"Z": 0.2}}, 'names "Z", which is not a class'),
        ({"costs": {"A": {"Z": 1}}}, 'names "Z", which is not a class'),
        ({"costs": {"A": 1}}, "by actual and then predicted"),
        ({"costs": {"A": {"B": math.nan}}}, "must be a number"),
        ({"reasons_for": "Z"}, 'names "Z", which is not a class'),
        ({"reasons": 0}, "whole number"),
    ],
)
def test_bad_options_are_named(memory, options, message):
    rows = as_dicts(*COLOURS)
    with pytest.raises(nbsql.NbsqlError, match=message):
        memory.train("m", rows, target="y").predict(rows, **options)


def test_mostly_unseen_levels_are_noted(backend, db):
    model = db.train("m", backend.create("t", *COLOURS), target="y")
    assert model.predict("t").notes == []
    (note,) = model.predict("SELECT UPPER(c) AS c FROM t").notes
    assert 'Most values of "c" are levels unseen in training (4 of the first 4)' in note


def test_a_normal_number_is_as_important_as_its_bins(memory):
    generator = random.Random(0)
    rows = [{"x": generator.gauss(n % 3 > 0, 1 + (n % 3 > 0)), "y": n % 3 > 0} for n in range(9000)]
    numeric, binned = (
        memory.train("m", rows, target="y", bins=40, **{kind: "x"}).explain().rows()[0]
        for kind in ("numeric", "binned")
    )
    assert numeric["importance"] == pytest.approx(binned["importance"], rel=0.1)


def test_a_reason_has_room_for_every_digit(backend, db):
    values = [-1.2345678901234567e-15, -1.3345678901234567e-15, 2.2345678901234e-15, 2.4e-15]
    rows = [[n, x, "AB"[n // 2]] for n, x in enumerate(values)]
    backend.create("t", {"id": "integer", "x": "double", "y": "text"}, rows)
    db.train("m", "t", target="y").predict("t", reasons=1).to_table("scored")
    reasons = backend.column("SELECT reason_1 FROM scored ORDER BY id")
    shown = [float(each.removeprefix("x = ")) for each in reasons]
    assert shown == pytest.approx(values, rel=1e-14, abs=0)


@pytest.mark.engines("sqlite")
def test_a_value_that_is_no_number_is_shown_and_says_nothing(backend, db):
    model = db.train("m", backend.create("t", *mixed(30)), target="y", features="x")
    backend.insert("t", [[100, "p", "n/a", "A"], [101, "p", b"\xff", "A"]])
    found = by_id(model.explain("SELECT * FROM t WHERE id >= 100", reasons=1).rows())
    assert [(row["value"], row["evidence"]) for row in found] == [("n/a", 0), ("X'FF'", 0)]
