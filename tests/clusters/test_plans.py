"""How work is shared out, and what an operator is told."""

import json
import time
from pathlib import Path

import pytest

import termsift
from termsift.mapreduce import stages
from termsift.mapreduce.dividing import Divider
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.sizing import Sizing
from termsift.mapreduce.wire import pack, unpack
from termsift.output import messages
from termsift.reading.corpus import Corpus, find_corpus
from termsift.reading.files import Source
from termsift.reading.options import Reading
from termsift.settings import Settings
from termsift.storage.storage import Storage
from termsift.storage.workspace import SharedDisk
from termsift.table.counts import bucket_of
from tests.support import error_of, output_of, random_corpus, run, write, write_jsonl

GB = 1 << 30


def work_for(files, size, name):
    format = {"wet.gz": "warc"}.get(name, name)
    sources = [Source(f"/{number}.{name}", f"{number}.{name}", format, size=size) for number in range(files)]
    with SharedDisk(Storage(), None) as workspace:
        return Divider(workspace, lambda system: False).divide(Corpus(Reading(), sources))


@pytest.mark.parametrize(
    ("files", "size", "name"),
    [
        (90_000, GB // 10, "wet.gz"),
        (102_400, GB, "jsonl"),
        (1000, 100 * GB, "parquet"),
        (1, 102_400 * GB, "jsonl"),
    ],
)
def test_a_huge_input_has_few_tasks_and_messages(files, size, name):
    work = work_for(files, size, name)
    sizing = Sizing.of(work.size, 1, work.task_size, cores=4000)
    assert 4000 < work.mappers < 16_000
    assert work.mappers * sizing.reducers < 10_000_000
    assert sizing.buckets >= 16_384


@pytest.mark.parametrize("memory", [1, 1 << 29], ids=["spilled", "held"])
@pytest.mark.parametrize(("reducers", "buckets"), [(1, 4), (4, 4), (128, 256)])
def test_one_message_to_each_reducer_adds_up_to_the_table(memory, reducers, buckets):
    shares = [random_corpus(seed, 30, classes) for seed, classes in enumerate(["abc", "bcd", "xyz"])]
    analyser = Settings("score", {"stem": "english"}).analyser
    plan = Plan(Reading(), analyser, reducers, buckets, memory=memory)
    sent = [
        [(key, unpack(pack(share))) for key, share in stages.count_split(plan, batches)]
        for batches in (
            [
                batch
                for half in (own[:15], own[15:])
                for batch in find_corpus(half, plan.reading, Storage()).batches()
            ]
            for own in shares
        )
    ]
    assert all([key for key, _ in own] == list(range(reducers)) for own in sent)
    Path("table").mkdir()
    for reducer in range(reducers):
        for part, _ in stages.add_up(plan, reducer, [own[reducer][1] for own in sent]):
            assert {bucket_of(term, buckets) for term in part.counts.terms.strings()} <= {part.bucket}
            stages.write(part, Path("table"))
    expected = termsift.score([each for own in shares for each in own], stem="english", top="all")
    assert termsift.score("table", top="all") == expected


def test_a_dry_run_prints_the_plan_and_runs_nothing():
    size = write_jsonl("a.jsonl", random_corpus(1, 400)).stat().st_size
    write("bad.jsonl", "not JSON")
    command = ["count", "a.jsonl", "bad.jsonl", "-o", "table", "--task-size", "8KB", "--dry-run"]
    for engine in ("sim", "spark"):
        header, row = map(
            str.split, output_of(*command, "--engine", engine, env={"PATH": ""}).decode().splitlines()
        )
        plan = dict(zip(header, map(int, row), strict=True))
        assert plan.pop("expected_shuffle") > 0
        tasks = round(size / 8192 + 0.4) + 1
        assert plan == {
            "files": 2,
            "bytes": size + 8,
            "tasks": tasks,
            "task_size": 8192,
            "reducers": 1,
            "buckets": 1,
        }
    assert not Path("table").exists()
    assert "--task-size is for" in error_of(*command)


def test_the_summary_of_a_run_that_succeeds_or_fails(pets):
    output_of("score", pets, "--summary", "run.json", "--quiet")
    record = json.loads(Path("run.json").read_text())
    assert (record["outcome"], record["files"], record["documents"], record["classes"]) == (
        "succeeded",
        1,
        4,
        2,
    )
    assert record["messages"] == ["4 documents, 2 classes, 19 tokens"]
    line = error_of("score", "gone.jsonl", "--summary", "run.json")
    record = json.loads(Path("run.json").read_text())
    assert (record["outcome"], f"termsift: {record['error']}") == ("failed", line)
    line = error_of("score", pets, "--top", 0, "--summary", "run.json")
    assert f"termsift: {json.loads(Path('run.json').read_text())['error']}" == line
    corpus = pets.read_bytes()
    assert "no result of --summary" in error_of("score", pets, "--summary", pets, "--overwrite")
    assert "is the output" in error_of("count", pets, "-o", "table", "--summary", "table/run.json")
    assert pets.read_bytes() == corpus


def test_progress_without_a_terminal_is_a_line_now_and_then(monkeypatch, capsys):
    monkeypatch.setattr(messages, "SECONDS_BETWEEN_LINES", 0.01)
    with messages.progress("counting", 200, quiet=False) as advance:
        advance(50)
        while "counting: 25%, after 0:00:0" not in capsys.readouterr().err:
            time.sleep(0.01)


def test_a_list_of_local_files(pets):
    write_jsonl("more/a.jsonl", [("birds", "it sings")])
    write("list.txt", "a.jsonl\n")
    expected = output_of("score", pets, "more")
    assert output_of("score", pets, "--files-from", "list.txt", "--prefix", "more") == expected
    assert output_of("score", "--files-from", "-", input=b"pets.jsonl\nmore/*\n") == expected
    assert "lists no files" in error_of("score", "--files-from", write("empty.txt", "\n"))
    assert "give that too" in error_of("score", pets, "--prefix", "more")
    assert b"required: INPUT" in run("score").stderr
