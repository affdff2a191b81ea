"""Training and prediction on Parquet files in a local Spark, against MLlib."""

from pathlib import Path

import duckdb
from pyspark.ml import Pipeline
from pyspark.ml.classification import NaiveBayes
from pyspark.ml.feature import Imputer, OneHotEncoder, StringIndexer, VectorAssembler
from pyspark.ml.functions import vector_to_array
from pyspark.sql import functions as sf

import nbsql
from benchmarks import table
from benchmarks.timing import NAMES
from tests.support import servers


class MLlib:
    """It has no model for mixed columns, so a multinomial and a Gaussian one add their scores."""

    def __init__(self, frame):
        codes, flags = ([f"{name}_{step}" for name in table.STRINGS] for step in ("code", "flags"))
        filled = [f"{name}_filled" for name in table.NUMBERS]
        stages = [
            StringIndexer(inputCols=table.STRINGS, outputCols=codes, handleInvalid="keep"),
            StringIndexer(inputCol="y", outputCol="label"),
            OneHotEncoder(inputCols=codes, outputCols=flags),
            Imputer(inputCols=table.NUMBERS, outputCols=filled),
        ]
        for kind, columns in (("multinomial", flags), ("gaussian", filled)):
            stages.append(VectorAssembler(inputCols=columns, outputCol=f"{kind}_features"))
            outputs = {"rawPredictionCol": kind, "probabilityCol": "", "predictionCol": ""}
            stages.append(NaiveBayes(modelType=kind, featuresCol=f"{kind}_features", **outputs))
        self.pipeline = Pipeline(stages=stages).fit(frame)
        self.classes = self.pipeline.stages.pop(1).labels
        self.log_priors = self.pipeline.stages[-1].pi.toArray().tolist()

    def scored(self, frame):
        """The columns that nbsql gives with keep=["id"]."""
        arrays = {kind: vector_to_array(sf.col(kind)) for kind in ("multinomial", "gaussian")}
        scores = {
            name: sum(sf.col(kind)[k] for kind in arrays) - self.log_priors[k]
            for k, name in enumerate(self.classes)
        }
        frame = self.pipeline.transform(frame).withColumns(arrays).withColumns(scores)
        frame = frame.withColumn("best", sf.greatest(*scores))
        frame = frame.withColumn("total", sum(sf.exp(sf.col(n) - sf.col("best")) for n in scores))
        winners = (sf.when(sf.col(name) == sf.col("best"), name) for name in scores)
        return frame.select(
            "id",
            sf.coalesce(*winners).alias("predicted_y"),
            sf.expr("1 / total AS predicted_y_probability"),
            *(sf.expr(f"exp({name} - best) / total AS probability_{name}") for name in scores),
        )


def run(bench, folder):
    rows = bench.rows(4_000_000)
    with servers.spark("local[*]", **{"spark.driver.memory": "6g"}) as session:
        for classes in (2, 10):
            path = str(Path(folder, f"benchmark_{classes}.parquet"))
            duckdb.sql(table.select(rows, classes)).to_parquet(path)
            session.sql("DROP TABLE IF EXISTS t")
            session.catalog.createTable("t", path, "parquet")
            bench.heading(f"Spark, {rows:,} rows of Parquet, {classes} classes")
            with nbsql.connect(session) as db:
                _compare(bench, session.table("t"), db)


def _compare(bench, frame, db):
    model, peer = db.train(next(NAMES), "t", target="y"), MLlib(frame)
    bench.compare(
        "`db.train`",
        lambda: db.train(next(NAMES), "t", target="y"),
        "MLlib's pipeline, `fit`",
        lambda: MLlib(frame),
    )
    bench.compare(
        "`to_table`",
        lambda: model.predict("t", keep=["id"]).to_table(next(NAMES)),
        "MLlib's pipeline, `transform`, write",
        lambda: peer.scored(frame).write.saveAsTable(next(NAMES)),
    )
