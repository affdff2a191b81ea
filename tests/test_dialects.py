"""Each dialect has the macros that default.sql declares, and needs no driver."""

import re
import sys

import pytest

from nbsql.dialects import NAMES, dialect_named
from tests.support.processes import finished
from tests.support.samples import ROOT

# Why a dialect does without a macro that default.sql leaves to it.
EXCUSES = {
    "split_words": lambda dialect: not dialect.tokenizes,
    "level_map": lambda dialect: dialect.max_lookup_joins is None,
    "struct": lambda dialect: dialect.max_lookup_joins is None,
    "fenced": lambda dialect: "UNION" not in dialect.fence("SELECT 1 FROM t\n"),
    **dict.fromkeys(
        ["join_phantoms", "phantom", "seldom_expected", "integer_hash"],
        lambda dialect: dialect.ranks_rows_by != "lateral",
    ),
}


def declared(dialect):
    module = dialect.templates.module("dialects/default")
    return {name: each for name, each in vars(module).items() if name[0] != "_"}


@pytest.mark.parametrize("name", NAMES)
def test_a_dialect_fills_in_the_declared_macros(name):
    dialect = dialect_named(name)
    for macro, usual in declared(dialect).items():
        own = getattr(dialect.sql, macro)
        assert own is not None or EXCUSES[macro](dialect), macro
        if callable(usual):
            assert own.arguments == usual.arguments, macro


def test_shared_templates_use_only_declared_macros():
    known = declared(dialect_named("sqlite"))
    for path in (ROOT / "sql").rglob("*.sql"):
        if path.parent.name not in ("dialects", "backends") or path.stem == "default":
            used = set(re.findall(r"(?<![\w.])sql\.(\w+)", path.read_text()))
            assert used <= set(known), path


def test_dialects_import_no_driver():
    script = (
        "import sys; from nbsql.dialects import NAMES, dialect_named\n"
        "[dialect_named(name).sql for name in NAMES]\n"
        "print({'duckdb', 'sqlalchemy', 'psycopg', 'pymysql', 'pyspark'} & set(sys.modules))"
    )
    assert finished(sys.executable, "-c", script).stdout == "set()\n"
