"""nbsql changes only what it made, for this model: nothing of anyone else's is lost."""

import pytest

import nbsql
from tests.support.release import in_first_release
from tests.support.samples import assert_same_rows, by_id, mixed

WITH_UPDATES = pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb")


@pytest.fixture
def model(backend, db):
    return db.train("m", backend.create("t", *mixed(40)), target="y")


@pytest.fixture
def other(db, model):
    return db.train("other", "t", target="y", features="x")


def contents(backend, table="scores"):
    return by_id(backend.query(f"SELECT * FROM {table}"))


SPELLINGS = {
    "duckdb": [
        ("'scores'", None),
        ("query_table('scores')", None),
        ("latest()", "CREATE MACRO latest() AS TABLE FROM scores"),
        ("t WHERE id < most()", "CREATE MACRO most() AS (SELECT MAX(id) FROM scores)"),
    ],
    "sqlite": [
        ("[scores]", None),
        ("'SCORES'", None),
        ("t WHERE id IN ids", "CREATE VIEW ids AS SELECT id FROM [scores]"),
    ],
    "postgresql": [
        ("ONLY scores", None),
        ("(TABLE scores) AS s", None),
        (
            "latest()",
            "CREATE FUNCTION latest() RETURNS SETOF scores STABLE LANGUAGE sql AS 'TABLE scores'",
        ),
    ],
    "mariadb": [("`scores` # it's ours", None)],
    "spark": [("IDENTIFIER('scores')", None)],
}


def test_a_table_is_never_replaced_by_a_result_that_reads_it(backend, model):
    model.predict("t").to_table("scores")
    before = contents(backend)
    for spelling, setup in SPELLINGS[backend.name.replace("mysql", "mariadb")]:
        backend.execute(*filter(None, [setup]))
        result = model.predict(f"SELECT id, c, x, y FROM {spelling}")
        for send in (result.to_table, result.to_view):
            with pytest.raises(nbsql.NbsqlError, match="is what this result is read from"):
                send("scores", replace=True)
    assert contents(backend) == before


@pytest.mark.engines("postgresql", "mariadb")
def test_a_function_that_reads_the_table_sees_its_rows(backend, model):
    model.predict("t").to_table("scores")
    body = "BEGIN RETURN (SELECT COUNT(*) FROM scores); END"
    body = (
        f"LANGUAGE plpgsql AS '{body}'"
        if backend.name == "postgresql"
        else f"READS SQL DATA {body}"
    )
    backend.execute(f"CREATE FUNCTION scored() RETURNS INTEGER {body}")
    model.predict("SELECT * FROM t WHERE id < scored()").to_table("scores")
    assert len(contents(backend)) == 40


def test_a_source_that_is_not_one_select_never_runs(backend, model):
    for source in (
        "WITH old AS (SELECT 1 AS id) DELETE FROM t",
        "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone",
        "WITH old AS (SELECT 1 AS id) UPDATE t SET y = 'lost'",
        "FROM t INSERT OVERWRITE TABLE t SELECT * WHERE id < 0",
        "SELECT * INTO made FROM t",
        "SELECT * FROM t; DELETE FROM t",
        "SELECT $$'$$ AS a) AS b; DELETE FROM t; SELECT * FROM (SELECT $$'$$ AS a",
        "SELECT 1 AS [']) AS b; DELETE FROM t; SELECT * FROM (SELECT 1 AS [']",
        "SELECT * FROM t /*! ) AS b; DELETE FROM t; SELECT * FROM (SELECT 1 AS a */ WHERE no",
    ):
        with pytest.raises(nbsql.NbsqlError):
            model.predict(source)
    assert [row["y"] for row in contents(backend, "t")] == [row[3] for row in mixed(40)[1]]
    assert "made" not in backend.tables()
    assert len(model.predict("SELECT * FROM t WHERE y <> ';)'; -- done").rows()) == 40


@pytest.mark.engines("duckdb", "postgresql")
def test_the_engine_refuses_what_a_parser_would_miss(backend, db, model):
    for text in ("SELECT 1) AS a; DELETE FROM t; COMMIT; SELECT * FROM (SELECT 1", "DELETE FROM t"):
        with pytest.raises(nbsql.NbsqlError), db._backend.reading():
            db._backend.catalog.check_select(text)
    assert len(contents(backend, "t")) == 40


@WITH_UPDATES
def test_a_refill_keeps_the_users_columns_or_refuses(backend, model):
    model.predict("t").to_table("scores")
    backend.execute(
        "ALTER TABLE scores ADD notes TEXT", "ALTER TABLE scores ADD probability_manual FLOAT8"
    )
    model.predict("t", keep="id").to_table("scores")
    assert list(contents(backend)[0])[-3:] == ["probability_B", "notes", "probability_manual"]
    backend.execute("UPDATE scores SET probability_manual = 0.75 WHERE id = 3")
    before = contents(backend)
    for source in ("t", "SELECT t.*, 1 AS probability_manual FROM t"):
        with pytest.raises(nbsql.NbsqlError, match=r'values in "probability_manual".*--replace'):
            model.predict(source).to_table("scores")
    assert contents(backend) == before
    model.predict("t", keep="id").to_table("scores", replace=True)
    assert list(contents(backend)[0])[-2:] == ["probability_B", "notes"]


@pytest.mark.engines("spark")
def test_spark_refuses_to_lose_the_users_column(backend, model):
    model.predict("t", keep="id").to_table("scores")
    backend.execute(
        "ALTER TABLE scores ADD COLUMN notes STRING",
        "INSERT INTO scores VALUES (99, 'A', 1, 1, 0, 'called')",
    )
    with pytest.raises(nbsql.NbsqlError, match='values in "notes"'):
        model.predict("t", keep="id").to_table("scores")


@pytest.mark.engines("sqlite", "postgresql", "mariadb")
def test_a_computed_column_and_a_comment_stay(backend, model):
    model.predict("t").to_table("scores")
    kind = "STORED" if backend.name == "postgresql" else "VIRTUAL"
    backend.execute(f"ALTER TABLE scores ADD twice BIGINT GENERATED ALWAYS AS (2 * id) {kind}")
    model.predict("t", keep="id").to_table("scores")
    assert [row["twice"] for row in contents(backend)] == list(range(0, 80, 2))


@WITH_UPDATES
def test_a_refill_empties_no_other_table(backend, model):
    model.predict("t").to_table("scores")
    action = "" if backend.name == "duckdb" else "ON DELETE CASCADE"
    backend.execute(
        "ALTER TABLE scores ADD PRIMARY KEY (id)"
        if backend.name == "duckdb"
        else "CREATE UNIQUE INDEX one_each ON scores (id)",
        f"CREATE TABLE calls (id BIGINT, FOREIGN KEY (id) REFERENCES scores (id) {action})",
        "INSERT INTO calls VALUES (1)",
    )
    for send in (model.predict("t").to_table, model.predict("t").to_view):
        with pytest.raises(nbsql.NbsqlError, match='rows of "calls" depend on it'):
            send("scores", replace=True)
    assert backend.column("SELECT id FROM calls") == [1]


@pytest.mark.engines("postgresql")
def test_inheritance_loses_no_rows(backend, model):
    model.predict("t").to_table("scores")
    backend.execute(
        "CREATE TABLE archive () INHERITS (scores)", "INSERT INTO archive (id) VALUES (1)"
    )
    with pytest.raises(nbsql.NbsqlError, match='rows of "archive" depend on it'):
        model.predict("t").to_table("scores")
    backend.execute("ALTER TABLE archive NO INHERIT scores", "ALTER TABLE scores INHERIT t")
    with pytest.raises(nbsql.NbsqlError, match="is what this result is read from"):
        model.predict("t").to_table("scores")


@pytest.mark.engines("sqlite", "postgresql", "mariadb")
@pytest.mark.parametrize("options", [{"keep": "id"}, {"reasons": 1}], ids=["narrower", "wider"])
def test_a_failed_refill_leaves_the_table_as_it_was(backend, model, options):
    model.predict("t").to_table("scores")
    backend.execute("CREATE UNIQUE INDEX one_each ON scores (id)")
    before, tables = contents(backend), backend.tables()
    with pytest.raises(nbsql.NbsqlError, match=r"(?i)unique|duplicate"):
        model.predict("SELECT * FROM t UNION ALL SELECT * FROM t", **options).to_table("scores")
    assert (contents(backend), backend.tables()) == (before, tables)
    model.predict("t").to_table("scores")


@pytest.mark.engines("mariadb")
def test_a_failed_first_prediction_in_place_adds_no_column(backend, model):
    backend.execute("CREATE TRIGGER no BEFORE UPDATE ON t FOR EACH ROW SIGNAL SQLSTATE '45000'")
    with pytest.raises(nbsql.NbsqlError):
        model.predict_in_place("t")
    assert list(contents(backend, "t")[0]) == ["id", "c", "x", "y"]


@pytest.mark.parametrize("method", ["to_table", "to_view"])
def test_one_model_does_not_take_over_anothers(backend, db, model, other, method):
    getattr(model.predict("t"), method)("scores")
    before = contents(backend)
    for result, message in [
        (other.predict("t"), 'belongs to model "m".*--replace'),
        (model.evaluate("t"), "holds predictions, not an evaluation"),
        (model.explain("t"), "holds predictions, not explanations"),
    ]:
        with pytest.raises(nbsql.NbsqlError, match=message):
            getattr(result, method)("scores")
    assert contents(backend) == before
    getattr(other.predict("t"), method)("scores", replace=True)
    assert_same_rows(contents(backend), by_id(other.predict("t").rows()))
    with pytest.raises(nbsql.NbsqlError, match='belongs to model "other"'):
        getattr(model.predict("t"), method)("scores")


@WITH_UPDATES
def test_in_place_columns_belong_to_one_model(backend, model, other):
    model.predict_in_place("t")
    before = contents(backend, "t")
    with pytest.raises(nbsql.NbsqlError, match='"predicted_y" belongs to model "m"'):
        other.predict_in_place("t")
    assert contents(backend, "t") == before
    assert other.predict_in_place("t", replace=True) > 0
    assert other.predict_in_place("t") == 0
    with pytest.raises(nbsql.NbsqlError, match='belongs to model "other"'):
        model.predict_in_place("t")


@WITH_UPDATES
def test_a_dropped_model_owns_nothing(backend, db, model, other):
    name = "m's (1); a=b,%41 */ \\ $x \U0001f600"
    odd = db.train(name, "t", target="y")
    odd.predict("t").to_table("scores")
    odd.predict_in_place("t")
    db.train(name, "t", target="y", alpha=2).predict("t", keep="id").to_table("scores")
    backend.execute("ALTER TABLE scores RENAME TO renamed")
    with pytest.raises(nbsql.NbsqlError, match="belongs to model"):
        other.predict("t").to_table("renamed")
    db.drop(name)
    db.train(name, "t", target="y")
    other.evaluate("t").to_table("renamed")
    assert other.predict_in_place("t") > 0


@pytest.mark.engines("duckdb", "postgresql", "mariadb")
def test_a_model_of_the_same_name_in_another_schema_is_another(backend, model):
    model.predict("t").to_table("scores")
    model.predict("t").to_view("live")
    with nbsql.connect(backend.database, schema=f"dev_{getattr(backend, 'schema', '')}") as dev:
        result = dev.train("m", "t", target="y", alpha=9).predict("t")
        for send, name in ((result.to_table, "scores"), (result.to_view, "live")):
            with pytest.raises(nbsql.NbsqlError, match="belongs to"):
                send(name)


@WITH_UPDATES
def test_what_the_first_release_made_belongs_to_its_first_writer(backend, request):
    if backend.name == "mysql":
        pytest.skip("the first release does not run on MySQL 9")
    backend.create("t", *mixed(40, "ABC"))
    backend.create("newer", *mixed(40, "BC"))
    in_first_release(
        backend,
        "model = db.train('m', 't', target='y')\n"
        "for name in ('scores', 'annotated'): model.predict('t', reasons=1).to_table(name)\n"
        "model.predict_in_place('newer')",
    )
    backend.execute("ALTER TABLE annotated ADD probability_manual FLOAT8 DEFAULT 0.5")
    backend.execute("ALTER TABLE annotated ADD reason_2 VARCHAR(9) DEFAULT 'mine'")
    db = request.getfixturevalue("db")
    model, other = db.model("m"), db.train("other", "newer", target="y")
    with pytest.raises(nbsql.NbsqlError, match='values in "probability_manual", "reason_2",'):
        model.predict("t").to_table("annotated")
    with pytest.raises(nbsql.NbsqlError, match="holds predictions"):
        model.evaluate("t").to_table("scores")
    other.predict("t", keep="id").to_table("scores")
    assert {row["probability_A"] for row in contents(backend)} == {0}
    assert "reason_1" not in contents(backend)[0]
    assert other.predict_in_place("newer") == 40
    for take in (
        lambda: model.predict("t").to_table("scores"),
        lambda: model.predict_in_place("newer"),
    ):
        with pytest.raises(nbsql.NbsqlError, match='belongs to model "other"'):
            take()


def test_the_users_views_are_never_broken(backend, db, model):
    model.predict("t").to_view("scores")
    model.predict("t").to_table("scored")
    backend.execute(
        "CREATE VIEW on_view AS SELECT id, x FROM scores",
        "CREATE VIEW on_table AS SELECT x FROM scored",
    )
    for breaking in (
        lambda: db.drop("m"),
        lambda: model.predict("t", keep="id").to_view("scores"),
        lambda: model.predict("t", keep="id").to_table("scored"),
    ):
        with pytest.raises(
            nbsql.NbsqlError, match=r"on_(view|table).* depends on.*drop that first"
        ):
            breaking()
    assert len(contents(backend, "on_view")) == len(backend.query("SELECT * FROM on_table")) == 40
    backend.execute("DROP VIEW on_view")
    model.evaluate("scores").to_view("quality")
    db.drop("m")
    assert not {"scores", "quality"} & backend.tables()


@WITH_UPDATES
def test_in_place_takes_a_new_class_whether_or_not_it_fits(backend, db):
    backend.create(
        "t", {"c": "text", "y": "VARCHAR(5)", "n": "SMALLINT"}, [["a", "u", 1], ["b", "v", 2]] * 3
    )
    for target, labels in (("y", ["w", "a long label" * 30]), ("n", [3, 2**40])):
        model = db.train(target, "t", target=target, features="c")
        model.predict_in_place("t")
        for label in labels:
            level = f"{target}{len(str(label))}"
            backend.execute(f"INSERT INTO t (c) VALUES ('{level}')")
            model.update([{"c": level, target: label}] * 9).predict_in_place("t")
            assert backend.column(f"SELECT predicted_{target} FROM t WHERE c = '{level}'") == [
                label
            ]


def test_a_source_with_a_join_is_refilled(backend, model):
    for _ in range(2):
        model.predict("SELECT * FROM t JOIN (SELECT id FROM t) AS u USING (id)").to_table("scores")
    assert len(contents(backend)) == 40


@WITH_UPDATES
def test_a_wide_table_tells_its_columns_apart(backend, model):
    extra = [f"id AS a_column_with_a_long_name_{n}" for n in range(90)]
    model.predict(f"SELECT t.*, {', '.join(extra)} FROM t").to_table("scores")
    backend.execute("ALTER TABLE scores ADD reason_1 TEXT")
    model.predict(f"SELECT t.*, {', '.join(extra[1:])} FROM t").to_table("scores")
    backend.execute("UPDATE scores SET reason_1 = 'mine'")
    with pytest.raises(nbsql.NbsqlError, match='values in "reason_1",'):
        model.predict("t").to_table("scores")


@pytest.mark.engines("postgresql")
def test_a_column_that_numbers_the_rows_is_the_users(backend, model):
    model.predict("t").to_table("scores")
    backend.execute("ALTER TABLE scores ADD ticket SERIAL")
    with pytest.raises(nbsql.NbsqlError, match='values in "ticket"'):
        model.predict("t").to_table("scores")
