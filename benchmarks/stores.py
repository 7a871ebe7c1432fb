"""Scoring from an object store with 30 ms added to each request, and a table of 256 parts on HDFS."""

import os
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from isal import igzip

import termsift
from benchmarks.corpora import cached, corpus
from benchmarks.harness import TERMSIFT, measure, median_runs, peer, report, require_same_scores
from termsift.mapreduce import stages
from termsift.mapreduce.parts import parts_of
from termsift.table.sums import SumOfTables
from tests.hadoop_cluster import running_cluster
from tests.object_store import KEYS, running_store

SHARDS, LINES_PER_SHARD = 64, 14_000
DELAY = 0.03
LEAN_PORT = 5003


def shards() -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        with open(corpus("latin", 1000), "rb") as lines:
            for number in range(SHARDS):
                (folder / f"{number:02}.jsonl.gz").write_bytes(
                    igzip.compress(b"".join(islice(lines, LINES_PER_SHARD)))
                )

    return cached("latin-1000.shards", write)


def from_a_store() -> None:
    """Both servers take their processor time from the same cores as the run."""
    folder = shards()
    with running_store() as store:
        bucket = store.new_bucket()
        for path in folder.iterdir():
            bucket.put(f"{folder.name}/{path.name}", path.read_bytes())
        store.faults(delay=DELAY)
        lean = [*store.enter, *peer("lean_store"), folder, LEAN_PORT, DELAY]
        variables = [
            f"{name}={value}" for name, value in (KEYS | {"AWS_EC2_METADATA_DISABLED": "true"}).items()
        ]
        of_moto, uri = [*store.enter, "env", *variables], f"{bucket.uri}/{folder.name}"
        of_lean = [*of_moto, f"AWS_ENDPOINT_URL=http://127.0.0.1:{LEAN_PORT}"]
        with subprocess.Popen(list(map(str, lean)), stdin=subprocess.PIPE):
            commands = {
                "from disk": [*TERMSIFT, "score", folder],
                "from a lean server": [*of_lean, *TERMSIFT, "score", uri],
                "from moto": [*of_moto, *TERMSIFT, "score", uri],
                "only downloading from moto": [*of_moto, *peer("download"), uri],
            }
            runs = median_runs(commands, 5)
    require_same_scores(dict(list(runs.items())[:3]))
    report(f"1 GB of JSON Lines in {SHARDS} gzip shards", runs)


def parts_on_hdfs() -> None:
    def write(folder: Path) -> None:
        folder.mkdir()
        with tempfile.TemporaryDirectory() as scratch:
            table = termsift.count(corpus("latin", 1000), f"{scratch}/table", quiet=True).contents()
            for part in parts_of(SumOfTables(table.header, [table], [], 256), range(256)):
                stages.write(part, folder)

    folder = cached("latin-1000.256-parts", write)
    with tempfile.TemporaryDirectory() as scratch, running_cluster(Path(scratch, "hadoop")) as variables:
        os.environ.update(variables, MRJOB_CONF=os.devnull)
        home = variables["HADOOP_HOME"]
        subprocess.run([f"{home}/bin/hadoop", "fs", "-put", folder, "/table"], check=True)
        select = [*TERMSIFT, "select", "--top", 1000]
        on_hadoop = [*select, "hdfs:///table", "--engine", "hadoop"]
        measure(on_hadoop)  # it uploads termsift's archive
        commands = {
            "from disk": [*select, folder],
            "from HDFS": [*select, "hdfs:///table"],
            "on Spark": [
                f"{home}/bin/inside",
                *select,
                "hdfs:///table",
                "--engine",
                "spark",
                "--master",
                "local[2]",
            ],
            "on Hadoop": on_hadoop,
        }
        runs = median_runs(commands, 1)
    if len({run.output for run in runs.values()}) > 1:
        sys.exit("the selections differ")
    report("select, on the main corpus's table in 256 parts", runs)


if __name__ == "__main__":
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from_a_store()
    parts_on_hdfs()
