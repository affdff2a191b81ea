"""evaluate, against scikit-learn's metrics, and cross-validation."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import nbsql
from tests.support.oracle import Oracle
from tests.support.samples import as_dicts, brier, mixed, probabilities

KINDS = {"c": "categorical", "x": "numeric"}


def summary_of(actual, predicted, shares, classes):
    shares, binary = np.array(shares), len(classes) == 2
    own = [row[classes.index(label)] for row, label in zip(shares, actual, strict=True)]
    return {
        "row_count": len(actual),
        "accuracy": metrics.accuracy_score(actual, predicted),
        "baseline_accuracy": max(Counter(actual).values()) / len(actual),
        "log_loss": -np.log(np.clip(own, 1e-15, 1)).mean(),
        "brier": brier(actual, shares, classes),
        "macro_f1": metrics.f1_score(actual, predicted, average="macro"),
        "roc_auc": metrics.roc_auc_score(
            actual, shares[:, 1] if binary else shares, multi_class="ovr"
        ),
    }


def scored(model, source):
    rows = [row for row in model.predict(source).rows() if row["y"] is not None]
    actual, predicted = ([row[name] for row in rows] for name in ("y", "predicted_y"))
    return actual, predicted, np.array([probabilities(row) for row in rows])


@pytest.mark.parametrize("classes", [pytest.param("AB", marks=pytest.mark.slow_on_spark), "ABC"])
def test_figures_equal_scikit_learn(backend, db, classes):
    columns, rows = mixed(150, classes)
    backend.create("t", columns, [*rows, [150, "p", 1.0, None]])
    model = db.train("m", "t", target="y")
    actual, predicted, shares = scored(model, "t")
    summary = model.evaluate("t")
    assert summary.rows() == [pytest.approx(summary_of(actual, predicted, shares, [*classes]))]
    assert summary.notes == ['Left out 1 row with no label in "y".']

    figures = zip(classes, *metrics.precision_recall_fscore_support(actual, predicted), strict=True)
    for got, wanted in zip(model.evaluate("t", by="class").rows(), figures, strict=True):
        assert list(got.values()) == pytest.approx(list(wanted), abs=1e-9)
    confusion = model.evaluate("t", by="confusion").rows()
    cells = {(row["actual"], row["predicted"]): row["row_count"] for row in confusion}
    assert cells == Counter(zip(actual, predicted, strict=True))

    def of_b(by):
        return [row for row in model.evaluate("t", by=by).rows() if row["class"] == "B"]

    is_b, p = np.array(actual) == "B", shares[:, 1]
    cuts = of_b("threshold")
    assert [row["threshold"] for row in cuts] == pytest.approx(np.linspace(0, 1, 21))
    for row in cuts:
        picked = p >= row["threshold"]
        names = ["true_negatives", "false_positives", "false_negatives", "true_positives"]
        assert [row[n] for n in names] == metrics.confusion_matrix(is_b, picked).ravel().tolist()
        assert row["f1"] == pytest.approx(metrics.f1_score(is_b, picked), abs=1e-9)
    rates, means = calibration_curve(is_b, p, n_bins=10)
    bins = of_b("calibration")
    assert [row["observed_rate"] for row in bins] == pytest.approx(rates, abs=1e-9)
    assert [row["mean_probability"] for row in bins] == pytest.approx(means, abs=1e-9)
    tied = np.array([is_b[p == each].mean() for each in np.sort(p)[::-1]]).reshape(10, 15)
    deciles = of_b("decile")
    assert [row["lift"] for row in deciles] == pytest.approx(tied.mean(axis=1) / is_b.mean())
    assert [row["gain"] for row in deciles] == pytest.approx(tied.sum(axis=1).cumsum() / is_b.sum())


@pytest.mark.slow_on_spark
def test_many_classes_and_views(backend, db):
    classes = [f"k{number:02}" for number in range(55)]
    columns, rows = mixed(600, classes)
    model = db.train("m", backend.create("t", columns, rows), target="y")
    oracle, dicts = Oracle(as_dicts(columns, rows), "y", KINDS), as_dicts(columns, rows)
    shares = [oracle.probabilities(row) for row in dicts]
    wanted = summary_of([row[3] for row in rows], [*map(oracle.label, dicts)], shares, classes)
    model.evaluate("t").to_view("quality")
    assert backend.query("SELECT * FROM quality") == [pytest.approx(wanted, abs=1e-9)]
    backend.insert("t", [[600, "p", 900.0, "new"]])
    model.retrain()
    assert backend.column("SELECT row_count FROM quality") == [601]


def test_a_label_that_the_model_never_saw_is_a_miss(memory):
    train = [{"c": "p", "y": 1}, {"c": "q", "y": 2}, {"c": "r", "y": 3}]
    model = memory.train("m", train, target="y")
    rows = [*train, {"c": "p", "y": 7.5}, {"c": "q", "y": 7.5}]
    (summary,) = model.evaluate(rows).rows()
    assert summary == pytest.approx(
        {
            "row_count": 5,
            "accuracy": 0.6,
            "baseline_accuracy": 0.4,
            "log_loss": (3 * np.log(2) - 2 * np.log(1e-15)) / 5,
            "brier": (3 * 0.375 + 2 * 1.375) / 5,
            "macro_f1": (2 / 3 + 2 / 3 + 1) / 4,
            "roc_auc": (0.875 + 0.875 + 1) / 3,
        }
    )
    last = model.evaluate(rows, by="class").rows()[-1]
    assert last == {"class": 7.5, "precision": 0, "recall": 0, "f1": 0, "support": 2}


@pytest.mark.slow_on_spark
def test_a_fold_for_each_row_equals_leaving_each_out(backend, db):
    columns, rows = mixed(12)
    rows = [[n, c, n * 7 % 5 + n / 9, "ABC"[n % 3]] for n, c, _, _ in rows]
    rows[0][1] = "only here"
    model = db.train("m", backend.create("t", columns, rows), target="y")
    before, dicts = backend.tables(), as_dicts(columns, rows)
    oracles = [Oracle([each for each in dicts if each is not row], "y", KINDS) for row in dicts]
    pairs = list(zip(oracles, dicts, strict=True))
    wanted = summary_of(
        [row["y"] for row in dicts],
        [oracle.label(row) for oracle, row in pairs],
        [oracle.probabilities(row) for oracle, row in pairs],
        [*"ABC"],
    )
    result = model.evaluate(folds=12)
    assert result.rows() == [pytest.approx(wanted, abs=1e-9)]
    with pytest.raises(nbsql.NbsqlError, match="Cross-validation runs at once"):
        result.to_view("quality")
    assert {name for name in backend.tables() - before if "scratch" not in name} == set()


def test_identical_rows_are_dealt_round_the_folds(backend, db):
    rows = [["p", "A"]] * 18 + [["p", "B"]] * 2 + [["q", "B"]] * 18 + [["q", "A"]] * 2
    backend.create("t", {"c": "text", "y": "text"}, [*rows, ["r", "rare"]])
    (summary,) = db.train("m", "t", target="y").evaluate(folds=2).rows()
    assert summary["accuracy"] == pytest.approx(36 / 41)


def test_folds_do_not_depend_on_order_and_leak_nothing(memory):
    generator = random.Random(0)
    noise = [(f"c{generator.randrange(900)}", generator.choice("AB")) for _ in range(400)]
    results = []
    for seed in (1, 2):
        random.Random(seed).shuffle(noise)
        path = f"rows_{seed}.csv"
        Path(path).write_text("code,y\n" + "".join(f"{code},{y}\n" for code, y in noise))
        model = memory.train("m", path, target="y", categorical="code")
        results += model.evaluate().rows()
        assert model.evaluate(path).rows()[0]["accuracy"] > 0.85
    assert results[0] == pytest.approx(results[1])
    assert results[0]["accuracy"] < 0.6


def test_folds_do_not_depend_on_the_order_of_columns(memory):
    rows = as_dicts(*mixed(60))
    one, other = (
        memory.train("m", source, target="y").evaluate().rows()[0]
        for source in (rows, [dict(reversed(row.items())) for row in rows])
    )
    assert one == pytest.approx(other)


def test_bad_options_are_named(memory):
    model = memory.train("m", as_dicts(*mixed(30)), target="y")
    with pytest.raises(nbsql.NbsqlError, match="by must be one of"):
        model.evaluate([{"c": "p"}], by="roc")
    with pytest.raises(nbsql.NbsqlError, match="folds must be"):
        model.evaluate(folds=1)
    with pytest.raises(nbsql.NbsqlError, match="Give a source"):
        memory.model("m").evaluate()
    assert model.evaluate().rows()[0]["row_count"] == 30  # it still holds its rows
    with pytest.raises(nbsql.NbsqlError, match="folds is for cross-validation"):
        model.evaluate([{"c": "p"}], folds=3)
    with pytest.raises(nbsql.NbsqlError, match='no column "y"'):
        model.evaluate([{"c": "p", "x": 1}])
