"""The ways in which a cell's text may be spelled. sql/sources/files/survey.sql tells them apart."""

MARKERS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "?", "\\N")
"""Missing in any column."""
NO_NUMBER = frozenset(
    {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "n.a.", "none", "missing", "unknown"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
    | {marker.lower() for marker in MARKERS}
)
"""Missing among numbers, in any letter case. Among words, "none" and "unknown" are levels."""
TOTALS = ("Total", "Totals", "TOTAL", "Total:", "Grand Total", "Grand total")

_SIGN = "[-+\N{MINUS SIGN}]?"
_EXPONENT = r"([eE][-+]?\d+)?"
_LEAD = r"[1-9]\d{0,2}"
_GAP = r"[ '\x{A0}\x{202F}\x{2019}]"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_LOCAL_DAY = (
    r"\d\d?/\d\d?/\d\d|\d\d?[-/.]\d\d?[-/.](19|20)\d\d|(19|20)\d\d[/.]\d\d?[/.]\d\d?"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?, \d{{4}}"
)

PATTERNS = {
    "whole": r"-?(0|[1-9]\d{0,17})|\+(0|[1-9]\d{0,6})",
    "digits": r"0\d+|\+\d+|\d{19,}",  # a number would spoil a postcode, a phone or a long id
    "point_or_thousands": rf"{_SIGN}{_LEAD}\.\d{{3}}",
    "comma_or_thousands": rf"{_SIGN}{_LEAD},\d{{3}}",
    "point": rf"[-+]?(\d+\.\d*|\.\d+){_EXPONENT}",
    "unmarked": rf"{_SIGN}(\d+{_EXPONENT}|{_LEAD}({_GAP}\d{{3}})+|(?i:inf|infinity))",
    "grouped_point": rf"{_SIGN}(\d+|{_LEAD}((,|{_GAP})\d{{3}})+)(\.\d+)?",
    "comma": rf"{_SIGN}(\d*,\d+{_EXPONENT}|{_LEAD}((\.|{_GAP})\d{{3}})+(,\d+)?)",
    "boolean": r"(?i:true|false)",
    "region": r"[A-Z]{2}|EMEA|APAC|LATAM",  # among these, NA is Namibia or North America
    "amount": r"-?\p{Sc} ?-?\d[\d.,]*|-?\d[\d.,]* ?[%\p{Sc}]|-?\d[\d.,]* [A-Za-z]{1,4}",
    "total": "|".join(TOTALS),
    "local_date": rf"({_LOCAL_DAY})(,? \d\d?:[\d:.]+( ?[AP]M)?)?",
}
"""The first that fits a whole cell names its spelling."""

BLANK = {"blank", "marker"}
WORDS = {"word", "region", "boolean", "total"}
DATES = {"date", "timestamp", "local_date"}
ONLY_WITH = {".": {"point", "grouped_point"}, ",": {"comma"}}
"""The spellings that show which decimal mark is in use."""
AMBIGUOUS = {"point_or_thousands", "comma_or_thousands"}
NUMBERS = {"whole", "digits", "unmarked", *AMBIGUOUS, *ONLY_WITH["."], *ONLY_WITH[","]}
