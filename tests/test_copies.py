"""Work in a copy of a database or a folder stays in the copy."""

import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest
import sqlalchemy as sa

import nbsql
from tests.support import servers
from tests.support.release import in_first_release
from tests.support.samples import mixed

FLIP = "UPDATE {}t SET y = CASE y WHEN 'A' THEN 'B' ELSE 'A' END"
MAKERS = pytest.mark.parametrize("is_old", [False, True], ids=["today", "first_release"])


def make(backend, is_old, code):
    if is_old:
        in_first_release(backend, code)
    else:
        with nbsql.connect(backend.database) as db:
            exec(code, {"db": db})


def restored(backend):
    """The name of a schema into which the backend's own has been dumped and restored."""
    url, copy = sa.make_url(backend.url), f"{backend.schema}_copy"
    if backend.name == "postgresql":
        login = ["-h", url.host, "-p", str(url.port), "-U", url.username, url.database]
        dump = subprocess.check_output(
            [servers.program("pg_dump"), "-n", backend.schema, *login], text=True
        )
        rename = "ALTER SCHEMA {} RENAME TO {};\n".format
        dump = rename(backend.schema, "aside") + dump + rename(backend.schema, copy)
        command, dump = [servers.program("psql"), *login], dump + rename("aside", backend.schema)
    else:
        login = ["--no-defaults", "-h", url.host, "-P", str(url.port), "-u", url.username]
        dump = subprocess.check_output(
            [servers.program("mariadb-dump"), *login, backend.schema], text=True
        )
        backend.execute(f"CREATE SCHEMA {copy}")
        command = [servers.program("mariadb"), *login, copy]
    subprocess.run(command, input=dump, text=True, check=True, capture_output=True)
    return copy


@pytest.mark.engines("postgresql", "mariadb")
@MAKERS
def test_a_schema_that_is_restored_under_another_name(backend, is_old):
    if backend.name == "mysql":
        pytest.skip("conda-forge's server comes without mysqldump")
    backend.create("t", *mixed(60))
    outside = f"{backend.schema}_reports"
    backend.execute(f"CREATE SCHEMA {outside}")
    make(
        backend,
        is_old,
        f"r = db.train('m', 't', target='y').predict('t')\n"
        f"r.to_view('v')\nr.to_view('{outside}.v')",
    )
    copy = restored(backend)

    def mean(schema):
        return backend.column(f"SELECT AVG({backend.quote('probability_A')}) FROM {schema}.v")[0]

    before = mean(backend.schema)
    backend.execute(FLIP.format(f"{copy}."))
    with nbsql.connect(backend.database, schema=copy) as db:
        model = db.model("m").retrain()
        assert (model.version, model.summary()["views"]) == (2, "v")
        assert mean(copy) == pytest.approx(1 - before)
        db.drop("m")
    with pytest.raises(Exception, match="exist"):
        mean(copy)
    assert [mean(backend.schema), mean(outside)] == pytest.approx([before] * 2)
    with nbsql.connect(backend.database) as db:
        assert db.model("m").summary()["views"] == "v, v"


@pytest.mark.engines("duckdb")
@MAKERS
def test_a_copy_that_is_attached_beside_its_original(backend, is_old):
    backend.create("t", *mixed(60))
    make(backend, is_old, "db.train('m', 't', target='y').predict('t').to_view('v')")
    with backend.released():
        shutil.copy(backend.database, "copy.duckdb")
    connection = backend.connection
    connection.execute(f"ATTACH 'copy.duckdb' AS other; {FLIP.format('other.')}")
    means = "SELECT (SELECT AVG(probability_A) FROM v), (SELECT AVG(probability_A) FROM other.v)"
    before, _ = connection.execute(means).fetchone()
    with nbsql.connect(connection, schema="other") as db:
        db.model("m").retrain()
        assert connection.execute(means).fetchone() == pytest.approx((before, 1 - before))
        db.drop("m")
    assert connection.execute("SELECT COUNT(*) FROM v").fetchone() == (60,)


@pytest.mark.engines("duckdb", "sqlite")
@MAKERS
def test_a_folder_that_is_copied_with_its_files(backend, is_old, tmp_path_factory):
    Path("data").mkdir()
    Path("data/t.csv").write_text("c,y\np,A\nq,B\n")
    view = ".predict('data/t.csv').to_view('v')" * (backend.name == "duckdb")
    make(backend, is_old, f"db.train('m', 'data/t.csv', target='y'){view}")
    copy, alone = tmp_path_factory.mktemp("copy") / "project", tmp_path_factory.mktemp("alone")
    with backend.released():
        shutil.copytree(".", copy)
        shutil.copy(backend.database, alone)
    (copy / "data/t.csv").write_text("c,y\np,A\nq,B\nr,C\n")
    name = Path(backend.database).name
    for folder, classes in ((copy, "ABC"), (alone, "AB"), (Path.cwd(), "AB")):
        with nbsql.connect(folder / name) as db:
            assert db.model("m").retrain().classes == [*classes]
        if view:
            with duckdb.connect(folder / name) as connection:
                assert len(connection.execute("FROM v").fetchall()) == len(classes)
