"""A model accepts its own table's values after they have been through Python."""

import datetime

import numpy as np
import pandas as pd
import pytest

import nbsql
from nbsql.sklearn import NaiveBayesClassifier
from tests.support.samples import assert_same_rows, brier, by_id


def test_a_date_matches_its_midnight(backend, db):
    days = [datetime.date(2020, month, 10) for month in (1, 2)]
    rows = [[day, day] for day in days]
    if backend.name == "sqlite":
        rows = [[str(day), str(day)] for day in days]
    model = db.train(
        "m", backend.create("t", {"d": "DATE", "y": "DATE"}, rows), target="y", categorical="d"
    )
    frame = pd.DataFrame(dict.fromkeys("dy", pd.to_datetime(days)))
    assert model.evaluate(frame).rows()[0]["accuracy"] == 1
    classes = model.classes
    assert model.update(frame).classes == classes
    assert model.predict("t", threshold={frame["y"][1]: 0}).rows()[0]["predicted_y"] == classes[1]
    assert len(model.evaluate([{"d": days[0], "y": "unknown"}], by="confusion").rows()) == 1


def test_times_are_exported_in_one_spelling(backend, memory):
    times = ["2020-01-10 00:00:00", "2020-01-10 10:20:30", "2020-01-10 10:20:30.500000"]
    rows = [{"id": n, "t": datetime.datetime.fromisoformat(t), "y": n} for n, t in enumerate(times)]
    model = memory.train("m", rows, target="y", categorical="t")
    kind = "DATETIME(6)" if backend.mark == "`" else "TIMESTAMP"
    if backend.name == "spark":
        kind, times = "TIMESTAMP_NTZ", [row["t"] for row in rows]
    backend.create("t", {"id": "integer", "t": kind}, [*enumerate(times)])
    got = backend.query(model.export_sql("t", dialect=backend.name, keep="id"))
    assert_same_rows(by_id(got), model.predict(rows, keep="id").rows())


@pytest.mark.engines("duckdb", "postgresql", "mariadb")
def test_a_four_byte_float_matches_its_double(backend, db):
    kind = "REAL" if backend.name == "postgresql" else "FLOAT"
    backend.create("t", {"c": kind, "y": kind}, [[0.1, 0.1], [0.2, 0.2]])
    model = db.train("m", "t", target="y", categorical="c")
    widened = [dict.fromkeys("cy", float(np.float32(value))) for value in (0.1, 0.2)]
    assert model.evaluate(widened).rows()[0]["accuracy"] == 1
    assert len(model.predict("t", threshold={widened[0]["y"]: 0.2}).rows()) == 2
    assert len(model.update(widened).forget(widened).classes) == 2


def test_intervals_and_periods_are_levels(memory):
    frame = pd.DataFrame(
        {"cut": pd.cut(np.arange(6), 2), "month": pd.PeriodIndex(["2020-01"] * 6, freq="M")}
    )
    labels, before = [0, 0, 0, 1, 1, 1], frame.copy()
    model = memory.train("m", frame.assign(y=labels), target="y")
    assert model.predict(frame).df()["predicted_y"].tolist() == labels
    assert NaiveBayesClassifier().fit(frame, labels).predict(frame).tolist() == labels
    pd.testing.assert_frame_equal(frame, before)


def test_a_batch_of_a_mixed_column_may_hold_one_type():
    frame = pd.DataFrame({"c": [2.0, "a", 2.0, "a"]})
    assert NaiveBayesClassifier().fit(frame, [1, 0, 1, 0]).predict(frame[::2]).tolist() == [1, 1]


def test_a_level_spelled_like_the_marker_is_not_missing(memory):
    rows = [{"c": ["(missing)", None, "(missing)*"][n % 3], "y": n % 3} for n in range(300)]
    assert memory.train("m", rows, target="y", tune=True).evaluate(rows).rows()[0]["accuracy"] == 1


def test_brier_counts_an_unseen_label_as_a_class(memory):
    model = memory.train("m", [{"c": c, "y": y} for c, y in ["an", "an", "by", "by"]], target="y")
    (summary,) = model.evaluate([{"c": c, "y": y} for c, y in ["an", "by", "az"]]).rows()
    shares = [[0.75, 0.25, 0], [0.25, 0.75, 0], [0.75, 0.25, 0]]
    assert summary["brier"] == pytest.approx(brier([*"nyz"], shares, "nyz"))


def test_a_value_that_forgetting_left_alone_can_be_repeated(memory):
    rows = [{"x": x, "y": y} for x, y in [(1.1, "a"), (2.3, "a"), (0.1, "b"), (0.7, "b")]]
    model = memory.train("m", rows, target="y").forget(rows[3:]).update(rows[2:3])
    fresh = memory.train("fresh", rows[:3] + rows[2:3], target="y")
    assert_same_rows(model.predict(rows).rows(), fresh.predict(rows).rows())
    with pytest.raises(nbsql.NbsqlError, match="not a query or a file"):
        model.export_sql("rows.csv")
