"""Plans jobs over huge listings, runs one real task of each, and shows what it spends on framing and totals."""

import json
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from isal import igzip

from benchmarks.corpora import cached, corpus, vocabulary, zipf
from benchmarks.harness import MB
from termsift.analysis import Analyser
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.mapreduce import stages
from termsift.mapreduce.dividing import Divider
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.sizing import Sizing, expected_shuffle
from termsift.mapreduce.wire import Share, pack, pack_totals
from termsift.reading.corpus import Corpus
from termsift.reading.files import Source
from termsift.reading.options import Reading
from termsift.storage.storage import Storage
from termsift.storage.workspace import SharedDisk
from termsift.table.arithmetic import split_counts
from termsift.table.counts import Counts, add_counts
from termsift.table.totals import Totals

GB = 1000 * MB
# The files, the size of each, its suffix, its format, and the options for 20 and for 20,000 classes.
LISTINGS = {
    "90,000 WET files": (
        90_000,
        100 * MB,
        "wet.gz",
        "warc",
        Reading(label_field="language"),
        Reading(label_from="host"),
    ),
    "100 TB of JSON Lines": (100_000, GB, "jsonl", "jsonl", Reading(), Reading(label_field="host")),
}


@cache
def hosts() -> list[str]:
    return [f"{word}.com" for word in vocabulary("latin", np.random.default_rng(1))[100_000:120_000]]


def documents(seed: int, skipped: int) -> Iterator[tuple[int, str, bytes]]:
    """The main corpus's texts as JSON, past the first `skipped`, each with a new class and a new host."""
    random = np.random.default_rng(seed)
    labels, sites = (
        np.searchsorted(zipf(size, 0.5), random.random(900_000)).tolist() for size in (20, 20_000)
    )
    with open(corpus("latin", 1000), "rb") as lines:
        rest = islice(lines, skipped, None)
        texts = (line[line.index(b'"text"') + 9 : -3] for line in rest)
        yield from zip(labels, map(hosts().__getitem__, sites), texts, strict=False)


def listed_file(number: int, size: int, suffix: str) -> Path:
    def write(path: Path) -> None:
        with open(path, "wb") as file:
            for label, host, text in documents(number, 0 if suffix == "jsonl" else number % 6 * 145_000):
                if suffix == "jsonl":
                    file.write(
                        json.dumps({"label": label, "host": host})[:-1].encode() + b', "text": "%s"}\n' % text
                    )
                else:
                    head = f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: https://{host}/\r\n"
                    head += f"WARC-Identified-Content-Language: l{label}\r\nContent-Type: text/plain\r\n"
                    head += f"Content-Length: {len(text)}\r\n\r\n"
                    file.write(igzip.compress(head.encode() + text + b"\r\n\r\n", 2))
                if file.tell() >= size:
                    return

    return cached(f"listed-{number}.{suffix}", write)


class TimedTotals:
    """Adds up the processor time that a task spends on counting the sizes of the classes."""

    def __init__(self) -> None:
        self.seconds, self._add_batch = 0.0, Totals.add_batch

    def __enter__(self) -> "TimedTotals":
        def add_batch(*arguments: object) -> None:
            start = time.process_time()
            self._add_batch(*arguments)
            self.seconds += time.process_time() - start

        Totals.add_batch = add_batch
        return self

    def __exit__(self, *error: object) -> None:
        Totals.add_batch = self._add_batch


def framing_seconds(totals: Totals, reducers: int) -> float:
    """What it takes to cut up, pack and encode a table that has these totals and no terms."""
    start, packed = time.process_time(), pack_totals(totals)
    for key, counts in split_counts(
        add_counts([Counts.from_pairs([])], totals.classes), reducers, range(reducers)
    ):
        WireProtocol().write(key, Share.of(counts, packed, None))
    return time.process_time() - start


def one_task(title: str, files: int, size: int, suffix: str, format: str, reading: Reading) -> None:
    listing = Corpus(
        reading, [Source(f"/{n}.{suffix}", f"{n}.{suffix}", format, size=size) for n in range(files)]
    )
    with SharedDisk(Storage(), None) as workspace:
        work = Divider(workspace, lambda system: False).divide(listing)
    sizing = Sizing.of(work.size, 1, work.task_size)
    plan = Plan.of(listing, Analyser(), None, None, sizing)
    paths = [listed_file(number, size, suffix) for number in range(len(work.tasks[0].sources))]
    sources = [Source(str(path), path.name, format, size=path.stat().st_size) for path in paths]

    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak of memory
    shuffled = counts_alone = aside = 0
    start = time.process_time()
    with TimedTotals() as timed:
        for key, share in stages.count_split(plan, plan.batches(sources)):
            shuffled += len(WireProtocol().write(key, share)) * 3 // 4  # as on Spark, without base64
            pause = time.process_time()
            counts_alone += len(pack(tuple(vars(replace(share.counts, class_starts=None)).values())))
            aside += time.process_time() - pause
    seconds, totals = time.process_time() - start - aside, share.contents()[1].totals
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    framing = framing_seconds(totals, plan.reducers) + timed.seconds
    print(
        f"\n{title}, {len(totals.classes):,} classes: {work.mappers:,} tasks of {len(paths)} files, "
        f"{sizing.reducers} reducers, {sizing.buckets:,} buckets\n"
        f"  a task takes {seconds:.0f} s of processor time, {framing / seconds:.1%} of it for framing and totals\n"
        f"  it shuffles {shuffled / MB:,.0f} MB, {1 - counts_alone / shuffled:.1%} of it framing and totals; "
        f"--dry-run expects {expected_shuffle(work.size, work.mappers, 1) / work.mappers / MB:,.0f} MB\n"
        f"  its memory peaks at {peak // 1000:,} MB",
        flush=True,
    )


def main() -> None:
    for many in (False, True):
        for title, (*files, few_classes, many_classes) in LISTINGS.items():
            one_task(title, *files, many_classes if many else few_classes)


if __name__ == "__main__":
    main()
