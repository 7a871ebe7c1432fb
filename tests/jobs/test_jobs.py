"""termsift's own MapReduce jobs, without a cluster."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termsift
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.local_sim.conditions import Conditions
from termsift.local_sim.launcher import SimLauncher
from termsift.local_sim.shuffle import Shuffle
from termsift.mapreduce.libraries import libraries_for_nodes
from termsift.storage.uris import unsplittable
from tests import reference
from tests.support import (
    PETS,
    ROOT,
    TERMSIFT,
    error_of,
    lacking,
    output_of,
    parse_scores,
    random_corpus,
    rows_of,
    run,
    write,
    write_jsonl,
)

DOCUMENTS = random_corpus(11, 300)
ONE_ATTEMPT = ["--conf", "mapreduce.map.maxattempts=1", "--conf", "mapreduce.reduce.maxattempts=1"]


@pytest.fixture
def corpus():
    return write_jsonl("corpus.jsonl", DOCUMENTS)


def test_the_three_ways_to_combine_give_the_same_bytes(corpus):
    shuffled = []
    for mode in ("none", "combiner", "mapper"):
        command = ["score", corpus, "--direction", "both", "--stem", "english", "--min-tokens", 2]
        finished = run(*command, "--engine", "sim", "--combine", mode)
        assert finished.stdout == output_of(*command)
        assert (b"step 2" in finished.stderr) == (mode != "mapper")
        shuffled.append(int(re.search(rb"shuffled.* ([\d,]+) bytes", finished.stderr)[1].replace(b",", b"")))
    assert shuffled == sorted(shuffled, reverse=True)


@pytest.mark.parametrize("mode", ["combiner", "mapper"])
def test_tasks_that_run_twice_and_combiners_that_run_often(corpus, monkeypatch, capsys, mode):
    monkeypatch.setattr(SimLauncher, "conditions", Conditions(maps=2, combiner_runs=2, failure_rate=1))
    termsift.count(corpus, "table", engine="sim", combine=mode)
    assert "3 failed attempts" in capsys.readouterr().err
    assert rows_of(termsift.score("table", top="all")) == reference.score(DOCUMENTS, top="all")


def test_a_reducer_without_terms_has_the_totals_too():
    documents = [([f"c{n}"], "x" * (n % 2)) for n in range(121)]
    found = termsift.score(
        documents, engine="sim", direction="both", many_classes=True, conf={"mapreduce.job.reduces": 3}
    )
    assert rows_of(found) == reference.score(documents, direction="both")


def test_a_mapper_whose_memory_fills_still_sends_one_message(capsys):
    documents = [(n % 2, " ".join(f"w{n}x{k}" for k in range(100)) + " common") for n in range(3000)]
    path = write_jsonl("a.jsonl", documents)
    found = termsift.score(path, engine="sim", memory="1MB", conf={"mapreduce.job.maps": 1})
    assert int(re.search(r"map output +(\d+)", capsys.readouterr().err)[1]) == 1
    assert found == termsift.score(path)


def test_standard_input_limits_and_wide_encodings(corpus):
    assert parse_scores(
        output_of("score", "-", "--engine", "sim", input=corpus.read_bytes())
    ) == reference.score(DOCUMENTS)
    assert rows_of(termsift.score(corpus, engine="sim", limit=50)) == reference.score(DOCUMENTS[:50])
    wide = write("wide.jsonl", corpus.read_text().encode("utf-16"))
    assert rows_of(termsift.score(wide, engine="sim", encoding="utf-16")) == reference.score(DOCUMENTS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.jsonl.gz", gzip.compress(b'{"label": "a", "text": "x"}\n' * 999)[:-9]),
        ("field.jsonl", b'{"kind": "a", "text": "x"}\n' * 9),
        ("single.jsonl", b'{"label": "a", "text": "x"}\n' * 9),
        ("empty.jsonl", b""),
        ("spread.jsonl", b"bad\n" + b'{"label": "a", "text": "x"}\n' * 9 + b"bad\n"),
    ],
    ids=range(5),
)
def test_errors_are_those_of_the_local_engine(name, content):
    command = ["score", write(name, content), "--skip-bad", 1, "--quiet"]
    assert (
        error_of(*command, "--engine", "sim", *ONE_ATTEMPT) == error_of(*command).partition(". This will")[0]
    )


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_the_jobs_are_ordinary_scripts(corpus, runner):
    options = ["-r", runner, "--no-conf", "-q", corpus]
    printed = subprocess.check_output(
        [sys.executable, "-m", "termsift.jobs.score", *options, "--measure", "mi"]
    )
    assert printed == output_of("score", corpus, "--measure", "mi")
    subprocess.run(
        [sys.executable, ROOT / "jobs/count.py", *options, "--output-dir", os.path.abspath("out")], check=True
    )
    assert printed == output_of("score", "out/parts", "--measure", "mi")


def test_buckets_go_to_reducers_in_turn():
    shuffle = Shuffle({"mapreduce.job.reduces": "7"}, None)
    lines = [WireProtocol().write(bucket, [1]) for bucket in range(7000)]
    assert [WireProtocol().read(line)[0] for line in lines] == list(range(7000))
    reducers = [shuffle.partition(line.split(b"\t")[0]) for line in lines]
    assert {reducers.count(reducer) for reducer in range(7)} == {1000}


def test_nodes_get_what_termsift_requires_and_what_that_requires():
    libraries = libraries_for_nodes(for_spark=False)
    assert {"isal", "python-dateutil", "pystemmer", "w3lib", "frostwork", "typing-extensions"} <= set(
        libraries
    )
    assert not {"pandas", "pytest", "rich"} & set(libraries)


def test_files_that_a_split_cannot_tell_apart_are_read_whole():
    clear = ["s3a://spam/d", "s3a://ham/d", "gs://ham/d", "hdfs:///e"]
    unclear = ["hdfs:///f", "s3a://spam/f", "hdfs://host:1/g", "hdfs://host:2/g"]
    assert unsplittable(clear + unclear) == set(unclear)


def test_no_hadoop(pets):
    environment = {"PATH": "/nowhere", "MRJOB_CONF": os.devnull}
    assert "set HADOOP_HOME" in error_of("score", pets, "--engine", "hadoop", env=environment)
    assert "is for --engine" in error_of("score", pets, "--combine", "none")


@pytest.mark.slow
@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13", "3.14"])
def test_each_python_runs_the_jobs_from_a_bare_interpreter(pets, quick_builds, version):
    pyenv = sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python"))
    python = pyenv[-1] if pyenv else shutil.which(f"python{version}") or lacking(f"python{version}")
    termsift_command = [sys.executable, "-m", "termsift"]
    for folder in ("bare", "full"):
        subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    if not sys.version.startswith(version):
        copy = shutil.copytree(
            ROOT, "checkout", symlinks=True, ignore=shutil.ignore_patterns(".*", "*.so", "build")
        )
        install = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            "full",
            "install",
            "-q",
            "--no-compile",
            f"./{copy}[hadoop]",
        ]
        subprocess.run(install, check=True)
        termsift_command = ["full/bin/termsift"]
    scored = subprocess.check_output(
        [*termsift_command, "score", pets, "--engine", "sim", "--combine", "combiner"]
    )
    assert parse_scores(scored) == reference.score(PETS)

    subprocess.run([*termsift_command, "pack", "-o", "env.zip"], check=True)
    shutil.unpack_archive("env.zip", "env")
    job = ["env/node.py", "env/termsift/jobs/score.py", "--no-conf", "-q", pets]
    assert subprocess.check_output(["bare/bin/python", *job]) == scored
    imports = write("imports.py", "import dateutil.parser, isal.igzip, regex, Stemmer, stop_words")
    subprocess.run(["bare/bin/python", "env/node.py", imports], check=True)
    write("env/python.json", '"CPython 3.99 on plan9 z80"')
    assert (
        b"packed for CPython 3.99"
        in subprocess.run(["bare/bin/python", *job], capture_output=True, check=False).stderr
    )


def test_a_kill_that_fails_says_what_to_run(pets):
    """This `hadoop` submits a job that never ends, and cannot kill it."""
    submitted = (
        "echo Submitting tokens for job: job_1_0002; echo The url to track the job: http://localhost/2"
    )
    script = f'#!/bin/sh\ncase "$1" in jar) {submitted}; exec sleep 60 ;; job) exit 1 ;; esac\n'
    write("home/bin/hadoop", script).chmod(0o755)
    write("home/hadoop-streaming.jar", "")
    write(
        "home/core-site.xml", "<c><property><name>fs.defaultFS</name><value>hdfs://x</value></property></c>"
    )
    variables = dict.fromkeys(("HADOOP_HOME", "HADOOP_CONF_DIR"), os.path.abspath("home")) | {
        "MRJOB_CONF": os.devnull
    }
    command = [*TERMSIFT, "score", pets, "--engine", "hadoop", "--no-ship"]
    with subprocess.Popen(command, env=os.environ | variables, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().endswith(
            "running as application_1_0002; follow it at http://localhost/2\n"
        )
        process.terminate()
        assert "`yarn application -kill application_1_0002`" in process.stderr.read()
    assert process.returncode == 143
