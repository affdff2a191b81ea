"""Training and prediction in a PostgreSQL with default settings, against COPY and scikit-learn."""

import io

import pyarrow as pa
import pyarrow.csv

from benchmarks import row_stores
from tests.support import servers


class PostgreSQL(row_stores.RowStore):
    title = "PostgreSQL"
    export_name = "`COPY` out"
    import_name = "`COPY` back"

    def export(self):
        text = io.BytesIO()
        with self.connection.cursor().copy("COPY t TO STDOUT (FORMAT csv, HEADER)") as copy:
            for block in copy:
                text.write(block)
        self.connection.commit()
        text.seek(0)
        nulls = pyarrow.csv.ConvertOptions(strings_can_be_null=True)
        return pyarrow.csv.read_csv(text, convert_options=nulls).to_pandas()

    def append(self, name, frame):
        text = io.BytesIO()
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame), text)
        with self.connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(text.getbuffer())

    def fill(self, rows, classes):
        super().fill(rows, classes)
        # Otherwise autovacuum would do this in the middle of a measurement.
        self.connection.driver_connection.autocommit = True
        self.execute("VACUUM t")
        self.connection.driver_connection.autocommit = False


def run(bench, _folder):
    with servers.postgresql() as url:
        row_stores.run(bench, PostgreSQL(url))
