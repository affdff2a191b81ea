"""The sampled rows' classes and weights, in the form that the search works on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nbsql.train.tuning.observations import in_observations
from nbsql.train.tuning.terms import Array, SampleColumn

# Every sampled row is counted, but coefficients are few, and this many rows settle them.
MAX_SCORED_ROWS = 25_000
# Scored rows times classes. Each candidate term takes time and memory in proportion.
MAX_SCORES = 200_000


@dataclass(frozen=True)
class Sample:
    present: Array
    """The table's classes that have a row in the sample."""
    classes: Array
    """Each row's class, as an index into `present`."""
    weights: Array
    """In observations, whatever the scale of the table's weights."""
    held_out: Array
    """The weight to take out of the counts when scoring each row."""
    totals: Array
    """Each class's weight."""
    alpha_unit: float
    """The alpha that adds one observation to a cell, over all classes."""
    scored: Array
    """The rows that coefficients are fitted on."""
    scored_weights: Array
    truth: tuple[Array, Array]
    """Indexes each scored row's own class in an array of (classes, scored rows)."""

    def count(self, cells: Array, size: int) -> Array:
        """The weight of every class in every cell, as (classes, cells)."""
        counts = np.bincount(self.classes * size + cells, self.weights, len(self.present) * size)
        return counts.reshape(-1, size)

    def predict(self, scores: Array) -> tuple[float, Array]:
        """The total log-loss and the probabilities, once the prior is added to `scores`."""
        scores = scores + np.log(self.totals, dtype=np.float32)[:, None]
        scores -= scores.max(axis=0)
        odds = np.exp(np.maximum(scores, -25))  # Any lower leads to subnormals, which are slow.
        total = odds.sum(axis=0)
        return float(self.scored_weights @ (np.log(total) - scores[self.truth])), odds / total

    def errors(self, probabilities: Array) -> Array:
        """The gradient of the log-loss in the scores."""
        errors = probabilities.copy()
        errors[self.truth] -= 1
        return errors * self.scored_weights.astype(np.float32)


def prepare(
    columns: Sequence[SampleColumn], classes: Array, weights: Array, class_count: int
) -> Sample:
    present, classes = np.unique(classes, return_inverse=True)
    weights, held_out, unit = in_observations(columns, classes, weights)
    totals = np.bincount(classes, weights)

    scored = _even_draw(classes, max(min(MAX_SCORED_ROWS, MAX_SCORES // len(totals)), len(totals)))
    drawn = np.bincount(classes[scored], weights[scored])
    restored = totals / drawn * drawn.sum() / totals.sum()
    return Sample(
        present=present,
        classes=classes,
        weights=weights,
        held_out=held_out,
        totals=totals,
        alpha_unit=unit / class_count,
        scored=scored,
        scored_weights=(weights * restored[classes])[scored],
        truth=(classes[scored], np.arange(len(scored))),
    )


def _even_draw(classes: Array, size: int) -> Array:
    """Draws rows from each class in turn, so that a rare class keeps all of its own."""
    order = np.lexsort((np.random.default_rng(0).random(len(classes)), classes))
    turns = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    return np.sort(order[np.argsort(turns, kind="stable")[:size]])
