"""One self-contained HTML page about a model, made from aggregates alone."""

from pathlib import Path
from typing import Any

from nbsql.backends.workspace import Workspace
from nbsql.definition.version import LogEntry, Version
from nbsql.errors import OptionError, require
from nbsql.monitor.drift import Drift
from nbsql.publish import output_files
from nbsql.report import distributions, quality
from nbsql.score.evaluation import Evaluate
from nbsql.sources.relations import Relation, Source
from nbsql.store.context import context_for, open_for, reopenable
from nbsql.store.log import Store


def write_report(
    store: Store, entry: LogEntry, path: Path, source: Source, frame: Source, *, replace: bool
) -> None:
    """The caller holds a reading transaction, so that all parts describe one version."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f'A report is an HTML page, and "{path}" is not. End its name in .html.')
    require("matplotlib", extra="report")
    from nbsql.report import page  # which imports matplotlib

    version = entry.version
    with Workspace(store.backend) as workspace:
        relation = (
            None if source is None else open_for(workspace, store, version, Evaluate(), source)
        )
        origin = relation.origin if relation else version.definition.origin
        read = output_files.files_read(store.backend, origin)
        with output_files.replacing(path, read, replace=replace) as draft:
            measured = quality.measure(workspace, store, version, relation, frame)
            drift = _drift(store, version, reopenable(workspace, relation)) if relation else []
            text = page.render(entry, measured, drift, distributions.read(store, version))
            draft.write_text(text, encoding="utf-8")


def _drift(store: Store, version: Version, relation: Relation) -> list[Any]:
    question = Drift()
    rows = store.backend.fetch(question.answer(context_for(store, version, question, relation)).sql)
    return [row for row in rows if row[1] is not None]
