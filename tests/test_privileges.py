"""Roles with few rights, and the grants, options and dependents of what nbsql refreshes."""

import copy
from contextlib import closing
from operator import methodcaller

import pytest
import sqlalchemy as sa

import nbsql
from tests.support.processes import killed
from tests.support.samples import as_dicts, assert_same_rows, by_id, mixed

pytestmark = pytest.mark.engines("postgresql", "mariadb")

DENIED = "denied"


@pytest.fixture(autouse=True)
def _tables(backend):
    backend.create("t", *mixed(40))
    backend.create("other", *mixed(50, "BC", seed=1))


def login(backend, name):
    """A session of a new role that has no rights yet. Its name is `role`."""
    role = f"{name}_{backend.schema}"
    backend.execute(f"CREATE USER {role}")
    if backend.name == "postgresql":
        backend.execute(f"GRANT USAGE ON SCHEMA {backend.schema} TO {role}")
    else:  # with no right in a schema, it could not connect to it
        backend.execute(f"GRANT SHOW VIEW ON {backend.schema}.t TO {role}")
    session = copy.copy(backend)
    session.role = role
    session.url = session.database = sa.make_url(backend.url).set(username=role).render_as_string()
    session.connection = backend.connect(session.url)
    return session


@pytest.fixture
def analyst(backend):
    with closing(login(backend, "analyst")) as session:
        yield session


@pytest.fixture
def engineer(backend, request):
    """Reads the two sources and writes the schema `home`. The parameter allows temporary tables."""
    temporary, is_postgresql = getattr(request, "param", True), backend.name == "postgresql"
    with closing(login(backend, "engineer")) as session:
        role = session.role
        home = session.home = f"home_{backend.schema}"
        backend.execute(f"CREATE SCHEMA {home}")
        backend.execute(*(f"GRANT SELECT ON {table} TO {role}" for table in ("t", "other")))
        if is_postgresql:
            backend.execute(f"GRANT USAGE, CREATE ON SCHEMA {home} TO {role}")
            backend.execute("REVOKE TEMP ON DATABASE postgres FROM PUBLIC")
            if temporary:
                backend.execute(f"GRANT TEMP ON DATABASE postgres TO {role}")
        else:
            rights = "SELECT, INSERT, DELETE, CREATE, DROP, ALTER, INDEX, CREATE VIEW, SHOW VIEW"
            rights += ", CREATE TEMPORARY TABLES" * temporary
            backend.execute(f"GRANT {rights} ON {home}.* TO {role}")
        yield session


def scratch_tables(backend, schema):
    return backend.column(
        "SELECT table_name FROM information_schema.tables "
        f"WHERE table_schema = '{schema}' AND table_name LIKE 'nbsql_scratch%'"
    )


@pytest.mark.parametrize("engineer", [True, False], ids=["temp", "no_temp"], indirect=True)
def test_reading_the_source_and_writing_one_schema_is_enough(backend, engineer):
    home, before = engineer.home, backend.tables()
    with nbsql.connect(engineer.url, schema=home) as db:
        model = db.train("m", "t", target="y")
        for source in ("t", "other"):
            result = model.retrain(source).predict("t")
            result.to_table(f"{home}.scored")
            result.to_view(f"{home}.scores")
        expected = by_id(result.rows())
        assert_same_rows(by_id(model.predict(as_dicts(*mixed(40))).rows()), expected)
        for table in ("scores", "scored"):
            found = by_id(engineer.query(f"SELECT * FROM {home}.{table}"))
            assert_same_rows(found, [row | {"probability_A": 0} for row in expected])
        for forbidden in (
            lambda: result.to_table("scored"),
            lambda: result.to_view("scores"),
            lambda: model.predict_in_place("t"),
        ):
            with pytest.raises(nbsql.NbsqlError, match=r"denied|must be owner"):
                forbidden()
        assert model.rollback().classes == ["A", "B"]
        db.drop("m")
    assert backend.tables() == before
    assert scratch_tables(backend, home) == []


@pytest.mark.parametrize("engineer", [False], ids=["no_temp"], indirect=True)
def test_scratch_tables_of_a_killed_trainer_are_removed(backend, engineer):
    train = methodcaller("train", "m", "t", target="y")
    assert killed(engineer, train, "CREATE TABLE (?!.*scratch)", schema=engineer.home)
    assert scratch_tables(backend, engineer.home)
    with nbsql.connect(engineer.url, schema=engineer.home) as db:
        train(db)
    assert scratch_tables(backend, engineer.home) == []


def test_an_analyst_needs_only_the_view_and_keeps_it(backend, db, analyst):
    model = db.train("m", "t", target="y")
    model.predict("t").to_view("scores")
    backend.execute(
        f"GRANT SELECT ON scores TO {analyst.role}",
        "CREATE VIEW on_top AS SELECT id, predicted_y FROM scores",
        f"GRANT SELECT ON on_top TO {analyst.role}",
    )
    for table in ("t", "nbsql_value_counts"):
        with pytest.raises(Exception, match=DENIED):
            analyst.query(f"SELECT * FROM {table}")
    if backend.name == "postgresql":
        backend.execute("ALTER VIEW scores SET (security_barrier = true)")

    def add_a_column():
        backend.execute("ALTER TABLE t ADD COLUMN extra INTEGER")
        model.predict("t").to_view("scores")

    for change in (lambda: model.retrain("other"), add_a_column, model.rollback, model.retrain):
        change()
        expected = by_id(model.predict("t").rows())
        found = by_id(analyst.query("SELECT * FROM scores"))
        assert_same_rows([{name: row[name] for name in expected[0]} for row in found], expected)
        labels = analyst.column("SELECT predicted_y FROM on_top ORDER BY id")
        assert labels == [row["predicted_y"] for row in expected]
    if backend.name == "postgresql":
        options = "SELECT reloptions FROM pg_class WHERE oid = 'scores'::regclass"
        assert backend.column(options) == [["security_barrier=true"]]


def test_a_view_with_fewer_columns_keeps_its_grants_and_rights(backend, db, analyst):
    model = db.train("m", "t", target="y")
    model.predict("t").to_view("scores")
    backend.execute(f"GRANT SELECT (id, predicted_y) ON scores TO {analyst.role}")
    model.predict("t", keep="id").to_view("scores")
    assert len(analyst.query("SELECT id, predicted_y FROM scores")) == 40
    with pytest.raises(Exception, match=DENIED):
        analyst.query("SELECT predicted_y_probability FROM scores")


@pytest.mark.engines("postgresql")
def test_a_view_that_others_are_built_on_is_never_dropped(backend, db):
    model = db.train("m", "t", target="y")
    model.predict("t").to_view("scores")
    backend.execute("CREATE VIEW on_top AS SELECT x FROM scores")
    for dropping in (lambda: model.predict("t", keep="id").to_view("scores"), lambda: db.drop("m")):
        with pytest.raises(nbsql.NbsqlError, match=r"on_top depends on.*drop that first"):
            dropping()
    assert len(backend.query("SELECT * FROM on_top")) == 40


def test_a_view_that_reads_as_its_reader_stays_so(backend, db, analyst):
    model = db.train("m", "t", target="y")
    model.predict("t").to_view("scores")
    if backend.name == "postgresql":
        backend.execute("ALTER VIEW scores SET (security_invoker = true)")
    else:
        (text,) = backend.column(
            "SELECT view_definition FROM information_schema.views "
            "WHERE table_schema = DATABASE() AND table_name = 'scores'"
        )
        backend.execute(f"ALTER SQL SECURITY INVOKER VIEW scores AS {text}")
    backend.execute(f"GRANT SELECT ON scores TO {analyst.role}")
    model.retrain("other")
    assert "probability_C" in backend.query("SELECT * FROM scores")[0]
    with pytest.raises(Exception, match=r"denied|lack rights"):
        analyst.query("SELECT * FROM scores")


def test_a_refilled_table_keeps_grants_and_indexes(backend, db, analyst):
    model = db.train("m", "t", target="y")
    backend.execute("CREATE TABLE fresh (code VARCHAR(5), c VARCHAR(9), x FLOAT8)")
    backend.execute("INSERT INTO fresh VALUES ('a', 'p', 1)")
    model.predict("fresh").to_table("scored")
    backend.execute(
        f"GRANT SELECT ON scored TO {analyst.role}", "CREATE UNIQUE INDEX one_each ON scored (code)"
    )
    widen = "ALTER code TYPE" if backend.name == "postgresql" else "MODIFY code"
    backend.execute(f"ALTER TABLE fresh {widen} VARCHAR(20)", "ALTER TABLE fresh ADD extra INTEGER")
    backend.execute("INSERT INTO fresh VALUES ('a longer code', 'q', 2, 3)")
    model.retrain("other").predict("fresh").to_table("scored")
    rows = analyst.query("SELECT * FROM scored ORDER BY code")
    assert [(row["code"], row["extra"]) for row in rows] == [("a", None), ("a longer code", 3)]
    assert "probability_C" in rows[0]
    with pytest.raises(Exception, match=r"(?i)duplicate"):
        backend.execute("INSERT INTO scored (code) VALUES ('a')")


def restrict(backend, analyst):
    backend.execute(
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
        f"CREATE POLICY few ON t TO {analyst.role} USING (id < 3)",
        f"GRANT SELECT ON t TO {analyst.role}",
    )


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("source", ["t", "SELECT * FROM t WHERE id > -1", "as_reader"])
def test_row_security_holds_through_the_view(backend, db, analyst, source):
    restrict(backend, analyst)
    backend.execute("CREATE VIEW as_reader WITH (security_invoker) AS SELECT * FROM t")
    model = db.train("m", "t", target="y")
    for plan in ("pivoted", "ranked"):
        model.predict(source, plan=plan).to_view("scores")
        backend.execute(f"GRANT SELECT ON scores TO {analyst.role}")
        model.retrain("other" if plan == "pivoted" else "t")
        assert analyst.column("SELECT id FROM scores ORDER BY id") == [0, 1, 2]
        assert backend.column("SELECT COUNT(*) FROM scores") == [40]
    db.drop("m")
    assert not [name for name in backend.tables() if name.startswith("nbsql_rows")]


@pytest.mark.engines("postgresql")
def test_row_security_that_comes_later_stops_the_view_until_a_retrain(backend, db, analyst):
    model = db.train("m", "t", target="y")
    model.predict("t").to_view("scores")
    backend.execute(f"GRANT SELECT ON scores TO {analyst.role}")
    restrict(backend, analyst)
    for columns in ("*", "COUNT(*)"):
        with pytest.raises(Exception, match="now has row-level security"):
            analyst.query(f"SELECT {columns} FROM scores")
    model.retrain()
    assert analyst.column("SELECT id FROM scores ORDER BY id") == [0, 1, 2]
