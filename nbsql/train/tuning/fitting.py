"""Fits a bias per class and a coefficient per candidate, by penalised log-loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from nbsql.train.tuning.candidates import Candidate
from nbsql.train.tuning.sample import Sample
from nbsql.train.tuning.terms import Array

# With little data the model is the plain one, at half strength because columns overlap.
PLAIN_COEFFICIENT = 0.5
# A column's lookup may be negative, to take back what several of its pairs count twice.
LOWEST_COEFFICIENT = -5.0
# The pull toward that model on plain terms, other columns' terms and pairs. The data revise
# each, and these first guesses count as much as RIDGE_TRUST well-determined coefficients.
RIDGES = (30.0, 50.0, 50.0)
RIDGE_TRUST = 2.0
BIAS_RIDGE = 0.3
# Newton's method stops when a step gains less than this per observation.
TOLERANCE = 1e-3
MAX_STEPS = 15
# Scores per block of the Hessian's sum, so that a block stays in the cache.
BLOCK = 2048


@dataclass(frozen=True)
class Fit:
    candidates: Sequence[Candidate]
    biases: Array
    coefficients: Array
    ridges: Array
    probabilities: Array
    curvature: Array
    """The Hessian in the coefficients, with the biases free to follow them."""


def fit(
    sample: Sample, candidates: Sequence[Candidate], start: Array, earlier: Fit | None, adapt: bool
) -> Fit:
    """Newton's method from the coefficients `start`. With `adapt`, it revises the ridges too."""
    classes = len(sample.totals)
    values = np.array([c.values for c in candidates], dtype=np.float32)
    values = values.reshape(len(candidates), classes, len(sample.scored))
    groups = np.array([0 if c.plain else len(c.term.parts) for c in candidates], dtype=int)
    signed = np.array(
        [[(t.shape, len(t.parts)) for t in c.terms] == [("lookup", 1)] for c in candidates]
    )
    lowest = LOWEST_COEFFICIENT * signed
    expected = np.append(np.zeros(classes), PLAIN_COEFFICIENT * (groups == 0))
    ridges = earlier.ridges if earlier else np.array(RIDGES)
    point = np.append(earlier.biases if earlier else np.zeros(classes), np.maximum(start, lowest))

    def evaluate(point: Array, ridge: Array) -> tuple[float, Array]:
        single = point.astype(np.float32)
        scores = single[:classes, None] + np.tensordot(single[classes:], values, 1)
        loss, probabilities = sample.predict(scores)
        return loss + float(ridge @ (point - expected) ** 2) / 2, probabilities

    for _ in range(MAX_STEPS):
        ridge = np.append(np.full(classes, BIAS_RIDGE), ridges[groups])
        loss, probabilities = evaluate(point, ridge)
        gradient, hessian = _derivatives(sample, values, probabilities)
        gradient += ridge * (point - expected)
        # The relative part outweighs rounding, which could leave the matrix indefinite.
        root = cholesky(hessian + np.diag(ridge + 1e-5 * hessian.diagonal()))
        curvature = root[classes:, classes:].T @ root[classes:, classes:]
        step = _bounded_step(root, gradient, point[classes:] - lowest)
        for length in 0.5 ** np.arange(20):
            trial_loss, trial = evaluate(point + length * step, ridge)
            if trial_loss <= loss:
                point, probabilities = point + length * step, trial
                break
        settled = -gradient @ step < TOLERANCE * sample.scored_weights.sum()
        if adapt:
            free = point[classes:] > lowest + 1e-7
            departures = (point - expected)[classes:]
            before, ridges = ridges, _revised(ridges, groups, departures, free, curvature)
            settled &= np.allclose(before, ridges, rtol=0.25)
        if settled:
            break
    return Fit(candidates, point[:classes], point[classes:], ridges, probabilities, curvature)


def _derivatives(sample: Sample, values: Array, probabilities: Array) -> tuple[Array, Array]:
    """The gradient and Hessian of the log-loss, in the biases and then the coefficients."""
    terms, classes, rows = values.shape
    errors = sample.errors(probabilities)
    gradient = np.append(errors.sum(axis=1, dtype=float), np.tensordot(values, errors, 2))
    mass = probabilities * sample.scored_weights
    by_term, mixed = np.zeros((terms, terms)), np.zeros((terms, classes))
    size = max(BLOCK // classes, 128)
    for start in range(0, rows, size):
        block = np.s_[..., start : start + size]
        root = np.sqrt(mass[block], dtype=np.float32)
        mean = np.einsum("tkr,kr->tr", values[block], probabilities[block])
        spread = values[block] - mean[:, None]
        spread *= root
        flat = spread.reshape(terms, root.size)
        by_term += flat @ flat.T
        mixed += np.einsum("tkr,kr->tk", spread, root)
    joint = mass @ probabilities.T
    by_class = np.diag(joint.sum(axis=1)) - joint
    return gradient, np.block([[by_class, mixed.T], [mixed, by_term]])


def _bounded_step(root: Array, gradient: Array, slack: Array) -> Array:
    """The Newton step, given the Hessian's Cholesky root and how far coefficients may fall."""
    target = -solve_triangular(root, gradient, trans="T")
    if terms := len(slack):
        corner = root[-terms:, -terms:]
        above = nnls(corner, target[-terms:] + corner @ slack, maxiter=100 * terms)[0]
        target[-terms:] = corner @ (above - slack)
    return np.asarray(solve_triangular(root, target))


def _revised(
    ridges: Array, groups: Array, departures: Array, free: Array, curvature: Array
) -> Array:
    """MacKay's evidence update: a ridge loosens where the data clearly overrule it."""
    variances = np.linalg.inv(curvature[np.ix_(free, free)]).diagonal()
    determined = np.bincount(groups[free], 1 - ridges[groups[free]] * variances, len(ridges))
    squares = np.bincount(groups, departures**2, len(ridges))
    return np.asarray((determined + RIDGE_TRUST) / (squares + RIDGE_TRUST / np.array(RIDGES)))
