"""NaiveBayesClassifier keeps scikit-learn's rules, and gives its numbers."""

import copy
import datetime
import enum
import pickle

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from nbsql.sklearn import NaiveBayesClassifier
from tests.support.samples import as_dicts, mixed, probabilities

Size = enum.Enum("Size", ["LARGE", "SMALL"])


def numbers(rows=90, classes=3):
    y = np.arange(rows) % classes
    return np.random.default_rng(0).normal(y[:, None] % 7, size=(rows, 2)), y


def frame(rows=120):
    table = pd.DataFrame(as_dicts(*mixed(rows, "ABC")))
    return table[["c", "x"]], table["y"]


def assert_close(found, wanted):
    assert_allclose(found, wanted, rtol=1e-9, atol=1e-9)


def test_it_passes_scikit_learns_checks():
    results = check_estimator(NaiveBayesClassifier(), on_skip=None, on_fail=None)
    missed = {r["check_name"]: r["exception"] for r in results if r["status"] != "passed"}
    assert set(missed) <= {"check_array_api_input"}, missed  # which scikit-learn skips itself
    assert len(results) > 50


@pytest.mark.parametrize("classes", [1, 2, 5, 300])
def test_numbers_equal_gaussian_nb_even_where_probabilities_underflow(classes):
    x, y = numbers(classes * 10, classes)
    weights = np.arange(len(y)) % 7 + 0.5
    ours = NaiveBayesClassifier().fit(x, y, weights)
    theirs = GaussianNB(var_smoothing=0).fit(x, y, weights)
    asked = np.vstack([x[:30], [[900, -900]]])
    assert_array_equal(ours.predict(asked), theirs.predict(asked))
    assert_close(ours.predict_proba(asked), theirs.predict_proba(asked))
    assert_close(ours.predict_log_proba(asked), theirs.predict_log_proba(asked))
    assert classes == 1 or ours.predict_log_proba(asked).min() < -1000


def test_levels_and_numbers_add_up_as_in_scikit_learn():
    x, y = numbers()
    codes = (x[:, :1] > 0.5).astype(int) + (x[:, 1:] > 1.5)
    priors = [0.2, 0.3, 0.5]
    levels = CategoricalNB(alpha=0.5, class_prior=priors).fit(codes, y)
    scores = levels.predict_joint_log_proba(codes)
    scores += GaussianNB(var_smoothing=0).fit(x, y).predict_joint_log_proba(x)
    both = np.hstack([codes, x]).astype(">f8")
    for given in (priors, dict(enumerate(priors))):
        ours = NaiveBayesClassifier(categorical=0, alpha=0.5, priors=given).fit(both, y)
        assert_close(ours.predict_log_proba(both), log_softmax(scores, axis=1))


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x,
        lambda x: x.convert_dtypes(),
        lambda x: x.astype({"c": "category"}).set_axis(["a", "A"], axis="columns"),
        lambda x: x.set_axis(["(y)", "_nbsql_position"], axis="columns"),
        lambda x: x.to_numpy(),
        lambda x: x.to_numpy().tolist(),
        polars.from_pandas,
        pyarrow.table,
    ],
)
def test_any_frame_with_missing_values_gives_what_a_table_gives(memory, convert):
    x, y = frame()
    wanted = memory.train("m", x.assign(y=y), target="y").predict(x).rows()
    ours = NaiveBayesClassifier().fit(convert(x), y)
    assert_close(ours.predict_proba(convert(x)), [probabilities(row) for row in wanted])
    assert list(ours.predict(convert(x))) == [row["predicted_y"] for row in wanted]


def test_every_column_is_a_feature():
    x, y = frame(30)
    x = x.assign(
        id=range(30),
        day=pd.date_range("2024-01-01", periods=30),
        grade=pd.Categorical([1, 2, 3] * 10),
        odd=[1, "one", None] * 10,
        nothing=None,
        body=["win a prize", "lunch", None] * 10,
    )
    ours = NaiveBayesClassifier(binned="x", text=[-1]).fit(x, y)
    levels = dict.fromkeys(["c", "day", "grade", "odd", "nothing"], "categorical")
    assert ours.feature_kinds_ == levels | {"x": "binned", "id": "numeric", "body": "text"}
    assert_close(ours.predict_proba(x[:1]), ours.predict_proba(x)[:1])


@pytest.mark.parametrize(
    "labels",
    [
        [False, True],
        ["", " "],
        [2.0, 10.0],
        [datetime.date(2024, 1, 1), datetime.date(2024, 1, 2)],
        list(Size),
        [1, "one"],
    ],
)
def test_labels_keep_their_type(labels):
    ours = NaiveBayesClassifier().fit([["q"], ["p"]], labels[::-1])
    found = ours.predict([["p"], ["q"], ["a tie"]]).tolist()
    assert found == [*labels, labels[0]]
    assert type(found[0]) is type(labels[0])


def test_batches_add_up_and_a_repeated_one_counts_again():
    x, y = frame()
    early, late = y != "A", y == "A"
    ours = NaiveBayesClassifier(priors={"A": 0.5, "B": 0.3, "C": 0.2})
    ours.partial_fit(x[early], y[early], classes=["C", "B", "A"])
    assert (ours.predict_proba(x)[:, 0] == 0).all()
    assert set(ours.predict(x)) == {"B", "C"}
    ours.partial_fit(x[late], y[late]).partial_fit(x[late], y[late])
    ours.partial_fit(x[late], y[late], sample_weight=np.full(late.sum(), 2))
    whole = clone(ours).fit(x, y, sample_weight=1 + 3 * late)
    assert_close(ours.predict_proba(x), whole.predict_proba(x))
    with pytest.raises(ValueError, match=r'y has "D".*classes='):
        ours.partial_fit(x[:1], ["D"])


def test_a_copy_holds_the_model_and_learns_on_its_own():
    x, y = frame(300)
    ours = NaiveBayesClassifier(tune=True).fit(x[:200], y[:200]).partial_fit(x[200:], y[200:])
    before = ours.predict_proba(x)
    for other in (pickle.loads(pickle.dumps(ours)), copy.deepcopy(ours)):
        assert_close(other.predict_proba(x), before)
        other.partial_fit(x[:50], ["A"] * 50)
        assert other.predict_proba(x)[:, 0].mean() > before[:, 0].mean()
    assert_close(ours.predict_proba(x), before)
    with pytest.raises(NotFittedError):
        clone(ours).predict(x)


def test_it_works_in_a_pipeline_and_a_parallel_search():
    x, y = numbers()
    pipeline = make_pipeline(StandardScaler(), NaiveBayesClassifier())
    grid = {"naivebayesclassifier__binned": [None, [0, 1]]}
    how = {"cv": 2, "scoring": "neg_log_loss"}
    search = GridSearchCV(pipeline, grid, n_jobs=2, error_score="raise", **how).fit(x, y)
    wanted = cross_val_score(GaussianNB(var_smoothing=0), x, y, **how).mean()
    plain, binned = search.cv_results_["mean_test_score"]
    assert plain == pytest.approx(wanted, abs=1e-9)
    assert binned != pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({"alpha": -1}, {}, "alpha must be a number"),
        ({"binned": "z"}, {}, 'binned names \'z\'.*"c", "x", or a position from 0 to 1'),
        ({"numeric": "c"}, {}, '"c" has the type VARCHAR'),
        ({"priors": {"A": 1}}, {}, 'one probability for each of "A", "B", "C"'),
        ({}, {"sample_weight": [-1] + [1] * 19}, "negative or missing in 1 row"),
        ({}, {"y": ["A", np.nan] * 10}, "y contains NaN or None"),
    ],
)
def test_mistakes_are_value_errors(options, arguments, message):
    x, y = frame(20)
    ours = NaiveBayesClassifier(**options)
    with pytest.raises(ValueError, match=message):
        ours.fit(x, **{"y": y} | arguments)
    with pytest.raises(NotFittedError):
        ours.predict(x)


def test_columns_must_be_those_of_fitting():
    x, y = frame(20)
    ours = NaiveBayesClassifier().fit(x, y)
    with pytest.raises(ValueError, match="feature names should match"):
        ours.predict(x[["x", "c"]])
    with pytest.raises(ValueError, match='"x" held numbers in training'):
        ours.predict(x.assign(x="many"))
