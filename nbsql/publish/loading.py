"""Makes a saved model a new version, on any engine."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbsql import limits
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.definition.features import Feature
from nbsql.definition.history import Batch, History
from nbsql.definition.options import Options, check_model_name
from nbsql.definition.origin import SAVED_MODEL
from nbsql.definition.transforms import KINDS, Bins, Number, Words
from nbsql.definition.version import ClassCount, Definition, LogEntry
from nbsql.dialects.duckdb import DUCKDB
from nbsql.errors import NbsqlError
from nbsql.publish import saved, switching
from nbsql.store.log import Store
from nbsql.tally.counting import Tally, merged
from nbsql.tally.moments import Moments
from nbsql.train import forgotten
from nbsql.train.draft import Draft

_LABEL_TYPES = {
    **{"text": "VARCHAR", "integer": "BIGINT", "number": "DOUBLE", "boolean": "BOOLEAN"},
    **{"date": "DATE", "timestamp": "TIMESTAMP", "time": "TIME", "instant": "TIMESTAMPTZ"},
}
_COUNTS = {
    **{"feature_id": "INTEGER", "label": "VARCHAR", "level": "VARCHAR"},
    **{"second_level": "VARCHAR", "row_count": "BIGINT", "weight": "DOUBLE"},
}


def load(store: Store, path: Path, name: str | None) -> LogEntry:
    model = saved.read(path)
    try:
        definition, counts, cells = _parsed(model)
        trained_at, number = _matching(model["trained_at"], r"[\d:T-]{19}Z"), int(model["version"])
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise saved.damaged(path, f"it is not laid out as a model is ({error})") from error
    dialect = store.backend.dialect
    for part in (part for feature in definition.features.values() for part in feature.inputs):
        part.transform.check(Column(part.column, "", part.family), dialect)
    if len(definition.needs) > (limit := limits.features(dialect.max_columns)):
        raise NbsqlError(
            f"The model has {len(definition.needs):,} features, and the limit on {dialect.title} "
            f"is {limit:,}."
        )

    note = f'Loaded version {number} of model "{definition.model}" from a file.'
    definition = replace(definition, model=name or definition.model, notes=(note,))
    with Workspace(store.backend) as workspace, store.writing():
        old = store.find(definition.model)
        definition, counts = _in_this_engine(workspace, definition, counts, cells)
        if old and (forgettings := old.version.definition.history.forgettings):
            warning = "Warning: if the file was saved before a forget, those rows are back."
            history = replace(definition.history, forgettings=forgettings)
            definition = replace(definition, history=history, notes=(note, warning))
        draft = Draft(definition, counts, forgotten.stored(store, old.version if old else None))
        return switching.publish(store, draft, "load", trained_at=trained_at)


def _parsed(model: Any) -> tuple[Definition, Tally, list[list[Any]]]:
    """Anyone can make a checksum fit, and some of these values go into SQL: each one is checked."""
    check_model_name(model["name"])
    kinds = {_matching(column): KINDS[kind].kind for column, kind in model["kinds"]}
    features = {
        _whole(each["id"]): _checked(Feature.from_settings(each["kind"], each["settings"]))
        for each in model["features"]
    }
    classes = {
        _matching(label): ClassCount(_whole(rows), _number(weight))
        for label, rows, weight, _ in model["classes"]
    }
    names, type_name = list(classes), _LABEL_TYPES[model["label"]["type"]]
    definition = Definition(
        model["name"],
        Options(**model["options"], kinds=kinds),
        Column(_matching(model["label"]["name"]), type_name, DUCKDB.family(type_name)),
        SAVED_MODEL,
        features,
        biases={label: _number(bias, -math.inf) for label, *_, bias in model["classes"] if bias},
        history=History(
            {
                _matching(name): batch and Batch(_whole(batch[0]), *map(str, batch[1:]))
                for name, batch in model["batches"].items()
            }
        ),
    )
    moments: dict[int, dict[str, Moments]] = {
        number: {} for number, feature in features.items() if feature.kind == Number.kind
    }
    for feature_id, class_id, rows, *figures in model["numeric_stats"]:
        weight, mean, variance, *rounding = (_number(each, -math.inf) for each in figures)
        found = Moments(_whole(rows), _number(weight), mean, _number(variance), *rounding)
        moments[feature_id][names[class_id]] = found
    leveled = {number: number for number in features if number not in moments}
    cells = [
        [leveled[n], names[class_id], _text(level), _text(second), _whole(rows), _number(weight)]
        for n, class_id, level, second, rows, weight in model["value_counts"]
    ]
    if not classes or not features or not definition.needs.keys() <= kinds.keys():
        raise ValueError("it lacks classes or features")
    return definition, Tally(classes, moments, None), cells


def _checked(feature: Feature) -> Feature:
    for figure in (feature.alpha, feature.coefficient):
        _number(figure, -math.inf)
    for part in feature.inputs:
        if isinstance(part.transform, Words):
            Options("y", text_model=part.transform.model)
        for edge in part.transform.edges if isinstance(part.transform, Bins) else ():
            _number(edge, -math.inf)
    return feature


def _in_this_engine(
    workspace: Workspace, definition: Definition, counts: Tally, cells: list[list[Any]]
) -> tuple[Definition, Tally]:
    """Each engine has its own types, and spells a fraction or a time in its own way."""
    backend, label = workspace.backend, definition.label
    dialect = backend.dialect
    table = workspace.load([replace(label, name="label")], [])
    (there,) = backend.catalog.describe(f"SELECT * FROM {table} AS r")
    label = dialect.label_column(replace(label, type=there.type))

    def load(types: dict[str, str], rows: Sequence[Sequence[Any]]) -> str:
        return workspace.load([Column(n, t, DUCKDB.family(t)) for n, t in types.items()], rows)

    new = {each: each for each in counts.classes}
    if label.family in (Family.NUMBER, Family.DATE):
        table = load({"label": "VARCHAR"}, [[each] for each in new])
        new = dict(map(tuple, backend.query("store/loaded_labels", table=table, label=label)))
    value_counts = None
    if cells:
        table = load(_COUNTS, [[n, new[each], *rest] for n, each, *rest in cells])
        features = definition.features
        spelled = Tally(
            {}, {}, f"({dialect.render('store/loaded', table=table, features=features)})"
        )
        value_counts = merged(workspace, [(spelled, 1)]).value_counts  # two may now be one
    biases = {new[each]: bias for each, bias in definition.biases.items()}
    return replace(definition, label=label, biases=biases), Tally(
        {new[each]: count for each, count in counts.classes.items()},
        {n: {new[each]: m for each, m in found.items()} for n, found in counts.moments.items()},
        value_counts,
    )


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{value!r:.40} is not text")
    return value


def _matching(value: Any, pattern: str = ".+") -> str:
    if not re.fullmatch(pattern, _text(value), re.DOTALL):
        raise ValueError(f"{value!r:.40} is out of place")
    return str(value)


def _whole(value: Any) -> int:
    if type(value) is not int or not 0 < value < 2**63:
        raise ValueError(f"{value!r:.40} is not a count")
    return value


def _number(value: Any, least: float = 0.0) -> float:
    if type(value) not in (int, float) or not math.isfinite(value) or value < least:
        raise ValueError(f"{value!r:.40} is not a fitting number")
    return float(value)
