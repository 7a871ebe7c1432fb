"""An output on an object store appears whole or not at all, and of two writers one fails."""

import signal
import sys

import pytest

from tests import reference
from tests.object_store import finished
from tests.support import PETS, TERMSIFT, parse_scores, write_jsonl

OTHERS = [(["x"], "one"), (["y"], "two")]
# The command line, for which a claim expires at once.
IMPATIENT = [
    sys.executable,
    "-c",
    "from termsift.storage.stores import claims; from termsift.cli import main; claims.SECONDS_TO_EXPIRE = -1; main()",
]


@pytest.fixture
def others():
    return write_jsonl("others.jsonl", OTHERS)


def scores_in(bucket, key="out"):
    return parse_scores(bucket.output_of("score", f"{bucket.uri}/{key}"))


def held_at(bucket, request, *arguments):
    bucket.store.faults(share=1, of=request, kinds=["hold"])
    bucket.store.forget_requests()
    process = bucket.start(*TERMSIFT, *arguments)
    bucket.store.wait_for("hold", process)
    return process


@pytest.mark.parametrize(("command", "name"), [("count", "out"), ("score", "out.tsv")])
def test_of_two_writers_that_commit_together_one_fails(bucket, pets, others, command, name):
    bucket.store.faults(share=1, of=r"^PUT.*\.claim", kinds=["hold"])
    rivals = [bucket.start(*TERMSIFT, command, each, "-o", f"{bucket.uri}/{name}") for each in (pets, others)]
    while sum(request.startswith("hold") for request in bucket.store.requests()) < 2:
        assert all(rival.poll() is None for rival in rivals)
    bucket.store.faults()
    results = list(map(finished, rivals))
    [winner] = [
        documents for documents, result in zip((PETS, OTHERS), results, strict=True) if not result.returncode
    ]
    assert any(b"another job" in result.stderr for result in results)
    assert (scores_in(bucket) if command == "count" else parse_scores(bucket.get(name))) == reference.score(
        winner
    )
    assert {key.partition("/")[0] for key in bucket.listing()} == {name}


def test_a_writer_that_was_overtaken_fails_even_with_overwrite(bucket, pets, others):
    command = ["-o", f"{bucket.uri}/out", "--overwrite"]
    slow = held_at(bucket, "pets.jsonl bytes", "count", bucket.upload(pets), *command)
    bucket.output_of("count", others, *command)
    bucket.store.faults()
    assert b"another job wrote" in finished(slow).stderr
    assert scores_in(bucket) == reference.score(OTHERS)


def test_a_commit_that_fails_leaves_nothing(bucket, pets):
    bucket.store.faults(share=1, of="^PUT /[^/]+/out/_termsift.json", kinds=["deny"])
    assert bucket.run("count", pets, "-o", f"{bucket.uri}/out").returncode == 1
    assert bucket.listing() == []


@pytest.mark.parametrize(
    ("request_", "survivor"),
    [("^PUT.*termsift-.*/part", PETS), ("^PUT /[^/]+/out/part", OTHERS), ("^DELETE.*pending", OTHERS)],
    ids=["before", "within", "after"],
)
def test_a_killed_replacement_leaves_the_old_table_or_the_new(bucket, pets, others, request_, survivor):
    bucket.output_of("count", pets, "-o", f"{bucket.uri}/out")
    process = held_at(bucket, request_, "count", others, "-o", f"{bucket.uri}/out", "--overwrite")
    process.send_signal(signal.SIGKILL)
    finished(process)
    assert scores_in(bucket) == reference.score(survivor)
    bucket.store.faults()
    assert (
        finished(bucket.start(*IMPATIENT, "count", pets, "-o", f"{bucket.uri}/out", "--overwrite")).returncode
        == 0
    )
    assert scores_in(bucket) == reference.score(PETS)
    assert bucket.listing("out/") == ["out/_inputs.json", "out/_termsift.json", "out/part-00000.parquet"]


def test_what_termsift_did_not_write_is_kept(bucket, pets):
    corpus = bucket.upload(pets)
    bucket.put("photos/a.jpg", b"precious")
    bucket.output_of("count", pets, "-o", f"{bucket.uri}/table")
    for arguments, cause in [
        (["count", pets, "-o", f"{bucket.uri}/photos", "--overwrite"], "termsift did not write it"),
        (["count", pets, "-o", f"{bucket.uri}/table"], "give --overwrite"),
        (["count", pets, "-o", bucket.uri], "whole bucket"),
        (["score", pets, "-o", corpus], "no result of `score`"),
        (["score", corpus, "-o", corpus.replace("s3:", "s3a:"), "--overwrite"], "is or holds an input"),
    ]:
        assert cause in bucket.run(*arguments).stderr.decode()
    assert (bucket.get("photos/a.jpg"), bucket.get("pets.jsonl")) == (b"precious", pets.read_bytes())
