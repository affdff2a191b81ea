"""A pandas column of Python objects gets its type from all of its values."""

import datetime
from decimal import Decimal
from fractions import Fraction

import pandas as pd
import pytest

DAY = datetime.date(2024, 1, 1)
NOON = datetime.datetime(2024, 1, 1, 12)


@pytest.mark.parametrize(
    ("usual", "rare", "read"),
    [
        (1, 0.4, 0.4),
        (1, 2**40, 2**40),
        (1, "n/a", "n/a"),
        (Decimal(1), Decimal("123456.004"), Decimal("123456.004")),
        (Decimal(1), 0.4, 0.4),
        (Decimal("NaN"), Decimal("0.4"), Decimal("0.4")),
        (None, 0.4, 0.4),
        (pd.NA, "rare", "rare"),
        (None, DAY, DAY),
        (True, 2, "2"),
        (DAY, NOON, NOON),
        ([1], [0.4], [0.4]),
        (1, Fraction(2, 5), 0.4),
        (pd.Timedelta(days=1), pd.Timedelta(hours=2), datetime.timedelta(hours=2)),
        ({"a": 1}, {"a": 0.4}, {"a": 0.4}),
    ],
    ids=repr,
)
def test_a_rare_value_is_read_as_it_is(memory, usual, rare, read):
    values = [usual] * 5000
    values[1001] = rare
    frame = pd.DataFrame({"v": pd.Series(values, dtype=object), "c": "p", "y": ["a", "b"] * 2500})
    result = memory.train("m", frame, target="y", features="c").predict(frame)
    assert result.rows()[1001]["v"] == read
    assert frame["v"][1001] is rare


def test_objects_and_decimals_train_as_floats_do(db):
    doses = [0, 1] * 1500
    doses[1001] = doses[1003] = 0.4
    frames = [
        pd.DataFrame({"dose": pd.Series(values, dtype=kind), "y": ["a", "b"] * 1500})
        for values, kind in (
            (doses, float),
            (doses, object),
            ([Decimal(str(d)) for d in doses], object),
        )
    ]
    found = [
        db.train("m", f, target="y").predict(f[1001:1002]).rows()[0]["probability_b"]
        for f in frames
    ]
    assert found == pytest.approx([found[0]] * 3) and found[0] > 0.5
