"""Training and prediction in a SQLite file, against pandas and scikit-learn."""

from pathlib import Path

import pandas as pd

from benchmarks import row_stores


class SQLite(row_stores.RowStore):
    title = "SQLite"

    def export(self):
        return pd.read_sql("SELECT * FROM t", self.connection.driver_connection)

    def append(self, name, frame):
        frame.to_sql(name, self.connection.driver_connection, if_exists="append", index=False)


def run(bench, folder):
    row_stores.run(bench, SQLite(f"sqlite:///{Path(folder, 'benchmark.sqlite')}"))
