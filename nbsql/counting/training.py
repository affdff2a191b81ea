"""From a source and options to a model's definition and its tally. This writes no model table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nbsql import labels, limits
from nbsql.answering.outputs import left_by_prediction
from nbsql.columns import Column, Family
from nbsql.counting import leaks, tally
from nbsql.counting.tally import Tally
from nbsql.counting.training_rows import (
    Census,
    TrainingRows,
    take_census,
    too_many_classes,
    weight_of,
)
from nbsql.errors import NbsqlError, OptionError, counted, quoted
from nbsql.features import KINDS, Values
from nbsql.features.infer import infer_kinds, skipped_unseen
from nbsql.options import Options
from nbsql.reading.conform import value_of
from nbsql.reading.sources import Relation, Source, open_source
from nbsql.running.runner import Runner, Workspace
from nbsql.storage.parameters import given_priors
from nbsql.storage.schema import Tables
from nbsql.storage.version import Definition
from nbsql.terms import Value
from nbsql.tuning import tuned

_NEEDS = {"numeric": Family.NUMBER, "binned": Family.NUMBER, "text": Family.TEXT}


def file_needs(options: Options) -> dict[str, Family]:
    """How a file's columns must be read, as far as the options say."""
    needs = dict.fromkeys([options.target, *options.kinds], Family.NULL)  # levels, of any type
    needs |= {name: _NEEDS[kind] for name, kind in options.kinds.items() if kind in _NEEDS}
    return needs | ({options.weight: Family.NUMBER} if options.weight else {})


def train(
    workspace: Workspace, tables: Tables, model: str, relation: Relation, options: Options
) -> tuple[Definition, Tally]:
    definition, census = define(workspace, model, relation, options)
    if options.tune:
        definition = tuned(definition, census.rows, census.classes, tables)
    counts = tally.count(census.rows, census.classes, definition.features)
    warnings = leaks.warnings(census.rows, definition, counts)
    return replace(definition, notes=(*definition.notes, *warnings)), counts


def define(
    workspace: Workspace, model: str, relation: Relation, options: Options
) -> tuple[Definition, Census]:
    """The plain model's features, and the rows to count."""
    runner = workspace.runner
    options = _spelled_as_in(relation, options)
    label = relation.column(options.target)
    candidates = _candidates(relation, options)
    for column in candidates:
        if column.name in options.kinds:
            KINDS[options.kinds[column.name]].check(column, runner.engine)
    unnamed = [column for column in candidates if column.name not in options.kinds]
    chosen = options.features is not None
    skip = {} if chosen else _skipped(runner, relation, unnamed, label)

    read = [column for column in candidates if column.name not in skip]
    if len(read) > (limit := limits.features(runner.engine.max_columns)):
        raise NbsqlError(
            f"{relation.title} has {len(read):,} feature columns, and the limit on "
            f"{runner.engine.title} is {limit:,}. Choose among them with features or exclude."
        )
    for column in read:
        if fault := relation.faults.get(column.name):
            raise fault()
    values = {column.name: value_of(runner, column) for column in read}
    census = count_classes(workspace, relation, values, value_of(runner, label), options)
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
        feature_id: KINDS[kind].fit(relation.column(name), options, rows)
        for feature_id, (name, kind) in enumerate(kinds.items(), 1)
    }
    notes = [*relation.notes, *census.notes, *notes]
    if len(classes) == 1:
        notes.append(f'"{label.name}" has only the class {quoted(classes)}, which will always win.')
    definition = Definition(
        model,
        options,
        runner.engine.label_column(label),
        relation.origin,
        features,
        notes=tuple(notes),
    )
    given_priors(definition, list(classes))
    return definition, census


def reopen(workspace: Workspace, old: Definition, source: Source) -> tuple[Relation, Options]:
    """The source, by default the stored one, and the options that train the same model again."""
    source = old.origin.reopened() if source is None else source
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
    runner, name = workspace.runner, options.weight
    weight = weight_of(value_of(runner, relation.column(name)), runner, name) if name else None
    rows = TrainingRows(workspace, relation.sql, values, label, weight)
    if not (relation.repeatable and runner.engine.reads_one_state(runner)):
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
    runner: Runner, relation: Relation, columns: Sequence[Column], label: Column
) -> dict[str, str]:
    is_table = relation.origin.kind == "table"
    key = runner.engine.primary_key(runner, relation.reads[0].table) if is_table else []
    earlier = left_by_prediction(relation.names, runner.engine, label.name)
    leftovers = {c.name: "left by an earlier prediction" for c in columns if c.name in earlier}
    return skipped_unseen(columns, key) | leftovers
