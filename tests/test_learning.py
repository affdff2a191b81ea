"""update and forget give the model that training afresh would."""

import random
import statistics
from concurrent.futures import ThreadPoolExecutor

import pytest

import nbsql
from nbsql.tally import moments
from tests.support.oracle import Oracle
from tests.support.samples import as_dicts, assert_like_oracle, assert_same_rows, by_id, mixed

KINDS = {"c": "categorical", "x": "numeric"}


def test_update_and_forget_equal_training_afresh(backend, db):
    columns, rows = mixed(60)
    rows += [[60 + n, "secret", 9.0 + n, "C"] for n in range(3)]
    rows = [[n, c, x and x + 1e6, y, 0.5 + n % 3] for n, c, x, y in rows]
    columns |= {"w": "double"}
    backend.create("t", columns, rows)
    dicts = as_dicts(columns, rows)
    model = db.train("m", "SELECT * FROM t WHERE id < 40", target="y", weight="w")
    model.predict("t").to_view("scores")

    assert model.update("SELECT * FROM t WHERE id >= 40").version == 2
    assert model.classes == ["A", "B", "C"]
    scores = by_id(backend.query("SELECT * FROM scores"))
    assert_like_oracle(scores, Oracle(dicts, "y", KINDS, weight="w"), dicts)

    model.forget("SELECT * FROM t WHERE id < 10 OR id >= 60")
    scores = by_id(backend.query("SELECT * FROM scores"))
    assert {row.pop("probability_C") for row in scores} == {0}
    assert_like_oracle(scores, Oracle(dicts[10:60], "y", KINDS, weight="w"), dicts)
    for table in ("models", "value_counts", "log_likelihoods"):
        assert "secret" not in str(backend.query(f"SELECT * FROM nbsql_{table}"))
    with pytest.raises(nbsql.NbsqlError, match="no earlier version"):
        model.rollback()


@pytest.mark.parametrize("text_model", ["multinomial", "bernoulli", "complement"])
def test_words_are_learned_and_forgotten(memory, text_model):
    texts = [
        "win a prize",
        "lunch today",
        "win win now",
        "see you at lunch",
        "my secret name",
        None,
    ]
    rows = [{"body": text, "y": "AB"[n % 2]} for n, text in enumerate(texts)]

    def train(name, some):
        return memory.train(name, some, target="y", text="body", text_model=text_model)

    model = train("m", rows[:2]).update(rows[2:])
    assert_same_rows(model.predict(rows).rows(), train("all", rows).predict(rows).rows())
    model.forget(rows[4:])
    assert_same_rows(model.predict(rows).rows(), train("rest", rows[:4]).predict(rows).rows())
    with pytest.raises(nbsql.NbsqlError, match="below zero"):
        model.forget([{"body": "never said", "y": "A"}])


def test_many_small_updates_do_not_drift():
    generator = random.Random(0)
    values = [1e6 + generator.gauss(0, 1) for _ in range(5000)]
    total = moments.Moments(1, 1.0, values[0], 0.0)
    for value in values[1:]:
        total = moments.combined([(total, 1), (moments.Moments(1, 1.0, value, 0.0), 1)])
    assert total.mean == statistics.mean(values)
    assert total.variance == pytest.approx(statistics.pvariance(values), rel=1e-13)


def test_stored_updates_keep_that_precision(memory):
    rows = [row | {"x": (row["x"] or 0.1) + 1e6} for row in as_dicts(*mixed(60))]
    model = memory.train("m", rows[:20], target="y")
    for row in rows[20:]:
        model.update([row])
    assert_like_oracle(model.predict(rows).rows(), Oracle(rows, "y", KINDS), rows)


def test_a_retried_job_does_not_count_twice(backend, db):
    columns, rows = mixed(30)
    model = db.train("m", backend.create("t", columns, rows), target="y")
    batch = as_dicts(columns, rows[:5])
    model.update(batch, batch="monday")
    with pytest.raises(nbsql.NbsqlError, match="rows of the last update again"):
        model.update(batch[::-1])
    model.update([row | {"id": row["id"] + 100} for row in batch])
    assert "applied already" in db.model("m").update(batch, batch="monday").notes[0]
    assert "no rows" in model.update("SELECT * FROM t WHERE id < 0").notes[0]
    assert (model.version, model.summary()["row_count"]) == (3, 40)
    assert model.forget(batch, batch="monday").summary()["row_count"] == 35


BASE = [{"c": c, "x": x, "y": y} for y in "AB" for c, x in [("p", 1.1), ("p", 1.1), ("q", 4.0)]]


@pytest.mark.parametrize(
    ("extra", "gone", "message"),
    [
        ([], [{"c": "new", "x": 1.1, "y": "A"}], 'count of "c" would go below zero'),
        ([], [{"c": "p", "x": 1.1, "y": "Z"}], 'count of "y" would go below zero'),
        ([], [{"c": None, "x": 1.1, "y": "A"}], 'count of "c" would go below zero'),
        ([], [{"c": "p", "x": None, "y": "A"}], 'count of "x" would go below zero'),
        ([], BASE, "no row would be left"),
        ([], BASE[2:3], '"x" could not be computed precisely.*Retrain'),
        ([{"c": "p", "x": 1e9, "y": "A"}], None, '"x" could not be computed precisely.*Retrain'),
    ],
)
def test_forgetting_is_refused_where_it_would_be_wrong(memory, extra, gone, message):
    model = memory.train("m", BASE + extra, target="y")
    before = model.predict(BASE).rows()
    with pytest.raises(nbsql.NbsqlError, match=message):
        model.forget(gone or extra)
    assert (memory.model("m").version, model.predict(BASE).rows()) == (1, before)


def test_a_class_can_be_left_with_one_value(memory):
    model = memory.train("m", BASE, target="y").forget(BASE[1:3])
    left = BASE[:1] + BASE[3:]
    assert_like_oracle(model.predict(BASE).rows(), Oracle(left, "y", KINDS), BASE)


@pytest.mark.engines("duckdb")
def test_types_widen_to_hold_new_labels_and_levels(backend, db):
    backend.create("t", {"n": "TINYINT", "y": "ENUM('a', 'b')"}, [[1, "a"], [2, "b"]])
    model = db.train("m", "t", target="y", categorical="n").update([{"n": 1.5, "y": "c"}])
    assert {row["n"]: row["predicted_y"] for row in model.predict("t").rows()} == {1: "a", 2: "b"}
    assert model.predict([{"n": 1.5}]).rows()[0]["predicted_y"] == "c"


@pytest.mark.gap("spark", "it has no locks, so only one may write", run=False)
def test_updates_at_once_lose_nothing(backend, db):
    db.train("m", backend.create("t", *mixed(40)), target="y")

    def update(number):
        with nbsql.connect(backend.database) as own:
            own.model("m").update(f"SELECT * FROM t WHERE id % 4 = {number}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(update, range(4)))
    assert db.model("m").summary()["row_count"] == 80


@pytest.mark.engines("duckdb", "sqlite", "mariadb", "mysql", "spark")
def test_forgetting_empties_a_view_that_cannot_be_refreshed(backend, db):
    columns, rows = mixed(40)
    model = db.train("m", backend.create("t", columns, rows), target="y")
    model.predict(backend.create("away", columns, rows)).to_view("v")
    mean = f"{statistics.mean(row[2] for row in rows if row[2] is not None):.12f}"[:9]

    def definition():
        store = model._store
        with store.backend.reading():
            return store.backend.catalog.find_named("v").text

    assert mean in definition()
    backend.execute("DROP TABLE away")
    model.forget("SELECT * FROM t WHERE id = 1")
    assert mean not in definition()
    with pytest.raises(Exception, match="retrained or dropped"):
        backend.query("SELECT * FROM v")
    backend.create("away", columns, rows)
    model.retrain()
    assert_same_rows(by_id(backend.query("SELECT * FROM v")), by_id(model.predict("away").rows()))
