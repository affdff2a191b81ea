"""Checks and converts what scikit-learn hands to an estimator."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.utils import check_array, column_or_1d

from nbsql.definition.options import check_number
from nbsql.errors import quoted
from nbsql.sources.frames import is_span, library_of, spans_as_text


def columns_of(X: Any, texts: Collection[int]) -> list[Any]:
    """Arrow arrays, which DuckDB reads in place. `texts` are the places that held text in fit."""
    library = library_of(X) if hasattr(X, "columns") else ""
    if not library:
        # NumPy would turn the numbers in a list of mixed rows into strings.
        dtype = object if isinstance(X, list | tuple) else None
        array = check_array(X, dtype=dtype, ensure_all_finite=False, input_name="X")
        return [_column(values, place in texts) for place, values in enumerate(array.T)]
    if 0 in X.shape:
        raise ValueError(f"X has the shape {X.shape}. Give at least one row and one column.")
    if library == "pandas":
        return [_column(values, place in texts) for place, (_, values) in enumerate(X.items())]
    return list((X.to_arrow() if library == "polars" else X).columns)


def _column(values: Any, was_text: bool) -> Any:
    if is_span(values.dtype):
        values = spans_as_text(values)
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported. Split X's numbers into their parts.")
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.to_numpy()
    if values.dtype.kind == "f" and values.dtype.itemsize not in (4, 8):
        values = values.astype(np.float64)
    if isinstance(values.dtype, np.dtype) and not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder())
    try:
        column = pa.array(values, from_pandas=True)
        # One batch of a mixed column may happen to hold a single type.
        is_unmixed = was_text and values.dtype == object and not _is_text(column)
        if not (is_unmixed or pa.types.is_nested(getattr(column.type, "value_type", column.type))):
            return column
    except (pa.ArrowException, OverflowError):
        pass
    # Values of several types, or of one that SQL lacks, are levels by their text.
    return pa.array([str(each) for each in values], mask=np.asarray(pd.isna(values)))


def text_places(columns: Iterable[Any]) -> list[int]:
    return [place for place, column in enumerate(columns) if _is_text(column)]


def _is_text(column: Any) -> bool:
    return bool(column.type == pa.string())


def encoded(y: Any) -> tuple[Any, Any]:
    """Each label's place among the sorted labels, and those."""
    if y is None:
        raise ValueError("NaiveBayesClassifier requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1:
        y = np.array(y, dtype=object)  # or NaN among strings would be the label "nan"
    labels = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
    codes, found = pd.factorize(labels)  # far faster than np.unique, which sorts all rows
    found = np.asarray(found)
    if (codes < 0).any():
        raise ValueError("Input y contains NaN or None. Leave out the rows that have no label.")
    if found.dtype.kind == "f" and np.isinf(found).any():
        raise ValueError("Input y contains infinity. Leave out the rows that have no label.")
    if found.dtype.kind == "c" or (found.dtype.kind == "f" and (found % 1).any()):
        raise ValueError("Unknown label type: continuous. Group y into classes, or give strings.")
    try:
        order = np.argsort(found)
    except TypeError:  # such as the members of an Enum
        order = np.argsort([str(label) for label in found])
    return np.argsort(order)[codes], found[order]


def weights_of(given: Any, rows: int, *, may_be_zero: bool) -> Any:
    weights = np.asarray(1 if given is None else given, dtype=np.float64)
    if weights.ndim and weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and X has {rows:,} rows.")
    if not (may_be_zero or weights.any()):
        raise ValueError("Every sample weight is zero. Give at least one row more.")
    return np.broadcast_to(weights, rows)


def coded_priors(priors: Any, classes: Any) -> Any:
    if isinstance(priors, str) or not isinstance(priors, Iterable):
        return priors
    if isinstance(priors, Mapping):
        fits = set(priors) == set(classes)
        priors = [priors[label] for label in classes] if fits else []
    if len(priors := list(priors)) != len(classes):
        raise ValueError(f"priors must give one probability for each of {quoted(classes)}.")
    for label, prior in zip(classes, priors, strict=True):
        check_number(f'The prior of "{label}"', prior, 0, 1)
    return dict(enumerate(priors))
