"""A table gives the same model however it was saved, or a message that says what is wrong."""

import csv
import gzip
import io
import json
import os
import re
from pathlib import Path

import duckdb
import openpyxl
import pytest
from click.testing import CliRunner

import nbsql
from nbsql import File, NbsqlError
from nbsql.cli import main
from nbsql.sources.files import cells
from tests.support.samples import SHARED, as_dicts, assert_same_rows

NAMES = ["city", "spend", "visits", "churn"]
ROWS = [
    [
        ["Zürich", "New York, NY", 'The "Hub"', None][i % 4],
        None if i == 7 else i * 137.25 - 400,
        None if i == 9 else i * i % 31,
        "Yes" if i % 3 else "No",
    ]
    for i in range(40)
]
RECORDS = as_dicts(NAMES, ROWS)
LONG = "n,word,y\n" + "".join(f"{i % 50},w{i % 7},{'AB'[i % 2]}\n" for i in range(10_000))
"""Longer than any sample of first rows. What is added to it is on line 10002."""


def as_csv(rows=ROWS, *, names=NAMES, number=str, gap="", **dialect):
    def spelled(cell):
        return gap if cell is None else cell if isinstance(cell, str) else number(cell)

    stream = io.StringIO()
    writer = csv.writer(stream, **{"lineterminator": "\n"} | dialect)
    writer.writerows([names] * bool(names) + [list(map(spelled, row)) for row in rows])
    return stream.getvalue()


def saved(content, name="t.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


@pytest.fixture(scope="module")
def expected():
    with nbsql.connect() as db:
        return db.train("m", RECORDS, target="churn").predict(RECORDS, keep=[]).rows()


def assert_same_model(db, source, expected):
    model = db.train("m", source, target="churn")
    assert model.features == {"city": "categorical", "spend": "numeric", "visits": "numeric"}
    assert_same_rows(model.predict(RECORDS, keep=[]).rows(), expected)
    assert_same_rows(model.predict(source, keep=[]).rows(), expected)
    return " ".join(model.notes)


CLEAN = as_csv()
SAVED_AS = {
    "tabs.tsv": as_csv(delimiter="\t"),
    "decimal commas [1].csv": as_csv(delimiter=";", number=german),
    "thousands.csv": as_csv(number="{:,}".format, quoting=csv.QUOTE_ALL),
    "bom and crlf.CSV": "\ufeff" + as_csv(lineterminator="\r\n"),
    "mixed line ends.csv": CLEAN.replace("\n", "\r\n", 5),
    "spaces.csv": as_csv(delimiter="|").replace("|", " | "),
    "empty rows.csv": CLEAN.replace("No\n", "No\n\n,,,\n  \n", 2) + ",,,\n",
    "title.csv": "Customers\nExported,2024-01-31\n\n" + CLEAN,
    "excel hint.csv": "sep=;\n" + as_csv(delimiter=";"),
    "trailing delimiter.csv": CLEAN.replace("\n", ",\n"),
    "r.csv": as_csv(gap="NA"),
    "uci.data": as_csv(gap="?"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "array.json": "\ufeff" + json.dumps(RECORDS, indent=1),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "strings.json": json.dumps(list(csv.DictReader(io.StringIO(CLEAN)))),
    "offset.xlsx": workbook(a=[["Customers"], [], *([None, *row] for row in [NAMES, *ROWS])]),
    "text.xlsx": workbook(a=csv.reader(io.StringIO(as_csv(number=german)))),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_model(memory, expected, name):
    assert_same_model(memory, saved(SAVED_AS[name], name), expected)


def test_a_file_works_with_any_database(db, expected):
    assert_same_model(db, saved(as_csv(delimiter=";", number=german, gap="NA")), expected)


def test_a_glob_joins_files_in_order_and_by_name(memory, expected):
    saved(as_csv(ROWS[:15]), "part1.csv")
    saved(as_csv([row[::-1] for row in ROWS[15:]], names=NAMES[::-1], delimiter=";"), "part2.csv")
    assert_same_model(memory, "part*.csv", expected)
    saved("city,other\na,b\n", "part3.csv")
    with pytest.raises(NbsqlError, match=r"part3.csv.* have different columns"):
        memory.train("m", "part*.csv", target="churn")


def test_a_parquet_glob_keeps_its_order(memory, expected):
    for number, rows in enumerate([ROWS[:15], ROWS[15:]]):
        reading = duckdb.read_csv(saved(as_csv(rows)), dtype={"churn": "VARCHAR"})
        reading.write_parquet(f"{number}.parquet")
    assert_same_model(memory, "*.parquet", expected)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(memory, expected, encoding):
    name = saved(CLEAN.encode(encoding))
    with pytest.raises(NbsqlError, match=r"not UTF-8.*--encoding"):
        memory.train("m", name, target="churn")
    assert_same_model(memory, File(name, encoding=encoding), expected)


def test_a_sheet_is_found_or_named(memory, expected):
    name = saved(
        workbook(Notes=[["Read me"]], All=[NAMES, *ROWS], Few=[NAMES, *ROWS[:1]]), "t.xlsx"
    )
    assert 'Read the sheet "All"' in assert_same_model(memory, name, expected)
    assert memory.train("few", File(name, sheet="few"), target="churn").classes == ["No"]
    with pytest.raises(NbsqlError, match=r'no sheet "Al"\. Did you mean "All"'):
        memory.train("m", File(name, sheet="Al"), target="churn")


def test_options_are_flags_and_are_remembered():
    name = saved(as_csv(names=None, delimiter="~", gap="-999").encode("cp1252"))
    flags = "--encoding cp1252 --delimiter ~ --no-header --missing -999"
    for command in (f"train m {name} --target column4 {flags}", "retrain m"):
        assert CliRunner().invoke(main, command).exit_code == 0
    with nbsql.connect("nbsql.duckdb") as db:
        gaps = db.model("m").predict([{"column1": "-999", "column2": None, "column3": None}])
        assert gaps.rows()[0]["probability_No"] == pytest.approx(14 / 40)


def test_a_file_without_a_header_gets_numbered_columns(memory):
    model = memory.train("m", saved(as_csv(names=None)), target="COLUMN4")
    assert list(model.features) == ["column1", "column2", "column3"]
    assert "looks like data" in model.notes[0]
    assert len(model.predict("t.csv").rows()) == len(ROWS)


def test_an_ambiguous_number_names_the_option_that_settles_it(memory):
    name = saved("x;y\n1.234;A\n2.345;A\n3.000;B\n4.500;B\n")
    with pytest.raises(NbsqlError, match=r'Line 2 .* "1.234" in "x".*--decimal'):
        memory.train("m", name, target="y")
    for mark, first in ((",", 1234), (".", 1.234)):
        file = File(name, decimal=mark)
        assert memory.train("m", file, target="y").predict(file).rows()[0]["x"] == first
    assert memory.train("m", name, target="y", categorical="x").features == {"x": "categorical"}


def test_late_stray_words_among_numbers_are_missing(memory):
    model = memory.train("m", saved(LONG + "oops,w1,A\nunknown,w1,B\n1.5,w1,B\n"), target="y")
    assert model.features["n"] == "numeric"
    assert 'as missing in "n", a column of numbers (2 rows)' in model.notes[0]


def test_a_spoiled_number_is_refused_only_where_it_would_be_used(memory):
    name = saved(LONG + "about 12,w1,A\n")
    with pytest.raises(NbsqlError, match=r'Line 10002 .* "about 12" in "n".*--missing'):
        memory.train("m", name, target="y")
    assert memory.train("m", File(name, missing="about 12"), target="y").features["n"] == "numeric"
    assert memory.train("m", name, target="y", categorical="n").features["n"] == "categorical"
    result = memory.train("m", name, target="y", exclude="n").predict(name)
    assert (result.rows()[-1]["n"], result.notes) == ("about 12", [])


def test_a_word_among_numbered_classes_is_a_class(memory):
    name = saved("x,y\n" + "".join(f"{i / 2},{i % 12}\n" for i in range(60)) + "1,other\n")
    assert memory.train("m", name, target="y").classes == sorted([*map(str, range(12)), "other"])


def test_dates_are_skipped_and_their_order_is_never_guessed(memory):
    name = saved("day,x,y\n01/02/2024,1.5,A\n13/02/2024,2.5,B\n")
    assert list(memory.train("m", name, target="y").features) == ["x"]
    with pytest.raises(NbsqlError, match=r'Line 2 .* "01/02/2024".* 2024-01-31'):
        memory.train("m", name, target="y", features=["day"])


@pytest.mark.parametrize(
    ("added", "message"),
    [
        (b"1,w1\n", "Line 10002 .* has 2 cells, and the table has 3 columns"),
        (b"1,w1,A,B\n2,w2,B\n", "Line 10002 .* has 4 cells"),
        (b'1,w1,"A\n', "Line 10002 .* opens a quote"),
        (b'1,"w1,A\n2,w2,B\n', "Line 10002 .* opens a quote"),
        (b'1,"two\nlines",A\n2\n', "Line 10004 .* has 1 cell,"),
        (b"1,caf\xe9,A\n", "--encoding"),
    ],
)
def test_a_late_fault_is_found(memory, added, message):
    with pytest.raises(NbsqlError, match=message):
        memory.train("m", saved(LONG.encode() + added), target="y")


@pytest.mark.parametrize(
    ("added", "note"),
    [
        ('1,"w1,A\n2,w2,B\n3,w3",A\n', "Line 10002 .* look like whole rows"),
        ("Total,,\n", "Line 10002 .* a row of totals"),
        (",,\nn,word,y\n", "Left out 2 rows: empty, or the header again"),
        ("1,?,A\n", 'Read "\\?" as missing in "word"'),
    ],
)
def test_a_late_oddity_is_noted(memory, added, note):
    assert re.search(note, memory.train("m", saved(LONG + added), target="y").notes[0])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "x,y\n", "has no rows"),
        ("t.tsv", '"x"\t"y"\n"a"\t"A"\n"b\t"B"\n"c"\t"A"\n', "Line 3 .* opens a quote"),
        ("t.csv.gz", gzip.compress(LONG.encode())[:-30], 'Cannot read "t.csv.gz"'),
        ("t.jsonl", '{"y": 1}\n{"y":\n{"y": 2}\n', "Line 2 .* not valid JSON"),
        ("t.json", '[\n{"y": 1},\n{y: 2}\n]', "Line 3 .* not valid JSON"),
        ("t.json", "[[1, 2]]", "array of objects"),
        ("t.xlsx", b"PK\x03\x04cut", "damaged workbook"),
        ("t.xls", b"\xd0\xcf\x11\xe0", "Save it as plain xlsx"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_unreadable_file_says_why(memory, name, content, message):
    with pytest.raises(NbsqlError, match=message):
        memory.train("m", saved(content, name), target="y")


TEXTS = [
    "One\nline, then\r\nanother",
    'He said, "no"; twice',
    "645",
    "C:\\new",
    'a, "b"\n' * 150_000,
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("names", [["text", "y"], ["free\ntext", "y"]])
def test_free_text_is_read_whole(memory, line_end, names):
    rows = [[text, "AB"[i % 2]] for i, text in enumerate(TEXTS)]
    name = saved(as_csv(rows, names=names, lineterminator=line_end))
    model = memory.train("m", name, target="y", categorical=names[:1])
    assert [[row[names[0]], row["predicted_y"]] for row in model.predict(name).rows()] == rows


def test_a_line_break_in_the_first_cell_of_a_sheet(memory):
    name = saved(workbook(a=[["text", "y"], ["two\nlines", "A"], ["one", "B"]]), "t.xlsx")
    rows = memory.train("m", name, target="y").predict(name).rows()
    assert [row["text"] for row in rows] == ["two\nlines", "one"]


def test_a_late_space_makes_no_new_level(memory):
    model = memory.train("m", saved(LONG + "1,w1,A \n1,w1,B\u00a0\n"), target="y")
    assert model.classes == ["A", "B"]


def test_quotes_between_tabs_may_be_plain_text(memory):
    name = saved('y\ttext\nA\t"Hi there\nB\tsay "no" now\nA\t"Bye" he said\n', "t.tsv")
    model = memory.train("m", name, target="y")
    assert "Took quotes for plain text" in model.notes[0]
    texts = [row["text"] for row in model.predict(name).rows()]
    assert texts == ['"Hi there', 'say "no" now', '"Bye" he said']


def published(folder):
    index = SHARED / "data" / folder / "index.json"
    facts = json.loads(index.read_text()) if index.exists() else {}
    return [pytest.param(index.parent / name, each, id=name) for name, each in facts.items()]


@pytest.mark.parametrize(("path", "facts"), published("raw"))
def test_published_files_are_read_as_they_are(path, facts):
    own = {c: c if facts["header"] else f"column{i}" for i, c in enumerate(facts["columns"], 1)}
    target = facts["target"]
    features = [name for name in own if name != target]
    connection = duckdb.connect()
    model = nbsql.connect(connection).train(
        "m",
        path,
        target=own[target],
        features=[own[name] for name in features],
        categorical=["column2"] * (path.name == "SMSSpamCollection"),  # to count rows, not words
    )
    numbers = {own[name] for name in facts["numeric"] if name not in (target, "SeniorCitizen")}
    assert {name for name, kind in model.features.items() if kind == "numeric"} == numbers
    counts = connection.sql(
        "SELECT feature, SUM(weight) FROM (SELECT feature, weight FROM nbsql_value_counts"
        " UNION ALL SELECT feature, weight FROM nbsql_numeric_stats) GROUP BY feature"
    )
    present = {own[name]: facts["rows"] - facts["nulls"][name] for name in features}
    assert dict(counts.fetchall()) == present


@pytest.mark.parametrize(("path", "facts"), published("sets"))
def test_published_sets_train(path, facts):
    connection = duckdb.connect()
    model = nbsql.connect(connection).train(
        "m", path.with_suffix(".csv"), target=facts["target"], categorical=facts["text"]
    )
    assert list(map(str, model.classes)) == facts["classes"]
    total = connection.sql("SELECT SUM(weight) FROM nbsql_class_counts").fetchall()
    assert total == [(facts["rows"],)]


def test_a_large_file_is_checked_once_until_it_changes(memory, monkeypatch):
    surveys, survey = [], cells.survey
    monkeypatch.setattr(cells, "survey", lambda *given: surveys.append(1) or survey(*given))
    monkeypatch.setattr(cells, "_WORTH_KEEPING_SECONDS", 0)
    path = Path("t.csv")
    path.write_text("x,y\n" + "".join(f"{n * n}.5,{'AB'[n % 2]}\n" for n in range(30)))
    model = memory.train("m", path, target="y")
    assert len(model.predict(path).rows()) == 30
    assert len(surveys) == 1

    status = path.stat()
    path.write_text(path.read_text().replace("841.5", "8a1.5"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(NbsqlError, match=r"8a1\.5"):
        model.predict(path)
