"""Retraining, rollback and drop, and the views that follow them."""

import pytest

import nbsql
from tests.support.samples import COLOURS, as_dicts, assert_same_rows, by_id, mixed


@pytest.fixture
def model(backend, db):
    trained = db.train("m", backend.create("t", *mixed(40)), target="y")
    trained.predict("t").to_view("scores")
    return trained


def assert_view_is_current(backend, model):
    expected = by_id(model.predict("t").rows())
    found = by_id(backend.query("SELECT * FROM scores"))
    shared = [name for name in found[0] if name in expected[0]]
    assert_same_rows(*([{n: row[n] for n in shared} for row in rows] for rows in (found, expected)))
    return found


def test_the_life_of_a_model(backend, db, model):
    backend.execute(
        "CREATE VIEW on_top AS SELECT id, probability_A FROM scores".replace(
            "probability_A", backend.quote("probability_A")
        )
    )
    first = assert_view_is_current(backend, model)
    assert model.retrain().version == 1
    assert model.notes[-1] == "Nothing changed, so the model stays at version 1."

    backend.create("newer", *mixed(50, "BC", seed=1))
    assert model.retrain("newer").version == 2
    assert model.notes[-1] == (
        'Version 2 replaces version 1: rows 40 to 50; new classes "C"; vanished classes "A".'
    )
    rows = assert_view_is_current(backend, model)
    assert list(rows[0])[-3:] == ["probability_A", "probability_B", "probability_C"]
    assert {row["probability_A"] for row in backend.query("SELECT * FROM on_top")} == {0}

    assert (model.rollback().version, model.classes) == (1, ["A", "B"])
    rows = by_id(backend.query("SELECT * FROM scores"))
    assert_same_rows(rows, [row | {"probability_C": 0} for row in first])

    backend.execute("DROP VIEW on_top")
    db.drop("m")
    assert db.models() == []
    assert "scores" not in backend.tables()
    assert backend.column("SELECT COUNT(*) FROM nbsql_value_counts") == [0]


def test_a_second_rollback_switches_back(backend, db, model):
    with pytest.raises(nbsql.NbsqlError, match="no earlier version"):
        model.rollback()
    for alpha in (2, 3, 4):
        model = db.train("m", "t", target="y", alpha=alpha)
        assert_view_is_current(backend, model)
    assert [model.rollback().version for _ in range(2)] == [3, 4]
    assert model.summary()["views"] == "scores"


@pytest.mark.gap("spark", "it cannot update rows")
def test_new_source_columns_are_adopted_by_neither_model_nor_view(backend, model):
    backend.execute(
        "ALTER TABLE t ADD COLUMN extra INTEGER", "UPDATE t SET extra = id % 3, x = x + 1"
    )
    assert list(model.retrain().features) == ["c", "x"]
    assert "extra" not in assert_view_is_current(backend, model)[0]
    model.predict("t").to_view("scores")
    assert "extra" in assert_view_is_current(backend, model)[0]


@pytest.mark.parametrize(
    ("select", "target", "message"),
    [
        ("c, x AS other, y", "y", 'no column "other"'),
        ("c, x, id % 2 AS y", "y", "labels have the type"),
        ("c, x, y AS z", "z", 'new target is "z"'),
    ],
)
def test_training_that_would_break_a_view_changes_nothing(
    backend, db, model, select, target, message
):
    with pytest.raises(
        nbsql.NbsqlError, match=f'(?s)view "scores" would break.*{message}.*Drop the'
    ):
        db.train("m", f"SELECT {select} FROM t", target=target)
    assert db.model("m").version == 1
    assert backend.column("SELECT COUNT(DISTINCT version_id) FROM nbsql_class_counts") == [1]
    assert_view_is_current(backend, model)
    backend.execute("DROP VIEW scores")
    assert db.train("m", f"SELECT {select} FROM t", target=target).version == 2


def test_a_view_that_the_user_took_over_is_left_alone(backend, db, model):
    backend.execute("DROP VIEW scores", "CREATE VIEW scores AS SELECT 1 AS mine")
    db.train("m", "t", target="y", alpha=2)
    db.drop("m")
    assert backend.query("SELECT * FROM scores") == [{"mine": 1}]


def test_a_view_follows_the_model_that_made_it_last(backend, db, model):
    other = db.train("other", "t", target="y", features="c")
    other.predict("t").to_view("scores", replace=True)
    db.train("m", "t", target="y", alpha=5)
    db.drop("m")
    assert_view_is_current(backend, other)


@pytest.mark.engines("duckdb", "sqlite")
def test_a_view_whose_source_is_gone_keeps_its_version(backend, db, model):
    before = by_id(backend.query("SELECT * FROM scores"))
    backend.execute("CREATE TABLE saved AS SELECT * FROM t", "DROP TABLE t")
    for alpha in (2, 3):
        notes = db.train("m", "saved", target="y", alpha=alpha).notes
    assert 'View "scores" was not refreshed' in notes[-1]
    backend.execute("CREATE TABLE t AS SELECT * FROM saved")
    assert_same_rows(by_id(backend.query("SELECT * FROM scores")), before)


def test_data_in_memory_can_be_neither_viewed_nor_read_again(memory):
    model = memory.train("m", as_dicts(*COLOURS), target="y")
    with pytest.raises(nbsql.NbsqlError, match=r"not stored in the database.*--table"):
        model.predict(as_dicts(*COLOURS)).to_view("v")
    with pytest.raises(nbsql.NbsqlError, match="Give a source"):
        model.retrain()
    with pytest.raises(nbsql.NbsqlError, match='no model "n"'):
        memory.drop("n")


def test_the_store_has_its_own_revision_and_refuses_a_newer_one(backend, db):
    backend.create("alembic_version", {"version_num": "text"}, [["theirs"]])
    db.train("m", backend.create("t", *COLOURS), target="y")
    assert backend.column("SELECT * FROM alembic_version") == ["theirs"]
    backend.execute(
        "TRUNCATE TABLE nbsql_alembic_version"
        if backend.name == "spark"
        else "DELETE FROM nbsql_alembic_version",
        "INSERT INTO nbsql_alembic_version VALUES ('9999')",
    )
    for use in (db.models, lambda: db.train("n", "t", target="y")):
        with pytest.raises(nbsql.NbsqlError, match=r"newer release.*Upgrade nbsql"):
            use()


def test_the_tables_hold_raw_counts_means_and_variances(backend, db):
    columns = {"c": "text", "x": "double", "y": "text"}
    backend.create("t", columns, [["p", 1, "A"], ["p", 3, "A"], ["q", 5, "B"], [None, 9, "B"]])
    db.train("m", "t", target="y")

    def stored(table, names):
        rows = backend.query(f"SELECT model, {names} FROM nbsql_{table}")
        return sorted(tuple(row.values()) for row in rows)

    assert stored("class_counts", "label, row_count") == [("m", "A", 2), ("m", "B", 2)]
    assert stored("value_counts", "feature, level, label, row_count") == [
        ("m", "c", "p", "A", 2),
        ("m", "c", "q", "B", 1),
    ]
    assert stored("numeric_stats", "label, mean, variance") == [("m", "A", 2, 1), ("m", "B", 7, 4)]
