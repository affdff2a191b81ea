"""Training and prediction in MariaDB, against PyMySQL, pandas and scikit-learn."""

from pathlib import Path

import duckdb
import pandas as pd
import sqlalchemy as sa

from benchmarks import row_stores
from tests.support import servers


class MariaDB(row_stores.RowStore):
    title = "MariaDB"
    export_name = "export with PyMySQL"
    import_name = "`LOAD DATA`"
    analyze = "ANALYZE TABLE t"

    def __init__(self, url, folder):
        super().__init__(url.update_query_dict({"local_infile": "1"}))
        self.file = Path(folder, "rows.csv")

    def export(self):
        names = [row[0] for row in self.execute("SHOW COLUMNS FROM t")]
        return pd.DataFrame.from_records(list(self.execute("SELECT * FROM t")), columns=names)

    def append(self, name, frame):
        duckdb.from_df(frame).to_csv(str(self.file), header=False, na_rep=r"\N")
        self.execute(
            f"LOAD DATA LOCAL INFILE '{self.file}' INTO TABLE {name} FIELDS TERMINATED BY ','"
        )


def run(bench, folder):
    # The default buffer pool is smaller than the table, which would slow both sides.
    with servers.mariadb("innodb-buffer-pool-size=2G") as url:
        with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
            connection.exec_driver_sql("CREATE DATABASE benchmark")
        row_stores.run(bench, MariaDB(url.set(database="benchmark"), folder))
