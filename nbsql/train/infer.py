"""Chooses a kind for each column that the user gave none, or a reason to skip it."""

import re
from collections.abc import Collection, Sequence

from nbsql.batching import batched
from nbsql.columns import Column, Family
from nbsql.errors import quoted
from nbsql.tally.rows import ColumnStart, TrainingRows

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid|rowid|row_?num(ber)?))|.*[a-z0-9](Id|ID)")
_ENOUGH_TO_JUDGE = 20
_NEARLY_ALL = 0.9
_MANY_LEVELS = 250
_SHORT_BYTES = 14


def infer_kinds(
    columns: Sequence[Column],
    rows: TrainingRows,
    *,
    skip: dict[str, str],
    chosen: bool,
) -> tuple[dict[str, str], list[str]]:
    """Column name to kind, and notes. Where the user has `chosen` the columns, none is skipped."""
    prose = [c.name for c in columns if c.name not in skip and _is_prose(c, rows)]
    notes = []
    if prose and rows.backend.dialect.tokenizes:
        notes.append(
            f"Read {quoted(prose)} as text, word by word. To compare whole values instead, "
            f"name {'it' if len(prose) == 1 else 'them'} as categorical."
        )
    elif not chosen:
        reason = f"text, which {rows.backend.dialect.title} cannot split into words"
        skip, prose = skip | dict.fromkeys(prose, reason), []
    else:
        prose = []
    suspects = [
        (column, question)
        for column in columns
        if column.name not in skip and column.name not in prose
        for question in _questions(column, rows.starts[column.name], chosen)
    ]
    answers: dict[str, set[str]] = {column.name: set() for column in columns}
    for some in batched(suspects, 100):
        questions = [(rows.values[column.name], question) for column, question in some]
        (row,) = rows.backend.query(
            "train/infer/confirm",
            rows=rows,
            questions=questions,
            enough=_ENOUGH_TO_JUDGE,
            nearly_all=_NEARLY_ALL,
        )
        for (column, question), answer in zip(some, row, strict=True):
            if answer:
                answers[column.name].add(question)

    kinds = {}
    skipped: dict[tuple[str, str], list[str]] = {}
    for column in columns:
        found = answers[column.name]
        kind = "numeric" if column.family.is_numeric and "flag" not in found else "categorical"
        if "row_number" in found:
            skipped.setdefault(("a row number", kind), []).append(column.name)
        elif "distinct" in found:
            skipped.setdefault(("nearly all values differ", kind), []).append(column.name)
        elif column.name in skip:
            skipped.setdefault((skip[column.name], "categorical"), []).append(column.name)
        else:
            kinds[column.name] = "text" if column.name in prose else kind
    notes += [
        f"Skipped {quoted(names)} ({reason}). "
        f"To include {'it, name it' if len(names) == 1 else 'them, name them'} as {kind}."
        for (reason, kind), names in skipped.items()
    ]
    return kinds, notes


def id_columns(columns: Sequence[Column], key: Collection[str], used: Collection[str]) -> list[str]:
    """Those that most likely tell rows apart, and stay as they are."""
    names = [column.name for column in columns]
    if key and set(key) <= set(names):
        return list(key)
    spare = [
        c.name for c in columns if c.family in (Family.TEXT, Family.INTEGER) and c.name not in used
    ]
    return [*filter(_ID_NAME.fullmatch, names), *spare][:1]


def skipped_unseen(columns: Sequence[Column], key: Collection[str]) -> dict[str, str]:
    """Column name to the reason why it is skipped, where its name or type is enough to tell."""
    reasons = {}
    for column in columns:
        if len(key) == 1 and column.name in key:
            reasons[column.name] = "the primary key"
        elif _ID_NAME.fullmatch(column.name):
            reasons[column.name] = "named like an id"
        elif column.family is Family.DATE:
            reasons[column.name] = "a date or time"
        elif column.family is Family.OTHER:
            reasons[column.name] = f"of type {column.type}"
    return reasons


def _is_prose(column: Column, rows: TrainingRows) -> bool:
    """Whether it holds sentences, as opposed to levels, names or codes."""
    start = rows.starts[column.name]
    varied = start.distinct >= min(start.present / 2, _MANY_LEVELS)
    if column.family is not Family.TEXT or not varied or 0 < (start.high or 0) < _SHORT_BYTES:
        return False
    text = rows.backend.dialect.sql.exact(rows.values[column.name].sql)
    (mean,) = rows.backend.query("train/infer/prose", rows=rows, text=text)
    if mean.spaces is None:
        return False
    spaces, lower_case, characters, size = map(float, mean)
    # Names can have four words too, but each begins with a capital. Chinese has no spaces.
    return (
        spaces >= 4.5
        or (spaces >= 2.3 and lower_case > spaces / 2)
        or (characters >= 10 and size >= 2.5 * characters)
    )


def _questions(column: Column, start: ColumnStart, chosen: bool) -> list[str]:
    """What the first rows suggest, and so is worth checking on all rows."""
    questions = []
    if column.family.is_numeric and {start.low, start.high} <= {0, 1, None}:
        questions.append("flag")
    if not chosen and (start.distinct >= start.present / 2 or start.present < _ENOUGH_TO_JUDGE):
        if column.family is Family.TEXT:
            questions.append("distinct")
        elif column.family is Family.INTEGER:
            questions.append("row_number")
    return questions
