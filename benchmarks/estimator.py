"""NaiveBayesClassifier on a mixed pandas frame, against what scikit-learn needs for the same."""

import duckdb
import numpy as np
from scipy.special import softmax
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import OrdinalEncoder

from benchmarks import table
from nbsql.sklearn import NaiveBayesClassifier

AGAINST = "OrdinalEncoder, CategoricalNB and GaussianNB"


class Encoded:
    """A missing or unseen level becomes a level, and a missing number the mean."""

    def fit(self, frame, labels):
        self.encoder = OrdinalEncoder(
            dtype=np.int64,
            handle_unknown="use_encoded_value",
            unknown_value=-1,
            encoded_missing_value=-1,
        )
        self.means = frame[table.NUMBERS].mean()
        codes = self.encoder.fit_transform(frame[table.STRINGS]) + 1
        self.levels = CategoricalNB().fit(codes, labels)
        self.numbers = GaussianNB().fit(frame[table.NUMBERS].fillna(self.means), labels)
        return self

    def predict_proba(self, frame):
        codes = self.encoder.transform(frame[table.STRINGS]) + 1
        scores = self.levels.predict_joint_log_proba(codes) - self.levels.class_log_prior_
        scores += self.numbers.predict_joint_log_proba(frame[table.NUMBERS].fillna(self.means))
        return softmax(scores, axis=1)


def run(bench, folder):
    rows = bench.rows(1_000_000)
    for classes in (2, 10):
        bench.heading(f"The estimator, {rows:,} rows in pandas, {classes} classes")
        frame = duckdb.sql(table.select(rows, classes)).to_arrow_table().to_pandas()
        _compare(bench, frame[table.STRINGS + table.NUMBERS], frame["y"])


def _compare(bench, frame, labels):
    ours, theirs = NaiveBayesClassifier(), Encoded()
    bench.compare(
        "`fit`", lambda: ours.fit(frame, labels), AGAINST, lambda: theirs.fit(frame, labels)
    )
    bench.compare(
        "`predict_proba`",
        lambda: ours.predict_proba(frame),
        AGAINST,
        lambda: theirs.predict_proba(frame),
    )
