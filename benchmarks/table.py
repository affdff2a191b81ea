"""The benchmark table: 10 string columns, 10 DOUBLE columns, 3% NULL, and a label."""

LEVELS = (2, 3, 5, 8, 12, 20, 50, 100, 300, 1000)
STRINGS = [f"c{index}" for index in range(10)]
NUMBERS = [f"x{index}" for index in range(10)]


def _uniform(seed):
    return f"(hash(id * 101 + {seed}) % 1000000007 + 0.5) / 1000000007"


def _sometimes_null(value, seed):
    return f"CASE WHEN {_uniform(seed)} >= 0.03 THEN {value} END"


def select(rows, classes, levels=LEVELS, numbers=10, skew=1.3):
    """A DuckDB query that gives the same rows on every run."""
    columns = []
    for i, count in enumerate(levels):
        level = (
            f"(floor(pow({_uniform(f'{i} * 1e9::BIGINT')}, {skew}) * {count})::INT + k) % {count}"
        )
        columns.append(f"""{_sometimes_null(f"'level_' || {level}", 7000 + i)} AS c{i}""")
    for i in range(numbers):
        radius, angle = (_uniform(f"{i} * 1e9::BIGINT + {n}") for n in (31, 57))
        normal = f"sqrt(-2 * ln({radius})) * cos(2 * pi() * {angle})"
        value = f"({normal} + 0.15 * (k * {i + 1} % 7)) * {i % 10 + 1} + {10 * (i % 10)}"
        columns.append(f"{_sometimes_null(value, 9000 + i)} AS x{i}")
    return (
        f"SELECT id, {', '.join(columns)}, 'class_' || k AS y FROM "
        f"(SELECT range AS id, (hash(-range) % {classes})::INT AS k FROM range({rows}))"
    )
