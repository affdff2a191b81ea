"""PostgreSQL has dates that Python lacks, such as 'infinity'. They are read as text."""

from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader
from psycopg.pq import Format


class _DateOrText(Loader):
    def __init__(self, oid: int, context: Any = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, Format.TEXT)
        assert usual is not None
        self._load = usual(oid, context).load

    def load(self, data: Buffer) -> Any:
        try:
            return self._load(data)
        except (psycopg.DataError, NotImplementedError):  # the latter under another DateStyle
            return bytes(data).decode()


def read_any_date(connection: psycopg.Connection[Any]) -> None:
    for type_name in ("date", "timestamp", "timestamptz"):
        connection.adapters.register_loader(type_name, _DateOrText)
