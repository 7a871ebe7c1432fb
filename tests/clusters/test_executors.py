"""Spark executors that differ from the driver: in their disks, and in their libraries."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.graphs import random_graph
from tests.hadoop_cluster import CACHE, bare_python
from tests.support import APART, ROOT, error_of, output_of, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("java")]

ONE_EXECUTOR = ["--engine", "spark", "--master", "local-cluster[1,1,1024]", "--quiet"]

# The command line, which kills some of its own executors once the first checkpoint is made.
LOSE_AN_EXECUTOR = """
import os
from termsift.cli import main
from termsift.spark_jobs import pagerank
from tests.support import kill_executors

def bound_and_kill(graph, inbox, bound=pagerank.look_at):
    found = bound(graph, inbox)
    if not os.path.exists("lost"):
        kill_executors(os.getpid(), int(os.environ["LOST"]))
        open("lost", "w").close()
    return found

pagerank.look_at = bound_and_kill
main()
"""
NO_SHARED_DISK = """
import termsift
from pyspark.sql import SparkSession

builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.task.maxFailures", 1)
spark = builder.config("spark.ui.enabled", "false").getOrCreate()
rows = [(str(n), f"class{n % 3}", f"word{n} kind{n % 3}") for n in range(6)]
pairs = [row[1:] for row in rows]
frame = spark.createDataFrame(rows, "id string, label string, text string").repartition(3)
there = {"quiet": True, "no_ship": True, "engine": "spark"}
model = termsift.train(frame, model="multinomial-nb", **there)
assert termsift.predict(model, pairs) == termsift.predict(termsift.train(pairs, model="multinomial-nb"), pairs)
assert termsift.select(frame, top=4, **there) == termsift.select(pairs, top=4)
assert termsift.count(frame, **there).score() == termsift.score(pairs)
assert termsift.score(pairs, **there) == termsift.score(pairs)
termsift.count(frame, "table", **there)
termsift.count("pets.jsonl", "pets", **there)
assert termsift.merge(["table", "pets"], "sum", **there).score() == termsift.merge(["table", "pets"]).score()
termsift.score("table", top="all", output="scores.tsv/", **there)
termsift.predict(model, frame, id_field="id", output="classes.tsv/", **there)
termsift.pagerank(frame.select("id", "text"), iterations=1, output="ranks.tsv/", **there)
"""


def test_executors_that_share_no_disk_with_the_driver(own_disks, pets):
    subprocess.run(
        [sys.executable, "-c", NO_SHARED_DISK], env=os.environ | own_disks, check=True, timeout=600
    )
    for name, rows in {"scores.tsv": 9, "classes.tsv": 6, "ranks.tsv": 12}.items():
        assert sum(len(part.read_bytes().splitlines()) - 1 for part in Path(name).glob("part-*")) == rows
    assert not list(Path().glob(".termsift-*"))


@pytest.mark.parametrize("lost", ["1", "2"])
def test_executors_that_are_lost_during_pagerank(lost):
    links, _ = random_graph(3)
    write("links.tsv", "".join(f"{source}\t{target}\n" for source, target, _ in links))
    command = ["pagerank", "links.tsv", "--iterations", 14]
    found = subprocess.run(
        [sys.executable, "-c", LOSE_AN_EXECUTOR, *map(str, command), *APART],
        env=os.environ | {"PYSPARK_PYTHON": sys.executable, "PYTHONPATH": str(ROOT), "LOST": lost},
        capture_output=True,
        check=False,
        timeout=600,
    )
    assert found.returncode == 0, found.stderr.decode()
    assert Path("lost").exists()
    ranks = (
        dict(line.split("\t") for line in output.decode().splitlines()[1:])
        for output in (found.stdout, output_of(*command))
    )
    found, expected = ({node: float(rank) for node, rank in each.items()} for each in ranks)
    assert found == pytest.approx(expected, abs=1e-8)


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
