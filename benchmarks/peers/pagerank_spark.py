"""20 iterations of PageRank on Spark. Usage: graphframes|dataframes EDGES"""

import os
import sys
import tempfile

from pyspark.sql import SparkSession, functions as sql

DAMPING, ITERATIONS = 0.85, 20
method, path = sys.argv[1:]
builder = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.memory", "2g")
    .config("spark.ui.enabled", False)
)
if method == "graphframes":
    builder = builder.config("spark.jars", os.environ["GRAPHFRAMES_JARS"])
spark = builder.config("spark.sql.shuffle.partitions", 2).getOrCreate()
edges = spark.read.csv(path, "src long, dst long", sep="\t")
nodes = edges.select(sql.explode(sql.array("src", "dst")).alias("id")).distinct().cache()

with tempfile.TemporaryDirectory() as checkpoints:
    spark.sparkContext.setCheckpointDir(checkpoints)
    if method == "graphframes":
        from graphframes import GraphFrame

        ranks = GraphFrame(nodes, edges).pageRank(1 - DAMPING, maxIter=ITERATIONS).vertices
        ranks = ranks.select("id", (sql.col("pagerank") / nodes.count()).alias("rank"))
    else:
        count = nodes.count()
        links = edges.groupBy(sql.col("src").alias("id")).agg(sql.collect_set("dst").alias("targets")).cache()
        ranks = nodes.withColumn("rank", sql.lit(1 / count))
        for _ in range(ITERATIONS):
            shares = links.join(ranks.hint("shuffle_hash"), "id").select(
                sql.explode("targets").alias("id"), (sql.col("rank") / sql.size("targets")).alias("share")
            )
            sums = shares.groupBy("id").agg((DAMPING * sql.sum("share")).alias("sum")).localCheckpoint()
            jump = (1 - sums.agg(sql.sum("sum")).first()[0]) / count
            ranks = nodes.join(sums, "id", "left").select(
                "id", (sql.coalesce("sum", sql.lit(0.0)) + jump).alias("rank")
            )
    rows = ranks.orderBy(sql.desc("rank")).toArrow()

print("node\trank")
for node, rank in zip(*rows.to_pydict().values(), strict=True):
    print(node, rank, sep="\t")
