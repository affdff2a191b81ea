"""The commands around a prediction: evaluate, explain, export, update and forget."""

from pathlib import Path

import pytest

from tests.support.samples import COLOURS
from tests.test_command_line import attempt, query, rows_of, run, save


@pytest.fixture(autouse=True)
def _trained():
    save("colours.csv", *COLOURS)
    query("CREATE TABLE t AS FROM 'colours.csv'")
    assert "--tune" in run("train m t --target y").stderr


def test_evaluate_and_explain_reach_each_destination():
    assert rows_of("evaluate m colours.csv")[0]["accuracy"] == 0.75
    assert rows_of("evaluate m --folds 4")[0]["row_count"] == 4
    run("evaluate m t --by confusion --view confusion")
    assert query("FROM confusion ORDER BY ALL") == [("A", "A", 3), ("B", "A", 1)]
    run("evaluate m --by class --table by_class")
    assert query("SELECT class, support FROM by_class") == [("A", 3), ("B", 1)]
    assert attempt("evaluate m --view quality").exit_code == 2
    assert [row["feature"] for row in rows_of("explain m")] == ["c"]
    run("explain m colours.csv --reasons 1 --reasons-for B --output why.csv")
    assert query("SELECT DISTINCT value FROM 'why.csv' WHERE evidence > 0") == [("blue",)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules_come_from_flags_and_files(encoding):
    Path("costs.json").write_text('{"B": {"A": 2}}', encoding)
    for rule in ("--threshold B=0.3", "--costs costs.json"):
        labels = [row["predicted_y"] for row in rows_of(f"predict m colours.csv {rule}")]
        assert labels == ["A", "A", "B", "B"]
        assert query(
            f"SELECT COUNT(*) FROM ({run(f'export m t {rule}').stdout}) WHERE predicted_y = 'B'"
        ) == [(2,)]


@pytest.mark.parametrize("text", ["", "{'B': 1}", "[1]", '{"B": {"A": 2}, "B": {"B": 1}}'])
def test_a_bad_file_of_costs_is_wrong_usage(text):
    Path("costs.json").write_text(text)
    done = attempt("predict m t --costs costs.json")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "costs" in done.stderr


def test_update_and_forget():
    save("more.csv", COLOURS[0], [["green", "C"]])
    assert rows_of("update m more.csv --batch one")[0]["classes"] == 3
    assert "applied already" in run("update m more.csv --batch one").stderr
    assert rows_of("forget m more.csv")[0]["classes"] == 2
    assert attempt("forget m more.csv").exit_code == 1


def test_predicting_in_place_notes_unseen_levels():
    query("CREATE TABLE loud AS SELECT upper(c) AS c FROM t")
    assert 'Most values of "c"' in run("predict m loud --in-place --threshold B=0.2").stderr
    assert query("SELECT DISTINCT predicted_y FROM loud") == [("B",)]
