"""Small tables that many tests use, and checks on predictions."""

import random
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
PLANS = ("pivoted", "ranked")

COLOURS = {"c": "text", "y": "text"}, [["red", "A"], ["red", "A"], ["blue", "A"], ["blue", "B"]]
"""P(A | red) = 27/32 and P(A | blue) = 9/14."""


def as_dicts(columns, rows):
    return [dict(zip(columns, row, strict=True)) for row in rows]


def mixed(count, classes="AB", seed=0, first_id=0):
    """A table with an id, a level, a number and a label."""
    generator = random.Random(seed)
    rows = []
    for number in range(first_id, first_id + count):
        k = generator.randrange(len(classes))
        level = generator.choice(["p", "q", "r", None, "pqr"[k % 3]])
        x = None if generator.random() < 0.1 else round(generator.gauss(k, 1.5), 3)
        rows.append([number, level, x, classes[k]])
    return {"id": "integer", "c": "text", "x": "double", "y": "text"}, rows


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


def probabilities(row):
    return [value for name, value in row.items() if name.startswith("probability_")]


def assert_like_oracle(result, oracle, rows, target="y", tolerance=1e-9):
    """`result` and `rows` are in the same order."""
    assert len(result) == len(rows)
    for got, row in zip(result, rows, strict=True):
        expected = oracle.probabilities(row)
        assert got[f"predicted_{target}"] == oracle.label(row)
        assert got[f"predicted_{target}_probability"] == pytest.approx(max(expected), abs=tolerance)
        if len(expected) <= 50:
            assert probabilities(got) == pytest.approx(expected, abs=tolerance)


def assert_same_rows(first, second, tolerance=1e-9):
    assert len(first) == len(second)
    for one, other in zip(first, second, strict=True):
        assert one == pytest.approx(other, abs=tolerance)


def brier(actual, shares, classes):
    """scikit-learn's score for several classes, in a form that its version 1.6 takes too."""
    from sklearn.metrics import brier_score_loss

    columns = zip(classes, zip(*shares, strict=True), strict=True)
    total = sum(brier_score_loss([a == label for a in actual], p) for label, p in columns)
    return total / 2 if len(classes) == 2 else total
