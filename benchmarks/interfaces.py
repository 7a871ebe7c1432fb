"""The other commands and the Python functions on 200 MB, beside `score`."""

import json
import time
from collections.abc import Callable
from pathlib import Path

import termsift
from benchmarks.corpora import corpus
from benchmarks.harness import CACHE, TERMSIFT, measure, median_runs, report
from termsift import learn

TERMS = 10_000


def commands(lines: Path) -> None:
    vocabulary, model = CACHE / "vocabulary.parquet", CACHE / "bayes.model"
    measure([*TERMSIFT, "select", lines, "--top", TERMS, "-o", vocabulary, "--overwrite"])
    measure(
        [*TERMSIFT, "train", lines, "--model", "multinomial-nb", "--top", TERMS, "-o", model, "--overwrite"]
    )
    matrix = ["matrix", lines, "--vocabulary", vocabulary, "--overwrite", "-o"]
    arguments = {
        "score": ["score", lines],
        "count": ["count", lines, "-o", CACHE / "table", "--overwrite"],
        "matrix, as .npz": [*matrix, CACHE / "matrix.npz"],
        "matrix, as .svmlight": [*matrix, CACHE / "matrix.svmlight"],
        "predict": ["predict", model, lines],
        "report": ["report", lines, "-o", CACHE / "report.html", "--overwrite"],
    }
    report(
        "commands on 200 MB", median_runs({name: [*TERMSIFT, *rest] for name, rest in arguments.items()}, 3)
    )


def functions(lines: Path) -> None:
    with open(lines, "rb") as file:
        pairs = [(record["label"], record["text"]) for record in map(json.loads, file)]
    labels, texts = map(list, zip(*pairs, strict=True))
    vocabulary = termsift.select(pairs, top=TERMS, quiet=True)
    print("\nin Python, on the same documents, as the best of three")
    timed("score(pairs)", lambda: termsift.score(pairs, quiet=True))
    ours = timed("TermSelector.fit_transform", lambda: learn.TermSelector(TERMS).fit_transform(texts, labels))
    theirs = timed("vectoriser().transform", lambda: learn.vectoriser(vocabulary).transform(texts))
    if (ours != theirs).nnz:
        raise SystemExit("TermSelector and the vectoriser give different matrices")


def timed(name: str, call: Callable[[], object]) -> object:
    seconds = []
    for _ in range(3):
        start, result = time.perf_counter(), call()
        seconds.append(time.perf_counter() - start)
    print(f"  {name:<34}{min(seconds):9.2f} s", flush=True)
    return result


def main() -> None:
    commands(lines := corpus("latin", 200))
    functions(lines)


if __name__ == "__main__":
    main()
