"""Looks into a file that may be an open database.

On POSIX, closing any descriptor of a file drops every lock that the process holds on it. Another
process could then write to the database at the same time, and committed rows would be lost.
"""

import os
import threading
from contextlib import suppress
from pathlib import Path

OPENING = threading.RLock()
"""Held while a database is opened, so that no descriptor appears between a look and a close."""

_DESCRIPTORS = Path("/dev/fd")
_LENGTH = 256


def first_bytes(path: Path) -> bytes:
    """Reads through a descriptor that the process has already, if there is one."""
    with OPENING:
        wanted = path.stat()
        for entry in _DESCRIPTORS.iterdir() if _DESCRIPTORS.is_dir() else ():
            with suppress(OSError):  # closed meanwhile, or open only for writing
                if os.path.samestat(os.fstat(int(entry.name)), wanted):
                    return os.pread(int(entry.name), _LENGTH, 0)
        with path.open("rb") as file:
            return file.read(_LENGTH)


def engine_of(start: bytes) -> str | None:
    """The engine whose database files begin like this."""
    if start.startswith(b"SQLite format 3\0"):
        return "sqlite"
    return "duckdb" if start[8:12] == b"DUCK" and b"\0" in start[12:20] else None
