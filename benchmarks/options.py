"""Exact bigrams in a budget beside DuckDB, many classes, and rescoring."""

import json
from pathlib import Path

import numpy as np

from benchmarks.corpora import cached, corpus, zipf
from benchmarks.harness import CACHE, TERMSIFT, measure, median_runs, peer, report, require_same_scores

SCORE = [*TERMSIFT, "score"]


def rescoring(lines: Path) -> None:
    table = CACHE / "latin-1000.table"
    runs = {
        "score the corpus": measure([*SCORE, lines]),
        "count": measure([*TERMSIFT, "count", lines, "-o", table, "--overwrite"]),
    }
    runs |= median_runs({"score the table": [*SCORE, table]}, 3)
    require_same_scores({name: run for name, run in runs.items() if name != "count"})
    report("a saved table of 1 GB", runs)


def many_classes() -> None:
    def write(path: Path) -> None:
        random = np.random.default_rng(2026)
        labels = np.append(np.arange(14_000), np.searchsorted(zipf(14_000, 0.7), random.random(186_000)))
        words = np.searchsorted(zipf(72_000), random.random((len(labels), 100)))
        rows = (
            {"label": label, "text": " ".join(f"w{word}" for word in row)}
            for label, row in zip(labels.tolist(), words.tolist(), strict=True)
        )
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))

    run = measure([*SCORE, cached("many-classes.jsonl", write), "--direction", "both"])
    report(f"72,000 terms in both directions: {run.errors.strip()}", {"termsift": run})


def bigrams(lines: Path) -> None:
    ours = measure([*SCORE, lines, "--ngrams", "2-2", "--memory", "1GB"])
    runs = {"termsift": ours, "DuckDB": measure([*peer("bigrams_duckdb"), lines])}
    require_same_scores(runs)
    report("bigrams of 1 GB under a limit of 1 GB", runs)


def main() -> None:
    lines = corpus("latin", 1000)
    rescoring(lines)
    many_classes()
    bigrams(lines)


if __name__ == "__main__":
    main()
