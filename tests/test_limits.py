"""Sizes beyond the limits are refused, and Python's memory does not follow the rows."""

import tracemalloc

import duckdb
import pytest

import nbsql


@pytest.mark.parametrize(
    ("select", "options", "message"),
    [
        ("range % 2 AS c, range % 10001 AS y FROM range(30003)", {}, "more than 10,000 different"),
        (
            "range % 21001 AS c, range % 10000 AS y FROM range(50000)",
            {"categorical": "c"},
            'more than 200,000,000. Exclude or coarsen "c"',
        ),
        (
            ", ".join(f"1 AS c{n}" for n in range(5001)) + ", 1 AS y",
            {},
            "5,001 feature columns, and the limit on DuckDB is 5,000",
        ),
    ],
    ids=["classes", "levels", "features"],
)
def test_beyond_a_limit_nothing_is_stored(memory, select, options, message):
    with pytest.raises(nbsql.NbsqlError, match=message):
        memory.train("m", f"SELECT {select}", target="y", **options)
    assert memory.models() == []


def test_rows_stay_out_of_python():
    connection = duckdb.connect()
    db = nbsql.connect(connection)

    def peak(rows):
        connection.execute(
            f"CREATE TABLE t{rows} AS SELECT 'level ' || range % 50 AS c, sin(range) AS x, "
            f"'many words ' || range % 999 AS body, range % 3 AS y FROM range({rows})"
        )
        tracemalloc.start()
        model = db.train(f"m{rows}", f"t{rows}", target="y", text="body")
        model.predict(f"t{rows}", reasons=1).to_table(f"scores{rows}")
        model.predict(f"t{rows}").to_file(f"scores{rows}.csv")
        model.evaluate(folds=2).rows()
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(5_000)  # imports and templates
    assert peak(200_000) < peak(10_000) + 500_000
