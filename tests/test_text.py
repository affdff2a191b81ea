"""Text columns, against scikit-learn's CountVectorizer and its three models for counts."""

import csv
import math
import random

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

import nbsql
from tests.support.samples import PLANS, SHARED, as_dicts, by_id, probabilities

PEERS = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB, "complement": ComplementNB}
COLUMNS = {"id": "integer", "body": "text", "y": "text"}
WORDS = ["win", "FREE", "prize", "Éclair", "straße", "ПРИВЕТ", "don't", "x2", "a_b", "42", "½½"]
WORDS += ["m²", "meeting", "lunch", "a", "I", "see-you"]
tokenizing = pytest.mark.engines("duckdb", "postgresql", "spark")


def messages(count, classes="ABC"):
    generator = random.Random(count)
    rows = [[0, "", classes[0]], [1, "?!", classes[-1]]]
    for number in range(2, count):
        k = generator.randrange(len(classes))
        words = generator.choices(WORDS + WORDS[k :: len(classes)] * 2, k=generator.randint(1, 12))
        rows.append([number, generator.choice([" ", ",\n", "…"]).join(words), classes[k]])
    return rows


def expected(text_model, rows, scored, weights=None):
    vectorizer = CountVectorizer()
    counts = vectorizer.fit_transform([row[1] for row in rows])
    peer = PEERS[text_model]().fit(counts, [row[2] for row in rows], weights)
    return peer.predict_proba(vectorizer.transform([row[1] for row in scored]))


@tokenizing
@pytest.mark.parametrize("text_model", PEERS)
def test_probabilities_equal_scikit_learn(backend, db, text_model):
    rows = messages(60)
    backend.create("t", COLUMNS, [*rows, [60, "unseen words win", None], [61, None, None]])
    model = db.train("m", "t", target="y", text="body", text_model=text_model)
    wanted = expected(text_model, rows, [*rows, [60, "unseen words win"]])
    shares = [sum(row[2] == label for row in rows) / 60 for label in "ABC"]
    for plan in PLANS:
        *got, null = by_id(model.predict("t", plan=plan).rows())
        assert [probabilities(row) for row in got] == pytest.approx(wanted, abs=1e-9)
        assert probabilities(null) == pytest.approx(
            [1 / 3] * 3 if text_model == "complement" else shares
        )


@pytest.mark.parametrize("text_model", PEERS)
def test_weights_count_as_copies(memory, text_model):
    rows, weights = messages(30), [n % 4 / 2 + 0.5 for n in range(30)]
    dicts = [row | {"w": w} for row, w in zip(as_dicts(COLUMNS, rows), weights, strict=True)]
    model = memory.train("m", dicts, target="y", text="body", text_model=text_model, weight="w")
    got = [probabilities(row) for row in model.predict(dicts).rows()]
    assert got == pytest.approx(expected(text_model, rows, rows, weights), abs=1e-9)


@tokenizing
def test_ideographs_become_overlapping_pairs(backend, db):
    backend.create("t", COLUMNS, [[1, "免费领取iPhone手机。好", "A"], [2, "ラーメンを食べ", "B"]])
    db.train("m", "t", target="y", text="body")
    words = backend.column("SELECT level FROM nbsql_value_counts")
    assert sorted(words) == sorted(
        ["免费", "费领", "领取", "iphone", "手机", "ラー", "ーメ", "メン", "ンを", "を食", "食べ"]
    )


@pytest.mark.engines("duckdb", "postgresql")
def test_text_mixes_with_other_kinds_in_views_and_in_place(backend, db):
    rows = [[*row, row[1][::-1], row[0] % 7 / 2] for row in messages(40)]
    rows.append([40, "win free " * 120_000, "A", None, None])
    backend.create("t", COLUMNS | {"title": "text", "x": "double"}, rows + rows[:5])
    model = db.train("m", "t", target="y", text=["body", "title"])
    model.predict("t", keep="id", plan="ranked").to_view("scores")
    assert model.predict_in_place("t") == 46
    select = "SELECT id, predicted_y, predicted_y_probability FROM {} ORDER BY id"
    for one, other in zip(*(backend.query(select.format(n)) for n in ("t", "scores")), strict=True):
        assert one == pytest.approx(other, abs=1e-9)


@tokenizing
def test_explanations_name_the_words_that_decided(backend, db):
    texts = ["win free prize now", "free free win", "lunch now", "lunch meeting today", "see you"]
    backend.create("t", COLUMNS, [[n, text, "SH"[n > 1]] for n, text in enumerate(texts)])
    model = db.train("m", "t", target="y", text="body")
    row = by_id(model.predict("t", reasons=1).rows())[0]
    assert row["reason_1"] == "body = free, win, prize"
    explained = by_id(model.explain("t", reasons_for="H").rows())
    body, prior = sorted(explained[:2], key=lambda each: each["evidence_rank"])
    assert body["value"] == "free, win, prize"
    odds = row["probability_H"] / row["probability_S"]
    assert body["evidence"] + prior["evidence"] == pytest.approx(math.log(odds))


def test_sentences_are_inferred_and_names_and_codes_are_not(backend, db):
    generator = random.Random(0)
    rows = [
        [
            " ".join(generator.choices(["call", "me", "when", "you", "can", "now"], k=4 + n % 3)),
            f"Smith{n}, Mrs. Ann Mary",
            f"{generator.getrandbits(80):x}",
            "pq"[n % 2],
            generator.choice("AB"),
        ]
        for n in range(50)
    ]
    backend.create("t", dict.fromkeys(["body", "name", "code", "c", "y"], "text"), rows)
    model = db.train("m", "t", target="y")
    if backend.name in ("duckdb", "postgresql", "spark"):
        assert model.features == {"body": "text", "c": "categorical"}
        assert any('Read "body" as text' in note for note in model.notes)
    else:
        assert model.features == {"c": "categorical"}
        assert any('"body" (text, which' in note for note in model.notes)
        with pytest.raises(nbsql.NbsqlError, match="cannot split text"):
            db.train("m", "t", target="y", text="body")


@pytest.mark.parametrize("text_model", PEERS)
@pytest.mark.parametrize("name", ["sms_spam", "banking77"])
def test_public_sets_equal_scikit_learn(memory, name, text_model):
    path = SHARED / "data" / "sets" / f"{name}.csv"
    if not path.exists():
        pytest.skip("the public sets are not at hand")
    with path.open(encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file))
    text, target = sorted(records[0], key=lambda column: -len({r[column] for r in records}))
    rows = [[n, each[text], each[target]] for n, each in enumerate(records)]
    model = memory.train("m", path, target=target, text_model=text_model)
    assert model.features == {text: "text"}
    scored = [row for row in rows[::25] if row[1].isascii()]
    got = model.predict([{text: row[1]} for row in scored]).rows()
    wanted = expected(text_model, rows, scored).max(axis=1)
    assert [row[f"predicted_{target}_probability"] for row in got] == pytest.approx(
        wanted, abs=1e-9
    )
