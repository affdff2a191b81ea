"""Where a version's counts describe each source column that it uses."""

from dataclasses import dataclass

from nbsql.columns import Family
from nbsql.definition.features import Feature, Input
from nbsql.definition.transforms import Bins, Level, Words
from nbsql.terms import DOCUMENT, MISSING


@dataclass(frozen=True)
class Place:
    input: Input
    feature_id: int
    part: int
    """2 for a pair's second column."""

    @property
    def kind(self) -> str:
        """Every day's dates are new, so they are a kind of their own."""
        return "date" if self.input.family is Family.DATE else self.input.transform.kind

    @property
    def no_value(self) -> str | None:
        """The stored level that stands for none of the column's values."""
        match self.input.transform:
            case Level(counts_missing=True):
                return MISSING
            case Bins(counts_missing=True):
                return "-1"
            case Words():
                return DOCUMENT
        return None


def places(features: dict[int, Feature]) -> dict[str, Place]:
    """By column. A feature of its own comes before a pair."""
    found: dict[str, Place] = {}
    for feature_id, feature in sorted(features.items(), key=lambda each: len(each[1].inputs)):
        for part, read in enumerate(feature.inputs, 1):
            found.setdefault(read.column, Place(read, feature_id, part))
    return found
