"""The SQL that nbsql generates for one small mixed model, in tests/snapshots/<engine>/.

Speed rests on fences and hints that can vanish with every answer still right, so read the diff.
To rewrite the files, run these tests with NBSQL_WRITE_DOCS=1.
"""

import os
import re

from tests.support.samples import ROOT

COLUMNS = {
    **{"id": "integer", "plan": "text", "region": "integer", "age": "double", "spend": "double"},
    **{"visits": "double", "remark": "text", "y": "text"},
}
ROWS = [
    [
        n,
        "ab"[n % 2],
        n % 3,
        20 + n * 7 % 31,
        n * 11 % 13 / 4,
        n % 5,
        f"word{n % 2} too",
        "ABCD"[n // 3 % 4],
    ]
    for n in range(48)
]
# The statements that count rows or derive parameters, as opposed to those that look things up.
TRAINING = re.compile(
    r"\A(?!.*(version_id, log|LIMIT 0)).*(GROUP BY|AS log_prior|LIMIT 4096)", re.DOTALL
)


def readable(sql, backend):
    """Without what differs from run to run."""
    sql = re.sub(r"(?<=[_'])[0-9a-f]{16}(?![0-9a-f])", "…", sql)
    sql = re.sub(r"-?\d+\.\d{7,}(e[-+]?\d+)?", lambda n: f"{round(float(n[0]), 3) + 0:.6g}", sql)
    return sql.replace(getattr(backend, "schema", "\0"), "test") + "\n"


def test_the_generated_sql_is_as_it_was_reviewed(backend, db, caplog):
    backend.create("t", COLUMNS, ROWS)
    has_words = backend.name in ("duckdb", "postgresql", "spark")
    kinds = {"categorical": ["plan", "region"], "binned": "visits", "bins": 3}
    kinds["text" if has_words else "exclude"] = "remark"
    with caplog.at_level("DEBUG", "nbsql"):
        model = db.train("m", "t", target="y", **kinds)
    statements = [record.getMessage() for record in caplog.records if record.name == "nbsql"]
    queries = {
        "training": ";\n\n".join(filter(TRAINING.match, statements)),
        "pivoted": model.predict("t", keep="id", plan="pivoted").sql,
        "ranked": model.predict("t", keep="id", plan="ranked").sql,
        "reasons": model.predict("t", keep="id", reasons=2, threshold={"B": 0.3}).sql,
        "evaluation": model.evaluate("t").sql,
        "export": model.export_sql("t", keep="id"),
    }
    folder = ROOT / "tests" / "snapshots" / backend.name
    for name, sql in queries.items():
        path = folder / f"{name}.sql"
        if os.environ.get("NBSQL_WRITE_DOCS"):
            folder.mkdir(parents=True, exist_ok=True)
            path.write_text(readable(sql, backend), "utf-8")
        assert readable(sql, backend) == path.read_text("utf-8"), path
