"""A concordance beside ClickHouse's, and questions to a saved table beside a recount."""

from collections import Counter

from benchmarks.corpora import corpus
from benchmarks.harness import CACHE, TERMSIFT, measure, median_runs, peer, report, require_same_scores


def concordances() -> None:
    lines = corpus("english", 500)
    for word in ("encryption", "people", "the"):
        commands = {
            "termsift": [*TERMSIFT, "context", lines, "--terms", word],
            "ClickHouse": [*peer("context_clickhouse"), lines, word],
            "termsift score": [*TERMSIFT, "score", lines],
        }
        runs = median_runs(commands, 3)
        ours, theirs = (
            Counter(line.split("\t")[column] for line in runs[name].output.split("\n")[1:-1])
            for name, column in (("termsift", 1), ("ClickHouse", 0))
        )
        if ours != theirs:
            raise SystemExit(f"the occurrences of {word} differ: {ours - theirs} and {theirs - ours}")
        report(f"context of {word!r} in 500 MB of English: {runs['termsift'].errors.strip()}", runs)


def regrouping() -> None:
    lines, table, rules = corpus("latin", 1000), CACHE / "table", ["--regroup", "low=*[0-4]"]
    measure([*TERMSIFT, "count", lines, "-o", table, "--overwrite"])
    runs = median_runs(
        {"the table": [*TERMSIFT, "score", table, *rules], "a recount": [*TERMSIFT, "score", lines, *rules]},
        3,
    )
    require_same_scores(runs)
    report("--regroup on 1 GB", runs | median_runs({"the table as it is": [*TERMSIFT, "score", table]}, 3))


if __name__ == "__main__":
    concordances()
    regrouping()
