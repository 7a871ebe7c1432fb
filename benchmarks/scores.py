"""`termsift score` on one machine, beside Polars and DuckDB."""

import os
from itertools import islice

from benchmarks.corpora import cached, corpus
from benchmarks.harness import TERMSIFT, median_runs, peer, report, require_same_scores

REPEATS = 3


def beside_peers(kind: str, megabytes: int) -> None:
    path = corpus(kind, megabytes)
    commands = {
        "termsift": [*TERMSIFT, "score", path],
        "Polars": [*peer("scores_polars"), path, kind],
        "DuckDB": [*peer("scores_duckdb"), path, kind],
    }
    runs = median_runs(commands, REPEATS)
    require_same_scores(runs)
    report(f"{kind}, {megabytes} MB: {runs['termsift'].errors.strip()}", runs)


def scaling() -> None:
    small, large = corpus("latin", 100), corpus("latin", 1000)
    with open(small, "rb") as lines:
        tiny = cached("ten-lines.jsonl", lambda path: path.write_bytes(b"".join(islice(lines, 10))))
    inputs = {
        "100 MB": [small],
        "1 GB": [large],
        "1 GB, one worker": [large, "--workers", 1],
        "ten lines": [tiny],
    }
    report(
        "termsift by size",
        median_runs({name: [*TERMSIFT, "score", *rest] for name, rest in inputs.items()}, 5),
    )


def main() -> None:
    beside_peers("latin", 1000)
    if "TERMSIFT_SHARED" in os.environ:
        beside_peers("english", 500)
    else:
        print("\nenglish: left out; set TERMSIFT_SHARED to a folder that has data/20news-bydate.tar.gz")
    beside_peers("cyrillic", 500)
    beside_peers("chinese", 200)
    scaling()


if __name__ == "__main__":
    main()
