"""What keeps a run within its memory. benchmarks/memory.py measures the peaks."""

import json
import os
import random
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import termsift
from termsift import limits
from termsift.mapreduce.counter import TermCounter
from termsift.reading.options import LARGE_BLOCK_SIZE
from tests.support import refusal, terms_by_class, write

V2 = "30 1 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
V1 = "31 1 0:27 {0} /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
V1 += "32 1 0:28 {0} /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
IN_V1 = "5:memory:{0}\n4:cpu,cpuacct:{0}\n3:cpuset:/other\n"


def quota(folder, microseconds):
    return {
        f"cpu,cpuacct/{folder}cpu.cfs_quota_us": microseconds,
        f"cpu,cpuacct/{folder}cpu.cfs_period_us": 100_000,
    }


@pytest.mark.parametrize(
    ("mounts", "membership", "files"),
    [
        (V2, "0::/\n", {"memory.max": 1 << 28, "cpu.max": "250000 100000"}),
        (
            V2,
            "0::/job/step\n",
            {
                "job/memory.max": 1 << 28,
                "job/step/memory.max": "max",
                "job/step/cpu.max": "max 100000",
                "job/cpu.max": "3 1",
            },
        ),
        (
            V1.format("/"),
            IN_V1.format("/slurm/job"),
            {
                "memory/slurm/memory.limit_in_bytes": 1 << 28,
                "memory/memory.limit_in_bytes": 2**63 - 4096,
                **quota("", -1),
                **quota("slurm/job/", 300_000),
            },
        ),
        (
            V1.format("/docker/id"),
            IN_V1.format("/docker/id"),
            {"memory/memory.limit_in_bytes": 1 << 28, **quota("", 300_000)},
        ),
    ],
    ids=["a container", "nested", "version 1, nested", "version 1, a container"],
)
def test_cgroups_limit_the_defaults(monkeypatch, tmp_path, mounts, membership, files):
    monkeypatch.setattr(limits, "ROOT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert (limits.usable_cores(), limits.usable_memory() > 1 << 28) == (64, True)
    write("proc/self/mountinfo", mounts)
    write("proc/self/cgroup", membership)
    for name, content in files.items():
        write(f"sys/fs/cgroup/{name}", f"{content}\n")
    assert (limits.usable_cores(), limits.usable_memory()) == (3, 1 << 28)


def parts_of(documents, name, **options):
    return json.loads(Path(termsift.count(documents, name, **options), "_termsift.json").read_text())["parts"]


def test_parts_follow_terms_and_pairs_and_not_tokens(monkeypatch):
    monkeypatch.setattr("termsift.local.partials.BYTES_PER_PART", 200_000)
    generator = random.Random(1)
    distinct = [(str(n % 2), " ".join(f"w{n}x{i}" for i in range(50))) for n in range(1000)]
    few_terms = [(str(n % 2), "the same few words " * 500) for n in range(1000)]
    many_pairs = [
        (generator.sample(range(300), 100), " ".join(f"w{generator.randrange(3000)}" for _ in range(50)))
        for _ in range(100)
    ]
    assert parts_of(few_terms, "few") == 1
    assert parts_of(distinct, "distinct") == parts_of(distinct, "tight", memory="1MB", workers=3) in (8, 16)
    assert parts_of(many_pairs, "pairs") in (16, 32, 64)


@pytest.fixture
def work_of_batches(monkeypatch):
    """The bytes of text in each batch that is counted, once for each class."""
    sizes, add = [], TermCounter.add

    def noting(self, batch):
        sizes.append(len(batch.fields[0].data) * max(map(len, batch.labels)))
        add(self, batch)

    monkeypatch.setattr(TermCounter, "add", noting)
    return sizes


def test_documents_of_many_classes_are_counted_a_few_at_a_time(work_of_batches):
    documents = [(list(range(n % 2, 200, 2)), "word " * 400) for n in range(200)]
    assert terms_by_class(documents)["7"] == {"word": 40_000}
    assert max(work_of_batches) < 3 * LARGE_BLOCK_SIZE


@pytest.mark.parametrize("store_schema", [False, True])
def test_a_long_text_that_a_dictionary_repeats(work_of_batches, store_schema):
    texts = pa.DictionaryArray.from_arrays(pa.array([0] * 300, pa.int32()), ["word " * 40_000])
    pq.write_table(
        pa.table({"label": ["a", "b"] * 150, "text": texts}), "a.parquet", store_schema=store_schema
    )
    assert terms_by_class("a.parquet")["a"] == {"word": 150 * 40_000}
    assert max(work_of_batches) < 2 * LARGE_BLOCK_SIZE


def test_an_xml_record_of_more_tags_than_memory_holds():
    path = write("a.xml", f"<all><d label='a'>x{'<b/>' * 300_000}</d><d label='b'>y</d></all>")
    options = {"record": "d", "text_field": "@label", "label_field": "@label"}
    assert "record 1: the record has over" in refusal(termsift.score, path, memory="150MB", **options)
    assert terms_by_class(path, **options) == {"a": {"a": 1}, "b": {"b": 1}}


def test_a_line_of_very_many_cells_is_refused_from_its_start():
    path = write("links.txt", "1 2\n" * 5 + "3 " * 2_000_000)
    assert "line 6: the line has at least 524288 fields" in refusal(termsift.pagerank, path)
