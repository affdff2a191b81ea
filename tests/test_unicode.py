"""Any text stays data: in names, levels and labels, on every engine and in exported SQL."""

import itertools

import jinja2
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.support.oracle import Oracle
from tests.support.samples import as_dicts, by_id

FRAGMENTS = ["'", '"', "`", "\\", "%", "%s", ":a", "?", "${x}", "{{", "{#", "--", "/*", ";", "\n"]
FRAGMENTS += ["$1", "{0}", " ", ".", "NULL", "SELECT", "'); DROP TABLE t; --", "é", "雨", "İ"]
_numbers = itertools.count()


def texts(highest=None, parts=4):
    # PostgreSQL has no NUL character.
    any_text = st.text(
        st.characters(codec="utf-8", min_codepoint=1, max_codepoint=highest), max_size=3
    )
    return st.lists(st.sampled_from(FRAGMENTS) | any_text, min_size=1, max_size=parts).map("".join)


def check(backend, db, table, column, name, levels, labels):
    # A name ends in a number, since not every engine takes an empty one or a space at its end.
    table, column, name = (f"{each}{next(_numbers)}" for each in (table, column, name))
    if backend.name == "spark":  # its catalog takes only letters, digits and underscores
        table = f"t{next(_numbers)}"
    columns = {"id": "integer", column: "text", "y": "text"}
    rows = [[n, levels[n % 3], labels[n * n % 5 % 2]] for n in range(9)]
    backend.create(table, columns, rows)
    source = '"' + table.replace('"', '""') + '"'
    model = db.train(name, source, target="y", categorical=[column])
    assert (db.model(name).classes, model.features) == (sorted(labels), {column: "categorical"})

    dicts = as_dicts(columns, rows)
    oracle, view = Oracle(dicts, "y", model.features), f"v{next(_numbers)}"
    model.predict(source, reasons=1).to_view(view)
    exported = model.export_sql(source)
    for select in (f"SELECT * FROM {view}", exported):
        for got, row in zip(by_id(backend.query(select)), dicts, strict=True):
            assert ([*got.values()][1], got["predicted_y"]) == (row[column], oracle.label(row))
            assert got["predicted_y_probability"] == pytest.approx(max(oracle.probabilities(row)))
            assert got.get("reason_1") in (None, f"{column} = {row[column]}")
    if "{" not in table + column:
        assert jinja2.Template(exported).render().split() == exported.split()


def test_any_text_stays_data(backend, db):
    names = texts(0xFFFF, parts=2)  # MySQL takes no others in a name

    @settings(
        max_examples=3 if backend.name == "spark" else 20,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(
        names,
        names,
        texts(),
        st.lists(texts(), min_size=3, max_size=3, unique=True),
        st.lists(texts().filter(str.strip), min_size=2, max_size=2, unique=True),
    )
    def run(table, column, name, levels, labels):
        check(backend, db, table, column, name, levels, labels)

    run()
