"""What a user would do instead: scikit-learn's CategoricalNB plus GaussianNB."""

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.naive_bayes import CategoricalNB, GaussianNB


class Peer:
    def __init__(self, frame):
        self.strings = [name for name in frame if name.startswith("c")]
        self.numbers = [name for name in frame if name.startswith("x")]
        self.levels = {name: pd.Index(frame[name].dropna().unique()) for name in self.strings}
        self.means = frame[self.numbers].mean()

    @classmethod
    def trained(cls, frame):
        peer = cls(frame)
        return peer.fit(peer.encode(frame), peer.encode_labels(frame))

    def encode(self, frame):
        """A missing level becomes a level, and a missing number the mean."""
        codes = [
            pd.Categorical(frame[name], categories=levels).codes + 1
            for name, levels in self.levels.items()
        ]
        parts = [np.column_stack(codes).astype(np.int64)] if codes else []
        return parts + ([frame[self.numbers].fillna(self.means).to_numpy()] if self.numbers else [])

    def encode_labels(self, frame):
        codes, self.classes = pd.factorize(frame["y"], sort=True)
        return codes

    def fit(self, arrays, labels):
        models = [CategoricalNB()] * bool(self.strings) + [GaussianNB()] * bool(self.numbers)
        self.models = [model.fit(x, labels) for model, x in zip(models, arrays, strict=True)]
        self.log_prior = np.log(np.bincount(labels) / len(labels))
        return self

    def scores(self, arrays):
        parts = (m.predict_joint_log_proba(x) for m, x in zip(self.models, arrays, strict=True))
        return sum(parts) - self.log_prior * (len(arrays) - 1)

    def predict(self, arrays):
        return self.scores(arrays).argmax(axis=1)

    def scored(self, frame):
        """The columns that nbsql gives with keep=["id"]."""
        probabilities = softmax(self.scores(self.encode(frame)), axis=1)
        result = pd.DataFrame(probabilities, columns=[f"probability_{k}" for k in self.classes])
        result.insert(0, "id", frame["id"].to_numpy())
        result.insert(1, "predicted_y", self.classes.take(probabilities.argmax(axis=1)))
        result.insert(2, "predicted_y_probability", probabilities.max(axis=1))
        return result
