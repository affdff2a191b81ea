"""From a source and options to a model's definition and its tally. This writes no model table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nbsql import limits
from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.definition import labels
from nbsql.definition.features import Values
from nbsql.definition.options import Options
from nbsql.definition.tables import Tables
from nbsql.definition.transforms import KINDS
from nbsql.definition.version import Definition
from nbsql.errors import NbsqlError, OptionError, counted, quoted
from nbsql.score.outputs import left_by_prediction
from nbsql.sources.conform import value_of
from nbsql.sources.relations import Relation, Source, open_source, primary_key, source_of
from nbsql.store.parameters import given_priors
from nbsql.tally import counting
from nbsql.tally.counting import Tally
from nbsql.tally.rows import Census, TrainingRows, take_census, too_many_classes, weight_of
from nbsql.terms import Value
from nbsql.train import leaks
from nbsql.train.draft import Draft
from nbsql.train.fitting import fitted
from nbsql.train.infer import infer_kinds, skipped_unseen
from nbsql.train.tuning import tuned

_NEEDS = {"numeric": Family.NUMBER, "binned": Family.NUMBER, "text": Family.TEXT}


def file_needs(options: Options) -> dict[str, Family]:
    """How a file's columns must be read, as far as the options say."""
    needs = dict.fromkeys([options.target, *options.kinds], Family.NULL)  # levels, of any type
    needs |= {name: _NEEDS[kind] for name, kind in options.kinds.items() if kind in _NEEDS}
    return needs | ({options.weight: Family.NUMBER} if options.weight else {})


def train(
    workspace: Workspace, tables: Tables, model: str, relation: Relation, options: Options
) -> tuple[Draft, TrainingRows]:
    """Also gives the rows that it counted."""
    definition, census = define(workspace, model, relation, options)
    if options.tune:
        definition = tuned(definition, census.rows, census.classes, tables)
    counts = counting.count(census.rows, census.classes, definition.features)
    warnings = leaks.warnings(census.rows, definition, counts)
    return Draft(replace(definition, notes=(*definition.notes, *warnings)), counts), census.rows


def define(
    workspace: Workspace, model: str, relation: Relation, options: Options
) -> tuple[Definition, Census]:
    """The plain model's features, and the rows to count."""
    backend = workspace.backend
    options = _spelled_as_in(relation, options)
    label = relation.column(options.target)
    candidates = _candidates(relation, options)
    for column in candidates:
        if column.name in options.kinds:
            KINDS[options.kinds[column.name]].check(column, backend.dialect)
    unnamed = [column for column in candidates if column.name not in options.kinds]
    chosen = options.features is not None
    skip = {} if chosen else _skipped(backend, relation, unnamed, label)

    read = [column for column in candidates if column.name not in skip]
    if len(read) > (limit := limits.features(backend.dialect.max_columns)):
        raise NbsqlError(
            f"{relation.title} has {len(read):,} feature columns, and the limit on "
            f"{backend.dialect.title} is {limit:,}. Choose among them with features or exclude."
        )
    for column in read:
        if fault := relation.faults.get(column.name):
            raise fault()
    values = {column.name: value_of(backend.dialect, column) for column in read}
    census = count_classes(workspace, relation, values, value_of(backend.dialect, label), options)
    rows, classes = census.rows, census.classes
    if rows.size > 100 and len(classes) >= 0.9 * rows.size and options.weight is None:
        raise too_many_classes(
            label.name, f"{len(classes):,} values in {counted(rows.size, 'row')}"
        )

    inferred, notes = infer_kinds(unnamed, rows, skip=skip, chosen=chosen)
    kinds = {c.name: kind for c in candidates if (kind := (options.kinds | inferred).get(c.name))}
    if not kinds:
        raise NbsqlError(" ".join([f"{relation.title} has no column to use as a feature.", *notes]))
    options = replace(options, kinds=kinds, features=None, exclude=())
    features = {
        feature_id: fitted(kind, relation.column(name), options, rows)
        for feature_id, (name, kind) in enumerate(kinds.items(), 1)
    }
    notes = [*relation.notes, *census.notes, *notes]
    if len(classes) == 1:
        notes.append(f'"{label.name}" has only the class {quoted(classes)}, which will always win.')
    definition = Definition(
        model,
        options,
        backend.dialect.label_column(label),
        relation.origin,
        features,
        notes=tuple(notes),
    )
    given_priors(definition, list(classes))
    return definition, census


def reopen(workspace: Workspace, old: Definition, source: Source) -> tuple[Relation, Options]:
    """The source, by default the stored one, and the options that train the same model again."""
    source = source_of(old.origin) if source is None else source
    relation = open_source(workspace, source, file_needs(old.options) | old.training_needs)
    return relation, replace(old.options, features=(*old.options.kinds,))


def check_priors_name_classes(definition: Definition, counts: Tally) -> None:
    """A prior for no class is a slip in a new model. In a retrained one, the class has vanished."""
    if isinstance(definition.options.priors, dict):
        for key in definition.options.priors:
            labels.index_of(key, list(counts.classes), definition.label.family, option="priors")


def count_classes(
    workspace: Workspace, relation: Relation, values: Values, label: Value, options: Options
) -> Census:
    """The first scan of a source. Every later one sees the same rows."""
    backend, name = workspace.backend, options.weight
    weight = (
        weight_of(value_of(backend.dialect, relation.column(name)), backend, name) if name else None
    )
    is_compressed = backend.catalog.is_compressed(relation.reads)
    rows = TrainingRows(
        relation.sql, label, weight, is_compressed=is_compressed, workspace=workspace, values=values
    )
    if not (relation.repeatable and backend.transactions.reads_one_state()):
        rows = rows.copied()
    return take_census(rows, title=relation.title, target=options.target, weight=name)


def _spelled_as_in(relation: Relation, options: Options) -> Options:
    def spelled(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(relation.column(name).name for name in names)

    return replace(
        options,
        target=relation.column(options.target).name,
        weight=options.weight and relation.column(options.weight).name,
        kinds=dict(zip(spelled(list(options.kinds)), options.kinds.values(), strict=True)),
        features=None if options.features is None else spelled(options.features),
        exclude=spelled(options.exclude),
    )


def _candidates(relation: Relation, options: Options) -> list[Column]:
    if options.weight == options.target:
        raise OptionError(f'"{options.target}" cannot be both the target and the weight.')
    barred: Mapping[str | None, str] = dict.fromkeys(options.exclude, "excluded") | {
        options.weight: "the weight",
        options.target: "the target",
    }
    for name in (*options.kinds, *(options.features or ())):
        if name in barred:
            raise OptionError(f'"{name}" is {barred[name]}, so it cannot be a feature too.')
        if options.features is not None and name not in options.features:
            raise OptionError(f'"{name}" is named as {options.kinds[name]}. Add it to features.')
    wanted = set(relation.names if options.features is None else options.features) - set(barred)
    return [column for column in relation.columns if column.name in wanted]


def _skipped(
    backend: Backend, relation: Relation, columns: Sequence[Column], label: Column
) -> dict[str, str]:
    earlier = left_by_prediction(relation.names, backend.dialect, label.name)
    leftovers = {c.name: "left by an earlier prediction" for c in columns if c.name in earlier}
    return skipped_unseen(columns, primary_key(backend, relation)) | leftovers
