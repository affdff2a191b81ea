"""Brings data that lives in Python into DuckDB: data frames, and rows of Python values."""

import datetime
import math
import numbers
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from nbsql.backends.duckdb import as_text, native_of
from nbsql.backends.part import Row
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.dialects.duckdb import DUCKDB
from nbsql.errors import NbsqlError, OptionError, require

POSITION = "_nbsql_position"

# Each Python type's DuckDB type. A subclass comes before its base.
_TYPES: dict[type, str] = {
    str: "VARCHAR",
    bool: "BOOLEAN",
    numbers.Integral: "BIGINT",
    numbers.Real: "DOUBLE",
    Decimal: "DECIMAL",
    datetime.datetime: "TIMESTAMP",
    datetime.date: "DATE",
    datetime.time: "TIME",
    uuid.UUID: "UUID",
    bytes: "BLOB",
    bytearray: "BLOB",
    list: "JSON",
    dict: "JSON",
}
_UNMISTAKABLE = {str, bytes, bool, uuid.UUID, datetime.date, datetime.time}
"""A column of one of these has the same SQL type in any sample."""


def library_of(source: object) -> str:
    return next(
        (
            library
            for base in type(source).__mro__
            if (library := base.__module__.partition(".")[0]) in ("pandas", "polars", "pyarrow")
        ),
        "",
    )


def register(workspace: Workspace, frame: Any) -> str:
    """Let DuckDB read a frame in place, with a column of row positions. Returns a FROM item."""
    library = library_of(frame)
    if library == "polars":
        require("pyarrow", extra="polars")
        frame = frame.lazy().collect()
    if not hasattr(frame, "columns"):
        raise OptionError(f"A {type(frame).__name__} is not a table of columns. Give a data frame.")
    names = [str(name) for name in (frame.column_names if library == "pyarrow" else frame.columns)]
    check_distinct(names, "The data frame")
    types: dict[str, str | None] = {}
    if library == "pandas":
        frame = frame.set_axis(names, axis="columns").copy(deep=False)
        for name in names:
            if is_span(frame[name].dtype):
                frame[name] = spans_as_text(frame[name])
            elif settled := _settled(frame[name]):
                frame[name], types[name] = settled
        frame[POSITION] = range(len(frame))
    elif library == "polars":
        frame = frame.with_row_index(POSITION).to_arrow()
    else:
        pyarrow = require("pyarrow", extra="arrow")
        compute = require("pyarrow.compute", extra="arrow")
        positions = compute.cumulative_sum(pyarrow.repeat(1, len(frame)), start=-1)
        frame = pyarrow.table(frame).append_column(POSITION, positions)
    backend, name = workspace.backend, workspace.new_name()
    with backend.translating_errors(aborts=False):
        native_of(backend).register(name, frame)
    workspace.on_close(lambda: backend.execute(backend.sql.drop_frame(name)))
    if not any(types.values()):
        return name
    return f"({DUCKDB.render('sources/retyped', table=name, types=types)})"


def _settled(column: Any) -> tuple[Any, str | None] | None:
    """A column of Python objects in a form that leaves DuckDB nothing to guess from a sample, and
    the type to cast it to. None for a column that is fine as it is."""
    pandas = require("pandas", extra="pandas")
    is_category = column.dtype.name == "category"
    values = column.cat.categories if is_category else column
    if values.dtype != object:
        return None
    kinds = set(map(type, values.dropna()))
    if (len(kinds) <= 1 and kinds <= _UNMISTAKABLE) or kinds <= {
        datetime.timedelta,
        pandas.Timedelta,
    }:
        return None
    if float in kinds and kinds <= {int, float}:
        return column.to_numpy("float64", na_value=math.nan), None
    if all(issubclass(kind, list | tuple | dict) or kind.__name__ == "ndarray" for kind in kinds):
        return _nested(column.astype(object))
    cells = [_plain(value) for value in column.to_numpy(object)]
    samples: dict[type, Any] = {}
    for value in cells:
        _watch(samples, value)
    texts = [None if value is None else as_text(value) for value in cells]
    return pandas.Series(texts, column.index, object), _common_type(samples.values())


def _nested(column: Any) -> tuple[Any, None]:
    pandas, pyarrow = require("pandas", extra="pandas"), require("pyarrow", extra="pandas")
    try:
        array = pyarrow.array(column, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError):  # their items have no common type
        return column.map(str, na_action="ignore"), None
    return pandas.Series(pandas.arrays.ArrowExtensionArray(array), column.index), None


def is_span(dtype: Any) -> bool:
    """Whether a pandas column holds intervals, as from pd.cut, or periods. SQL has neither."""
    values = dtype.categories.dtype if dtype.name == "category" else dtype
    return str(values).startswith(("interval", "period"))


def spans_as_text(column: Any) -> Any:
    return column.astype("category").cat.rename_categories(str)


def check_distinct(names: Sequence[str], owner: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if name.lower() in seen:
            raise NbsqlError(
                f'{owner} has two columns that SQL cannot tell apart: "{seen[name.lower()]}" '
                f'and "{name}". Rename one.'
            )
        seen[name.lower()] = name


def load_dicts(workspace: Workspace, dicts: Sequence[Mapping[Any, Any]]) -> str:
    if not all(isinstance(each, Mapping) for each in dicts):
        raise OptionError("A list of rows must hold dicts, from column name to value.")
    keys = list(dict.fromkeys(key for each in dicts for key in each))
    names = [str(key) for key in keys]
    check_distinct(names, "The list of rows")
    rows = ([*(_plain(each.get(key)) for key in keys), n] for n, each in enumerate(dicts))
    return load_rows(workspace, [*names, POSITION], rows)


def _plain(value: Any) -> Any:
    """NumPy's scalars as Python's, and None for each way in which pandas marks a missing value."""
    kind = type(value)
    if kind.__module__ == "numpy" and value.ndim == 0:
        value = value.item()
    if kind is Fraction:
        value = float(value)
    is_nan = value.is_nan() if kind is Decimal else isinstance(value, float) and value != value
    return None if is_nan or kind.__name__ in ("NAType", "NaTType") else value


def load_rows(workspace: Workspace, names: Sequence[str], rows: Iterable[Row]) -> str:
    """Stream rows into a scratch table as text. Returns a FROM item that gives them their types."""
    seen: list[dict[type, Any]] = [{} for _ in names]

    def watched() -> Iterator[Row]:
        for row in rows:
            for samples, value in zip(seen, row, strict=True):
                _watch(samples, value)
            yield tuple(row)

    cells = [Column(f"cell_{index}", "VARCHAR", Family.TEXT) for index in range(len(names))]
    table = workspace.load(cells, watched())
    types = [_common_type(samples.values()) for samples in seen]
    return f"({DUCKDB.render('sources/typed_cells', table=table, names=names, types=types)})"


def _watch(samples: dict[type, Any], value: Any) -> None:
    """Keep for each Python type a value whose SQL type holds all so far."""
    kind = type(value)
    if kind not in samples:
        samples[kind] = value
    elif kind in (int, Decimal):
        samples[kind] = _covering(value, samples[kind])


def _covering(value: Any, widest: Any) -> Any:
    """A number whose type holds both of these."""
    if isinstance(value, int):
        return value if abs(value) > abs(widest) else widest
    if value.same_quantum(widest):
        return value if value.adjusted() > widest.adjusted() else widest
    scale = max(_scale(value), _scale(widest))
    return Decimal((0, (1,) * (max(value.adjusted(), widest.adjusted(), 0) + 1 + scale), -scale))


def _scale(value: Decimal) -> int:
    exponent = value.as_tuple().exponent
    return max(0, -exponent) if isinstance(exponent, int) else 38


def _common_type(samples: Iterable[Any]) -> str | None:
    types = {_type_of(sample) for sample in samples if sample is not None}
    if len(types) <= 1:
        return next(iter(types), None)
    if all(DUCKDB.family(each).is_numeric for each in types):
        return "DOUBLE"
    return "TIMESTAMP" if types == {"DATE", "TIMESTAMP"} else "VARCHAR"


def _type_of(value: Any) -> str:
    name = next((name for kind, name in _TYPES.items() if isinstance(value, kind)), "VARCHAR")
    if name == "DECIMAL":
        scale = _scale(value)
        return f"DECIMAL(38,{scale})" if scale < 38 - max(value.adjusted(), 0) else "DOUBLE"
    if name == "BIGINT" and abs(value) >= 2**63:
        return "HUGEINT" if abs(value) < 2**127 else "DOUBLE"
    return "TIMESTAMPTZ" if name == "TIMESTAMP" and value.tzinfo else name
