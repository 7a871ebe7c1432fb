"""A notebook's use of termsift, in a session of the caller's. Usage: MASTER. test_spark.py runs it."""

import os
import sys

import psutil
import pytest
from pyspark.sql import SparkSession

import termsift
from termsift.spark_jobs.ml import vectoriser
from tests import reference
from tests.graphs import distance, random_graph, true_ranks
from tests.support import random_corpus, rows_of, untidy_corpus

DOCUMENTS = random_corpus(21, 300)
master = sys.argv[1]
builder = SparkSession.builder.config("spark.ui.enabled", "false").config("spark.sql.shuffle.partitions", 5)
builder = builder.config("spark.connect.grpc.binding.address", "127.0.0.1")
spark = (builder.remote("local[2]") if master == "connect" else builder.master(master)).getOrCreate()
spark.range(1).collect()
sockets = [
    socket for child in psutil.Process().children(recursive=True) for socket in child.net_connections()
]
assert all("127.0.0.1" in socket.laddr.ip for socket in sockets if socket.status == "LISTEN"), sockets
settings = sorted(spark.sql("SET").collect())

rows = [(labels, {"body": text}) for labels, text in DOCUMENTS]
frame = spark.createDataFrame(rows, "`the.label` array<string>, review struct<body: string>").repartition(3)
fields = {"text_field": "review.body", "label_field": "the.label"}

if master.startswith("local-cluster"):

    def fail_once(batches):
        """Each partition's first attempt fails after termsift has seen all its rows."""
        from pyspark import TaskContext

        yield from batches
        if TaskContext.get().attemptNumber() == 0:
            open(failure_sign, "w").close()
            raise RuntimeError("a failed attempt")

    def has_numpy(_):
        from importlib.util import find_spec

        return find_spec("numpy") is not None

    from termsift.spark_jobs.runtime.executors import Executors
    from termsift.spark_jobs.runtime.session import Spark

    failure_sign = os.path.abspath("failed")
    assert spark.sparkContext.parallelize([0], 1).map(has_numpy).collect() == [False]
    with Executors(Spark.of(spark), ship=True).defining():
        plain = frame.toDF("a", "b")
        flaky = plain.mapInArrow(fail_once, plain.schema).toDF(*frame.columns)
    termsift.count(flaky, "table", **fields)
    assert os.path.exists(failure_sign)
else:
    termsift.count(frame, "table", **fields)
assert rows_of(termsift.score("table", top="all")) == reference.score(DOCUMENTS, top="all")

for top in (5, "all"):
    result = termsift.score(frame, top=top, direction="both", **fields)
    assert type(result) is type(frame)
    assert list(map(tuple, result.collect())) == reference.score(DOCUMENTS, top=top, direction="both")

with pytest.raises(termsift.TermsiftError, match=r"`text_field` from: 'the\.label', 'review'"):
    termsift.score(frame, label_field="the.label")
if not master.startswith("local-cluster"):
    with pytest.raises(termsift.TermsiftError, match=r"^every document is in the class 'a'"):
        termsift.score(spark.createDataFrame([("a", "x")], "Label string, TEXT string"))
model, documents = termsift.train(DOCUMENTS, model="bernoulli-nb"), [("1", "topic0"), ("2", "topic2 topic3")]
predicted = termsift.predict(model, spark.createDataFrame(documents, "id string, text string"), id_field="id")
assert sorted(map(tuple, predicted.collect())) == sorted(rows_of(termsift.predict(model, documents)))

records = [each | {"author": str(each["author"] or "")} for each in untidy_corpus(7, 60)]
untidy = spark.createDataFrame(
    records, "id long, label array<string>, text string, author string, era string"
)
for options in (
    {"dedupe": "documents", "phrases": True, "top": 3},
    {"within": "era", "stats": True, "top": "all"},
):
    assert list(map(tuple, termsift.score(untidy, **options).collect())) == rows_of(
        termsift.score(records, **options)
    )
if master == "local[2]":
    by_author = [termsift.predict(model, each, group="author") for each in (untidy, records)]
    assert sorted(map(tuple, by_author[0].collect())) == sorted(rows_of(by_author[1]))
    there, here = (
        termsift.matrix(each, vocabulary=["w1", "w2"], dedupe="passages") for each in (untidy, records)
    )
    assert (there.labels, there.to_scipy().toarray().tolist()) == (
        here.labels,
        here.to_scipy().toarray().tolist(),
    )

if master != "connect":
    chosen = termsift.select([("a", "running dogs"), ("b", "cats")], top=3, stem="english")
    texts = spark.createDataFrame([("Dog RUNS dogs",), (None,)], "text string")
    assert [row.features.toArray().tolist() for row in vectoriser(chosen).transform(texts).collect()] == [
        [0, 2, 1],
        [0, 0, 0],
    ]

    links, teleport = random_graph(6)
    edges = spark.createDataFrame([(t, float(w), s) for s, t, w in links], "dst string, w double, src string")
    ranks = termsift.pagerank(edges, weight_field="w", teleport=teleport, damping=0.3, tolerance=1e-5)
    assert distance(dict(map(tuple, ranks.collect())), true_ranks(links, teleport, 0.3)) <= 1e-5
    by_topic = {"topics": {"b": teleport, "a": "x"}, "weight_field": "w", "iterations": 1, "top": 2}
    found = [(row.topic, row.node) for row in termsift.pagerank(edges, **by_topic).collect()]
    assert found == [row[:2] for row in rows_of(termsift.pagerank(edges.toPandas(), **by_topic))]
if master == "local[2]":
    assert not spark.sparkContext.listArchives

assert sorted(spark.sql("SET").collect()) == settings
spark.stop()
