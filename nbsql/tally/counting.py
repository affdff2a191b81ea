"""A tally is all that training learns from rows: class counts, value counts and moments."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.batching import batched
from nbsql.definition.features import Feature
from nbsql.definition.version import ClassCount
from nbsql.dialects import Dialect
from nbsql.tally import moments
from nbsql.tally.moments import Measured, Moments, MomentsByLabel
from nbsql.tally.rows import SAMPLE_ROWS, Scan, TrainingRows, cell_of
from nbsql.terms import Bag, Key, Lookup, Quadratic, Value

_ROUNDING = 1e-11
_MAX_PACKED_FEATURES = 12


@dataclass(frozen=True)
class Tally:
    classes: dict[str, ClassCount]
    moments: dict[int, MomentsByLabel]
    """By feature id."""
    value_counts: str | None
    """A FROM item. The counts stay in the database, since there may be millions."""
    has_hidden_rows: bool = False
    """Whether row-level security hides some of its rows from others."""


@dataclass(frozen=True)
class GroupedTally:
    groups: dict[str, Tally]
    """Each group's classes and moments."""
    value_counts: str | None
    """Those of all groups, with the column group_name."""

    def without(self, workspace: Workspace, group: str) -> Tally:
        parts = [(part, 1) for name, part in self.groups.items() if name != group]
        if self.value_counts:
            render = workspace.backend.dialect.render
            others = render("tally/other_groups", value_counts=self.value_counts, group=group)
            parts.append((Tally({}, {}, others), 1))
        return merged(workspace, parts)


def count(
    rows: TrainingRows, classes: dict[str, ClassCount], features: Mapping[int, Feature]
) -> Tally:
    found = _count(rows, {"": classes}, features)
    is_hidden = rows.backend.catalog.has_read_hidden_rows()
    return Tally(classes, found.groups[""].moments, found.value_counts, is_hidden)


def count_by(rows: TrainingRows, group: Value, features: Mapping[int, Feature]) -> GroupedTally:
    """All groups in the same scans."""
    rows = replace(rows, group=group)
    groups: dict[str, dict[str, ClassCount]] = defaultdict(lambda: defaultdict(ClassCount))
    for row in sorted(rows.backend.query("tally/class_counts", rows=rows, limit=None), key=cell_of):
        groups[row.group_name][row.label] += ClassCount(int(row.row_count), float(row.weight))
    return _count(rows, groups, features)


def _count(
    rows: TrainingRows, groups: Mapping[str, dict[str, ClassCount]], features: Mapping[int, Feature]
) -> GroupedTally:
    dialect = rows.backend.dialect
    lookups, numbers, sizes, selects = {}, {}, {}, []
    for feature_id, feature in features.items():
        match feature.term(dialect, rows.values):
            case Lookup() as lookup:
                lookups[feature_id] = lookup
                for key, read in zip(lookup.keys, feature.inputs, strict=True):
                    sizes[key] = key.levels or _expected_levels(rows, read.column)
            case Quadratic(number):
                start = rows.starts[feature.inputs[0].column]
                numbers[feature_id] = Measured(feature.name, number, start)
            case Bag() as bag:
                selects.append(
                    dialect.render("tally/word_counts", rows=rows, feature_id=feature_id, bag=bag)
                )

    cells = sum(map(len, groups.values()))
    room = math.inf if rows.size <= SAMPLE_ROWS else dialect.max_packed_groups / cells
    selects += [level_counts(dialect, rows, pack) for pack in packs_of(lookups, sizes, room)]
    parts = [rows.workspace.save(_together(some)) for some in batched(selects, dialect.max_scans)]
    tallies = {g: Tally(dict(each), {n: {} for n in numbers}, None) for g, each in groups.items()}
    for feature_id, by_cell in moments.measure(rows, numbers).items():
        for (group, label), found in by_cell.items():
            tallies[group].moments[feature_id][label] = found
    return GroupedTally(tallies, union(parts))


def level_counts(dialect: Dialect, rows: Scan, pack: Mapping[int, Lookup]) -> str:
    return dialect.render("tally/value_counts", rows=rows, lookups=pack, keys=_keys(pack))


def _together(selects: Sequence[str]) -> str:
    if len(selects) == 1:
        return selects[0]
    return f"SELECT * FROM {union([f'({each})' for each in selects])} AS parts"


def merged(workspace: Workspace, parts: Sequence[tuple[Tally, int]]) -> Tally:
    """The tally of all parts' rows, less those whose sign is -1."""
    classes: dict[str, ClassCount] = defaultdict(ClassCount)
    measured: dict[int, dict[str, list[tuple[Moments, int]]]] = defaultdict(dict)
    for part, sign in parts:
        for label, each in part.classes.items():
            classes[label] += ClassCount(sign * each.rows, sign * each.weight)
        for feature_id, by_label in part.moments.items():
            for label, found in by_label.items():
                measured[feature_id].setdefault(label, []).append((found, sign))
    select = _merge(workspace.backend, parts)
    return Tally(
        {label: each for label, each in classes.items() if each.rows},
        {
            feature_id: {k: m for k, each in by_label.items() if (m := moments.combined(each))}
            for feature_id, by_label in measured.items()
        },
        select and workspace.save(select),
        any(part.has_hidden_rows for part, _ in parts),
    )


def _merge(backend: Backend, parts: Sequence[tuple[Tally, int]]) -> str | None:
    counts = [(part.value_counts, sign) for part, sign in parts if part.value_counts]
    return (
        backend.dialect.render("tally/merge", parts=counts, tolerance=_ROUNDING) if counts else None
    )


def _expected_levels(rows: TrainingRows, column: str) -> int:
    start = rows.starts[column]
    mostly_new = start.distinct >= start.present / 2
    return rows.size if mostly_new else start.distinct


def _keys(pack: Mapping[int, Lookup]) -> list[Key]:
    return list(dict.fromkeys(key for lookup in pack.values() for key in lookup.keys))


def packs_of(
    lookups: Mapping[int, Lookup], sizes: Mapping[Key, int], room: float
) -> list[dict[int, Lookup]]:
    """Share out the lookups among few scans, each with at most `room` combinations of levels."""

    def combinations(pack: Mapping[int, Lookup]) -> int:
        return math.prod(sizes[key] + 1 for key in _keys(pack))

    packs: list[dict[int, Lookup]] = []
    for entry in sorted(({i: each} for i, each in lookups.items()), key=combinations, reverse=True):
        for pack in packs:
            if len(pack) < _MAX_PACKED_FEATURES and combinations(pack | entry) <= room:
                pack |= entry
                break
        else:
            packs.append(entry)
    return packs


def union(parts: Sequence[str]) -> str | None:
    while len(parts) > 1:  # SQLite takes 500 parts at most
        parts = [
            "(" + " UNION ALL ".join(f"SELECT * FROM {part} AS part" for part in some) + ")"
            for some in batched(parts, 100)
        ]
    return parts[0] if parts else None


def count_levels(backend: Backend, tally: Tally) -> dict[int, int]:
    """Feature id to its number of levels."""
    if tally.value_counts is None:
        return {}
    rows = backend.query("tally/level_counts", value_counts=tally.value_counts)
    return {row.feature_id: row.levels for row in rows}


def are_same(backend: Backend, first: Tally, second: Tally) -> bool:
    """Whether two tallies of the same features differ by rounding at most."""

    def figures(tally: Tally) -> dict[object, tuple[int, float, float, float]]:
        found: dict[object, tuple[int, float, float, float]] = {
            label: (count.rows, count.weight, 0, 0) for label, count in tally.classes.items()
        }
        for feature_id, by_label in tally.moments.items():
            for label, each in by_label.items():
                found[feature_id, label] = (each.rows, each.weight, each.mean, each.variance**0.5)
        return found

    old, new = figures(first), figures(second)
    if old.keys() != new.keys():
        return False
    for key, (rows, weight, mean, deviation) in old.items():
        new_rows, new_weight, new_mean, new_deviation = new[key]
        if not (
            rows == new_rows
            and math.isclose(weight, new_weight, rel_tol=_ROUNDING)
            and math.isclose(mean, new_mean, rel_tol=1e-15, abs_tol=_ROUNDING * deviation)
            and math.isclose(deviation, new_deviation, rel_tol=_ROUNDING)
        ):
            return False
    difference = _merge(backend, [(first, 1), (second, -1)])
    return not difference or not backend.fetch(f"{difference}\nLIMIT 1")
