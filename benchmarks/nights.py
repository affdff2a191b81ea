"""python -m benchmarks.nights FOLDER: how often the checks refuse ordinary and broken nights.

FOLDER is that of benchmarks.accuracy. A fifth of each set validates, and is never trained on.
"""

import json
import random
import sys
from pathlib import Path

import duckdb

import nbsql

NIGHTS, BROKEN_NIGHTS = 100, 5


def ordinary(night, size, target):
    """Growth from 70% of the rows, resampling with and without replacement, and a rare class."""
    generator = random.Random(night)
    wanted = round(size * (0.7 + 0.3 * night / NIGHTS))
    numbers = generator.choice(
        [
            range(wanted),
            generator.sample(range(size), wanted),
            generator.choices(range(size), k=wanted),
        ]
    )
    rare = min(wanted // 150, 3) * generator.randrange(2)
    label = f'CASE WHEN place < {rare} THEN \'rare\' ELSE "{target}" END AS "{target}"'
    drawn = f"SELECT unnest({list(numbers)}) AS number, unnest(range({wanted})) AS place"
    return (
        f"SELECT pool.* EXCLUDE (number) REPLACE ({label}) FROM pool JOIN ({drawn}) USING (number)"
    )


def shuffled(night, target):
    labels = f'SELECT "{target}" AS other FROM pool ORDER BY hash(number + {night})'
    columns = f'pool.* EXCLUDE (number) REPLACE (other AS "{target}")'
    return f"SELECT {columns} FROM pool POSITIONAL JOIN ({labels})"


def refusals(path, facts):
    target, connection = facts["target"], duckdb.connect()
    kinds = {kind: facts[kind] for kind in ("categorical", "numeric", "text")}
    types = {
        name: "DOUBLE" if kind == "numeric" else "VARCHAR" for kind in kinds for name in kinds[kind]
    }
    listed = ", ".join(
        f'CAST("{n}" AS {t}) AS "{n}"' for n, t in (types | {target: "VARCHAR"}).items()
    )
    connection.execute(
        f"CREATE TABLE rows AS SELECT {listed} FROM read_csv(?, all_varchar = true)", [str(path)]
    )
    for name, fifths in (("pool", "< 4"), ("held_out", "= 4")):
        rows = f"FROM rows WHERE rowid % 5 {fifths} ORDER BY hash(rowid)"
        numbered = f"SELECT *, row_number() OVER () - 1 AS number FROM ({rows})"
        connection.execute(f"CREATE TABLE {name} AS {numbered}")
    ((size,),) = connection.execute("SELECT COUNT(*) FROM pool").fetchall()

    def refused(select, **options):
        connection.execute(f"CREATE OR REPLACE TABLE t AS {select}")
        try:
            model.retrain(**options)
        except nbsql.RefusedError as error:
            return [str(error).splitlines()[1]]
        return []

    connection.execute(f"CREATE TABLE t AS {ordinary(0, size, target)}")
    model = nbsql.connect(connection).train("m", "t", target=target, **kinds)
    nights = (ordinary(night, size, target) for night in range(1, NIGHTS + 1))
    false = [cause for select in nights for cause in refused(select, validate="held_out")]
    true = sum(len(refused(shuffled(night, target))) for night in range(BROKEN_NIGHTS))
    return size, false, true


def main(folder):
    print(f"Refusals in {NIGHTS} ordinary nights, and in {BROKEN_NIGHTS} with shuffled labels\n")
    print("| Set | Rows | By the counts | By `validate` | Shuffled |")
    print("| --- | --: | --: | --: | --: |")
    for name, facts in json.loads((folder / "index.json").read_bytes()).items():
        if facts["rows"] >= 150:
            size, causes, broken = refusals(folder / f"{name}.csv", facts)
            validated = sum("validation row" in cause for cause in causes)
            print(f"| {name} | {size:,} | {len(causes) - validated} | {validated} | {broken} |")
            print(*causes, sep="\n", end="\n" * bool(causes), file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
