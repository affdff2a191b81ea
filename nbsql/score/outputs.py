"""Names a result's columns so that none clashes with another or is too long for the engine."""

import re
from collections.abc import Iterable, Sequence

from nbsql.dialects import Dialect


class Namer:
    def __init__(self, dialect: Dialect, taken: Iterable[str] = ()) -> None:
        self._engine = dialect
        self._taken = {name.lower() for name in taken}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._taken

    def claim(self, wanted: str) -> str:
        """The name itself if it is free and fits, or else with the first suffix that is."""
        wanted = name = self._engine.legal_name(wanted)
        limit = self._engine.max_name_bytes
        suffix = 1 if name in self else 0
        while name in self or len(name.encode()) > limit:
            suffix += 1
            stem = wanted.encode()[: limit - len(f"_{suffix}")].decode(errors="ignore")
            name = f"{stem}_{suffix}"
        self._taken.add(name.lower())
        return name


def prediction_names(namer: Namer, target: str) -> tuple[str, str]:
    return namer.claim(f"predicted_{target}"), namer.claim(f"predicted_{target}_probability")


def left_by_prediction(names: Sequence[str], dialect: Dialect, target: str) -> set[str]:
    """The columns that an earlier prediction seems to have added, for any target."""
    pairs = [prediction_names(Namer(dialect), target)]
    pairs += [
        (name, f"{name}_probability")
        for name in names
        if re.match(r"(source_)?predicted_", name) and f"{name}_probability" in names
    ]
    ours = {name.lower() for pair in pairs for name in pair}
    found = [name for name in names if name.lower() in ours]
    # The rest always come after those two, unlike a user's own probability_of_rain.
    later = names[names.index(found[0]) :] if found else []
    pattern = r"(source_)?(probability_.*|predicted_rank|reason_\d+)"
    return {*found, *(name for name in later if re.fullmatch(pattern, name, re.DOTALL))}
