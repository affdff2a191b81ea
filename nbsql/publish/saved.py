"""A version as one JSON file, which docs/tables.md describes. It holds counts, and no SQL."""

import hashlib
import json
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from nbsql.definition import labels
from nbsql.definition.version import LogEntry
from nbsql.errors import NbsqlError
from nbsql.publish import output_files
from nbsql.store.log import Store
from nbsql.store.respelling import respelled

FORMAT, FORMAT_VERSION = "nbsql model", 1


def save(store: Store, entry: LogEntry, path: Path, *, replace: bool) -> None:
    version, backend = entry.version, store.backend
    definition, history = version.definition, version.definition.history
    options = asdict(definition.options)
    tables = respelled(store, version, None, {}).tables
    order = ["feature_id", "level", "second_level", "class_id"]
    model = {
        "name": definition.model,
        "version": entry.number,
        "trained_at": entry.trained_at,
        "label": {
            "name": definition.label.name,
            "type": labels.kind_of(backend.dialect, definition.label),
        },
        "options": {k: v for k, v in options.items() if k not in ("features", "exclude", "kinds")},
        "kinds": list(definition.options.kinds.items()),
        "features": [
            {"id": number, "kind": feature.kind, "settings": feature.settings()}
            for number, feature in definition.features.items()
        ],
        "classes": [
            [label, *astuple(count), definition.biases.get(label, 0.0)]
            for label, count in version.classes.items()
        ],
        "numeric_stats": [
            [feature_id, version.labels.index(label), *astuple(moments)]
            for feature_id, by_label in store.tally(version).moments.items()
            for label, moments in by_label.items()
        ],
        "value_counts": [
            [r.feature_id, r.class_id, r.level, r.second_level, r.row_count, r.weight]
            for r in store.rows(tables.value_counts, order=order, version_id=version.id)
        ],
        # A digest of forgotten rows could confirm a guess at them.
        "batches": {
            name: batch._replace(engine="", digest="")
            if batch and name.startswith("forget:")
            else batch
            for name, batch in history.batches.items()
        },
    }
    content = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "sha256": checksum(model),
        "model": model,
    }
    database = backend.catalog.database_file(store.schema.name_of("nbsql_models"))
    read = {
        *output_files.files_read(backend, definition.origin),
        *map(str, filter(None, [database])),
    }
    with output_files.replacing(path, read, replace=replace) as draft:
        if not replace and path.expanduser().exists() and _name_in(path) != definition.model:
            raise NbsqlError(
                f'"{path}" exists, and does not hold model "{definition.model}". '
                "Choose another name, or overwrite it with --replace (replace=True)."
            )
        draft.write_text(json.dumps(content, ensure_ascii=False) + "\n", "utf-8")


def read(path: Path) -> Any:
    """The file's `model`, if it is whole."""
    try:
        content = json.loads(path.expanduser().read_bytes())
    except OSError as error:
        raise NbsqlError(f'Cannot read "{path}": {error.strerror}.') from error
    except (ValueError, RecursionError) as error:
        raise NbsqlError(
            f'"{path}" is cut short or is no saved model, since it is not JSON. Save it again.'
        ) from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise NbsqlError(f'"{path}" is no saved model. Give a file that `nbsql save` wrote.')
    found = content.get("format_version")
    if isinstance(found, int) and found > FORMAT_VERSION:
        raise NbsqlError(
            f'"{path}" was saved by a newer release of nbsql (format {found}; this release reads '
            f"up to {FORMAT_VERSION}). Upgrade nbsql."
        )
    if found != FORMAT_VERSION or content.get("sha256") != checksum(content.get("model")):
        raise damaged(path, "its checksum does not match")
    return content["model"]


def damaged(path: Path, cause: str) -> NbsqlError:
    return NbsqlError(f'"{path}" is damaged or was edited: {cause}. Save the model again.')


def checksum(model: Any) -> str:
    """It stays the same when an editor changes the file's spaces, encoding or order of keys."""
    text = json.dumps(model, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _name_in(path: Path) -> str | None:
    try:
        return str(read(path)["name"])
    except NbsqlError:
        return None
