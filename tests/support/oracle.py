"""The model's arithmetic in plain Python, written apart from the SQL."""

import math
from collections import Counter
from fractions import Fraction


def is_missing(value):
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def _mean_and_variance(pairs, sample):
    total = sum(Fraction(w) for _, w in pairs)
    mean = sum(Fraction(x) * Fraction(w) for x, w in pairs) / total
    squares = sum(Fraction(w) * (Fraction(x) - mean) ** 2 for x, w in pairs)
    return float(mean), float(squares / (total - 1 if sample and total > 1 else total))


def _all_equal(pairs):
    values = [x for x, _ in pairs]
    return max(values) - min(values) <= 1e-15 * max(map(abs, values))


def _numeric(by_class, sample):
    everything = [pair for pairs in by_class.values() for pair in pairs]
    if not everything or _all_equal(everything):
        return lambda label, x: 0
    centre, overall = _mean_and_variance(everything, sample)
    normals = {}
    for label, pairs in by_class.items():
        normals[label] = _mean_and_variance(pairs, sample) if pairs else (centre, overall)
        if pairs and _all_equal(pairs):
            normals[label] = (pairs[0][0], overall / max(sum(w for _, w in pairs), 1))

    def log_density(label, x):
        reach = 1e6 * math.sqrt(overall)
        mean, variance = normals[label]
        z = (min(max(x, centre - reach), centre + reach) - mean) / math.sqrt(variance)
        return -0.5 * (z * z + math.log(variance))

    return log_density


def _categorical(by_class, alpha):
    levels = {x for pairs in by_class.values() for x, _ in pairs}
    counts = Counter()
    for label, pairs in by_class.items():
        for x, w in pairs:
            counts[label, x] += w
            counts[label] += w
    alpha = alpha or 1e-300

    def log_likelihood(label, x):
        if x not in levels:
            return 0
        return math.log(counts[label, x] + alpha) - math.log(counts[label] + alpha * len(levels))

    return log_likelihood


def _binned(by_class, alpha, bins):
    weights = Counter()
    for x, w in (pair for pairs in by_class.values() for pair in pairs):
        weights[x] += Fraction(w)
    values, total = sorted(weights), sum(weights.values())
    running = {x: sum(weights[v] for v in values if v <= x) for x in values}
    edges = {
        min(x for x in values if running[x] >= total * i / bins) for i in range(1, bins) if values
    }
    edges = (edges - set(values[-1:])) or set(values[-2:-1])

    def bin_of(x):
        return sum(x > edge for edge in edges)

    term = _categorical({k: [(bin_of(x), w) for x, w in v] for k, v in by_class.items()}, alpha)
    return lambda label, x: term(label, bin_of(x))


class Oracle:
    def __init__(
        self, rows, target, kinds, alpha=1, variance="population", priors=None, weight=None, bins=10
    ):
        rows = [(row, row[weight] if weight else 1) for row in rows if not is_missing(row[target])]
        rows = [(row, w) for row, w in rows if w > 0]
        self.classes = sorted({row[target] for row, _ in rows})
        self.priors = {k: sum(w for row, w in rows if row[target] == k) for k in self.classes}
        if priors:
            self.priors = dict.fromkeys(self.classes, 1) if priors == "uniform" else priors
        self.terms = {}
        for name, kind in kinds.items():
            by_class = {label: [] for label in self.classes}
            for row, w in rows:
                if not is_missing(row[name]):
                    by_class[row[target]].append((row[name], w))
            if kind == "numeric":
                self.terms[name] = _numeric(by_class, variance == "sample")
            elif kind == "binned":
                self.terms[name] = _binned(by_class, alpha, bins)
            else:
                self.terms[name] = _categorical(by_class, alpha)

    def scores(self, row):
        present = [name for name in self.terms if not is_missing(row[name])]
        return [
            math.log(self.priors[label]) + math.fsum(self.terms[n](label, row[n]) for n in present)
            for label in self.classes
        ]

    def probabilities(self, row):
        scores = self.scores(row)
        odds = [math.exp(score - max(scores)) for score in scores]
        return [each / sum(odds) for each in odds]

    def label(self, row):
        scores = self.scores(row)
        return next(k for k, s in zip(self.classes, scores, strict=True) if max(scores) - s < 1e-9)
