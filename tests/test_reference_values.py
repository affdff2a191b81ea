"""Published values, and those of R and of reported faults. Skipped where they are not at hand."""

import csv
import json

import pytest

from tests.support.samples import PLANS, SHARED, by_id, probabilities

if not SHARED.is_dir():
    pytest.skip("the reference data is not beside this checkout", allow_module_level=True)

CASES = json.loads((SHARED / "cases.json").read_text())
PUBLISHED = json.loads((SHARED / "data/published.json").read_text())
SETS = json.loads((SHARED / "data/sets/index.json").read_text())


def typed(table):
    types = list(table["columns"].values())
    return [
        [
            float(v) if t == "double" and v is not None else v
            for v, t in zip(row, types, strict=True)
        ]
        for row in table["rows"]
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(backend, db, case):
    backend.create("train", case["train"]["columns"], typed(case["train"]))
    numbered = [[n, *row] for n, row in enumerate(typed(case["score"]))]
    backend.create("score", {"id": "integer"} | case["score"]["columns"], numbered)
    model = db.train("m", "train", **case["options"])
    assert model.classes == case["classes"]
    for plan in PLANS:
        rows = by_id(model.predict("score", plan=plan).rows())
        assert [row["predicted_y"] for row in rows] == case["labels"]
        for row, expected in zip(rows, case["probabilities"], strict=True):
            assert probabilities(row) == pytest.approx(expected, abs=case["tolerance"])


@pytest.mark.slow_on_spark
@pytest.mark.parametrize("example", PUBLISHED, ids=lambda example: example["name"])
def test_published_example(db, example):
    rows = [
        dict(zip(example["train"]["columns"], r, strict=True)) for r in example["train"]["rows"]
    ]
    model = db.train("m", rows, target=example["target"], **example["options"])
    for plan in PLANS:
        (row,) = model.predict([example["query"]], plan=plan).rows()
        assert row[f"predicted_{example['target']}"] == example["label"]
        for label, exact in example["exact"].items():
            assert row[f"probability_{label}"] == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize("name", sorted(path.stem for path in SHARED.glob("data/e1071/*.csv")))
def test_posteriors_of_r(backend, db, name):
    about = SETS[name]
    columns = dict.fromkeys([*about["categorical"], about["target"]], "text")
    columns |= dict.fromkeys(about["numeric"], "double")
    with (SHARED / f"data/sets/{name}.csv").open() as file:
        rows = [
            [
                n,
                *(
                    (float(row[c]) if t == "double" else row[c]) if row[c] else None
                    for c, t in columns.items()
                ),
            ]
            for n, row in enumerate(csv.DictReader(file))
        ]
    backend.create("everything", {"id": "integer"} | columns, rows)
    model = db.train(
        name,
        "SELECT * FROM everything WHERE id % 5 <> 4",
        target=about["target"],
        categorical=about["categorical"],
        numeric=about["numeric"],
        variance="sample",
    )
    with (SHARED / f"data/e1071/{name}.csv").open() as file:
        posteriors = {int(row.pop("row")): row for row in csv.DictReader(file)}
    for plan in PLANS:
        scored = model.predict("SELECT * FROM everything WHERE id % 5 = 4", keep="id", plan=plan)
        found = {row["id"]: row for row in scored.rows()}
        gaps = [
            abs(found[number][f"probability_{label}"] - float(probability))
            for number, expected in posteriors.items()
            for label, probability in expected.items()
        ]
        assert max(gaps) < 1e-9
