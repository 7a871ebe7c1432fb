"""How jobs on real HDFS and YARN find their inputs, and what they leave behind."""

import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest

import termsift
from tests import reference
from tests.hadoop_cluster import write_script
from tests.support import (
    PETS,
    TERMSIFT,
    parse_scores,
    refusal,
    rows_of,
    run,
    write,
    write_jsonl,
    write_records,
)

pytestmark = pytest.mark.slow

OTHERS = [(["x"], "one"), (["y"], "two")]


def inside(*command, **variables):
    """Spark talks to HDFS itself, so it runs in the cluster's network."""
    enter = Path(os.environ["HADOOP_HOME"], "bin/inside")
    finished = subprocess.run(
        [enter, *map(str, command)], env=os.environ | variables, capture_output=True, check=False, timeout=600
    )
    assert finished.returncode == 0, finished.stderr.decode()[-4000:]
    return finished.stdout


def names_in(hadoop, folder):
    return sorted(os.path.basename(path) for path in hadoop("fs", "-ls", "-C", folder).decode().split())


@pytest.fixture
def buckets(hadoop):
    for name, text in (("spam", "buy now"), ("ham", "see you")):
        write_records(f"buckets/{name}/d.jsonl", [{"id": name, "text": text}])
        write(f"buckets/{name}/links.tsv", f"{name}\thub\n")
    hadoop("fs", "-put", "-f", "buckets", "/")
    return [(["spam"], "buy now"), (["ham"], "see you")]


@pytest.mark.parametrize("engine", [["hadoop"], ["spark", "--master", "local[2]"]], ids=["hadoop", "spark"])
def test_one_path_on_two_file_systems_is_two_files(buckets, engine):
    command = [*TERMSIFT, "score", "spam=viewfs://spam/data/d.jsonl", "ham=viewfs://ham/data/d.jsonl"]
    assert parse_scores(inside(*command, "--engine", *engine)) == reference.score(buckets)


def test_predict_and_pagerank_read_both_files(buckets):
    spark = ["--engine", "spark", "--master", "local[2]"]
    termsift.train(buckets, output="model")
    documents = [f"viewfs://{name}/data/d.jsonl" for name in ("spam", "ham")]
    predicted = inside(*TERMSIFT, "predict", "model", *documents, "--id-field", "id", *spark)
    rows = [line.split("\t")[:2] for line in predicted.decode().splitlines()[1:]]
    assert sorted(rows) == [["ham", "ham"], ["spam", "spam"]]
    links = [f"viewfs://{name}/data/links.tsv" for name in ("spam", "ham")]
    ranks = inside(*TERMSIFT, "pagerank", *links, "--iterations", 1, *spark)
    assert [line.split()[0] for line in ranks.decode().splitlines()[1:]] == ["hub", "ham", "spam"]


class TestAnOutputOnHdfs:
    """The local engine is the quickest writer. Every engine commits in the same way."""

    @pytest.fixture(autouse=True)
    def folder(self, hadoop, request):
        self.parent = f"/{request.node.name}".replace("[", "-").replace("]", "")
        self.output = f"hdfs://{self.parent}/out"
        self.real = f"{os.environ['HADOOP_HOME']}/bin/hadoop"
        termsift.count(OTHERS, "others")
        hadoop("fs", "-mkdir", self.parent)

    def count(self, pets, at_commit, *options):
        """Runs the shell code `at_commit` just before the new table is moved to the output."""
        script = Path("wrapper/bin/hadoop").absolute()
        script.parent.mkdir(parents=True)
        write_script(
            script,
            f'case "$2 $3 $4" in "-mv "*.termsift-*/out" hdfs://{self.parent}/")\n'
            f'  case "$3" in */old-out/*) ;; *) {at_commit} ;; esac ;;\nesac\nexec {self.real} "$@"',
        )
        command = ["count", pets, "-o", self.output, *options]
        return run(*command, "--quiet", env=os.environ | {"HADOOP_HOME": str(script.parent.parent)})

    @pytest.mark.parametrize("late", [False, True], ids=["before-the-move", "within-the-move"])
    def test_of_two_jobs_one_fails(self, hadoop, pets, late):
        rival = f"{self.real} fs -put others {self.output}"
        # What a rename does when the rival commits after `-mv` has looked.
        nest = f'; exec {self.real} fs -mv "$3" {self.output}'
        finished = self.count(pets, rival + (nest if late else ""))
        assert finished.returncode == 1
        assert b"another job wrote" in finished.stderr
        assert names_in(hadoop, self.parent) == ["out"]
        assert names_in(hadoop, self.output) == sorted(os.listdir("others"))
        assert rows_of(termsift.score(self.output)) == reference.score(OTHERS)

    def test_a_failed_replacement_puts_the_old_one_back(self, hadoop, pets):
        hadoop("fs", "-put", "others", self.output)
        assert self.count(pets, "exit 1", "--overwrite").returncode == 1
        assert names_in(hadoop, self.parent) == ["out"]
        assert rows_of(termsift.score(self.output)) == reference.score(OTHERS)

    def test_a_killed_replacement_leaves_both_where_the_manual_says(self, hadoop, pets):
        hadoop("fs", "-put", "others", self.output)
        assert self.count(pets, "kill -9 $PPID; exit 1", "--overwrite").returncode == -9
        [draft] = names_in(hadoop, f"{self.parent}")
        assert draft.startswith("_out.termsift-")
        assert rows_of(termsift.score(f"hdfs://{self.parent}/{draft}/old-out/out")) == reference.score(OTHERS)
        assert rows_of(termsift.score(f"hdfs://{self.parent}/{draft}/out")) == reference.score(PETS)

    @pytest.mark.parametrize("old", ["empty", "table"])
    def test_a_private_output_stays_private(self, hadoop, pets, old):
        hadoop("fs", *(["-mkdir"] if old == "empty" else ["-put", "others"]), self.output)
        hadoop("fs", "-chmod", "710", self.output)
        finished = self.count(pets, ":", *(["--overwrite"] if old == "table" else []))
        assert finished.returncode == 0, finished.stderr
        [listed] = hadoop("fs", "-ls", self.parent).decode().splitlines()[1:]
        assert listed.startswith("drwx--x---")
        assert rows_of(termsift.score(self.output)) == reference.score(PETS)


SELECT_ON_YARN = """
import json, sys, termsift
from pyspark.sql import SparkSession

builder = SparkSession.builder.master("yarn").config("spark.yarn.jars", f"local:{sys.argv[1]}/jars/*")
spark = builder.config("spark.executor.instances", 1).config("spark.ui.enabled", "false").getOrCreate()
frame = spark.read.json(spark.sparkContext.parallelize(open("pets.jsonl").readlines(), 1))
print(json.dumps(termsift.select(frame, top=3).to_pylist()))
"""


def test_a_frame_on_yarn_leaves_no_table_behind(hadoop):
    pets = write_jsonl("pets.jsonl", PETS)
    printed = inside(
        *(sys.executable, "-c", SELECT_ON_YARN, Path(pyspark.__file__).parent),
        PYSPARK_PYTHON=f"{os.environ['HADOOP_HOME']}/python/bin/python3",
    )
    assert json.loads(printed.splitlines()[-1]) == termsift.select(pets, top=3).to_pylist()
    assert b"run-" not in hadoop("fs", "-ls", "-R", "/user/analyst")


@pytest.mark.slow
def test_the_local_engine_reads_and_writes_hdfs(hadoop, pets):
    hadoop("fs", "-mkdir", "-p", "/by-local")
    hadoop("fs", "-put", "-f", pets, "/by-local/pets.jsonl")
    host = re.search(r"hdfs://[^<\s]+", Path(os.environ["HADOOP_CONF_DIR"], "core-site.xml").read_text())[0]
    both_spellings = ["hdfs:///by-local/pets.jsonl", f"{host}/by-local/pets.jsonl"]
    table = termsift.count(both_spellings, "hdfs:///by-local/table")
    assert table.score() == termsift.score(pets)
    assert "count the same input" in refusal(termsift.merge, [table, f"{host}/by-local/table"])
    termsift.train(both_spellings[0], "hdfs:///by-local/model")
    assert termsift.predict("hdfs:///by-local/model", pets) == termsift.predict(termsift.train(pets), pets)


def test_spark_reads_and_writes_hdfs_without_a_hadoop_command(hadoop):
    write("few/a.jsonl.gz", gzip.compress(write_jsonl("few/b.jsonl", PETS).read_bytes()))
    hadoop("fs", "-put", "few", "/")
    command = [
        *TERMSIFT,
        "count",
        "hdfs:///few",
        "-o",
        "hdfs:///few-table",
        "--engine",
        "spark",
        "--master",
        "local[1]",
    ]
    settings = ["--conf", "spark.hadoop.fs.defaultFS=hdfs://localhost:9000"]
    inside("env", "-u", "HADOOP_HOME", "-u", "HADOOP_CONF_DIR", *command, *settings)
    assert rows_of(termsift.score("hdfs:///few-table")) == reference.score(PETS * 2)
