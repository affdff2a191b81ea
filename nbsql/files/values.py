"""Decides what each column of text holds, and writes the expressions that read it so."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from nbsql.columns import Family, matching_name
from nbsql.errors import NbsqlError, counted, quoted
from nbsql.files.cells import Cells, Spelled, Survey, render
from nbsql.files.file import File, FileColumn, FileRows
from nbsql.files.spellings import AMBIGUOUS, BLANK, DATES, NUMBERS, ONLY_WITH, WORDS

_FEW_LEVELS = 10
_FEW_WORDS = 5
_FEW_STRAYS = 0.1
_GAPS = BLANK | {"no_number"}
_PLAIN_NUMBERS = {"blank", "whole", "point", "point_or_thousands"}


def typed_rows(cells: Cells, survey: Survey, file: File, needs: Mapping[str, Family]) -> FileRows:
    names = list(cells.names.values())
    families = {matching_name(name, names): family for name, family in needs.items()}
    reader = _Reader(cells, file, _decimal_marks(survey))
    columns = []
    for column, name in cells.names.items():
        spelled = survey.columns.get(column)
        is_unnamed = name not in cells.header and cells.typed is None
        if spelled is None:
            columns.append(FileColumn(name, *[f"r.{column}"] * 3))
        # A delimiter at the end of each line makes a column with no name and no values.
        elif not (cells.header and is_unnamed and set(spelled) <= {"blank"}) or name in families:
            columns.append(reader.column(column, spelled, families.get(name)))

    notes = [*cells.notes, *reader.notes]
    if reader.marked:
        notes.append(
            f"Read {quoted(sorted(set(reader.marked.values())))} as missing in "
            f'{quoted(reader.marked)}. To keep such text as a level, give --missing "" (missing=[]).'
        )
    source = cells.source
    if survey.filler_rows:
        source = render("without_filler", cells, file)
        notes.append(f"Left out {counted(survey.filler_rows, 'row')}: empty, or the header again.")
    return FileRows(source, tuple(columns), tuple(notes))


def _marks_in(spelled: Collection[str]) -> set[str]:
    return {mark for mark, only in ONLY_WITH.items() if only.intersection(spelled)}


def _decimal_marks(survey: Survey) -> set[str]:
    """The marks that the file's columns of numbers show."""
    numbers = [each for each in survey.columns.values() if set(each) <= NUMBERS | _GAPS | WORDS]
    return _marks_in({spelling for spelled in numbers for spelling in spelled})


def _count(spelled: Spelled, among: Collection[str]) -> int:
    return sum(seen.cells for spelling, seen in spelled.items() if spelling in among)


def _distinct(spelled: Spelled, among: Collection[str]) -> int:
    return sum(seen.distinct for spelling, seen in spelled.items() if spelling in among)


def _example(spelled: Spelled, among: Collection[str]) -> str:
    return spelled[min(among)].example


def _shown(value: str) -> str:
    return quoted([" ".join(value[:40].split()) + "…" * (len(value) > 40)])


@dataclass
class _Reader:
    cells: Cells
    file: File
    file_marks: set[str]
    notes: list[str] = field(default_factory=list)
    marked: dict[str, str] = field(default_factory=dict)
    """Columns of text in which a usual marker was read as missing, with one such marker."""

    def column(self, column: str, spelled: Spelled, need: Family | None) -> FileColumn:
        name, raw, present = self.cells.names[column], f"r.{column}", set(spelled) - BLANK
        if "rows" in spelled:
            self.notes.append(
                f"{self.cells.place_of(name, spelled['rows'].example)} has a quoted cell that "
                "holds what look like whole rows. If they are rows, remove the stray quotes."
            )
        keeps_na = present == {"region"} and self.file.missing is None
        value = kept = text = self._sql("text", column, keeps_na=keeps_na)
        if need is Family.TEXT:
            pass
        elif present == {"boolean"}:
            value = kept = self._sql("cast", column, type="BOOLEAN")
        elif present and present <= DATES and not (need and need.is_numeric):
            value = self._sql("cast", column, type="DATE" if present == {"date"} else "TIMESTAMP")
            kept = text if "local_date" in present else value
        elif need.is_numeric if need else self._holds_numbers(name, spelled):
            value = self._number(column, spelled, need)
            is_lossless = present - _GAPS <= NUMBERS - {"digits"}
            kept = self._number(column, spelled, None) if need and is_lossless else value
            kept = kept if is_lossless else text
        if value == text and "marker" in spelled and self.file.missing is None and not keeps_na:
            self.marked[name] = spelled["marker"].example
        return FileColumn(name, value, kept if self.cells.typed is None else raw, raw)

    def _sql(self, reading: str, column: str, **variables: object) -> str:
        return render("value", self.cells, self.file, reading=reading, x=f"r.{column}", **variables)

    def _holds_numbers(self, name: str, spelled: Spelled) -> bool:
        """Whether a column that no model describes is one of numbers."""
        numbers = self._number_spellings(spelled)
        strays = set(spelled) - numbers - _GAPS
        if "digits" in numbers and numbers <= {"digits", "whole"}:
            return False
        if not strays:
            return bool(numbers)
        count, stray_count = _count(spelled, numbers), _count(spelled, strays)
        is_measured = _distinct(spelled, numbers) > _FEW_LEVELS or bool(numbers - {"whole"})
        are_few = stray_count <= _FEW_STRAYS * count or _distinct(spelled, strays) <= _FEW_WORDS
        if is_measured and are_few and strays <= WORDS and count > _distinct(spelled, strays):
            return True
        if count > stray_count or strays == {"amount"}:
            self.notes.append(
                f'Read "{name}" as text, because {_shown(_example(spelled, strays))} is not a '
                "number. If it should hold numbers, correct such values or list them in --missing."
            )
        return False

    def _number_spellings(self, spelled: Spelled) -> set[str]:
        """Those of a column's spellings that are numbers under one decimal mark."""
        mark = self.file.decimal or self.cells.decimal
        mark = mark or max(ONLY_WITH, key=lambda each: _count(spelled, ONLY_WITH[each]))
        return (NUMBERS & set(spelled)) - ONLY_WITH["," if mark == "." else "."]

    def _number(self, column: str, spelled: Spelled, need: Family | None) -> str:
        name, numbers = self.cells.names[column], self._number_spellings(spelled)
        strays = set(spelled) - numbers - _GAPS
        # A word stands for no number. A value with digits stands for one that we would lose.
        if misfits := strays - WORDS if numbers else strays:
            value = _example(spelled, misfits)
            fix = "give --decimal" if misfits & NUMBERS else "list it in --missing (missing=)"
            raise NbsqlError(
                f'{self.cells.place_of(name, value)} has {_shown(value)} in "{name}", where a '
                f"number is needed. Correct it, or {fix}."
            )
        if words := strays | ({"no_number"} & set(spelled)):
            note = (
                f"Read text such as {_shown(_example(spelled, words))} as missing in "
                f'"{name}", a column of numbers ({counted(_count(spelled, words), "row")}).'
            )
            self.notes += [note] * (note not in self.notes)
        mark = self._decimal_mark(name, spelled, numbers)
        is_whole = numbers <= {"whole"} and need is not Family.NUMBER
        return self._sql(
            "number",
            column,
            type="BIGINT" if is_whole else "DOUBLE",
            mark=mark,
            is_plain=set(spelled) <= _PLAIN_NUMBERS and mark == "." and not self.file.missing,
        )

    def _decimal_mark(self, name: str, spelled: Spelled, numbers: set[str]) -> str:
        if mark := self.file.decimal or self.cells.decimal:
            return mark
        doubtful = numbers & AMBIGUOUS
        marks = _marks_in(numbers) or (self.file_marks if doubtful else {"."})
        if len(marks) == 1:
            return min(marks)
        # Only where semicolons part the cells is 1.234 likely to be a thousand and more.
        if doubtful == {"point_or_thousands"} and self.cells.delimiter != ";":
            return "."
        value = _example(spelled, doubtful)
        raise NbsqlError(
            f'{self.cells.place_of(name, value)} has "{value}" in "{name}", which could hold '
            'decimals or thousands. Name the decimal mark with --decimal (decimal=): "." or ",".'
        )
