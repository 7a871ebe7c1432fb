"""The peak of memory under a budget, on inputs that are hard to keep within one."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.corpora import cached, corpus
from benchmarks.formats import write_text
from benchmarks.harness import CACHE, TERMSIFT, measure

MIB = 1 << 20


def write_records(path: Path, records: Iterable[tuple[object, Iterable[str]]]) -> None:
    write_text(
        path, (json.dumps({"label": label, "text": " ".join(words)}) + "\n" for label, words in records)
    )


def random_ids(path: Path) -> None:
    bits = random.Random(2026).getrandbits
    write_records(path, ((number % 2, [f"{bits(128):032x}" for _ in range(30)]) for number in range(200_000)))


def many_labels(path: Path) -> None:
    sample = random.Random(2026).sample
    write_records(
        path,
        ((sample(range(1000), 200), map("w{}".format, sample(range(50_000), 100))) for _ in range(10_000)),
    )


def repeated_text(path: Path) -> None:
    texts = pa.DictionaryArray.from_arrays(
        pa.array([0] * 20_000, pa.int32()), ["lorem ipsum dolor sit amet " * 8000]
    )
    pq.write_table(pa.table({"label": ["a", "b"] * 10_000, "text": texts}), path, store_schema=False)


def empty_elements(path: Path) -> None:
    write_text(path, ["<all><doc><label>a</label><text>", "<b/>" * 14_000_000, "</text></doc></all>"])


def main() -> None:
    ids, table = cached("random-ids.jsonl", random_ids), CACHE / "random-ids.table"
    labels, tight = cached("many-labels.jsonl", many_labels), ["--memory", "400MB"]
    long_line = cached("long-line.txt", lambda path: write_text(path, ["1 2\n" * 5, "3 " * 10_000_000]))
    commands = {
        "6 million random ids: count": ["count", ids, "-o", table, "--overwrite", *tight],
        "score": ["score", ids, *tight],
        "select": ["select", ids, "--top", 100, *tight],
        "their table, 4 workers, 700MB": ["score", table, "--workers", 4, "--memory", "700MB"],
        "200 of 1,000 labels each": ["score", labels, *tight],
        "4 GB of text in a Parquet dictionary": ["score", cached("repeated.parquet", repeated_text), *tight],
        "the main corpus": ["score", corpus("latin", 1000), *tight],
    }
    refused = {
        "an XML record of 14 million tags": [
            "score",
            cached("tags.xml", empty_elements),
            "--record",
            "doc",
            *tight,
        ],
        "a line of 20 MB among links": ["pagerank", long_line],
    }
    print("\nunder --memory 400MB, in the same unit of 2^20 bytes")
    for name, command in (commands | refused).items():
        run = measure([*TERMSIFT, *command], status=int(name in refused))
        print(
            f"  {name:<40}{run.seconds:7.1f} s{run.peak_bytes / MIB:7.0f}{'  refused' if name in refused else ''}",
            flush=True,
        )


if __name__ == "__main__":
    main()
