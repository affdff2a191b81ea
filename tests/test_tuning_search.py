"""The search is judged by what its answer predicts on new rows, scored here as SQL would."""

import numpy as np
import pytest
from scipy.special import log_softmax
from scipy.stats import norm
from sklearn.naive_bayes import GaussianNB

from nbsql.train.tuning.search import SampleColumn, sample_size, search

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def columns_of(table):
    """Integers are categorical, floats numeric, and matrices fixed."""
    kinds = {("i", 1): "categorical", ("f", 1): "numeric", ("f", 2): "fixed"}
    return [SampleColumn(name, kinds[v.dtype.kind, v.ndim], v) for name, v in table.items()]


def tune(table, classes, weights=None):
    weights = np.ones(len(classes)) if weights is None else weights
    return search(columns_of(table), classes, weights, np.bincount(classes, weights))


def term_values(term, table, classes, train):
    """A term for every row and class, from the training rows."""
    totals = np.bincount(classes[train])
    x = table[term.parts[0].column]
    if term.shape == "fixed":
        return x
    if term.shape == "gaussian":
        known = train & ~np.isnan(x)
        by_class = [x[known & (classes == k)] for k in range(len(totals))]
        by_class = [own if len(own) else x[known] for own in by_class]
        densities = [norm.logpdf(x, own.mean(), own.std()) for own in by_class]
        return np.nan_to_num(np.transpose(densities))
    keys = []
    for part in term.parts:
        x = table[part.column]
        if part.edges is not None:
            x = np.where(np.isnan(x), -1, np.digitize(x, part.edges, right=True))
        keys.append(x)
    cells = np.unique(keys, axis=1, return_inverse=True)[1].ravel()
    counts = np.zeros((cells.max() + 1, len(totals)))
    np.add.at(counts, (cells[train], classes[train]), 1)
    seen = counts.any(axis=1, keepdims=True)
    pseudo = term.alpha * len(totals) * totals / totals.sum()
    return (np.log((counts + pseudo) / (totals + pseudo * seen.sum())) * seen)[cells]


def trial(table, classes, rows=None):
    """Tunes on the first rows: the tuning, and its accuracy and log-loss on the rest."""
    train = np.arange(len(classes)) < (rows or len(classes) // 2)
    tuning = tune({name: values[train] for name, values in table.items()}, classes[train])
    scores = np.tile(np.log(np.bincount(classes[train])) + tuning.biases, (len(classes), 1))
    for term in tuning.terms:
        scores += term.coefficient * term_values(term, table, classes, train)
    logs, truth = log_softmax(scores[~train], axis=1), classes[~train]
    return tuning, np.mean(logs.argmax(axis=1) == truth), -logs[np.arange(len(truth)), truth].mean()


def used(tuning):
    return {tuple(sorted(part.column for part in term.parts)) for term in tuning.terms}


def noise(rng, rows, count):
    return {f"noise{index}": rng.normal(size=rows) for index in range(count)}


def lead_over_plain(rng, rows, columns, shift):
    """The gain in accuracy on independent normal columns, where the plain model is right."""
    classes = rng.integers(2, size=rows + 5000)
    x = rng.normal(classes * shift, size=(columns, len(classes)))
    plain = GaussianNB().fit(x.T[:rows], classes[:rows]).score(x.T[rows:], classes[rows:])
    return trial({f"x{i}": values for i, values in enumerate(x)}, classes, rows)[1] - plain


def test_finds_exclusive_or_among_noise(rng):
    a, b = rng.integers(2, size=(2, 2000))
    tuning, accuracy, _ = trial({"a": a, "b": b, **noise(rng, 2000, 10)}, a ^ b)
    assert ("a", "b") in used(tuning)
    assert accuracy == 1


def test_finds_a_checkerboard(rng):
    x, y = rng.uniform(0, 4, size=(2, 8000))
    _, accuracy, _ = trial({"x": x, "y": y}, (x.astype(int) + y.astype(int)) % 2)
    assert accuracy > 0.93


def test_copies_of_a_column_count_once(rng):
    classes = rng.integers(2, size=8000)
    x = rng.normal(classes)
    *_, alone = trial({"x": x}, classes)
    *_, copied = trial({f"x{index}": x for index in range(8)}, classes)
    assert copied == pytest.approx(alone, abs=0.005)


def test_a_large_sample_drops_noise_and_identifiers(rng):
    classes = rng.integers(3, size=30_000)
    table = {"x": rng.normal(classes), "id": np.arange(30_000), **noise(rng, 30_000, 5)}
    tuning = tune(table | {"level": rng.integers(50, size=30_000)}, classes)
    assert used(tuning) == {("x",)}


def test_finds_a_sharp_threshold_and_informative_gaps(rng):
    x = rng.exponential(size=4000)
    missing = rng.random(4000) < 0.1
    classes = np.where(missing, 2, x > 2.5)
    _, accuracy, _ = trial({"x": np.where(missing, np.nan, x)}, classes)
    assert accuracy > 0.99


def test_stays_near_the_plain_model_where_that_is_right_and_data_is_scarce(rng):
    assert np.mean([lead_over_plain(rng, 150, 12, 0.6) for _ in range(10)]) > -0.01


def test_keeps_hundreds_of_weak_columns_that_add_up(rng):
    assert lead_over_plain(rng, 3000, 250, 0.15) > -0.01


def test_tempers_an_overconfident_fixed_term(rng):
    classes = rng.integers(2, size=5000)
    honest = norm.logpdf(rng.normal(classes)[:, None], [0, 1])
    (term,) = tune({"text": 5 * honest}, classes).terms
    assert term.coefficient == pytest.approx(1 / 5, rel=0.1)


def test_a_binned_column_gets_no_gaussian_term(rng):
    classes = rng.integers(2, size=500)
    column = SampleColumn("x", "binned", rng.normal(classes))
    tuning = search([column], classes, np.ones(500), np.bincount(classes))
    assert {term.shape for term in tuning.terms} == {"lookup"}


@pytest.mark.parametrize("scale", [1, 3, 1e-200, 1e200])
def test_the_scale_of_weights_changes_only_alpha(rng, scale):
    classes = rng.integers(3, size=600)
    table = {"x": rng.normal(classes), "level": rng.binomial(4, (classes + 1) / 4)}
    weights = rng.uniform(0.5, 2, size=600)
    unscaled, scaled = tune(table, classes, weights), tune(table, classes, weights * scale)
    for before, after in zip(unscaled.terms, scaled.terms, strict=True):
        assert after.parts == before.parts
        assert after.coefficient == pytest.approx(before.coefficient, abs=1e-3)
        assert after.alpha / scale == pytest.approx(before.alpha)


def test_an_aggregated_table_tunes_like_its_rows(rng):
    a, b = rng.integers(4, size=(2, 5000))
    classes = (a + b + (rng.random(5000) < 0.2)) % 2
    (*keys, labels), counts = np.unique([a, b, classes], axis=1, return_counts=True)
    rows = tune({"a": a, "b": b}, classes)
    aggregated = tune(dict(zip("ab", keys, strict=True)), labels, counts.astype(float))
    assert aggregated.terms[-1].parts == rows.terms[-1].parts
    assert aggregated.terms[-1].coefficient == pytest.approx(rows.terms[-1].coefficient, abs=0.01)


@pytest.mark.parametrize("others", [0, 4])
def test_three_copies_of_a_row_are_weight_three(rng, others):
    classes = rng.integers(2, size=400)
    table = {"x": rng.normal(classes), "c": rng.integers(40, size=400), **noise(rng, 400, others)}
    weights = rng.integers(1, 4, size=400)
    weighted = tune(table, classes, weights.astype(float))
    copied = tune({name: x.repeat(weights) for name, x in table.items()}, classes.repeat(weights))
    for one, other in zip(weighted.terms, copied.terms, strict=True):
        assert one.parts == other.parts
        assert one.coefficient == pytest.approx(other.coefficient, abs=0.01)


def test_the_same_input_gives_the_same_tuning(rng):
    classes = rng.integers(2, size=40_000)
    table = {"x": rng.normal(classes), "y": rng.normal(scale=classes + 1)}
    assert tune(table, classes) == tune(table, classes)


@pytest.mark.parametrize("classes", [[], [0, 1] * 7, [0] * 500])
def test_declines_a_tiny_table_or_a_single_class(rng, classes):
    assert tune({"x": rng.normal(size=len(classes))}, np.array(classes, dtype=int)) is None


def test_useless_columns_leave_the_prior(rng):
    table = {"same": np.ones(200), "empty": np.full(200, np.nan), "level": np.full(200, -1)}
    tuning = tune(table, rng.integers(2, size=200))
    assert tuning.terms == ()
    assert tuning.biases == pytest.approx((0, 0), abs=1e-4)


def test_rare_and_unsampled_classes(rng):
    classes = np.append(rng.choice([0, 3], size=299), 1)
    columns = columns_of({"x": rng.normal(classes), "level": classes + rng.integers(2, size=300)})
    tuning = search(columns, classes, np.ones(300), np.array([1e4, 50, 1, 1e4]))
    assert len(tuning.biases) == 4
    assert tuning.biases[2] == 0
    assert np.abs(tuning.biases).max() < 3


@pytest.mark.parametrize("extreme", [1.7e308, 1e12, 5e-324, np.inf])
def test_extreme_values(rng, extreme):
    classes = rng.integers(2, size=1000)
    x = rng.normal(3 * classes)
    x[:2] = extreme, -extreme
    tuning = tune({"x": x, "only": np.where(classes, extreme, 0.0), "lone": x * np.nan}, classes)
    edges = [edge for term in tuning.terms for part in term.parts for edge in part.edges or ()]
    assert tuning.terms
    assert np.isfinite([*edges, *tuning.biases, *(t.coefficient for t in tuning.terms)]).all()


def test_hundreds_of_columns(rng):
    classes = rng.integers(2, size=2000)
    _, accuracy, _ = trial({**noise(rng, 2000, 300), "x": rng.normal(3 * classes)}, classes)
    assert accuracy > 0.91


def test_hundreds_of_classes(rng):
    classes = rng.permutation(12_000) % 300
    _, accuracy, _ = trial({"tens": classes // 10, "units": classes % 10}, classes)
    assert accuracy == 1


def test_the_sample_shrinks_as_the_table_widens():
    assert sample_size(1, 2) >= sample_size(20, 10) > sample_size(500, 10) >= 1000
    assert sample_size(20, 1000) < sample_size(20, 10)
