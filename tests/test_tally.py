"""What later kinds of feature and figures by group build on."""

from dataclasses import replace

import pytest

import nbsql
from nbsql.backends.workspace import Workspace
from nbsql.definition.features import Feature
from nbsql.definition.options import Options
from nbsql.definition.transforms import Bins, Level
from nbsql.publish import switching
from nbsql.sources.relations import open_source
from nbsql.tally import counting
from nbsql.train import training
from nbsql.train.draft import Draft

COLUMNS = {"g": "text", "c": "text", "x": "double", "y": "text"}
ROWS = [
    [g, "pq"[n % 2], 1e9 + n % 5, "AB"[n % 3 > 0]]
    for n, g in enumerate(["1", "10", "a'"] * 4 + ["1"] * 7)
]


def test_a_tally_by_group_gives_that_of_the_other_groups(backend, db):
    backend.create("t", COLUMNS, ROWS)
    with db._backend.reading(), Workspace(db._backend) as workspace:
        relation = open_source(workspace, "t", {})
        options = Options("y", {"g": "categorical", "c": "categorical", "x": "numeric"})
        definition, census = training.define(workspace, "m", relation, options)
        group = census.rows.values["g"]
        grouped = counting.count_by(census.rows, group, definition.features)
        assert list(grouped.groups) == ["1", "10", "a'"]
        others = open_source(workspace, "SELECT * FROM t WHERE g <> '10'", {})
        wanted, _ = training.train(workspace, db._store.tables, "m", others, options)
        assert counting.are_same(db._backend, grouped.without(workspace, "10"), wanted.counts)


def test_one_column_can_be_both_inputs_of_a_feature(memory):
    rows = [{"x": n % 4, "y": "AB"[n % 4 == 3]} for n in range(40)]
    with Workspace(memory._backend) as workspace, memory._store.writing():
        relation = open_source(workspace, rows, {})
        definition, census = training.define(workspace, "m", relation, Options("y"))
        (read,) = definition.features[1].inputs
        pair = Feature((replace(read, transform=Bins((1.5,))), replace(read, transform=Level())), 1)
        definition = replace(definition, features={1: pair})
        counts = counting.count(census.rows, census.classes, definition.features)
        switching.publish(memory._store, Draft(definition, counts), "train")
    (row,) = nbsql.connect(memory._backend.connection).model("m").predict([{"x": 3}]).rows()
    in_a, in_b = 30 * 1 / (30 + 4), 10 * 11 / (10 + 4)
    assert row["probability_B"] == pytest.approx(in_b / (in_a + in_b))


def test_a_feature_of_an_unknown_kind_is_refused():
    with pytest.raises(nbsql.NbsqlError, match=r'cannot read a "sound" feature.*Upgrade'):
        Feature.from_settings("sound", {"column": "c", "family": "text"})
