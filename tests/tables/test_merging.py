"""Tables add and subtract, a budget changes nothing, and a killed count resumes."""

import os
import random
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import termsift
from termsift import TermsiftError
from termsift.mapreduce.spilling import Spill
from tests.support import PETS, error_of, output_of, random_corpus, run, write, write_jsonl


def files_of(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@given(seed=st.integers(0, 1000), stem=st.sampled_from([None, "english"]))
@settings(max_examples=12)
def test_merged_parts_equal_the_whole_and_subtraction_undoes_a_merge(tmp_path_factory, seed, stem):
    folder, generator = tmp_path_factory.mktemp("merging"), random.Random(seed)
    shares = [random_corpus(seed + n, generator.choice([5, 60]), "abcdef"[n : n + 3]) for n in range(4)]
    files = [write_jsonl(folder / f"{n}.jsonl", share) for n, share in enumerate(shares)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("termsift.local.partials.BYTES_PER_PART", 300 * 4)
        tables = [termsift.count(file, folder / f"table{n}", stem=stem) for n, file in enumerate(files)]
        order, cut = generator.sample(tables, 4), generator.randrange(1, 4)
        total = termsift.merge(
            [*order[cut:], termsift.merge(order[:cut], folder / "group")], folder / "total"
        )
        assert files_of(total) == files_of(termsift.count(files, folder / "whole", stem=stem))
        rest = termsift.merge(total, folder / "rest", minus=tables[cut:])
        assert files_of(rest) == files_of(termsift.count(files[:cut], folder / "first", stem=stem))


def test_shards_from_zero_or_one_cover_the_files():
    for number in range(3):
        write_jsonl(f"corpus/{number}.jsonl", random_corpus(number))
    for shard in range(5):
        output_of("count", "corpus", "--shard", f"{shard}/4", "-o", f"shard{shard}")
    whole = files_of(termsift.count("corpus", "whole"))
    for pattern in ("shard[0-3]", "shard[1-4]"):
        output_of("merge", pattern, "-o", "merged", "--overwrite")
        assert files_of("merged") == whole
    shutil.copytree("shard1", "copy")
    output_of("count", "corpus", "--limit", 5, "-o", "some")
    for twice in (["whole", "some"], ["shard1", "shard1"], ["shard1", "copy"], ["whole", "shard2"]):
        assert "count the same input" in error_of("merge", *twice, "-o", "twice")


def test_what_cannot_be_merged(pets):
    termsift.count(PETS, "plain")
    termsift.count(PETS, "stemmed", stem="english")
    assert "stem: None against 'english'" in error_of("merge", "plain", "stemmed", "-o", "out")
    assert "is not a count table" in error_of("merge", pets, "-o", "out")
    assert "is an input" in error_of("merge", "plain", "-o", "plain", "--overwrite")
    for documents, words in [
        ([("birds", "the")], "class 'birds'"),
        ([("cats", "barks")], "term 'barks'"),
        (PETS * 2, "total of documents"),
    ]:
        with pytest.raises(TermsiftError, match=f"{words} would fall below zero"):
            termsift.merge(
                "plain", "out", minus=termsift.count(documents, "less", overwrite=True), allow_overlap=True
            )
    Path("plain/part-00000.parquet").write_bytes(b"")
    assert "damaged" in error_of("merge", "plain", "-o", "out")
    assert not os.path.exists("out")


@pytest.mark.parametrize("question", [{"top": "all"}, {"top": 700, "direction": "both"}])
def test_a_tiny_budget_changes_no_byte(monkeypatch, question):
    monkeypatch.setattr("termsift.reading.files.BLOCK_SIZE", 30_000)
    monkeypatch.setattr("termsift.local.partials.BYTES_PER_PART", 10_000 * 4)
    path = write_jsonl("a.jsonl", random_corpus(51, 3000, vocabulary=3000))
    roomy, table = termsift.score(path, ngrams=2, **question), termsift.count(path, "roomy", ngrams=2)
    spilled, put = [], Spill.put
    monkeypatch.setattr(
        Spill, "put", lambda self, item: spilled.append(type(item).__name__) or put(self, item)
    )
    assert termsift.score(path, ngrams=2, memory="1MB", workers=2, **question) == roomy
    assert set(spilled) >= {"Counts", "ScoredPairs"}
    assert files_of(termsift.count(path, "tight", ngrams=2, memory="1MB")) == files_of(table)


def test_a_full_disk_while_spilling():
    path = write_jsonl("a.jsonl", random_corpus(52, 3000, vocabulary=3000))
    before = files_of(termsift.count(PETS, "table"))
    os.mkdir("spill")
    command = ["count", path, "-o", "table", "--overwrite", "--memory", "1MB", "--temp-dir", "spill"]
    assert "cannot spill to spill" in error_of(
        *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
    )
    assert files_of("table") == before
    assert (sorted(os.listdir()), os.listdir("spill")) == (["a.jsonl", "spill", "table"], [])


KILLED_AT_THIRD_PART = """
import itertools, os, signal
from termsift.cli import main
from termsift.table.stored import TableLayout
from termsift.local import resuming
resuming.INPUT_PER_KEPT_TABLE = 1
calls, write = itertools.count(1), TableLayout.write_marker
TableLayout.write_marker = lambda *given: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == 3 else write(*given)
main()
"""


def test_a_killed_count_resumes_and_a_grown_corpus_costs_its_new_files():
    for number in range(5):
        write_jsonl(f"corpus/{number}.jsonl", random_corpus(number))
    command = ["count", "corpus", "--parts", "kept", "-o", "table", "--overwrite"]
    assert (
        subprocess.run([sys.executable, "-c", KILLED_AT_THIRD_PART, *command], check=False).returncode == -9
    )
    assert not os.path.exists("table")

    def counts(files):
        assert f"counted {files} of".encode() in run(*command).stderr
        assert files_of("table") == files_of(termsift.count("corpus", "clean", overwrite=True))

    counts(3)
    write_jsonl("corpus/new.jsonl", PETS)
    counts(1)
    write("corpus/0.jsonl", Path("corpus/0.jsonl").read_bytes().replace(b"the", b"one"))
    os.remove("corpus/1.jsonl")
    counts(1)
