"""append_to keeps every run's scores, and evaluate judges them when the labels come."""

import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest

import nbsql
from tests.support.processes import killed
from tests.support.samples import as_dicts, assert_same_rows, by_id, mixed

COLUMNS, ROWS = mixed(90)
FIGURES = ("summary", "class", "confusion", "threshold", "decile", "calibration")
ONE_PROCESS = ("duckdb", "sqlite", "postgresql", "mariadb")


@pytest.fixture
def model(backend, db):
    return db.train("m", backend.create("t", COLUMNS, ROWS), target="y")


def test_each_run_adds_its_rows_with_the_version_and_the_time(backend, model):
    start = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
    expected = by_id(model.predict("t").rows())
    assert model.predict("t").append_to("log") == 90
    model.update("SELECT * FROM t WHERE id < 9")
    assert model.predict("SELECT * FROM t WHERE id < 5").append_to("log") == 5
    first = by_id(backend.query("SELECT * FROM log WHERE model_version = 1"))
    (time,) = {datetime.datetime.fromisoformat(str(row.pop("scored_at"))) for row in first}
    assert 0 < (time - start).total_seconds() < 600
    assert_same_rows(first, [row | {"model_version": 1} for row in expected])
    assert backend.column("SELECT COUNT(*) FROM log WHERE model_version = 2") == [5]


def test_a_key_adds_each_row_once(backend, model):
    assert model.predict("SELECT * FROM t WHERE id < 40", keep="c").append_to("log", key="id") == 40
    assert [model.predict("t", keep="c").append_to("log", key="ID") for _ in "12"] == [50, 0]
    assert sorted(backend.column("SELECT id FROM log")) == list(range(90))


@pytest.mark.engines(*ONE_PROCESS)
@pytest.mark.parametrize("key_type", ["integer", "BIGINT PRIMARY KEY"])
def test_new_keys_are_found_between_the_old_ones(backend, model, key_type):
    backend.create("u", COLUMNS | {"id": key_type}, ROWS[::2])
    result = model.predict("u")
    assert result.append_to("log", key="id") == 45
    backend.execute("UPDATE u SET id = 11 WHERE id = 10", "UPDATE u SET id = 19 WHERE id = 20")
    assert result.append_to("log", key="id") == 2
    backend.insert("u", [ROWS[10], ROWS[20], ROWS[89]])
    assert result.append_to("log", key="id") == 1


@pytest.mark.slow_on_spark
def test_keys_of_several_columns_are_compared_exactly(backend, model):
    def add(*keys):
        rows = [{"code": code, "n": n, "c": "p", "x": 1.0} for code, n in keys]
        return model.predict(rows, top=2).append_to("log", key=["code", "n"])

    assert add(("a", 1), ("A", 1), ("a", 2)) == 6
    assert add(("a", 1), ("a ", 1), ("á", 1), ("A", 2)) == 6


@pytest.mark.slow_on_spark
@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("extra", "message"),
    [("NULL", 'no value in "id"'), ("7", 'has "7" in "id" in 2 rows')],
)
def test_a_missing_or_repeated_key_adds_nothing(backend, model, extra, message, is_first):
    if not is_first:
        model.predict("SELECT * FROM t WHERE id < 9").append_to("log", key="id")
    source = f"SELECT * FROM t UNION ALL SELECT {extra}, c, x, y FROM t WHERE id = 1"
    with pytest.raises(nbsql.NbsqlError, match=message):
        model.predict(source).append_to("log", key="id")
    assert (
        "log" not in backend.tables() if is_first else len(backend.query("SELECT * FROM log")) == 9
    )


def test_a_new_class_adds_its_column(backend, model):
    model.predict("SELECT * FROM t WHERE id < 3", keep="id").append_to("log")
    model.retrain(as_dicts(*mixed(90, "BC")))
    model.predict("SELECT * FROM t WHERE id = 3", keep="id").append_to("log")
    *_, old, new = by_id(backend.query("SELECT * FROM log"))
    assert old["probability_C"] is None and old["probability_A"] > 0
    assert new["probability_A"] == 0 and new["probability_B"] + new[
        "probability_C"
    ] == pytest.approx(1)


@pytest.mark.engines(*ONE_PROCESS)
def test_a_column_that_changes_its_type_loses_nothing(backend, model):
    def add(**cells):
        model.predict([{"c": "p", "x": 1} | cells]).append_to("log")

    add(id=1, amount=2, note=None, scored_at="theirs")
    add(id=2**40, amount=2.5, note="late")
    add(id=3, amount=None, note=7, region="north")
    rows = by_id(backend.query("SELECT id, amount, note, region, source_scored_at FROM log"))
    assert [[str(cell) for cell in row.values()][2:] for row in rows] == [
        ["None", "None", "theirs"], ["7", "north", "None"], ["late", "None", "None"]
    ]  # fmt: skip
    assert [(row["id"], row["amount"]) for row in rows] == [(1, 2), (3, None), (2**40, 2.5)]
    if backend.name != "sqlite":
        with pytest.raises(nbsql.NbsqlError, match='Nothing was added, because "amount" is'):
            add(id=4, amount="much")


@pytest.mark.slow_on_spark
def test_a_log_is_only_its_own_models_and_is_never_refilled(backend, db, model):
    result = model.predict("t")
    result.append_to("log")
    result.to_table("scores")
    backend.create("mine", COLUMNS)
    for write, message in [
        (lambda: result.to_table("log"), "holds a log of predictions, not predictions"),
        (lambda: result.append_to("scores"), "holds predictions, not a log"),
        (lambda: result.append_to("mine"), "no log that nbsql made"),
        (lambda: model.drift("t").append_to("log"), "not a log of drift figures"),
        (lambda: model.drift("t").append_to("new", key="id"), "rows for each source row"),
        (lambda: db.train("n", "t", target="y").predict("t").append_to("log"), 'model "m"'),
    ]:
        with pytest.raises(nbsql.NbsqlError, match=message):
            write()
    assert model.drift("t").append_to("drift_log") == 2


def append(db):
    return db.model("m").predict("t").append_to("log", key="id")


@pytest.mark.engines(*ONE_PROCESS)
def test_a_killed_job_adds_nothing_and_its_retry_adds_the_rest(backend):
    backend.create("t", COLUMNS, ROWS[:40])
    with nbsql.connect(backend.database) as db:
        db.train("m", "t", target="y")
    for before, more in ((0, ROWS[40:]), (40, [])):
        assert killed(backend, append, "INSERT INTO|CREATE TABLE")
        logged = len(backend.query("SELECT id FROM log")) if "log" in backend.tables() else 0
        # MySQL commits a new table with all of its rows at once.
        assert logged == (40 if backend.name in ("mariadb", "mysql") else before)
        with nbsql.connect(backend.database) as db:
            assert logged + append(db) == (90 if before else 40)
        backend.insert("t", more)


@pytest.mark.engines(*ONE_PROCESS)
def test_jobs_that_run_at_once_add_nothing_twice(backend, model):
    def job(_):
        with nbsql.connect(backend.database) as db:
            return append(db)

    for first_id in (90, 120):
        with ThreadPoolExecutor(3) as pool:
            assert sorted(pool.map(job, range(3))) == [0, 0, 90 if first_id == 90 else 30]
        backend.insert("t", mixed(30, first_id=first_id)[1])
    assert sorted(backend.column("SELECT id FROM log")) == list(range(120))


@pytest.mark.parametrize("by", FIGURES)
@pytest.mark.parametrize("classes", ["AB", "ABC"])
@pytest.mark.slow_on_spark
def test_stored_predictions_get_the_figures_of_fresh_ones(backend, db, by, classes):
    model = db.train("m", backend.create("t", *mixed(90, classes)), target="y")
    expected = model.evaluate("t", by=by).rows()
    model.predict("t", keep="id").append_to("log")
    model.retrain(as_dicts(*mixed(90, "AD")))
    joined = "SELECT log.*, t.y FROM t JOIN log ON log.id = t.id"
    assert_same_rows(model.evaluate(joined, by=by, stored=True).rows(), expected)


@pytest.mark.engines(*ONE_PROCESS)
@pytest.mark.parametrize("classes", ["AB", "ABC"])
def test_predictions_in_place_are_judged_as_far_as_they_go(backend, db, classes):
    model = db.train("m", backend.create("t", *mixed(90, classes)), target="y")
    (expected,) = model.evaluate("SELECT * FROM t WHERE id >= 10").rows()
    model.predict_in_place("t", where="id >= 10")
    result = model.evaluate("t", stored=True)
    unknown = dict.fromkeys(["log_loss", "brier", "roc_auc"] * (classes == "ABC"))
    assert_same_rows(result.rows(), [expected | unknown])
    assert result.notes == ['Left out 10 rows with no label in "predicted_y".']
    if unknown:
        with pytest.raises(nbsql.NbsqlError, match='no column "probability_A"'):
            model.evaluate("t", stored=True, by="decile")


@pytest.mark.parametrize("by", FIGURES)
@pytest.mark.slow_on_spark
def test_per_gives_each_groups_own_figures(backend, model, by):
    rows = model.evaluate("t", by=by, per="c").rows()
    assert next(iter(rows[0])) == "c"
    for level in ("p", "r", None):
        where = f"c = '{level}'" if level else "c IS NULL"
        expected = model.evaluate(f"SELECT * FROM t WHERE {where}", by=by).rows()
        assert_same_rows([r for r in rows if r["c"] == level], [{"c": level} | r for r in expected])


@pytest.mark.slow_on_spark
def test_a_view_judges_a_growing_log_by_version(backend, model):
    model.predict("t", keep=["id", "y"]).append_to("log")
    model.evaluate("log", stored=True, per="model_version").to_view("quality")
    model.retrain(as_dicts(*mixed(90, "ABC"))).predict("t", keep=["id", "y"]).append_to("log")
    rows = backend.query("SELECT * FROM quality ORDER BY model_version")
    assert [(row["model_version"], row["row_count"]) for row in rows] == [(1, 90), (2, 90)]
    assert rows[1]["accuracy"] == pytest.approx(model.evaluate("t").rows()[0]["accuracy"])
    assert rows[1]["brier"] == pytest.approx(model.evaluate("t").rows()[0]["brier"])


@pytest.mark.slow_on_spark
@pytest.mark.parametrize("classes", ["AB", "ABC"])
def test_only_one_of_two_classes_may_lack_its_column(backend, db, classes):
    model = db.train("m", backend.create("t", *mixed(90, classes)), target="y")
    model.predict("t", keep="y").to_table("scores")
    result = model.evaluate(
        f"SELECT y, predicted_y, {backend.quote('probability_B')} FROM scores", stored=True
    )
    if classes == "AB":
        assert_same_rows(result.rows(), model.evaluate("t").rows())
    else:
        with pytest.raises(nbsql.NbsqlError, match="do not add up to 1"):
            result.rows()


@pytest.mark.engines("duckdb", "postgresql", "mariadb")
def test_long_numbers_are_never_rounded_to_fit(backend, model):
    def add(table, kind, ids):
        backend.create(table, {"id": kind, "c": "text", "x": "double"}, [[n, "p", 1] for n in ids])
        return model.predict(table).append_to("log", key="id")

    assert add("a", "integer", [2**60 + 1, 2**60 + 2]) == 2
    assert add("b", "DECIMAL(20,0)", [2**60 + 2, 2**60 + 3]) == 1
    assert add("c", "DECIMAL(22,1)", [2**60 + 4]) == 1
    with pytest.raises(nbsql.NbsqlError, match='Nothing was added, because "id" is'):
        add("d", "double", [5.5])
    assert sorted(backend.column("SELECT id FROM log")) == [2**60 + n for n in range(1, 5)]


@pytest.mark.slow_on_spark
def test_a_key_that_the_log_has_never_had_is_refused(model):
    model.predict("t", keep="c").append_to("log")
    with pytest.raises(nbsql.NbsqlError, match='has no column "id"'):
        model.predict("t").append_to("log", key="id")


@pytest.mark.engines(*ONE_PROCESS)
def test_classes_that_are_spelled_alike_do_not_swap_their_stored_columns(backend, db):
    def scored(name, classes, later):
        model = db.train("m", as_dicts(*mixed(90, classes)), target="y")
        expected = model.evaluate(as_dicts(*mixed(90, classes))).rows()
        model.predict(as_dicts(*mixed(90, classes)), keep="y").append_to(name)
        return model.retrain(as_dicts(*mixed(90, later))).evaluate(name, stored=True), expected

    result, expected = scored("first", "bc", "Bbc")
    assert_same_rows(result.rows(), expected)
    with pytest.raises(nbsql.NbsqlError, match="does not fit the column of its class"):
        scored("second", "aBb", "ab")[0].rows()
