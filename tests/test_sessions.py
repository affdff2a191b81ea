"""Answers do not depend on a session's settings or an engine's version, and follow their source."""

import datetime
import re
import subprocess
from pathlib import Path

import duckdb
import pytest

import nbsql
from tests.support import servers
from tests.support.release import in_first_release
from tests.support.samples import PLANS, ROOT, assert_same_rows, by_id, mixed

ZONES = {
    "duckdb": ("TIMESTAMPTZ", "SET TimeZone = '{}'", "Asia/Kolkata", "America/New_York"),
    "postgresql": ("TIMESTAMPTZ", "SET TimeZone = '{}'", "Asia/Kolkata", "America/New_York"),
    "mariadb": ("TIMESTAMP(6) NULL", "SET time_zone = '{}'", "+05:30", "-05:00"),
    "mysql": ("TIMESTAMP(6) NULL", "SET time_zone = '{}'", "+05:30", "-05:00"),
}
MOMENTS = ["2024-03-01 00:00:00", "2024-03-01 05:30:00", "2024-07-02 12:00:10.25"]
FRACTIONS = [
    1 / 3,
    0.1 + 0.2,
    0.3,
    1e-5,
    1e-4,
    -2.5e-7 / 3,
    1e15 + 0.5,
    2.0**70,
    1.7e308,
    49.47,
    0.0,
]


def mistakes(backend, view):
    return backend.column(
        f"SELECT COUNT(*) FROM {view} WHERE predicted_y <> y OR predicted_y_probability < 0.4"
    )[0]


def create(backend, kind, values):
    backend.execute(f"CREATE TABLE t (v {kind}, y VARCHAR(9))")
    backend.insert("t", [[value, f"k{n}"] for n, value in enumerate(values)] * 20)


def own_session(backend, *settings):
    db = nbsql.connect(backend.database)
    with db._backend.reading():
        for setting in settings:
            db._backend.execute(setting)
    return db


def make_views(model):
    for plan in PLANS:
        model.predict("t", plan=plan).to_view(plan)


@pytest.mark.engines("duckdb", "postgresql", "mariadb")
@pytest.mark.parametrize("is_old", [False, True], ids=["today", "first_release"])
def test_instants_are_the_same_in_every_time_zone(backend, is_old):
    kind, setting, trainers, readers = ZONES[backend.name]
    create(backend, kind, MOMENTS)
    train = "db.train('m', 't', target='y', categorical='v'); db.train('when', 't', target='v')"
    if is_old:
        in_first_release(backend, train, setting.format(trainers))
    else:
        with own_session(backend, setting.format(trainers)) as db:
            exec(train, {"db": db})
    # MySQL's first release stored no offset, so only the trainer's zone can tell.
    is_bound = is_old and backend.name in ("mariadb", "mysql")
    backend.execute(setting.format(readers))
    with own_session(backend, setting.format(trainers if is_bound else readers)) as db:
        model = db.model("m")
        assert model.evaluate("t").rows()[0]["accuracy"] == 1
        assert db.model("when").evaluate("t").rows()[0]["accuracy"] == 1
        fetched = model.predict("t").rows()
        assert {row["predicted_y"] == row["y"] for row in model.predict(fetched).rows()} == {True}
        make_views(model)
        for _ in ("as trained", "after an update"):
            assert [mistakes(backend, plan) for plan in PLANS] == [0, 0]
            assert mistakes(backend, f"({model.export_sql('t')}) AS exported") == 0
            model.update("t", batch=_)
        assert db.model("when").update("t").classes == db.model("when").rollback().classes
    assert backend.column("SELECT MAX(levels) FROM nbsql_features") == [3]


@pytest.mark.engines("spark")
def test_spark_instants_are_the_same_in_every_time_zone(backend, db):
    rows = ", ".join(f"(TIMESTAMP'{moment}', 'k{n}')" for n, moment in enumerate(MOMENTS * 9))
    backend.execute(
        f"CREATE TABLE t AS SELECT v, 'k' || CAST(substr(y, 2) AS INT) % 3 AS y "
        f"FROM VALUES {rows} AS r(v, y)"
    )
    model = db.train("m", "t", target="y", categorical="v")
    model.predict("t").to_view("scores")
    backend.execute("SET TIME ZONE 'Asia/Kolkata'")
    try:
        assert model.evaluate("t").rows()[0]["accuracy"] == 1
        assert mistakes(backend, "scores") == 0
    finally:
        backend.execute("RESET spark.sql.session.timeZone")


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ"])
@pytest.mark.parametrize("style", ["SQL, DMY", "Postgres, MDY", "German"])
def test_dates_are_the_same_in_every_date_style(backend, kind, style):
    create(backend, kind, ["2024-03-01 10:00", "2024-01-03 00:00", "2024-12-31 23:00", "infinity"])
    setting = f"SET DateStyle = '{style}'"
    setting += "; SET TimeZone = 'Asia/Kolkata'"  # whose IST is Israel's to a cast
    in_first_release(backend, "db.train('old', 't', target='y', categorical='v')", setting)
    backend.execute("SET DateStyle = 'SQL, MDY'; SET TimeZone = 'Asia/Tokyo'")
    with own_session(backend, setting) as db:
        for model in (db.model("old"), db.train("new", "t", target="y", categorical="v")):
            model.predict("t").to_view(model.name)
            assert mistakes(backend, model.name) == 0


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("kind", ["FLOAT8", "REAL", "NUMERIC"])
def test_floats_are_the_same_with_any_extra_float_digits(backend, db, kind):
    singles = [1 / 3, 0.1, 1e-5, 1e-4, 1234567.0, 123456.79, 3e20, 0.0]
    create(
        backend,
        kind,
        singles if kind == "REAL" else FRACTIONS[2:] if kind == "NUMERIC" else FRACTIONS,
    )
    model = db.train("m", "t", target="y", categorical="v")
    make_views(model)
    model.predict("t", reasons=1).to_view("reasons")
    reasons = set(backend.column("SELECT reason_1 FROM reasons"))
    for digits in (0, -3):
        backend.execute(f"SET extra_float_digits = {digits}")
        assert [mistakes(backend, plan) for plan in PLANS] == [0, 0]
        assert set(backend.column("SELECT reason_1 FROM reasons")) == reasons


@pytest.mark.engines("postgresql")
def test_a_view_fails_where_a_setting_would_change_a_rare_type(backend, db):
    backend.execute(
        "CREATE TABLE t AS SELECT n % 2 * INTERVAL '1 day' AS v, "
        "decode(n % 2 || '', 'escape') AS b, "
        "'k' || n % 2 AS y FROM generate_series(1, 40) n"
    )
    for column in "vb":
        db.train(column, "t", target="y", categorical=column).predict("t").to_view(f"by_{column}")
    backend.execute("SET IntervalStyle = iso_8601; SET bytea_output = escape")
    with pytest.raises(Exception, match="needs the setting IntervalStyle = postgres"):
        mistakes(backend, "by_v")
    assert backend.column("SELECT MIN(predicted_y_probability) FROM by_b")[0] > 0.9


@pytest.mark.engines("sqlite")
def test_fractions_are_the_same_in_another_version_of_sqlite(backend, db):
    with servers.needed("sqlite"):
        newer = servers.conda_program("sqlite", "sqlite3")

    def in_newer(sql):
        return subprocess.check_output([newer, backend.database, sql], text=True).strip()

    assert in_newer("SELECT quote(1.0 / 3)") != backend.column("SELECT quote(1.0 / 3)")[0]
    create(backend, "REAL", FRACTIONS)
    model = db.train("m", "t", target="y", categorical="v")
    make_views(model)
    db.train("back", "t", target="v").evaluate("t").to_view("quality")
    for source in (*PLANS, f"({model.export_sql('t')})"):
        assert in_newer(f"SELECT COUNT(*) FROM {source} WHERE predicted_y <> y") == "0"
    assert in_newer("SELECT accuracy FROM quality") == "1.0"

    in_newer(
        "UPDATE nbsql_value_counts SET level = quote(CAST(level AS REAL)) "
        "WHERE model = 'm' AND level LIKE '0.%'"
    )
    model.update("t")
    assert backend.column("SELECT MAX(levels) FROM nbsql_features") == [len(FRACTIONS)]


HOSTILE = [
    *(
        "default_order = 'DESC'",
        "default_null_order = 'NULLS FIRST'",
        "default_collation = 'nocase.noaccent'",
    ),
    *(
        "integer_division = true",
        "preserve_insertion_order = false",
        "ieee_floating_point_ops = false",
    ),
    "preserve_identifier_case = false",
]


def workflow(connection):
    """Every kind of answer, with levels, labels and models that differ only in their case."""
    db, found = nbsql.connect(connection), []
    Path("new.csv").write_text(
        "id,c,x,z,body\n" + "".join(f"{n},{'pP'[n % 2]},1,2,Aa\n" for n in range(9))
    )
    db.train("M", "t", target="y", features="x")
    for tune in (False, True):
        model = db.train("m", "t", target="y", binned="z", text="body", tune=tune, force=True)
        for plan in PLANS:
            found.append(by_id(model.predict("t", plan=plan, reasons=2).rows()))
        found.append(model.predict("new.csv", top=2).rows())
        found.append(model.explain("new.csv").rows())
        found.append(model.explain().rows())
        for by in ("summary", "class", "confusion", "threshold", "decile", "calibration"):
            found.append(model.evaluate("t", by=by).rows())
        found.append(model.evaluate(folds=2).rows())
        found.append(by_id(model.update("t").predict("t").rows()))
        found.append([{"version": each.version, "name": each.name} for each in db.models()])
    return [
        [{name.lower(): value for name, value in row.items()} for row in rows] for rows in found
    ]


def table_with_cases():
    connection = duckdb.connect()
    connection.execute("CREATE TABLE t (id INT, c TEXT, x DOUBLE, z INT, body TEXT, y TEXT)")
    rows = [
        [
            n,
            {"q": "P"}.get(c, c),
            x,
            n % 7 + ord(y),
            f"{'été' if y == 'A' or n % 9 == 0 else 'ete'} w{n % 5}",
            y,
        ]
        for n, c, x, y in mixed(150, "AaB")[1]
    ]
    connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", rows)
    return connection


def test_a_callers_duckdb_settings_change_nothing():
    expected, connection = workflow(table_with_cases()), table_with_cases()
    for setting in HOSTILE:
        connection.execute(f"SET {setting}")
    for found, wanted in zip(workflow(connection), expected, strict=True):
        assert_same_rows(found, wanted)


@pytest.mark.engines("duckdb")
def test_a_readers_duckdb_settings_change_nothing(backend):
    backend.create("t", {"v": "text", "y": "text"}, [["a", "k"], ["A", "K"], ["á", "l"]] * 20)
    in_first_release(backend, "for alpha in (99, 1): db.train('m', 't', target='y', alpha=alpha)")
    db = nbsql.connect(backend.connection)
    expected = db.model("m").predict("SELECT DISTINCT y COLLATE C AS id, v COLLATE C AS v FROM t")
    wanted = by_id(expected.rows())
    backend.connection.execute(";".join(f"SET GLOBAL {setting}" for setting in HOSTILE[:3]))
    assert_same_rows(
        by_id(
            nbsql.connect(backend.connection).model("m").predict(wanted, keep=["id", "v"]).rows()
        ),
        wanted,
    )
    backend.connection.execute("RESET default_collation")
    make_views(db.model("m"))
    backend.connection.execute(f"SET {HOSTILE[2]}")
    for plan in PLANS:
        assert backend.column(f"SELECT MIN(predicted_y_probability) FROM {plan}") == [
            pytest.approx(21 / 23)
        ]


def test_every_order_names_its_direction():
    """DuckDB's default_order would decide otherwise."""
    for path in (ROOT / "sql").rglob("*.sql"):
        if path.stem not in ("postgresql", "mysql", "sqlite", "spark"):
            text = re.sub(r"(?s)\{#.*?#\}", "", path.read_text())
            assert [
                each for each in re.findall(r"ORDER BY .*", text) if not re.search("ASC|DESC", each)
            ] == [], path


@pytest.mark.engines("duckdb", "sqlite", "mariadb", "spark")
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("text", "01234"), ("integer", 1234)),
        (("integer", 1234), ("text", "1,234")),
        (("double", 1.5), ("text", "low")),
    ],
    ids=["text_to_number", "code_to_text", "number_to_text"],
)
def test_a_view_fails_once_its_column_has_another_type(backend, db, old, new):
    other = {"text": "99", "integer": 99, "double": 99.5}[old[0]]
    backend.create("t", {"v": old[0], "y": "text"}, [[old[1], "a"], [other, "b"]] * 20)
    make_views(db.train("m", "t", target="y", categorical=[] if old[0] == "double" else "v"))
    assert [mistakes(backend, plan) for plan in PLANS] == [0, 0]
    backend.execute("DROP TABLE t")
    backend.create("t", {"v": new[0], "y": "text"}, [[new[1], "a"]])
    for plan in PLANS:
        with pytest.raises(Exception, match=r"column v has changed its type|Cannot up cast"):
            mistakes(backend, plan)


@pytest.mark.engines("duckdb", "sqlite", "mariadb")
def test_a_view_goes_on_where_the_new_type_reads_the_same(backend, db):
    backend.create(
        "t", {"v": "SMALLINT", "x": "integer", "y": "text"}, [[1, 1, "a"], [2, 9, "b"]] * 20
    )
    make_views(db.train("m", "t", target="y", categorical="v"))
    backend.execute("DROP TABLE t")
    backend.create("t", {"v": "integer", "x": "double", "y": "text"}, [[2, 8.5, "b"]])
    assert [mistakes(backend, plan) for plan in PLANS] == [0, 0]


@pytest.fixture
def over_a_file():
    connection = duckdb.connect()
    rows = [
        {"x": "a", "z": "b", "n": 1.5, "y": "yes"},
        {"x": "b", "z": "a", "n": 7.0, "y": "no"},
    ] * 9
    model = nbsql.connect(connection).train("m", rows, target="y")
    return connection, model


def test_a_view_finds_a_files_columns_by_name(over_a_file):
    connection, model = over_a_file
    Path("day_1.csv").write_text("Export\n\nid,x,z,n\n1,a,b,1.5\n2,b,a,\n")
    model.predict("day_*.csv").to_view("v")
    Path("day_1.csv").write_text("Export\n\nn,Z,new,id,x\nNA, b ,0,1,a\n,,,,\n7,a,0,2,b\n")
    Path("day_2.csv").write_text("Export\n\nx,n,id,Z,new\na,2.25,3,b,0\n")
    found = connection.execute("SELECT id, probability_yes FROM v ORDER BY id").fetchall()
    rows = [
        {"x": "a", "z": "b", "n": None},
        {"x": "b", "z": "a", "n": 7},
        {"x": "a", "z": "b", "n": 2.25},
    ]
    wanted = [row["probability_yes"] for row in model.predict(rows).rows()]
    assert [p for _, p in found] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("f.csv", "id,x,z,n\n1,a,b,1.5\n", "id,x,renamed,n\n1,a,b,1.5\n"),
        ("f.csv", "id,x,z,n\n1,a,b,1.5\n", 'id,x,z,n\n1,a,b,"1,5"\n'),
        ("f.csv", "id,x,z,n\n1,a,b,1.5\n", "id,x,z,n\n1,a,b,low\n"),
        ("f.csv", "id,x,z,n\n1,a,b,1.5\n", "id,x,z,n\n1.4,a,b,1.5\n"),
        ("f.csv", "id;x;z;n\n1;a;b;1,5\n", "id;x;z;n\n1;a;b;1.5\n"),
        ("f.json", '[{"x": "a", "z": "b", "n": 1}]', '[{"x": "a", "z": "b", "n": 1.4}]'),
        ("f.json", '[{"x": "01", "z": "b", "n": 1}]', '[{"x": 1, "z": "b", "n": 1}]'),
        ("f.json", '[{"x": "a", "z": "b", "n": 1}]', '[{"x": "a", "renamed": "b", "n": 1}]'),
    ],
)
def test_a_view_fails_on_a_file_that_it_would_misread(over_a_file, name, before, after):
    connection, model = over_a_file
    Path(name).write_text(before)
    model.predict(name).to_view("v")
    assert len(connection.execute("FROM v").fetchall()) == 1
    Path(name).write_text(after)
    with pytest.raises(
        duckdb.Error, match=r"make this view again|column.*named \"z\"|\"z\" not found"
    ):
        connection.execute("FROM v").fetchall()


def test_a_result_that_is_kept_reads_its_source_as_it_is_now(over_a_file):
    connection, model = over_a_file
    Path("f.csv").write_text("x,z,n\na,b,\n")
    connection.execute("CREATE TABLE f AS FROM 'f.csv'")
    results = [model.predict("f.csv"), model.predict("f")]
    Path("f.csv").write_text("z,x,n,extra\na,b,,1\n")
    connection.execute("CREATE OR REPLACE TABLE f AS FROM 'f.csv'")
    for result in results:
        assert [(row["predicted_y"], row["extra"]) for row in result.rows()] == [("no", 1)]


@pytest.mark.engines("sqlite", "postgresql", "mariadb")
def test_instants_from_a_frame_are_the_same_in_every_zone(db):
    noon = datetime.datetime(2024, 3, 1, 12, tzinfo=datetime.UTC)
    rows = [{"v": noon + datetime.timedelta(hours=n % 2), "y": f"k{n % 2}"} for n in range(40)]
    model = db.train("m", rows, target="y", categorical="v")
    texts = [{"v": "2024-03-01 17:30:00+05:30"}, {"v": "2024-03-01 08:00:00-05"}]
    assert [row["predicted_y_probability"] > 0.9 for row in model.predict(texts).rows()] == [
        True
    ] * 2


def test_an_export_fails_where_numbers_have_replaced_its_codes(backend, memory):
    rows = [{"zip": "01234", "y": "a"}, {"zip": "99", "y": "b"}] * 9
    sql = memory.train("m", rows, target="y").export_sql("t", dialect=backend.name)
    backend.create("t", {"zip": "text"}, [["01234"]])
    assert backend.query(sql)[0]["probability_a"] > 0.9
    backend.execute("DROP TABLE t")
    backend.create("t", {"zip": "integer"}, [[1234]])
    with pytest.raises(Exception, match="column zip has changed its type"):
        backend.query(sql)
