"""What a model remembers of its updates and forgettings, so that none is repeated or undone."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self


class Batch(NamedTuple):
    rows: int
    engine: str
    digest: str
    """Each engine hashes rows in its own way. Both are empty for a saved model's forgetting."""

    def matches(self, other: "Batch") -> bool:
        is_foreign = self.engine not in (other.engine, "")
        return self == other or (self.rows == other.rows and is_foreign)


@dataclass(frozen=True)
class Erasure:
    """How some of the digests in nbsql_forgotten were made."""

    salt: str
    columns: Mapping[str, bool]
    """Each column that the model read, and whether it measured it."""
    ids: list[str]
    """The columns that told the rows apart, if they were given with any."""


@dataclass(frozen=True)
class History:
    batches: Mapping[str, Batch | None] = field(default_factory=dict)
    """By action:name. None before format 0003, and then any rows match."""
    last_batch: str | None = None
    """The digest of the latest one, named or not."""
    is_updated: bool = False
    """Whether it has learned rows since it was trained."""
    forgettings: int = 0
    """Never reset, so that a training can tell that one came between its start and its end."""
    erasures: tuple[Erasure, ...] = ()

    def settings(self) -> dict[str, Any]:
        """All that has no column of its own in nbsql_models."""
        return {k: v for k, v in asdict(self).items() if k not in ("batches", "last_batch")}

    @classmethod
    def from_stored(
        cls, batches: Any, last_batch: str | None, settings: Mapping[str, Any] | None
    ) -> Self:
        if settings is None:
            # The latest batch may have been a forgetting, but an update may have come before it.
            return cls(dict.fromkeys(batches), last_batch, is_updated=last_batch is not None)
        return cls(
            {name: batch and Batch(*batch) for name, batch in batches.items()},
            last_batch,
            settings["is_updated"],
            settings["forgettings"],
            tuple(Erasure(**each) for each in settings["erasures"]),
        )
