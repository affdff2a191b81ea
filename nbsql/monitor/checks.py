"""The reasons to refuse a new version that its counts and the current one's give."""

import math
from collections.abc import Iterator, Mapping

from nbsql.definition.features import Feature
from nbsql.definition.transforms import Level, Words
from nbsql.definition.version import ClassCount, Version
from nbsql.errors import counted
from nbsql.monitor import profiles
from nbsql.monitor.places import places
from nbsql.monitor.profiles import Counted, Profile
from nbsql.sources.conform import fits
from nbsql.store.log import Store
from nbsql.store.respelling import respelled
from nbsql.tally import counting
from nbsql.tally.rows import TrainingRows
from nbsql.train.draft import Draft

ENOUGH_ROWS = 100
BEYOND_CHANCE = 3
"""Standard errors."""
_NOTABLE_CLASS = 0.01
_FEW = 0.1
"""A share of rows."""
_MANY_LEVELS = 100
_LISTED = 10


def comparable(old: Version, draft: Draft, rows: TrainingRows) -> Counted:
    """The new rows' counts of each old column.

    Only one that inference or tuning now skips, or reads as another kind, takes a further scan.
    """
    own = places(draft.definition.features)
    others = [
        Feature((place.input,))
        for column, place in places(old.definition.features).items()
        if old.rows >= ENOUGH_ROWS
        and (column not in own or own[column].kind != place.kind)
        and column in rows.values
        and fits(rows.values[column].family, place.input.transform.needs(place.input.family))
    ]
    if not others:
        return [(draft.counts, own)]
    features = dict(enumerate(others))
    apart = places(features)
    own = {column: place for column, place in own.items() if column not in apart}
    return [(draft.counts, own), (counting.count(rows, draft.counts.classes, features), apart)]


def lost_updates(old: Version, rows: int) -> list[str]:
    if not old.definition.history.is_updated or rows >= old.rows:
        return []
    return [
        f"Updates have brought the model to {counted(old.rows, 'row')}, and its source has "
        f"{rows:,}. Add the updates' rows to the source, or they are lost."
    ]


def objections(store: Store, old: Version, new: Counted) -> list[str]:
    if old.rows < ENOUGH_ROWS:
        return []
    classes = new[0][0].classes
    rows = sum(count.rows for count in classes.values())
    found = [f"The rows fall from {old.rows:,} to {rows:,}."] * (rows < old.rows / 2)
    found += [
        f'The class "{label}" had {count.rows / old.rows:.1%} of the rows, and has none.'
        for label, count in old.classes.items()
        if label not in classes and count.rows >= _NOTABLE_CLASS * old.rows
    ]
    tally = store.tally(old, respelled(store, old, None, {}).tables)
    columns = profiles.compared(store.backend, [(tally, places(old.definition.features))], new)
    for column, (then, now) in columns.items():
        found += _emptied(column, then, now, old.rows, rows)
        found += _renamed(column, then, now)
    found += _weakened(list(columns.values()), old.classes, classes, old.definition.label.name)
    more = [f"And {len(found) - _LISTED:,} more."] * (len(found) > _LISTED)
    return found[:_LISTED] + more


def _emptied(column: str, then: Profile, now: Profile, old_rows: int, rows: int) -> Iterator[str]:
    was, has = then.present / old_rows, now.present / rows
    if Words.kind in (then.kind, now.kind):  # its counts are of words, and not of texts
        if then.kind == now.kind and was >= 1 and has < was / 2:
            yield f'"{column}" had {was:.1f} words in a row on average, and has {has:.1f}.'
        return
    # One that was always missing in about half the rows may cross that line on any day.
    margin = _FEW + BEYOND_CHANCE * math.sqrt(was * (1 - was) * (1 / old_rows + 1 / rows))
    if was > 0.5 > has and was - has > margin:
        yield f'"{column}" was missing in {1 - was:.0%} of the rows, and is in {1 - has:.0%}.'


def _renamed(column: str, then: Profile, now: Profile) -> Iterator[str]:
    if then.kind != now.kind or then.kind not in (Level.kind, Words.kind) or not then.present:
        return
    # A new row's level is unseen about as often as an old row's is the only one of its kind.
    used_to = then.lone / then.present
    # Among many levels, such as customers, a table that grows brings new ones beside the old.
    has_grown = then.levels > _MANY_LEVELS and now.present - now.novel > then.present * (1 - _FEW)
    if now.novel > now.present / 2 and used_to < _FEW and not has_grown:
        what = "words are new" if then.kind == Words.kind else "values are new levels"
        yield (
            f'In "{column}", {now.novel / now.present:.0%} of the {what}, '
            f"where about {used_to:.0%} used to be."
        )


def _weakened(
    columns: list[tuple[Profile, Profile]],
    old: Mapping[str, ClassCount],
    new: Mapping[str, ClassCount],
    target: str,
) -> Iterator[str]:
    columns = [(then, now) for then, now in columns if then.kind == now.kind != "date"]
    was, now = (sum(pair[side].tells for pair in columns) for side in (0, 1))
    variance = sum(each.noise for pair in columns for each in pair)
    for side, classes in enumerate((old, new)):
        rows = [count.rows for count in classes.values()]
        tells = sum(max(pair[side].tells, 0) for pair in columns)
        # What a rare class's few rows happen to hold moves all columns together.
        variance += 4 * tells / sum(rows) + 2 * tells**2 / max(sum(rows) - max(rows), 1)
    if was > 0 and now < was / 2 and was - now > BEYOND_CHANCE * math.sqrt(variance):
        yield (
            f'The features tell {max(now, 0) / was:.0%} as much about "{target}" as they did. '
            "Labels or values may have been joined to the wrong rows."
        )
