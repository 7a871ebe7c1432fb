"""What copies, groups, strata, phrases and the sketch of copies cost, beside a plain run."""

import time
from pathlib import Path

import numpy as np

from benchmarks.corpora import cached, corpus
from benchmarks.harness import TERMSIFT, measure, median_runs, report, require_same_scores
from termsift.reading.corpus import find_corpus
from termsift.reading.fingerprints import Fingerprint, document_hashes
from termsift.reading.options import Reading
from termsift.storage.storage import Storage

OPTIONS = ("--dedupe documents", "--group site", "--within era", "--dedupe passages", "--phrases", "--stats")


def with_keys(lines: Path) -> Path:
    """Ten eras, and sites by Zipf's law, of which the largest has a sixth of the records."""

    def write(path: Path) -> None:
        random = np.random.default_rng(2026)
        with open(lines, "rb") as source, open(path, "wb") as file:
            for line in source:
                keys = random.zipf(1.2) % 100_000, random.integers(10)
                file.write(b'{"site": "s%d", "era": "e%d", %s' % (*keys, line[1:]))

    return cached(f"{lines.stem}.keys.jsonl", write)


def seconds_for_sketch(lines: Path) -> float:
    """It cannot be turned off, so it is timed by itself, on each batch as it is read."""
    seconds, total = 0.0, Fingerprint()
    for batch in find_corpus(lines, Reading(), Storage()).batches():
        start = time.thread_time()
        total.add(
            Fingerprint.of(
                document_hashes(batch.fields, batch.labels, batch.label_codes), total.sample.ceiling
            )
        )
        seconds += time.thread_time() - start
    return seconds


def main() -> None:
    lines = with_keys(corpus("latin", 1000))
    score = [*TERMSIFT, "score", lines]
    runs = median_runs({"plain": score} | {each: [*score, *each.split()] for each in OPTIONS}, 3)
    report("1 GB", runs)
    print(
        f"  the sketch takes {seconds_for_sketch(lines) / runs['plain'].processor_seconds:.1%} of a plain run"
    )
    small = {each: measure([*score, *each.split(), "--memory", "400MB"]) for each in OPTIONS[:-1]}
    for name, run in small.items():
        require_same_scores({"in 400 MB": run, name: runs[name]})
    report("under --memory 400MB", small)


if __name__ == "__main__":
    main()
