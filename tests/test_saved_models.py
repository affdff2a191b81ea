"""A saved model is the same model on any engine, and a bad file changes nothing."""

import datetime
import json
from pathlib import Path

import pytest

import nbsql
from nbsql.publish import saved
from tests.support.samples import ROOT, as_dicts, assert_same_rows, by_id, mixed

STORES = ROOT / "tests" / "stores"


def varied(count, first_id=0, labels="ABC"):
    return [
        {"id": n, "c": c, "x": x, "z": n % 7, "w": 0.5 + n % 3, "flag": n % 2 == 0}
        | {"rate": [1e-7, 0.1, 2.5e20, 3.0][n % 4], "day": datetime.date(2027, 1, 1 + n % 3)}
        | {"odd": ["it's", 'a "b"\\', "é\n🙂", ""][n % 4], "y": labels["ABC".index(y)]}
        for n, c, x, y in mixed(count, "ABC", first_id=first_id)[1]
    ]


def scores(model, rows):
    return [list(row.values())[2:] for row in by_id(model.predict(rows, keep="id").rows())]


@pytest.mark.parametrize(
    "options",
    [{"binned": "z", "weight": "w", "variance": "sample", "priors": "uniform"}, {"tune": True}],
    ids=["plain", "tuned"],
)
def test_it_goes_to_an_engine_and_back(db, memory, options):
    rows, more = varied(200), varied(30, first_id=500)
    model = memory.train("m", rows, target="y", categorical=["rate", "day"], **options)
    model.save("there.json")
    loaded = db.load("there.json", name="copy")
    assert loaded.features == model.features and loaded.classes == model.classes
    assert_same_rows(scores(loaded, rows), scores(model, rows))
    for each in (model, loaded):
        each.update(more, batch="more").forget(more[:3])
    loaded.save("back.json")
    back = memory.load("back.json")
    assert back.name == "copy"
    assert_same_rows(scores(back, rows), scores(model, rows))
    assert "applied already" in back.update(more, batch="more").notes[0]
    with pytest.raises(nbsql.NbsqlError, match="with other rows"):
        back.update(more[1:], batch="more")


@pytest.mark.slow_on_spark
@pytest.mark.parametrize(
    "labels",
    [
        [1, 2, 2**40],
        [True, False, False],
        [0.5, 1e-7, 3.0],
        [datetime.date(2027, 1, d) for d in (1, 2, 3)],
    ],
    ids=lambda labels: type(labels[0]).__name__,
)
def test_labels_keep_their_type(db, memory, labels):
    rows = varied(60, labels=labels)
    memory.train("m", rows, target="y").save("m.json")
    loaded, native = db.load("m.json"), db.train("native", rows, target="y")
    assert loaded.classes == native.classes
    assert_same_rows(loaded.evaluate(rows).rows(), native.evaluate(rows).rows())
    assert len(loaded.update(rows[:9]).classes) == len(native.classes)


@pytest.mark.slow_on_spark
def test_loading_switches_the_views_and_can_be_rolled_back(backend, db, memory):
    model = db.train("m", backend.create("t", *mixed(40)), target="y")
    model.predict("t", keep="id").to_view("scores")
    developed = memory.train("m", as_dicts(*mixed(300, "ABC")), target="y")
    developed.save("m.json")
    loaded = db.load("m.json")
    expected = developed.predict(as_dicts(*mixed(40)), keep="id").rows()
    assert_same_rows(by_id(backend.query("SELECT * FROM scores")), expected)
    assert [(v["version"], v["action"]) for v in loaded.versions()] == [(2, "load"), (1, "train")]
    with pytest.raises(nbsql.NbsqlError, match="loaded from a file, which holds no source"):
        loaded.retrain()
    assert loaded.rollback().classes == ["A", "B"]


@pytest.mark.slow_on_spark
def test_a_text_model_needs_an_engine_that_splits_words(backend, db, memory):
    rows = [{"id": n, "body": f"word{n % 5} {y * 2}", "y": y} for n, _, _, y in mixed(50)[1]]
    model = memory.train("m", rows, target="y", text="body", text_model="bernoulli")
    model.save("m.json")
    if backend.name in ("duckdb", "postgresql", "spark"):
        assert_same_rows(scores(db.load("m.json"), rows), scores(model, rows))
    else:
        with pytest.raises(nbsql.NbsqlError, match="cannot split text"):
            db.load("m.json")


@pytest.mark.engines("duckdb")
def test_the_file_holds_no_source_and_no_digest_of_forgotten_rows(backend, db):
    backend.create("private", *mixed(40))
    model = db.train("m", "SELECT * FROM private WHERE c <> 'hunter2'", target="y")
    model.forget("SELECT * FROM private WHERE c = 'p' ORDER BY id LIMIT 1", batch="b").save(
        "m.json"
    )
    text = Path("m.json").read_text()
    (kept,) = backend.query("SELECT * FROM nbsql_forgotten")
    (last,) = backend.column("SELECT last_batch FROM nbsql_models")
    secrets = ("private", "hunter2", "SELECT", kept["salt"], str(kept["values_digest"]), last)
    assert [each for each in secrets if each in text] == []


@pytest.mark.engines("duckdb")
def test_saving_overwrites_only_this_models_file(backend, db):
    first, second = (db.train(name, as_dicts(*mixed(20)), target="y") for name in "ab")
    first.save("m.json")
    first.save("m.json")
    with pytest.raises(nbsql.NbsqlError, match='does not hold model "b"'):
        second.save("m.json")
    with pytest.raises(nbsql.NbsqlError, match="Choose another name"):
        second.save(backend.database, replace=True)
    second.save("m.json", replace=True)
    assert db.load("m.json").name == "b"


def edited(change):
    def edit(text):
        content = json.loads(text)
        change(content["model"])
        return json.dumps(content | {"sha256": saved.checksum(content["model"])})

    return edit


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: "[1]", "is no saved model"),
        (lambda text: text.replace('"p"', '"P"'), "damaged or was edited"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "newer release"),
        (edited(lambda m: m["label"].update(type="TEXT); DROP TABLE t; --")), "damaged"),
        (edited(lambda m: m["features"][0].update(id="1; --")), "damaged"),
        (edited(lambda m: m["features"][0].update(kind="pictures")), "Upgrade nbsql"),
        (edited(lambda m: m["options"].update(alpha=-1)), "damaged"),
        (edited(lambda m: m["value_counts"][0].__setitem__(1, 99)), "damaged"),
        (edited(lambda m: m["numeric_stats"][0].__setitem__(4, float("nan"))), "damaged"),
        (edited(lambda m: m.pop("classes")), "damaged"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(memory, spoil, message):
    memory.train("m", as_dicts(*mixed(40)), target="y").save("m.json")
    Path("m.json").write_text(spoil(Path("m.json").read_text()))
    with pytest.raises(nbsql.NbsqlError, match=message):
        memory.load("m.json")
    assert len(memory.model("m").versions()) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editor_may_lay_the_file_out_anew(memory, encoding):
    memory.train("m", varied(40), target="y").save("m.json")
    text = json.dumps(json.loads(Path("m.json").read_bytes()), indent=2, sort_keys=True)
    Path("m.json").write_text(text, encoding, newline="\r\n")
    assert memory.load("m.json").version == 2


@pytest.mark.parametrize("number", range(1, saved.FORMAT_VERSION + 1))
def test_a_file_of_each_format_loads(db, number):
    expected = json.loads((STORES / f"saved_{number}" / "expected.json").read_bytes())
    model = db.load(STORES / f"saved_{number}" / "model.json")
    assert_same_rows(by_id(model.predict(expected["rows"], keep="id").rows()), expected["scores"])


def test_forgettings_are_not_mistaken_after_loading(memory):
    rows = as_dicts(*mixed(40))
    memory.train("m", rows, target="y").forget(rows[:5], batch="b").save("m.json")
    loaded = memory.load("m.json")
    assert any("saved before a forget" in note for note in loaded.notes)
    with pytest.raises(nbsql.NbsqlError, match="before it was saved"):
        loaded.forget(rows[5:10], batch="b")
