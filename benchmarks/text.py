"""Short messages, against CountVectorizer and MultinomialNB which is fitted on texts in a list."""

from pathlib import Path

import duckdb
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import nbsql
from benchmarks.core import COUNT_BY_LABEL
from benchmarks.postgresql import PostgreSQL
from benchmarks.timing import NAMES
from tests.support import servers


def messages(rows, vocabulary):
    """5 to 24 words each, a few of them common and most of them rare."""
    rank = f"pow({vocabulary}, (hash(id * 31 + n) % 1000000007) / 1000000007)::BIGINT + id % 2"
    word = f"translate(left(md5(({rank})::VARCHAR), 8), '0123456789', 'etaoinShrl')"
    words = f"[{word} for n in range(5 + (hash(id) % 20)::INT)]"
    return (
        f"SELECT id, array_to_string({words}, ' ') || '!' AS body, 'class_' || id % 2 AS y "
        f"FROM range({rows}) AS ids (id)"
    )


def run(bench, folder):
    rows = bench.rows(1_000_000)
    for vocabulary in (20_000, 1_300_000):
        with duckdb.connect(Path(folder, f"text_{vocabulary}.duckdb")) as connection:
            connection.execute(f"CREATE TABLE t AS {messages(rows, vocabulary)}")
            frame = connection.sql("FROM t").df()
            _compare(bench, "DuckDB", connection, frame, lambda sql: connection.sql(sql).fetchall())

    frame = duckdb.sql(messages(rows // 5, 20_000)).df()
    with servers.postgresql() as url:
        server = PostgreSQL(url)
        server.execute("CREATE TABLE t (id BIGINT PRIMARY KEY, body TEXT, y TEXT)")
        server.append("t", frame)
        server.execute("ANALYZE t")
        _compare(bench, "PostgreSQL", url, frame, server.execute)
        bench.compare(
            "one row of a view by key",
            lambda: server.execute("SELECT * FROM scores WHERE id = 77"),
            "a scan of the view",
            lambda: server.execute(COUNT_BY_LABEL.format("scores")),
        )
        server.connection.close()
    with servers.spark("local[*]", **{"spark.driver.memory": "6g"}) as session:
        session.createDataFrame(frame).write.saveAsTable("t")
        _compare(bench, "Spark", session, frame, lambda sql: session.sql(sql).collect())


def _compare(bench, title, database, frame, query):
    texts, labels = frame["body"].tolist(), frame["y"].to_numpy()
    peer = make_pipeline(CountVectorizer(), MultinomialNB()).fit(texts, labels)
    bench.heading(f"{title}, {len(texts):,} messages, {len(peer[0].vocabulary_):,} words")
    with nbsql.connect(database) as db:

        def train():
            return db.train(next(NAMES), "t", target="y")

        train().predict("t").to_view("scores")
        bench.compare("`db.train`", train, "`fit`", lambda: peer.fit(texts, labels), 1)
        bench.compare(
            "count by label through a view",
            lambda: query(COUNT_BY_LABEL.format("scores")),
            "fetch the texts, `predict`",
            lambda: peer.predict([body for (body,) in query("SELECT body FROM t")]),
            3,
        )
