"""A new version that looks broken is refused, and an ordinary one never is."""

import datetime
import random

import pytest

import nbsql
from tests.support.samples import as_dicts, mixed

pytestmark = pytest.mark.slow_on_spark
COLUMNS = {"id": "integer", "c": "text", "x": "double", "y": "text"}


def telling(count, seed=0):
    generator = random.Random(seed)
    labels = generator.choices("ABC", [60, 37, 3], k=count)
    return [
        [n, y.lower() if generator.random() < 0.7 else "p", generator.gauss(2 * (y == "A"), 1), y]
        for n, y in enumerate(labels)
    ]


def shuffled(rows):
    labels = random.Random(1).sample([row[3] for row in rows], len(rows))
    return [[*row[:3], y] for row, y in zip(rows, labels, strict=True)]


BROKEN = {
    "The rows fall from 600 to 290": lambda rows: rows[:290],
    r'class "C" had \d.\d% of the rows': lambda rows: [r for r in rows if r[3] != "C"],
    '"x" was missing in 0% of the rows, and is in 80%': lambda rows: [
        [n, c, None if n % 5 else x, y] for n, c, x, y in rows
    ],
    '"c" was missing in 0% of the rows, and is in 100%': lambda rows: [
        [n, None, x, y] for n, _, x, y in rows
    ],
    'In "c", 100% of the values are new levels': lambda rows: [
        [n, c.upper(), x, y] for n, c, x, y in rows
    ],
    r'features tell \d% as much about "y"': shuffled,
}


def stored(backend):
    names = ("models", "class_counts", "value_counts", "log_priors")
    return [backend.column(f"SELECT COUNT(*) FROM nbsql_{name}") for name in names]


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_version_is_refused_with_its_figures(backend, db, message):
    rows = telling(600)
    model = db.train("m", backend.create("t", COLUMNS, rows), target="y")
    before = stored(backend)
    with pytest.raises(nbsql.RefusedError, match=message):
        model.retrain(backend.create("u", COLUMNS, BROKEN[message](rows)))
    assert stored(backend) == before and db.model("m").version == 1
    assert model.retrain("u", force=True).version == 2


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("options", [{}, {"tune": True}, {"binned": "x"}], ids=str)
@pytest.mark.parametrize("message", BROKEN)
def test_train_on_the_same_source_has_the_same_checks(backend, db, message, options):
    rows = telling(600)
    db.train("m", backend.create("t", COLUMNS, rows), target="y", **options)
    backend.execute("DELETE FROM t")
    backend.insert("t", BROKEN[message](rows))
    with pytest.raises(nbsql.RefusedError, match=message):
        db.train("m", "t", target="y", **options)
    assert db.train("m", "SELECT * FROM t", target="y", **options).version == 2


def test_a_small_model_and_another_frame_are_not_checked(memory):
    rows = as_dicts(COLUMNS, telling(600))
    assert memory.train("small", rows[:99], target="y").retrain(rows[:20]).version == 2
    memory.train("m", rows, target="y")
    assert memory.train("m", rows[:200], target="y").version == 2
    with pytest.raises(nbsql.RefusedError):
        memory.model("m").retrain(rows[:20])


def test_what_was_always_new_or_half_missing_may_be_so_again(memory):
    def night(first, missing):
        return [
            {"day": datetime.date(2027, 1, first + n % 3), "user": f"u{first}-{n}", "y": y}
            | {"x": None if n % 100 < missing else x, "shop": f"s{n // 6}"}
            for n, _, x, y in telling(first * 900)
        ]

    model = memory.train("m", night(1, 48), target="y", categorical=["day", "user", "shop"])
    assert model.retrain(night(4, 53)).version == 2


def test_a_text_that_is_emptied_or_replaced_is_refused(memory):
    def texts(word, every=1):
        return [
            {"body": None if n % every else f"{word}{c} {word}{n % 7} {word}s", "y": y}
            for n, c, _, y in telling(400)
        ]

    model = memory.train("m", texts("old"), target="y", text="body")
    with pytest.raises(nbsql.RefusedError, match=r"had 3\.0 words in a row on average, and has 0"):
        model.retrain(texts("old", every=4))
    with pytest.raises(nbsql.RefusedError, match="100% of the words are new"):
        model.retrain(texts("new"))


def test_a_tuned_model_may_be_replaced_by_a_plain_one_with_a_note(backend, db):
    # Only bins see that both tails belong to one class.
    generator = random.Random(0)
    rows = [[x := generator.gauss(0, 1), "A" if abs(x) > 0.7 else "B"] for _ in range(500)]
    db.train("m", backend.create("t", {"x": "double", "y": "text"}, rows), target="y", tune=True)
    model = db.train("m", "t", target="y")
    assert "a plain model in place of a tuned one" in model.notes[-1]
    assert [each["tuned"] for each in model.versions()] == [False, True]


def test_validation_refuses_a_higher_log_loss(backend, db):
    rows = telling(600)
    model = db.train("m", backend.create("t", COLUMNS, rows), target="y")
    backend.create("held_out", COLUMNS, [*telling(300, seed=1), [0, "p", 0.0, "unknown"]])
    swapped = [[*row[:3], {"A": "B", "B": "A"}.get(row[3], "C")] for row in rows]
    before, loss = stored(backend), model.evaluate("held_out").rows()[0]["log_loss"]
    with pytest.raises(nbsql.RefusedError, match=f"301 validation rows.* from {loss:.3g} to"):
        model.retrain(backend.create("u", COLUMNS, swapped), validate="held_out")
    assert stored(backend) == before
    with pytest.raises(nbsql.NbsqlError, match="no row with a label"):
        model.retrain("u", validate="SELECT * FROM held_out WHERE id < 0")
    with pytest.raises(nbsql.NbsqlError, match="Check their spelling"):
        model.retrain("u", validate="SELECT c, x, LOWER(y) AS y FROM held_out")
    fresh = as_dicts(COLUMNS, telling(700, seed=2))
    assert model.retrain(fresh, validate="held_out").version == 2


def test_ten_versions_are_kept_and_any_can_come_back(backend, db):
    backend.create("t", *mixed(60))
    model = db.train("m", "SELECT * FROM t WHERE id < 30", target="y")
    model.predict("t", keep="id").to_view("scores")
    for last in range(31, 43):
        model.retrain(f"SELECT * FROM t WHERE id < {last}")
        if last == 35:
            sixth = backend.query("SELECT * FROM scores WHERE id = 1")
    versions = model.versions()
    assert [each["version"] for each in versions] == list(range(13, 3, -1))
    assert versions[0] | {"trained_at": ""} == {
        **{"version": 13, "current": True, "action": "train"},
        **{"trained_at": "", "row_count": 42, "tuned": False},
    }
    for table in ("models", "class_counts", "value_counts", "numeric_stats", "log_likelihoods"):
        assert backend.column(f"SELECT COUNT(DISTINCT version_id) FROM nbsql_{table}") == [10]

    assert model.rollback(to=6).version == 6
    assert backend.query("SELECT * FROM scores WHERE id = 1") == sixth
    for notes in (model.notes, db.model("m").notes):
        assert notes[-1].startswith("Rolled back from version 13 to version 6")
        assert "rows 42 to 35" in notes[-1] and "replaces" not in " ".join(notes)
    assert [each["version"] for each in model.versions() if each["current"]] == [6]
    assert "Nothing changed" in model.rollback(to=6).notes[0]
    with pytest.raises(nbsql.NbsqlError, match=r"no version 2\. Those that it keeps are 4, 5"):
        model.rollback(to=2)
    assert model.rollback().version == 13


def nights(rows, target, count, seed):
    """Growth, resampling with and without replacement, and a rare class that comes and goes."""
    generator = random.Random(seed)
    rows = generator.sample(rows, len(rows))
    for night in range(count):
        size = round(len(rows) * (0.7 + 0.3 * night / count))
        some = generator.choice(
            [rows[:size], generator.sample(rows, size), generator.choices(rows, k=size)]
        )
        rare = generator.sample(some, min(size // 150, 3) * generator.randrange(2))
        yield some + [row | {target: "rare"} for row in rare]


def test_ordinary_nights_pass(memory):
    rows = as_dicts(COLUMNS, telling(500))
    model = memory.train("m", rows, target="y")
    for night in nights(rows, "y", 25, seed=0):
        model.retrain(night)
    assert model.version > 20
