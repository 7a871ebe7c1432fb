"""An output replaces only its own kind, and is never lost between the old and the new."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import termsift
from tests.support import PETS, error_of, output_of, refusal, write, write_jsonl

LINKS = [("a", "b"), ("b", "c")]
COMMANDS = {
    "score": lambda output: termsift.score(PETS, output=output),
    "select": lambda output: termsift.select(PETS, top=3, output=output),
    "cluster": lambda output: termsift.reduce(PETS, method="cluster", top=2, output=output),
    "svd": lambda output: termsift.reduce(PETS, method="svd", top=2, output=output),
    "predict": lambda output: termsift.predict(termsift.train(PETS), PETS, output=output),
    "sweep": lambda output: termsift.sweep(PETS, PETS, top=3, measure="mi", output=output),
    "pagerank": lambda output: termsift.pagerank(LINKS, output=output),
    "matrix": lambda output: termsift.matrix(PETS, vocabulary=["cat"], output=output),
    "report": lambda output: termsift.report(PETS, output),
    "plot": lambda output: termsift.sweep(PETS, PETS, top=3, measure="mi", plot=output),
}
SUFFIXES = {"matrix": ("npz", "svmlight", "libsvm"), "report": ("html",), "plot": ("png", "svg", "pdf")}


@pytest.mark.parametrize("command", COMMANDS)
def test_only_a_result_of_the_same_command_is_replaced_unasked(command):
    for suffix in SUFFIXES.get(command, ("tsv", "csv", "jsonl", "parquet")):
        COMMANDS[command](f"own.{suffix}")
        COMMANDS[command](f"own.{suffix}")
        other = write(f"other.{suffix}", '{"label": "a", "text": "b"}\n')
        assert "exists and is no result of" in refusal(COMMANDS[command], other)
        assert other.read_text().startswith('{"label"')


def test_a_glob_after_o_costs_no_corpus_file():
    first, second = (write_jsonl(f"g/{name}.jsonl", PETS) for name in "ab")
    assert "give --overwrite" in error_of("score", "-o", first, second)
    assert first.read_bytes() == second.read_bytes()
    output_of("score", "-o", first, second, "--overwrite")
    assert b'"class"' in first.read_bytes()


def test_another_commands_result_is_kept():
    termsift.train(PETS, "model.npz")
    termsift.select(PETS, top=3, output="vocabulary.parquet")
    assert "no result of `matrix`" in refusal(COMMANDS["matrix"], "model.npz")
    assert "no result of `score`" in refusal(COMMANDS["score"], "vocabulary.parquet")


@pytest.mark.parametrize("name", ["pipe", "pipe.tsv"])
def test_a_named_pipe_is_written_to(pets, name):
    os.mkfifo(name)
    with subprocess.Popen(["cat", name], stdout=subprocess.PIPE) as reader:
        output_of("score", pets, "-o", name)
        assert (
            reader.stdout.read() == output_of("score", pets) == output_of("score", pets, "-o", "/dev/stdout")
        )
    assert Path(name).is_fifo()


KILLED_AFTER_A_RENAME = """
import os, signal, sys
from termsift.storage import swapping
from termsift.cli import main
def killing(function):
    return lambda *given: (function(*given), os.kill(os.getpid(), signal.SIGKILL))
if sys.argv.pop() == "two steps":
    swapping._swapped_at_once = lambda *given: False
else:
    swapping._swapped_at_once = killing(swapping._swapped_at_once)
swapping.Path.rename = killing(swapping.Path.rename)
main()
"""


@pytest.mark.parametrize(("way", "documents"), [("at once", PETS), ("two steps", PETS[:3])])
def test_a_run_that_is_killed_while_it_overwrites_leaves_the_old_or_the_new(pets, way, documents):
    termsift.count(PETS[:3], "table")
    command = [sys.executable, "-c", KILLED_AFTER_A_RENAME, "count", pets, "-o", "table", "--overwrite", way]
    assert subprocess.run(command, check=False).returncode == -9
    assert termsift.score("table") == termsift.score(documents)


def test_of_two_runs_with_one_output_one_fails():
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(termsift.count, PETS, "table") for _ in range(4)]
    assert [each.exception() for each in runs].count(None) == 1
