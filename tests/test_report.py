"""The report shows the figures that evaluate() gives, and any data as text."""

import logging
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import TreeBuilder, tostring

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from sklearn import metrics

import nbsql
from nbsql.api import demo
from nbsql.cli.report import report as command
from tests.support.samples import as_dicts, mixed, probabilities

AWKWARD = ["<script>document.title=1</script>", '"><img src=x>', "$x^$", "_hidden", "雨天 &amp;"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.builder = TreeBuilder()
        self.feed(text)
        self.root = self.builder.close()

    def handle_starttag(self, tag, attributes):
        self.builder.start(tag, dict(attributes))
        if tag == "meta":
            self.builder.end(tag)

    def handle_endtag(self, tag):
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)

    def by_id(self, name):
        return self.root.find(f".//*[@id='{name}']")

    @property
    def features(self):
        cards = [e for e in self.root.iter("section") if "feature" in e.get("class").split()]
        return {text(card.find("h3/bdi")): card for card in cards}


def text(element):
    return " ".join("".join(element.itertext()).split())


def cells(element):
    """A table's rows, less its heading."""
    return [[text(cell) for cell in row] for row in element.iter("tr")][1:]


def reported(model, source=None):
    model.report("report.html", source)
    return Page(Path("report.html").read_text("utf-8"))


def awkward_rows():
    pairs = [(AWKWARD[n % 5], AWKWARD[n % 5 if n % 3 else 0]) for n in range(60)]
    return [{AWKWARD[0]: c, "$n$": n / 7, "y": y} for n, (y, c) in enumerate(pairs)]


def check_figures(page, model, source):
    (summary,) = model.evaluate(source).rows()
    assert f"{summary['accuracy']:.1%} baseline {summary['baseline_accuracy']:.1%}" in text(
        page.by_id("accuracy")
    )
    for name in ("roc_auc", "macro_f1", "log_loss", "brier"):
        assert text(page.by_id(name).find("strong")) == f"{summary[name]:.3f}"
    assert len(page.root.findall(".//figure/svg")) == 3


def test_a_report_on_each_engine(backend, db, memory):
    columns, rows = mixed(90, "ABC")
    table = columns | {"b": "double"}, [[*row, row[0] % 2 * 1.5] for row in rows]
    backend.create("t", *table)
    model = db.train("m", "t", target="y", binned="b")
    before = backend.tables()
    page = reported(model, "t")
    assert backend.tables() == before
    dicts = as_dicts(*table)
    twin = memory.train("m", dicts, target="y", binned="b")
    check_figures(page, twin, dicts)

    found = Counter((row["y"], row["predicted_y"]) for row in twin.predict(dicts).rows())
    shown = [[int(cell.split()[0]) for cell in row[1:]] for row in cells(page.by_id("confusion"))]
    assert shown == [[found[actual, predicted] for predicted in "ABC"] for actual in "ABC"]
    levels = {k: [c for _, c, _, y in rows if y == k and c] for k in "ABC"}
    assert sorted(cells(page.features["c"])) == [
        [c, *(f"{levels[k].count(c) / len(levels[k]):.1%}" for k in "ABC")] for c in "pqr"
    ]
    assert [row[0] for row in cells(page.features["b"])] == ["up to 0", "over 0"]
    xs = [x for _, _, x, y in rows if y == "C" and x is not None]
    assert f"C {statistics.mean(xs):.4g} ± {statistics.pstdev(xs):.4g}" in text(page.features["x"])


@pytest.mark.slow_on_spark
@pytest.mark.parametrize("classes", [2, 77])
def test_without_a_source_it_cross_validates_once(backend, db, classes, caplog):
    backend.create("t", *mixed(400, [f"k{n}" for n in range(classes)]))
    model = db.train("m", "t", target="y")
    with caplog.at_level(logging.DEBUG, "nbsql"):
        page = reported(model)
    assert sum("nbsql_predictions AS" in sql for sql in caplog.messages) == 5
    check_figures(page, model, None)
    assert cells(page.by_id("classes")) == [
        [r["class"], str(r["support"]), *(f"{r[n]:.1%}" for n in shares), f"{r['f1']:.3f}"]
        for shares in [("precision", "recall")]
        for r in model.evaluate(by="class").rows()
    ]


def test_baselines_and_the_roc_curve_are_scikit_learns(memory):
    rows = as_dicts(*mixed(600, "AAB"))
    model = memory.train("m", rows, target="y")
    page, y = reported(model, rows), [row["y"] for row in rows]
    shares = [[y.count(k) / len(y) for k in "AB"]] * len(y)
    for name, wanted in {
        "macro_f1": metrics.f1_score(y, ["A"] * len(y), average="macro"),
        "log_loss": metrics.log_loss(y, shares),
        "brier": metrics.brier_score_loss(y, [b for _, b in shares], pos_label="B"),
    }.items():
        assert f"baseline {wanted:.3f} better" in text(page.by_id(name))

    paths = page.root.find(".//figure/svg").iter("path")
    drawn = next(path.get("d") for path in paths if "#e69f00" in path.get("style", ""))
    points = np.array(re.findall(r"[\d.]+", drawn), dtype=float).reshape(-1, 2)
    false, true = ((points - points[0]) / (points[-1] - points[0])).T
    scores = [probabilities(row)[1] for row in model.predict(rows).rows()]
    assert np.trapezoid(true, false) == pytest.approx(metrics.roc_auc_score(y, scores), abs=0.003)


def test_a_model_from_a_frame_gets_what_needs_no_source(memory):
    holding = memory.train("m", as_dicts(*mixed(30)), target="y")
    assert reported(holding).by_id("roc_auc") is not None
    page = reported(memory.model("m"))
    assert re.search("data in memory.*give the report a source", text(page.by_id("unmeasured")))
    assert set(page.features) == {"c", "x"}


def test_one_class_constants_and_rows_without_labels(memory):
    rows = [{"x": 2.5, "huge": n * 1e90, "empty": None, "y": "only"} for n in range(5)]
    model = memory.train("m", rows, target="y", numeric=["x", "huge", "empty"])
    page = reported(model, rows)
    assert text(page.by_id("roc_auc").find("strong")) == "n/a"
    assert "2.5 ± 0" in text(page.features["x"])
    assert "no values" in text(page.features["empty"])
    page = reported(model, [*rows, rows[0] | {"y": "new"}, rows[0] | {"y": None}])
    assert [row[:2] for row in cells(page.by_id("classes"))] == [["only", "5"], ["new", "1"]]
    assert "Left out 1 row" in text(page.root)
    assert "no row with a label" in text(reported(model, [rows[0] | {"y": " "}]).root)


def test_many_features_levels_and_bins_keep_the_page_small(memory):
    columns = ", ".join(f"(range + {n}) % 7 AS c{n}" for n in range(200))
    source = f"SELECT 'v' || range AS id, range AS b, {columns}, range % 2 AS y FROM range(3000)"
    levels = ["id", *(f"c{n}" for n in range(200))]
    model = memory.train("m", source, target="y", categorical=levels, binned="b", bins=100)
    features = reported(model, f"{source} WHERE false").features
    assert len(features) == 202
    assert "2,988 rarer levels" in text(features["id"])
    assert cells(features["b"])[::11] == [
        ["up to 269", "9.0%", "9.0%"],
        ["over 2,969", *["1.0%"] * 2],
    ]
    assert Path("report.html").stat().st_size < 1_000_000


@pytest.mark.engines("duckdb", "postgresql")
def test_text_shows_the_words_of_each_class(backend, db):
    rows = [["the prize, the prize, win", "spam"], ["the lunch at the usual lunch place", "ham"]]
    backend.create("t", {"body": "text", "y": "text"}, rows)
    words = reported(db.train("m", "t", target="y", text="body"), "t").features["body"]
    ham, spam = ([text(cell) for cell in row] for row in words.iter("tr"))
    assert (ham, spam) == (["ham", "lunch at place usual"], ["spam", "prize win the"])


def test_a_tuned_model_shows_its_pairs(memory):
    rows = [{"a": f"a{n % 2}", "b": n // 2 % 2 + 0.5, "y": (n + n // 2) % 2} for n in range(400)]
    features = reported(memory.train("m", rows, target="y", tune=True)).features
    assert ["a0 & up to 1", "50.0%", "0.0%"] in cells(features["a & b"])


def test_the_command_overwrites_only_its_own_file():
    Path("rows.csv").write_text("c;y\n" + "p;A\nq;B\n" * 5)
    with nbsql.connect("nbsql.duckdb") as db:
        db.train("m", "rows.csv", target="y")
        with pytest.raises(nbsql.NbsqlError, match=r"End its name in \.html"):
            db.model("m").report("rows.csv", replace=True)

    def run(*arguments):
        return CliRunner().invoke(command, ["m", *arguments, "--output", "r.html"])

    assert run().stderr == 'Wrote "r.html".\n'
    assert run("rows.csv", "--delimiter", ";").exit_code == 0
    written = Path("r.html").read_text("utf-8")
    assert "Measured on 10 rows" in written
    assert "no column" in str(run("SELECT 1 AS z").exception)
    assert Path("r.html").read_text("utf-8") == written
    Path("r.html").write_text("mine")
    assert "--replace" in str(run().exception)
    assert Path("r.html").read_text() == "mine"
    assert run("--replace").exit_code == 0
    assert sorted(os.listdir()) == ["nbsql.duckdb", "r.html", "rows.csv"]  # noqa: PTH208


def test_a_missing_matplotlib_names_the_extra(memory, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(nbsql.NbsqlError, match=r"nbsql\[report\]"):
        memory.train("m", as_dicts(*mixed(9)), target="y").report("r.html")


@pytest.fixture
def chromium(tmp_path):
    program = shutil.which("chromium")
    if not program:
        (pytest.fail if os.environ.get("NBSQL_REQUIRE_ENGINES") else pytest.skip)("no chromium")
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *(f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)),
    ]

    def open_report(*more):
        line = [program, *flags, *more, (tmp_path / "report.html").as_uri()]
        return subprocess.run(line, capture_output=True, check=True, timeout=120).stdout.decode()

    return open_report


def test_a_browser_keeps_markup_as_text_and_has_nothing_to_fetch(memory, chromium):
    model = memory.train(AWKWARD[1], awkward_rows(), target="y")
    model.report("report.html", awkward_rows())
    page = Page(chromium("--dump-dom"))
    assert text(page.root.find("head/title")) == f"{AWKWARD[1]}: model report"
    assert [row[0] for row in cells(page.by_id("confusion"))] == sorted(AWKWARD)
    assert sorted(row[0] for row in cells(page.features[AWKWARD[0]])) == sorted(AWKWARD)
    assert [text(e) for e in page.root.find(".//figure").iter("bdi")] == sorted(AWKWARD)
    assert not {element.tag for element in page.root.iter()} & {"script", "img", "link", "image"}
    ids = [element.get("id") for element in page.root.iter() if element.get("id")]
    targets = re.findall(r'(?:href="|url\()([^")]*)', tostring(page.root, "unicode"))
    assert len(set(ids)) == len(ids)
    assert targets and set(targets) <= {f"#{each}" for each in ids}


def test_a_browser_draws_the_demos_three_charts(memory, chromium):
    demo.run(memory).model.report("report.html")
    chromium("--screenshot=page.png", "--window-size=1200,800")
    with Image.open("page.png") as image:
        charts = np.asarray(image.convert("RGB"), dtype=int)[400:660]
    for colour in ([0, 114, 178], [230, 159, 0]):
        inked = (abs(charts - colour) < 40).all(axis=2)
        assert all(third.sum() > 150 for third in np.array_split(inked, 3, axis=1))


def test_a_source_adds_its_drift(memory):
    rows = as_dicts(*mixed(300))
    model = memory.train("m", rows, target="y")
    model.report("none.html")
    model.report("r.html", [row | {"c": row["c"] and AWKWARD[0]} for row in rows])
    assert Page(Path("none.html").read_text("utf-8")).by_id("drift") is None
    shown = text(Page(Path("r.html").read_text("utf-8")).by_id("drift"))
    assert "1 column of 2 has moved" in shown and f"{AWKWARD[0]}: 0% to" in shown
