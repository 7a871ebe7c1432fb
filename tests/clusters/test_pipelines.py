"""Whole pipelines on a cluster: tables are merged, asked and sorted there, and give the local engine's bytes."""

import gzip
import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import termsift
from tests import reference
from tests.formats import warc_record
from tests.hadoop_cluster import write_script
from tests.object_store import ACCESS_KEY, ENDPOINT, KEYS, SECRET_KEY, finished, running_store
from tests.support import (
    APART,
    TERMSIFT,
    kill_executors,
    output_of,
    parse_scores,
    random_corpus,
    rows_of,
    topical,
    untidy_corpus,
    write,
    write_jsonl,
    write_records,
)

SIM = {"engine": "sim", "task_size": "2KB", "conf": {"mapreduce.job.reduces": 2}, "quiet": True}


def parts_in(folder):
    return [parse_scores(path.read_bytes()) for path in sorted(Path(folder).glob("part-*"))]


class TestInTheSimulator:
    def test_tables_with_different_numbers_of_parts_are_merged(self):
        days = [random_corpus(day, 60) for day in range(3)]
        termsift.count(days[0], "one", stem="en")
        termsift.count(days[1], "two", stem="en", **SIM)
        termsift.count(days[2], "eight", stem="en", **SIM | {"conf": {"mapreduce.job.reduces": 5}})
        assert [len(list(Path(name).glob("part-*"))) for name in ("one", "two", "eight")] == [1, 2, 8]
        found = termsift.merge(["one", "two", "eight"], "sum", minus="two", **SIM)
        assert found.score(top="all") == termsift.score(days[0] + days[2], stem="en", top="all")

    @pytest.mark.parametrize("combine", ["mapper", "combiner"])
    def test_groups_that_are_counted_in_pieces(self, combine):
        records = [{"label": "ab"[n % 2], "by": n % 5 // 4, "text": f"n{n % 7} " * 3000} for n in range(60)]
        lines, options = write_records("a.jsonl", records), {"group": "by", "top": "all", "direction": "both"}
        on_cluster = SIM | {"memory": "1MB", "task_size": "300KB", "combine": combine}
        assert termsift.score(lines, **options, **on_cluster) == termsift.score(lines, **options)

    def test_a_model_of_documents_that_the_cluster_prepared(self):
        lines, options = (
            write_jsonl("a.jsonl", topical(1, 1) * 2),
            {"dedupe": "documents", "model": "centroid"},
        )
        there, here = (termsift.train(lines, **options, **own) for own in (SIM | {"task_size": "20KB"}, {}))
        assert termsift.predict(there, lines) == termsift.predict(here, lines)

    def test_what_is_built_on_a_table(self):
        documents = topical(1, 1)
        table = termsift.count(documents, "table", **SIM)
        assert table.select(top=9, **SIM) == table.select(top=9)
        there, here = (termsift.train(table, model="multinomial-nb", top=20, **own) for own in (SIM, {}))
        assert termsift.predict(there, documents) == termsift.predict(here, documents)
        termsift.report(table, "there.html", **SIM)
        termsift.report(table, "here.html")
        assert Path("there.html").read_bytes() == Path("here.html").read_bytes()

    def test_a_report_of_trends(self):
        path, options = write_records("a.jsonl", untidy_corpus(6, 40)), {"label_field": "date", "per": "year"}
        assert termsift.report(path, **options, **SIM).page == termsift.report(path, **options).page

    def test_all_pairs_of_two_classes_are_sorted_by_many_tasks(self):
        """Most scores are tied, so the ranges must part equal scores too."""
        documents = [(["ab"[number % 2]], f"own{number} own{number // 2}x") for number in range(200)]
        termsift.score(write_jsonl("a.jsonl", documents), top="all", output="all.tsv/", **SIM)
        parts = parts_in("all.tsv")
        assert [row for part in parts for row in part] == reference.score(documents, top="all")
        assert len(parts) > 8
        assert max(map(len, parts)) < 50


def test_parquet_is_split_by_row_group():
    documents = [(labels, text) for labels, text in random_corpus(2, 200) if labels]
    labels, texts = zip(*documents, strict=True)
    pq.write_table(pa.table({"label": labels, "text": texts}), "a.parquet", row_group_size=20)
    size = f"{Path('a.parquet').stat().st_size // 2048}KB"
    header, row = output_of(
        "score", "a.parquet", "--engine", "sim", "--task-size", size, "--dry-run"
    ).splitlines()
    assert int(dict(zip(header.split(), row.split(), strict=True))[b"tasks"]) >= 4
    found = termsift.score("a.parquet", engine="sim", task_size=size, quiet=True)
    assert rows_of(found) == reference.score(documents)


CRAWL = """
import json, sys, termsift
place, there = sys.argv[1], json.loads(sys.argv[2])
if there:
    from pyspark.sql import SparkSession
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", "false")
    settings = builder.getOrCreate().sparkContext._jsc.hadoopConfiguration()
    for name, value in json.loads(sys.argv[3]).items():
        settings.set("fs.s3a." + name, value)
at = (place + "/{}").format
for day in "12":
    listed = {"files_from": at(f"day{day}.paths"), "prefix": place, "label_from": "host"}
    termsift.count(output=at(f"tables/{day}"), **listed, **there)
termsift.merge(at("tables/*"), at("all"), **there)
termsift.score(at("all"), output=at("scores.tsv"), **there)
termsift.score(at("all"), top="all", output=at("pairs.tsv/"), **there)
termsift.select(at("all"), top=10, output=at("terms.parquet"), **there)
termsift.report(at("all"), at("report.html"), **there)
model = termsift.train(at("all"), at("model"), model="multinomial-nb", top=30, **there)
termsift.matrix(at("crawl"), vocabulary=at("terms.parquet"), label_from="host", output=at("terms.svmlight"), **there)
figures = termsift.evaluate(at("model"), at("crawl"), **there)
del figures["documents_per_hour"]
print(json.dumps({name: round(value, 9) if isinstance(value, float) else value for name, value in figures.items()}))
"""


@pytest.mark.slow
def test_from_a_crawl_in_a_bucket_to_a_report(bucket, own_disks):
    """Only the Spark session has the keys."""
    for day in "12":
        names = [f"crawl/day{day}/{number}.warc.wet.gz" for number in range(3)]
        for seed, name in enumerate(names):
            pages = (
                (f"http://{labels[0]}.example", text.encode())
                for labels, text in topical(seed + 9 * int(day), 1)
            )
            records = (warc_record("conversion", url, "text/plain", text) for url, text in pages)
            bucket.upload(write(name, b"".join(map(gzip.compress, records))))
        bucket.upload(write(f"day{day}.paths", "\n".join(names)))
    os.mkdir("tables")
    local = finished(bucket.start(sys.executable, "-c", CRAWL, ".", "{}"))
    assert local.returncode == 0, local.stderr.decode()

    there = {"engine": "spark", "no_ship": True, "task_size": "100KB"}
    settings = {"access.key": ACCESS_KEY, "secret.key": SECRET_KEY, "endpoint": ENDPOINT}
    bucket.store.faults(share=0.05)
    command = [
        sys.executable,
        "-c",
        CRAWL,
        bucket.uri.replace("s3:", "s3a:"),
        json.dumps(there),
        json.dumps(settings),
    ]
    found = finished(bucket.start(*command, **own_disks, **dict.fromkeys(KEYS)))
    assert found.returncode == 0, found.stderr.decode()[-4000:]
    assert found.stdout == local.stdout
    for name in ("scores.tsv", "report.html", "terms.svmlight"):
        assert bucket.get(name) == Path(name).read_bytes(), name
    parts = parts_in(bucket.download("pairs.tsv/", "fetched"))
    assert len(parts) > 1
    assert [row for part in parts for row in part] == parts_in("pairs.tsv")[0]
    assert not [
        key for key in bucket.listing() if ".termsift-" in key or SECRET_KEY.encode() in bucket.get(key)
    ]
    assert SECRET_KEY.encode() not in found.stderr


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["killed", "slow"])
def test_an_executor_that_is_killed_or_slow_as_it_writes(bucket, own_disks, trouble):
    """Spark tries a slow task again only on another host, so each executor gets its own address on loopback."""
    own_address = 'for word; do shift; [ "$last" = --executor-id ] && number=$((word + 2))\n'
    own_address += '[ "$last" = --hostname ] && word=127.0.0.$number; set -- "$@" "$word"; last=$word; done\n'
    os.mkdir("jdk")
    write_script(Path("jdk/bin/java"), f'{own_address}exec {shutil.which("java")} "$@"')
    documents = random_corpus(3, 400)
    settings = {"eventLog.enabled": "true", "eventLog.dir": os.getcwd(), "eventLog.compress": "false"}
    settings |= {"eventLog.rolling.enabled": "false", "speculation": str(trouble == "slow").lower()}
    settings["executorEnv.JAVA_HOME"] = os.path.abspath("jdk")
    settings |= {"speculation.quantile": 0.5, "speculation.efficiency.enabled": "false", "locality.wait": 0}
    command = [
        "count",
        bucket.upload(write_jsonl("a.jsonl", documents)),
        "-o",
        f"{bucket.uri}/table",
        "--workers",
        4,
    ]
    command += [
        *APART,
        "--task-size",
        "8KB",
        *(f"--conf=spark.{key}={value}" for key, value in settings.items()),
    ]
    bucket.store.faults(share=1, of="^PUT.*/part-00001", kinds=["hold"])
    process = bucket.start(*TERMSIFT, *command, "--summary", "run.json", **own_disks)
    bucket.store.wait_for("hold", process)
    if trouble == "killed":
        kill_executors(process.pid, 2)
    while trouble == "slow" and sum(each.startswith("hold") for each in bucket.store.requests()) < 2:
        assert process.poll() is None
        time.sleep(0.1)
    bucket.store.faults()
    result = finished(process)
    assert result.returncode == 0, result.stderr.decode()
    assert rows_of(termsift.score(bucket.download("table/"), top="all")) == reference.score(
        documents, top="all"
    )
    [log] = Path().glob("app-*")
    assert ('"Speculative":true' if trouble == "slow" else "ExecutorLostFailure") in log.read_text()
    [application] = json.loads(Path("run.json").read_text())["applications"]
    assert application["id"] == log.name
    assert result.stderr.startswith(f"running as {log.name}".encode())
    assert SECRET_KEY not in log.read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "line"), [(signal.SIGTERM, "stopped by SIGTERM"), (signal.SIGINT, "interrupted")]
)
def test_a_signal_on_spark(bucket, java, pets, number, line):
    bucket.store.faults(share=1, of="pets.jsonl bytes", kinds=["hold"])
    command = [
        "count",
        bucket.upload(pets),
        "-o",
        f"{bucket.uri}/table",
        "--engine",
        "spark",
        "--master",
        "local[1]",
    ]
    process = bucket.start(*TERMSIFT, *command, "--summary", "run.json")
    bucket.store.wait_for("hold", process)
    process.send_signal(number)
    result = finished(process)
    assert (result.returncode, result.stderr) == (128 + number, f"termsift: {line}\n".encode())
    assert json.loads(Path("run.json").read_text())["outcome"] == "interrupted"
    assert bucket.listing() == ["pets.jsonl"]


@pytest.mark.slow
def test_hadoop_from_and_to_a_bucket(hadoop, cluster):
    """A wrapper notes the command line of the job, which holds all its settings."""
    documents, home = random_corpus(4, 200), cluster["HADOOP_HOME"]
    write_script(
        Path("noting").absolute(), f'echo "$@" >> {Path("calls").absolute()}\nexec {home}/bin/hadoop "$@"'
    )
    write("mrjob.conf", json.dumps({"runners": {"hadoop": {"hadoop_bin": os.path.abspath("noting")}}}))
    with running_store([f"{home}/bin/inside"]) as store:
        bucket = store.new_bucket()
        uri = bucket.upload(write_jsonl("a.jsonl", documents))
        store.faults(share=0.1)
        options = ["--engine", "hadoop", "--task-size", "10KB", "--conf", f"fs.s3a.secret.key={SECRET_KEY}"]
        options += ["--conf", f"fs.s3a.access.key={ACCESS_KEY}", "--conf", "mapreduce.task.io.sort.mb=700"]
        result = bucket.run(
            "count", uri, "-o", f"{bucket.uri}/table", *options, **cluster, MRJOB_CONF="mrjob.conf"
        )
        assert result.returncode == 0, result.stderr.decode()
        assert rows_of(termsift.score(bucket.download("table/"))) == reference.score(documents)
    assert b": running as application_" in result.stderr.splitlines()[0]
    assert b"follow it at http://" in result.stderr.splitlines()[0]
    assert "mapreduce.job.maps" in Path("calls").read_text()
    assert SECRET_KEY not in Path("calls").read_text()
