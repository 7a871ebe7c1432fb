"""What only real HDFS and YARN can show. test_conformance.py runs on them too."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termsift
from tests import reference
from tests.hadoop_cluster import write_script
from tests.support import (
    PETS,
    ROOT,
    error_of,
    output_of,
    parse_scores,
    random_corpus,
    rows_of,
    write,
    write_jsonl,
)

pytestmark = pytest.mark.slow


def use_python(monkeypatch, python):
    settings = {"runners": {"hadoop": {"python_bin": str(python), "jobconf": {"mapreduce.job.reduces": 2}}}}
    monkeypatch.setenv("MRJOB_CONF", str(write("mrjob.conf", json.dumps(settings))))


def test_from_hdfs_to_hdfs_with_a_failed_attempt(hadoop, monkeypatch, tmp_path):
    documents = random_corpus(5, 200)
    write_jsonl("corpus/plain é.jsonl", documents[:100])
    write(
        "corpus/deep/_packed[1].jsonl.gz", gzip.compress(write_jsonl("draft", documents[100:]).read_bytes())
    )
    write("corpus/a/1.txt", "from a folder")
    termsift.count(PETS, "old")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    hadoop("fs", "-put", "corpus", "old", "/")
    # The first attempts of a mapper and of a reducer do all their work, and then fail.
    write_script(
        tmp_path / "flaky",
        f'python3 -c "import numpy" 2>/dev/null && exit 1\npython3 "$@" || exit\n'
        f"case $mapreduce_task_attempt_id in *_000000_0) echo failed >> {tmp_path}/attempts; exit 1 ;; esac",
    )
    use_python(monkeypatch, tmp_path / "flaky")

    command = ["count", "hdfs:///corpus", "--engine", "hadoop", "-o"]
    assert "--overwrite" in error_of(*command, "hdfs:///old")
    assert "holds an input" in error_of(*command, "hdfs://localhost:9000/corpus", "--overwrite")
    output_of(*command, "hdfs:///old", "--overwrite")
    assert Path("attempts").read_text().split() == ["failed", "failed"]
    assert rows_of(termsift.score("hdfs:///old")) == reference.score([*documents, (["a"], "from a folder")])

    listed = hadoop("fs", "-ls", "-R", "/user/analyst", "/old").decode()
    assert "part-00001.parquet" in listed
    assert "run-" not in listed
    [home] = [line for line in listed.splitlines() if line.endswith("/.termsift")]
    assert home.startswith("drwx------")
    assert listed.count("/.termsift/termsift-") == 1


def test_a_node_whose_python_does_not_fit(hadoop, monkeypatch, tmp_path, pets):
    write("other/sitecustomize.py", "import platform\nplatform.machine = lambda: 'z80'")
    write_script(tmp_path / "python", f'PYTHONPATH={tmp_path}/other exec python3 "$@"')
    use_python(monkeypatch, tmp_path / "python")
    message = error_of(
        "score", pets, "--engine", "hadoop", "--conf", "mapreduce.map.maxattempts=1", "--quiet"
    )
    assert "z80, but termsift was packed for" in message


def test_a_job_as_an_mrjob_script(hadoop, pets):
    command = [sys.executable, "-m", "termsift.jobs.chi_square", "-r", "hadoop", "-q", pets]
    assert parse_scores(subprocess.check_output(command)) == reference.score(PETS)


def test_the_plain_commands_of_the_manual(hadoop):
    manual = (ROOT / "docs/hadoop.md").read_text()
    commands = manual.split("## Plain streaming commands")[1].split("```sh")[1].split("```")[0]
    write_jsonl("corpus.jsonl", PETS)
    home = os.environ["HADOOP_HOME"]
    environment = os.environ | {
        "PATH": f"{home}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "STREAMING_JAR": f"{home}/hadoop-streaming.jar",
    }
    printed = subprocess.check_output(["sh", "-ec", commands], env=environment)
    assert parse_scores(printed[printed.index(b"class\tterm") :]) == reference.score(PETS)


def test_the_simulator_writes_the_part_files_that_hadoop_does(hadoop, monkeypatch):
    text = "\n".join(text for _, text in random_corpus(6, 200)) + "\rlast line"
    script, path = ROOT / "examples/jobs/word_count.py", write("words.txt", text)
    options = ["--python-bin", sys.executable, "--no-bootstrap-mrjob", "-D", "mapreduce.job.reduces=3"]
    subprocess.run(
        [sys.executable, script, "-r", "hadoop", "-q", *options, "-o", "hdfs:///words", path], check=True
    )
    hadoop("fs", "-get", "/words", "real")
    real = [part.read_bytes() for part in sorted(Path("real").glob("part-*"))]
    assert all(real)
    assert termsift.simulate(script, path, reducers=3).parts == real


def test_a_site_with_settings_of_its_own(hadoop, monkeypatch):
    """Its JVMs log on standard output, and its default file system is not HDFS."""
    site = Path(shutil.copytree(os.environ["HADOOP_CONF_DIR"], "site")) / "core-site.xml"
    mounted = ("user", "history-intermediate", "logged")
    settings = {
        f"fs.viewfs.mounttable.site.link./{name}": f"hdfs://localhost:9000/{name}" for name in mounted
    }
    settings["fs.defaultFS"] = "viewfs://site"
    for_jobs = {"mapreduce.output.fileoutputformat.compress": "true", "mapreduce.task.io.sort.mb": 1024}
    for file, own in {site: settings, site.with_name("mapred-site.xml"): for_jobs}.items():
        rows = (
            f"<property><name>{key}</name><value>{value}</value></property>" for key, value in own.items()
        )
        file.write_text(file.read_text().replace("</configuration>", "".join(rows) + "</configuration>"))
    documents = random_corpus(7, 60)
    for number in range(3):
        write_jsonl(f"logged/{number}.jsonl", documents[number::3])
    hadoop("fs", "-put", "logged", "/")
    monkeypatch.setenv("HADOOP_CONF_DIR", str(site.parent.absolute()))
    monkeypatch.setenv("HADOOP_OPTS", "-verbose:gc -Xlog:gc*")
    assert b"[gc" in hadoop("fs", "-cat", "/logged/0.jsonl")
    for engine in ("local", "hadoop"):
        assert parse_scores(
            output_of("score", "viewfs://site/logged", "--engine", engine)
        ) == reference.score(documents)


def test_a_table_on_hdfs_is_read_with_few_calls(hadoop, monkeypatch):
    table = termsift.count(
        random_corpus(8), "table", engine="sim", conf={"mapreduce.job.reduces": 8}, quiet=True
    )
    hadoop("fs", "-put", "table", "/parted")
    real = f"{os.environ['HADOOP_HOME']}/bin/hadoop"
    Path("noting").mkdir()
    write_script(Path("noting/bin/hadoop"), f'echo "$2" >> {Path("calls").absolute()}\nexec {real} "$@"')
    with monkeypatch.context() as patch:
        patch.setenv("HADOOP_HOME", os.path.abspath("noting"))
        assert termsift.select("hdfs:///parted", top=5) == table.select(top=5)
    assert Path("calls").read_text().split() == ["-ls", "-cat", "-ls", "-cat"]
    output_of("merge", "hdfs:///parted", "-o", "hdfs:///merged", "--engine", "hadoop")
    assert termsift.select("hdfs:///merged", top=5, engine="hadoop") == table.select(top=5)
