"""Spark executors that differ from the driver: in their disks, and in their libraries."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termsift
from tests.hadoop_cluster import CACHE, bare_python, write_script
from tests.support import error_of, lacking, output_of, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("java")]

ONE_EXECUTOR = ["--engine", "spark", "--master", "local-cluster[1,1,1024]", "--quiet"]

WRITE_FOLDERS = """
import os, termsift
from pyspark.sql import SparkSession

builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.task.maxFailures", 1)
builder = builder.config("spark.ui.enabled", "false").config("spark.sql.adaptive.enabled", "false")
spark = builder.config("spark.scheduler.minRegisteredResourcesRatio", 1).getOrCreate()
rows = [(str(n), f"class{n}", f"word{n}") for n in range(6)]
frame = spark.createDataFrame(rows, "id string, label string, text string").repartition(6)
model = termsift.train([row[1:] for row in rows], quiet=True)
options = {"temp_dir": os.path.abspath("scratch"), "quiet": True, "workers": 6}
calls = {
    "scores.tsv": lambda: termsift.score(frame, output="scores.tsv/", **options),
    "table": lambda: termsift.count(frame, "table", **options),
    "classes.tsv": lambda: termsift.predict(model, frame, id_field="id", output="classes.tsv/", **options),
    "ranks.tsv": lambda: termsift.pagerank(frame.select("id", "text"), iterations=1, output="ranks.tsv/", **options),
}
for name, call in calls.items():
    try:
        call()
    except termsift.TermsiftError as error:
        assert "cannot reach the driver's temporary folder" in str(error), error
        assert not os.path.exists(name)
"""


def with_python(script):
    write_script(Path("python").absolute(), script)
    return os.environ | {"PYSPARK_PYTHON": os.path.abspath("python"), "PYSPARK_DRIVER_PYTHON": sys.executable}


def on_own_disk(folder, then=":"):
    """Shell code that starts Python with an empty file system over `folder`."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        lacking("the right to make a mount namespace")
    inner = f'mount -t tmpfs none {os.path.abspath(folder)}; {then}; exec {sys.executable} "$@"'
    return f"exec unshare -rm sh -ec '{inner}' python \"$@\""


def test_folders_are_whole_or_absent_if_one_executor_has_its_own_disk():
    os.mkdir("scratch")
    # An executor works in a folder that is named by its number.
    environment = with_python(
        f'case $PWD in */1) {on_own_disk("scratch")} ;; esac\nexec {sys.executable} "$@"'
    )
    subprocess.run([sys.executable, "-c", WRITE_FOLDERS], env=environment, check=True, timeout=600)
    for name, rows in {"scores.tsv": 6, "classes.tsv": 6, "ranks.tsv": 12}.items():
        if os.path.exists(name):
            assert sum(len(part.read_bytes().splitlines()) - 1 for part in Path(name).glob("part-*")) == rows
    assert not os.path.exists("table") or len(termsift.score("table")) == 6


def test_another_file_at_the_same_path_is_noticed(pets):
    path = write("data/pets.jsonl", pets.read_bytes()).absolute()
    environment = with_python(on_own_disk("data", then=f"head -n 3 {pets.absolute()} > {path}"))
    assert "does not see" in error_of("score", path, *ONE_EXECUTOR, "--no-ship", env=environment)


def python_with(*requirements):
    """The environment of a driver whose executors have only these libraries."""
    folder = CACHE / "-".join([sys.implementation.cache_tag, *requirements])
    if not folder.exists():
        install = ["install", "-q", "--no-deps", "--only-binary", ":all:", "--target", folder, *requirements]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    python = bare_python(Path("node").absolute())
    [site_packages] = Path("node").glob("lib/*/site-packages")
    write(site_packages / "own.pth", f"{folder}\n")
    return os.environ | {"PYSPARK_PYTHON": str(python), "PYSPARK_DRIVER_PYTHON": sys.executable}


def test_the_shipped_stemmer_wins_over_a_nodes_own():
    environment = python_with(
        "PyStemmer==2.2.0.3", "numpy==1.26.4", "pyarrow==18.0.0", "pandas==2.2.0", "pytz"
    )
    # As when the user's own code has run in the worker before.
    write(next(Path("node").glob("lib/*/site-packages")) / "used.pth", "import Stemmer\n")
    path = write("a.csv", "label,text\na,lichamelijke opheffende\nb,koninkrijken gebouwd\n")
    command = ["score", path, "--stem", "dutch"]
    assert output_of(*command, *ONE_EXECUTOR, env=environment) == output_of(*command)


def test_a_nodes_pyarrow_that_is_too_old_is_named(pets):
    environment = python_with("numpy==1.26.4", "pyarrow==17.0.0")
    message = error_of("score", pets, *ONE_EXECUTOR, env=environment)
    assert "a node has pyarrow 17.0.0 and termsift needs 18 or later" in message
