"""`termsift score` on one machine, beside ClickHouse, Polars and DuckDB."""

import os
from itertools import islice

from benchmarks.corpora import cached, classes_of, corpus
from benchmarks.harness import TERMSIFT, median_runs, peer, report, require_same_scores

REPEATS = 3


def beside_peers(kind: str, megabytes: int, longest: int = 1) -> None:
    path = corpus(kind, megabytes)
    commands = {
        "termsift": [*TERMSIFT, "score", path, "--ngrams", longest],
        "ClickHouse": [*peer("scores_clickhouse"), path, kind, longest, *classes_of(path)],
    }
    runs = median_runs(commands, REPEATS)
    if longest == 1:  # these are far behind, and run once
        others = {name: [*peer(f"scores_{name.lower()}"), path, kind] for name in ("Polars", "DuckDB")}
        runs |= median_runs(others, 1)
    require_same_scores(runs)
    report(f"{kind}, {megabytes} MB: {runs['termsift'].errors.strip()}", runs)


def scaling() -> None:
    small, large = corpus("latin", 100), corpus("latin", 1000)
    with open(small, "rb") as lines:
        tiny = cached("ten-lines.jsonl", lambda path: path.write_bytes(b"".join(islice(lines, 10))))
    inputs = {
        "100 MB": [small],
        "1 GB": [large],
        "ten lines": [tiny],
    }
    report(
        "termsift by size",
        median_runs({name: [*TERMSIFT, "score", *rest] for name, rest in inputs.items()}, 5),
    )


def main() -> None:
    beside_peers("latin", 1000)
    beside_peers("latin", 200, longest=2)
    if "TERMSIFT_SHARED" in os.environ:
        beside_peers("english", 500)
    else:
        print("\nenglish: left out; set TERMSIFT_SHARED to a folder that has data/20news-bydate.tar.gz")
    beside_peers("cyrillic", 500)
    beside_peers("chinese", 200)
    scaling()


if __name__ == "__main__":
    main()
