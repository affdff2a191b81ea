"""A scikit-learn classifier on the same SQL. It hands its arrays to a DuckDB of its own."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, Self

from nbsql.definition.options import Options, named_kinds
from nbsql.errors import quoted, require

try:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_consistent_length
    from sklearn.utils.validation import check_is_fitted, validate_data

    from nbsql.sklearn.fitted import LABEL, WEIGHT, Fitted, as_value_errors
    from nbsql.sklearn.inputs import coded_priors, columns_of, encoded, text_places, weights_of
except ImportError as error:
    require(error.name or "sklearn", extra="sklearn")
    raise

__all__ = ["NaiveBayesClassifier"]

Columns = str | int | Iterable[str | int] | None


class NaiveBayesClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes for arrays and mixed-type data frames, with missing values and no encoder.

    Every column is a feature. `categorical`, `numeric`, `binned` and `text` take columns by name
    or position, and the others have their kind inferred. `priors` may also be a sequence in the
    order of `classes_`. The other parameters are those of `Database.train`.

    Fitting sets `classes_`, `feature_kinds_`, `n_features_in_` and `feature_names_in_`.
    """

    def __init__(
        self,
        *,
        categorical: Columns = None,
        numeric: Columns = None,
        binned: Columns = None,
        text: Columns = None,
        text_model: Literal["multinomial", "bernoulli", "complement"] = "multinomial",
        bins: int = 10,
        alpha: float = 1.0,
        variance: Literal["population", "sample"] = "population",
        priors: Literal["uniform"] | Mapping[Any, float] | Sequence[float] | None = None,
        tune: bool = False,
    ) -> None:
        self.categorical = categorical
        self.numeric = numeric
        self.binned = binned
        self.text = text
        self.text_model = text_model
        self.bins = bins
        self.alpha = alpha
        self.variance = variance
        self.priors = priors
        self.tune = tune

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn these rows, in place of any earlier ones."""
        self.__dict__.pop("_fitted", None)
        return self._learn(X, y, None, sample_weight)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn these rows too. The first call fixes the kinds, the bins and the classes."""
        return self._learn(X, y, classes, sample_weight)

    def predict(self, X: Any) -> Any:
        """Each row's likeliest class. The first in `classes_` wins a tie."""
        rows = self._rows(X)
        return self.classes_[self._fitted.winners(rows)]

    def predict_proba(self, X: Any) -> Any:
        """A row of probabilities for each row, in the order of `classes_`."""
        rows = self._rows(X)
        return self._fitted.probabilities(rows, len(self.classes_), logarithms=False)

    def predict_log_proba(self, X: Any) -> Any:
        """Their logarithms, which stay exact where a probability would round to 0."""
        rows = self._rows(X)
        return self._fitted.probabilities(rows, len(self.classes_), logarithms=True)

    def _learn(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> Self:
        is_first = not self.__sklearn_is_fitted__()
        rows = self._rows(X, reset=is_first)
        codes, found = encoded(y)
        check_consistent_length(rows, codes)
        declared = found if classes is None else encoded(classes)[1]
        if is_first:
            self.classes_ = declared
        elif classes is not None and not np.array_equal(declared, self.classes_):
            raise ValueError(f"classes must stay as in the first call: {quoted(self.classes_)}.")
        places = pd.Index(self.classes_).get_indexer(found)
        if (places < 0).any():
            raise ValueError(
                f"y has {quoted(found[places < 0])}, and the classes are {quoted(self.classes_)}. "
                "Give all classes to the first partial_fit, as classes=."
            )
        labelled = rows.append_column(LABEL, pa.array(places[codes]))
        if sample_weight is not None or not is_first:
            weights = weights_of(sample_weight, len(rows), may_be_zero=not is_first)
            labelled = labelled.append_column(WEIGHT, pa.array(weights))
        if not is_first:
            self._fitted.update(labelled)
            return self
        with as_value_errors():
            options = self._options(rows.schema, is_weighted=sample_weight is not None)
        fitted = Fitted()
        self.feature_kinds_ = fitted.train(labelled, options)
        self._fitted: Fitted = fitted
        return self

    def _rows(self, X: Any, *, reset: bool = False) -> Any:
        """X as an Arrow table, whose columns have the names that the model knows."""
        if not reset:
            check_is_fitted(self)
        columns = columns_of(X, () if reset else self._texts)
        if reset:
            self._texts: list[int] = text_places(columns)
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = list(getattr(self, "feature_names_in_", ()))
        usable = {name.lower() for name in names if name and "\0" not in name}
        usable = {name for name in usable if not name.startswith("_nbsql_")} - {LABEL, WEIGHT}
        if len(usable) < len(columns):
            names = [f"x{place}" for place in range(len(columns))]
        return pa.table(columns, names=names)

    def _options(self, schema: Any, *, is_weighted: bool) -> Options:
        given = list(getattr(self, "feature_names_in_", ()))

        def column(option: str, key: Any) -> Any:
            if isinstance(key, str) and key in given:
                return schema.names[given.index(key)]
            is_position = isinstance(key, Integral) and not isinstance(key, bool)
            if is_position and -len(schema) <= key < len(schema):
                return schema.names[key]
            choices = f"{quoted(given)}, or " if given else ""
            raise ValueError(
                f"{option} names {key!r}, which is not a column of X. "
                f"Give {choices}a position from 0 to {len(schema) - 1}."
            )

        def columns(option: str) -> list[str]:
            keys = getattr(self, option)
            if keys is None:
                return []
            is_one = isinstance(keys, str) or not isinstance(keys, Iterable)
            return [column(option, key) for key in ([keys] if is_one else keys)]

        named = {kind: columns(kind) for kind in ("categorical", "numeric", "binned", "text")}
        categories = [
            each.name
            for each in schema
            if pa.types.is_dictionary(each.type) or pa.types.is_null(each.type)
        ]
        return Options(
            target=LABEL,
            kinds=dict.fromkeys(categories, "categorical") | named_kinds(**named),
            features=tuple(schema.names),
            weight=WEIGHT if is_weighted else None,
            priors=coded_priors(self.priors, self.classes_),
            text_model=self.text_model,
            bins=self.bins,
            alpha=self.alpha,
            variance=self.variance,
            tune=self.tune,
        )
