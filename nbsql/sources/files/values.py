"""Decides what each column of text holds, and writes the expressions that read it so."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from nbsql.columns import Family, matching_name
from nbsql.errors import NbsqlError, counted, quoted
from nbsql.sources.files.cells import Cells, Spelled, Survey, render
from nbsql.sources.files.file import File, FileColumn, FileRows, KnownLevels
from nbsql.sources.files.spellings import (
    AMBIGUOUS,
    BLANK,
    DATES,
    MARKERS,
    NUMBERS,
    ONLY_WITH,
    WORDS,
)

_FEW_LEVELS = 10
_FEW_WORDS = 5
_FEW_STRAYS = 0.1
_GAPS = BLANK | {"no_number"}
_PLAIN_NUMBERS = {"whole", "point", "point_or_thousands"}


def typed_rows(
    cells: Cells,
    survey: Survey,
    file: File,
    needs: Mapping[str, Family],
    known: KnownLevels | None,
    *,
    strict: bool = False,
) -> FileRows:
    """With `strict`, it also suits cells that the survey has not seen, or fails on them."""
    names = list(cells.names.values())
    needed = {matching_name(name, names): name for name in needs}
    marks = set() if cells.stores_numbers else _decimal_marks(survey)
    columns, notes = [], list(cells.notes)
    marked: dict[str, str] = {}
    for column, name in cells.names.items():
        spelled = survey.columns.get(column)
        if spelled is None:
            columns.append(FileColumn.as_stored(name, column))
            continue
        # A delimiter at the end of each line makes a column with no name and no values.
        if cells.header and name not in (*cells.header, *needed) and set(spelled) <= {"blank"}:
            continue
        need = needs[needed[name]] if name in needed else None
        markers = set(MARKERS if file.missing is None else file.missing)
        if file.missing is None and "marker" in spelled:
            if known and need is Family.TEXT:
                markers -= set(known(needed[name]))
            elif set(spelled) - BLANK == {"region"}:
                markers -= {"NA"}
        reader = _Reader(cells, file, column, spelled, need, markers, marks, strict)
        columns.append(reader.read())
        notes += _doubts_about_rows(cells, column, spelled)
        if need or not known:  # what becomes of the columns that a model ignores is no news
            notes += reader.notes
            marked |= {name: reader.marked} if reader.marked else {}

    if marked:
        notes.append(
            f"Read {quoted(sorted(set(marked.values())))} as missing in {quoted(marked)}. "
            'To keep such text as a level, give --missing "" (missing=[]).'
        )
    source = cells.source
    if survey.filler_rows or strict:
        source = render("without_filler", cells, file)
    if survey.filler_rows:
        notes.append(f"Left out {counted(survey.filler_rows, 'row')}: empty, or the header again.")
    return FileRows(source, tuple(columns), tuple(notes))


def _doubts_about_rows(cells: Cells, column: str, spelled: Spelled) -> list[str]:
    doubts = {
        "rows": "has a quoted cell that holds what look like whole rows. "
        "If they are rows, remove the stray quotes.",
        "total": "looks like a row of totals, and is read as data. If it is one, remove it.",
    }
    if column != "c0" or _count(spelled, {"total"}) > 1:
        del doubts["total"]
    return [
        f"{cells.place_of(cells.names[column], spelled[spelling].example)} {doubt}"
        for spelling, doubt in doubts.items()
        if spelling in spelled
    ]


class _Unreadable(Exception):
    """A value that must be settled before a model may use its column."""

    def __init__(self, value: str, complaint: str) -> None:
        self.value, self.complaint = value, complaint


@dataclass
class _Reader:
    cells: Cells
    file: File
    column: str
    spelled: Spelled
    need: Family | None
    markers: set[str]
    file_marks: set[str]
    """The decimal marks that the file's columns of numbers show."""
    strict: bool
    notes: list[str] = field(default_factory=list)
    marked: str = ""
    """A usual marker that was read as missing, though it could be a level."""

    def __post_init__(self) -> None:
        self.name, self.raw = self.cells.names[self.column], f"r.{self.column}"
        self.present = set(self.spelled) - BLANK
        mark = self.file.decimal or max(ONLY_WITH, key=lambda m: _count(self.spelled, ONLY_WITH[m]))
        self.numbers = (NUMBERS & self.present) - ONLY_WITH["," if mark == "." else "."]
        self.strays = self.present - self.numbers - _GAPS

    def read(self) -> FileColumn:
        try:
            value, kept = self._value_and_kept()
        except _Unreadable as unreadable:
            fault = self._fault(unreadable)
            if self.need is Family.NULL:
                return FileColumn(self.name, self._sql("text"), self.raw, self.raw)
            if self.need:
                raise fault() from None
            # A date keeps its family, so that training skips it like any other.
            value = self._sql("cast", type="DATE") if self.present <= DATES else self.raw
            return FileColumn(self.name, value, self.raw, self.raw, fault)
        return FileColumn(
            self.name, value, kept if self.cells.typed is None else self.raw, self.raw
        )

    def _fault(self, unreadable: _Unreadable) -> Callable[[], NbsqlError]:
        value, complaint = unreadable.value, unreadable.complaint
        if not self.need:
            complaint += " To read the column as text, name it as categorical."
        return lambda: NbsqlError(
            f'{self.cells.place_of(self.name, value)} has {_shown(value)} in "{self.name}", '
            + complaint
        )

    def _value_and_kept(self) -> tuple[str, str]:
        need, present = self.need, self.present
        if need is not Family.TEXT and present == {"boolean"}:
            return (self._sql("cast", type="BOOLEAN"),) * 2
        if need in (None, Family.DATE) and "local_date" in present and present <= DATES:
            complaint = "a date that could be read in several ways. Write dates as 2024-01-31."
            raise _Unreadable(self._example({"local_date"}), complaint)
        if need in (None, Family.DATE, Family.NULL) and set() < present <= {"date", "timestamp"}:
            return (self._sql("cast", type="DATE" if present == {"date"} else "TIMESTAMP"),) * 2
        if self._holds_numbers():
            exact = "BIGINT" if self.numbers <= {"whole"} else "DOUBLE"
            mark = self._checked_mark()
            reading = "cast" if self.numbers <= _PLAIN_NUMBERS and mark == "." else "number"
            value = self._sql(reading, type="DOUBLE" if need is Family.NUMBER else exact, mark=mark)
            is_lossy = self.strays or "digits" in present
            return value, self.raw if is_lossy else self._sql(reading, type=exact, mark=mark)
        if self.file.missing is None and self._example({"marker"}) in self.markers:
            self.marked = self._example({"marker"})
        return self._sql("text"), self.raw

    def _sql(self, reading: str, **variables: object) -> str:
        is_padded = self.strict or any(seen.is_padded for seen in self.spelled.values())
        # The survey lets a decimal pass unseen, even with spaces or where it is listed as missing.
        is_padded |= "point" in self.spelled and (reading == "text" or bool(self.file.missing))
        has_gaps = is_padded or "marker" in self.spelled or self.file.missing
        is_json = self.cells.typed is not None  # where "" is not NULL already
        missing = sorted({"", *self.markers}) if has_gaps or is_json else []
        variables |= {"x": self.raw, "is_padded": is_padded, "missing": missing}
        variables |= {
            "strict": self.strict,
            "name": self.name,
            "has_words": bool(self.strays & WORDS),
        }
        return render("value", self.cells, self.file, reading=reading, **variables)

    def _example(self, among: Collection[str]) -> str:
        return next(
            (self.spelled[each].example for each in sorted(among) if each in self.spelled), ""
        )

    def _holds_numbers(self) -> bool:
        spelled, numbers, strays = self.spelled, self.numbers, self.strays
        if self.need not in (None, Family.NULL):
            return self.need in (Family.INTEGER, Family.NUMBER)
        if "digits" in numbers and numbers <= {"digits", "whole"}:
            if not self.need and _distinct(spelled, {"whole"}) > _FEW_LEVELS:
                self.notes.append(
                    f'Read "{self.name}" as strings, because {_shown(self._example({"digits"}))} '
                    "looks like a code. If it holds amounts, name it as numeric."
                )
            return False
        if not strays or self.need:
            return bool(numbers) and not strays
        count, stray_count = _count(spelled, numbers), _count(spelled, strays)
        is_measured = _distinct(spelled, numbers) > _FEW_LEVELS or bool(numbers - {"whole"})
        kinds = _distinct(spelled, strays)
        are_few_words = strays <= WORDS and kinds <= _FEW_WORDS and kinds < count
        if strays <= NUMBERS:  # with both decimal marks
            return True
        if is_measured and (stray_count <= _FEW_STRAYS * count or are_few_words):
            return True
        if 2 * count > stray_count or strays == {"amount"}:
            self.notes.append(
                f'Read "{self.name}" as strings, because {_shown(self._example(strays))} is not a '
                "number. If it should hold numbers, correct such values or list them in --missing."
            )
        return False

    def _checked_mark(self) -> str:
        """The decimal mark, once all that is not a number may be taken for missing."""
        numbers, strays = self.numbers, self.strays
        # A word stands for no number. A value with digits stands for one that we would lose.
        if misfits := strays - WORDS if numbers else strays:
            fix = "give --decimal" if misfits <= NUMBERS else "list it in --missing"
            complaint = f"where a number is needed. Correct it, or {fix}."
            raise _Unreadable(self._example(misfits), complaint)
        mark = self._decimal_mark()
        if words := strays | ({"no_number"} & self.present):
            self.notes.append(
                f'Read text such as {_shown(self._example(words))} as missing in "{self.name}", '
                f"a column of numbers ({counted(_count(self.spelled, words), 'row')})."
            )
        return mark

    def _decimal_mark(self) -> str:
        if self.file.decimal:
            return self.file.decimal
        doubtful = self.numbers & AMBIGUOUS
        marks = _marks_in(self.numbers) or (self.file_marks if doubtful else {"."})
        if len(marks) == 1:
            return min(marks)
        # Only where semicolons part the cells is 1.234 likely to be a thousand and more.
        if doubtful == {"point_or_thousands"} and self.cells.delimiter != ";":
            return "."
        raise _Unreadable(
            self._example(doubtful),
            "which could hold decimals or thousands. "
            'Name the decimal mark with --decimal (decimal=): "." or ",".',
        )


def _marks_in(spelled: Collection[str]) -> set[str]:
    return {mark for mark, only in ONLY_WITH.items() if only.intersection(spelled)}


def _decimal_marks(survey: Survey) -> set[str]:
    numbers = [each for each in survey.columns.values() if set(each) <= NUMBERS | _GAPS | WORDS]
    return _marks_in({spelling for spelled in numbers for spelling in spelled})


def _count(spelled: Spelled, among: Collection[str]) -> int:
    return sum(seen.cells for spelling, seen in spelled.items() if spelling in among)


def _distinct(spelled: Spelled, among: Collection[str]) -> int:
    return sum(seen.distinct for spelling, seen in spelled.items() if spelling in among)


def _shown(value: str) -> str:
    return quoted([" ".join(value[:40].split()) + "..." * (len(value) > 40)])
