"""Training never undoes an update or a forgetting, and a batch counts once."""

import datetime
from decimal import Decimal

import pytest

import nbsql
from nbsql.train import training
from tests.support.samples import as_dicts, assert_same_rows, by_id, mixed

pytestmark = pytest.mark.slow_on_spark
COLUMNS, ROWS = mixed(60)
SECRET = [999, "SECRET", 0.1, "A"]


def rows_of(model):
    return model.summary()["row_count"]


def holds_secret(backend):
    return bool(backend.column("SELECT 1 FROM nbsql_value_counts WHERE level = 'SECRET'"))


@pytest.fixture
def model(backend, db):
    return db.train("m", backend.create("t", COLUMNS, [*ROWS, SECRET]), target="y")


def test_rows_that_only_an_update_gave_are_not_lost(backend, db, model):
    more = mixed(20, first_id=100, seed=1)[1]
    model.update(as_dicts(COLUMNS, more))
    for again in (model.retrain, lambda: db.train("m", "t", target="y")):
        with pytest.raises(nbsql.RefusedError, match="to 81 rows, and its source has 61"):
            again()
    backend.insert("t", more)
    assert model.retrain().version == 2 and "Nothing changed" in model.notes[-1]
    with pytest.raises(nbsql.NbsqlError, match="rows of the last update again"):
        model.update(as_dicts(COLUMNS, more))
    assert rows_of(model.retrain("SELECT * FROM t WHERE id <> 3")) == 80


def test_a_batch_name_outlives_retraining_and_stands_for_its_rows(backend, db, model):
    first = as_dicts(COLUMNS, mixed(5, first_id=100)[1])
    model.update(first, batch="monday")
    backend.insert("t", mixed(9, first_id=100)[1])
    model.retrain()
    assert "applied already" in db.model("m").update(first[::-1], batch="monday").notes[0]
    with pytest.raises(nbsql.NbsqlError, match=r"with other rows \(5 then, 5 now\)"):
        model.update([row | {"id": -1} for row in first], batch="monday")
    assert rows_of(model) == 70
    assert rows_of(model.retrain(force=True).update(first, batch="monday")) == 75
    assert rows_of(model.rollback(to=1).update(first, batch="monday")) == 66
    assert rows_of(model.rollback(to=2).update(first, batch="monday")) == 66


@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb")
def test_a_retried_job_may_find_its_rows_deleted_or_scored(backend, model):
    for _ in range(2):
        model.forget("SELECT * FROM t WHERE id = 999", batch="request")
        backend.execute("DELETE FROM t WHERE id = 999")
    backend.create("news", COLUMNS, ROWS[:4])
    for _ in range(2):
        model.update("news", batch="news").predict_in_place("news")
    assert rows_of(model) == 64


@pytest.mark.parametrize(
    "given",
    ["SELECT * FROM t WHERE id = 999", [{"c": "SECRET", "x": 0.1, "y": "A", "asked": "today"}]],
    ids=["with its id", "without"],
)
def test_a_forgotten_row_stays_out(backend, db, model, given):
    expected = db.train("clean", "SELECT * FROM t WHERE id < 999", target="y")
    model.forget(given)
    for again in (
        model.retrain,
        lambda: model.retrain("SELECT * FROM t WHERE id <> 1").retrain("t", force=True),
        lambda: db.train("m", as_dicts(COLUMNS, [*ROWS, SECRET]), target="y", force=True),
    ):
        assert "Left out 1 row that the model was told to forget." in again().notes
        assert not holds_secret(backend)
        assert_same_rows(*(by_id(each.predict("t").rows()) for each in (model, expected)))
    assert model.retrain("t").evaluate(folds=2).rows()[0]["row_count"] == 60


def test_only_as_many_rows_stay_out_as_were_forgotten(backend, db):
    twins = [[n, "SECRET", 0.1, "A"] for n in (997, 998, 999)]
    model = db.train("m", backend.create("t", COLUMNS, [*ROWS, *twins]), target="y")
    assert rows_of(model.forget([{"c": "SECRET", "x": 0.1, "y": "A"}]).retrain()) == 62
    assert rows_of(model.forget("SELECT * FROM t WHERE id = 999").retrain()) in (61, 62)


@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb")
def test_a_digest_goes_once_the_stored_source_lacks_its_row(backend, model):
    backend.insert("t", [[1000, *SECRET[1:]]])
    model.retrain().forget("SELECT * FROM t WHERE id = 999")
    backend.execute("DELETE FROM t WHERE id = 999")
    assert rows_of(model.retrain()) == 61  # its twin has another id
    backend.insert("t", [SECRET])
    assert rows_of(model.retrain()) == 62


def test_a_row_that_is_learned_again_is_no_longer_forgotten(backend, model):
    row = "SELECT * FROM t WHERE id = 999"
    assert rows_of(model.forget(row).update(row).retrain()) == 61
    assert rows_of(model.rollback(to=2).retrain()) == 60


@pytest.mark.engines("duckdb", "postgresql", "mariadb")
def test_a_row_is_recognised_whatever_types_it_was_given_in(backend, db):
    single = "FLOAT" if backend.name in ("mariadb", "mysql") else "REAL"
    types = {"id": "integer", "r": single, "d": "DECIMAL(8,2)", "day": "DATE", "flag": "boolean"}
    day = datetime.date(2027, 1, 2)
    rows = [[n, n / 10, Decimal(n) / 4, day, n % 2 == 0, "AB"[n % 3 > 0]] for n in range(30)]
    backend.create("t", types | {"y": "text"}, rows)
    model = db.train("m", "t", target="y", categorical="day")
    given = {"id": "7", "r": 0.7, "d": 1.75, "day": "2027-01-02", "flag": 0, "y": "B"}
    assert rows_of(model.forget([given]).retrain()) == 29


def test_a_source_that_cannot_show_forgotten_rows_says_so(backend, db, model):
    model.forget([{"c": "SECRET", "x": 0.1, "y": "A"}])
    fewer = db.train("m", "SELECT c, y FROM t", target="y", force=True)
    assert any('cannot be recognised, since the source lacks "x"' in n for n in fewer.notes)
    assert rows_of(db.train("m", "t", target="y")) == 60


def test_a_source_without_a_feature_is_matched_by_id(backend, db, model):
    model.forget("SELECT * FROM t WHERE id = 999")
    db.train("m", "SELECT id, c, y FROM t", target="y")
    assert not holds_secret(backend)


@pytest.mark.engines("duckdb", "postgresql", "mariadb")
@pytest.mark.parametrize("action", ["forget", "update"])
def test_a_batch_that_comes_during_a_training_is_kept(backend, db, model, monkeypatch, action):
    train = training.train

    def overtaken(*arguments):
        monkeypatch.setattr(training, "train", train)
        trained = train(*arguments)
        with nbsql.connect(backend.database) as other:
            getattr(other.model("m"), action)(as_dicts(COLUMNS, [SECRET]))
        return trained

    monkeypatch.setattr(training, "train", overtaken)
    if action == "forget":
        assert rows_of(model.retrain(force=True)) == 60 and not holds_secret(backend)
    else:
        with pytest.raises(nbsql.RefusedError, match="to 62 rows"):
            model.retrain()


@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb")
@pytest.mark.parametrize("email", ["text", "VARCHAR(20) PRIMARY KEY"])
def test_rows_that_are_deleted_leave_their_equals_alone(backend, db, email):
    rows = [[f"user{n}@example.com", c, y] for n, c, _, y in ROWS]
    backend.create("t", {"email": email, "c": "text", "y": "text"}, rows)
    model = db.train("m", "t", target="y").forget("SELECT * FROM t WHERE email LIKE 'user1%'")
    backend.execute("DELETE FROM t WHERE email LIKE 'user1%'")
    assert rows_of(model.retrain()) == 49


def test_an_id_may_lose_its_zeros_and_a_changed_row_is_named(db):
    rows = [row | {"id": f"{row['id']:04}"} for row in as_dicts(COLUMNS, ROWS)]
    model = db.train("m", rows, target="y").forget(as_dicts(COLUMNS, ROWS[:5]))
    assert rows_of(model.retrain(rows)) == 55
    assert rows_of(model.retrain([rows[0] | {"x": 99.0}, *rows[1:]])) == 56
    assert any("1 row with the id of a forgotten row" in note for note in model.notes)


def test_batch_names_outlive_training_on_another_frame(memory):
    rows = as_dicts(COLUMNS, ROWS)
    memory.train("m", rows[:50], target="y").update(rows[50:], batch="b")
    assert rows_of(memory.train("m", rows, target="y").update(rows[50:], batch="b")) == 60
