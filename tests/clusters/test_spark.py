"""What only real Spark can show. test_conformance.py runs on it too."""

import os
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest

import termsift
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.tasks import FileRange
from termsift.reading.files import Source
from termsift.settings import Settings
from termsift.spark_jobs import pagerank
from tests import reference
from tests.hadoop_cluster import CACHE, bare_python
from tests.support import ROOT, error_of, output_of, parse_scores, random_corpus, rows_of, write, write_jsonl

DOCUMENTS = random_corpus(22, 300)
SPARK_HOME = Path(pyspark.__file__).parent


def scenario(master, **variables):
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable} | variables
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [variables.get("PYTHONPATH"), str(ROOT)]))
    command = [sys.executable, "-m", "tests.clusters.spark_scenario", master]
    finished = subprocess.run(
        command, env=environment, capture_output=True, text=True, check=False, timeout=600
    )
    assert finished.returncode == 0, finished.stderr.rpartition("Traceback")[2][:4000]


@pytest.mark.slow
@pytest.mark.usefixtures("java")
class TestDataFrames:
    def test_separate_executors_with_bare_interpreters_and_a_failed_attempt(self, tmp_path):
        python = bare_python(tmp_path / "bare")
        scenario("local-cluster[2,1,1024]", PYSPARK_PYTHON=str(python), PYSPARK_DRIVER_PYTHON=sys.executable)

    def test_spark_connect(self):
        scenario("connect")

    def test_spark_3_5(self):
        folder = CACHE / "pyspark-3.5"
        if not folder.exists():
            subprocess.run(
                [sys.executable, "-m", "pip", "install", "-q", "--target", folder, "pyspark==3.5.*"],
                check=True,
            )
        scenario("local[2]", PYTHONPATH=str(folder), SPARK_HOME=str(folder / "pyspark"))


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["cluster", "client"])
def test_spark_submit_on_yarn(hadoop, mode):
    home, tools = Path(os.environ["HADOOP_HOME"]), Path(sys.executable).parent
    lines = (
        write_jsonl("corpus.jsonl", DOCUMENTS).read_bytes() + b'{"label": "a", "text": "lone\rreturn"}\nbad\n'
    )
    expected = reference.score([*DOCUMENTS, (["a"], "lone return")])
    write("corpus.jsonl", lines)
    script = subprocess.check_output([sys.executable, "-m", "termsift.spark_jobs"], text=True).strip()
    submit = [
        home / "bin/inside",
        tools / "spark-submit",
        "--master",
        "yarn",
        "--deploy-mode",
        mode,
        "--num-executors",
        "1",
    ]
    submit += ["--conf", f"spark.yarn.jars=local:{SPARK_HOME}/jars/*"]
    submit += [
        "--conf",
        "spark.executor.memoryOverhead=1g",
        "--conf",
        "spark.sql.files.maxPartitionBytes=20000",
    ]
    submit += ["--conf", "spark.sql.files.openCostInBytes=1", "--conf", "spark.yarn.maxAppAttempts=1"]
    environment = os.environ | {
        "SPARK_HOME": str(SPARK_HOME),
        "PYSPARK_PYTHON": str(home / "python/bin/python3"),
    }
    if mode == "cluster":
        hadoop("fs", "-put", "corpus.jsonl", "/spark.jsonl")
        submit += ["--archives", f"{termsift.pack('termsift.zip')}#termsift_env"]
        command = [
            *submit,
            script,
            "count",
            "hdfs:///spark.jsonl",
            "-o",
            "hdfs:///spark-table",
            "--skip-bad",
            "1",
        ]
    else:
        environment["PYSPARK_DRIVER_PYTHON"] = sys.executable
        command = [*submit, script, "score", "corpus.jsonl", "-o", "out.tsv", "--skip-bad", "1"]
    finished = subprocess.run(
        command, env=environment, capture_output=True, text=True, check=False, timeout=600
    )
    assert finished.returncode == 0, (finished.stderr + finished.stdout)[-6000:]
    if mode == "cluster":
        assert rows_of(termsift.score("hdfs:///spark-table")) == expected
    else:
        assert parse_scores(Path("out.tsv").read_bytes()) == expected
        assert "skipped corpus.jsonl, line 302" in finished.stdout + finished.stderr


def test_every_line_is_in_exactly_one_range():
    path = write_jsonl("a.jsonl", [("a", "x" * n) for n in range(6)])
    size, settings = path.stat().st_size, Settings("score", {})
    plan, source = Plan(settings.reading, settings.analyser), Source(str(path), "a", "jsonl", size=size)
    for step in range(1, 70):
        batches = [
            batch
            for start in range(0, size, step)
            for batch in FileRange(source, start, start + step).batches(plan)
        ]
        assert [len(text) for batch in batches for text in batch.fields[0].to_arrow().to_pylist()] == list(
            range(6)
        )


def test_what_is_missing_is_named(pets):
    assert "Java 17" in error_of("score", pets, "--engine", "spark", env={"PATH": "/nowhere"})
    write("hidden/pyspark.py", "raise ModuleNotFoundError(name='pyspark')")
    assert "pip install 'termsift[spark]'" in error_of(
        "score", pets, "--engine", "spark", env={"PYTHONPATH": "hidden"}
    )


@pytest.mark.slow
def test_our_settings_are_loaded_and_the_users_win(java):
    write("conf/spark-defaults.conf", "spark.shuffle.compress true\nspark.executor.memoryOverhead 5g")
    source = (
        "from termsift.settings import Execution\nfrom termsift.spark_jobs.runtime.session import Jvm\n"
        "with Jvm(Execution(conf=['spark.executor.memoryOverhead=7g'])) as jvm, jvm.session() as spark:\n"
        "    keys = 'sql.files.maxPartitionBytes', 'shuffle.compress', 'executor.memoryOverhead'\n"
        "    keys += ('driver.bindAddress',)\n"
        "    print(*(spark.session.conf.get('spark.' + key) for key in keys))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", source], env=os.environ | {"SPARK_CONF_DIR": "conf"}, text=True
    )
    assert printed.split() == ["256m", "true", "7g", "127.0.0.1"]


@pytest.mark.slow
def test_two_hundred_iterations_keep_a_short_lineage(java, monkeypatch):
    """What makes iterations slower and slower elsewhere is a growing plan, and links shuffled again."""
    plans, bound = [], pagerank.look_at
    monkeypatch.setattr(
        pagerank,
        "look_at",
        lambda graph, inbox: plans.append(inbox.toDebugString()) or bound(graph, inbox),
    )
    found = termsift.pagerank([(0, 1)], engine="spark", master="local[1]", iterations=200)
    assert found["rank"].to_pylist() == pytest.approx([0.64912, 0.35088], abs=1e-5)
    assert len(plans) == 20
    assert len({plan.count(b"ShuffledRDD") for plan in plans[1:]}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("job", ["terms", "pagerank", "predict"])
def test_a_job_file_runs_under_spark_submit(java, pets, job):
    termsift.train(pets, "model")
    command, *words = {
        "terms": ["score", pets, "--top", "2"],
        "pagerank": ["pagerank", write("links.txt", "a b\nb c\na c\n"), "--iterations", "2"],
        "predict": ["predict", "model", pets, "--id-field", "text"],
    }[job]
    submit = [SPARK_HOME / "bin/spark-submit", "--master", "local[1]", "--conf", "spark.ui.enabled=false"]
    environment = os.environ | {"SPARK_HOME": str(SPARK_HOME), "PYSPARK_PYTHON": sys.executable}
    printed = subprocess.check_output(
        [*submit, ROOT / f"spark_jobs/{job}.py", *words, "--quiet"], env=environment, timeout=300
    )
    assert sorted(printed.splitlines()) == sorted(output_of(command, *words).splitlines())
