"""The same 200 MB of documents in each format and under each analysis, beside plain JSON Lines."""

import os
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import corpus
from benchmarks.formats import converted
from benchmarks.harness import TERMSIFT, Run, median_runs, require_same_scores

PATTERN = r"[#@]?\w+(?:'\w+)?"


class Input(NamedTuple):
    suffix: str | None  # of the format
    options: tuple[str, ...] = ()
    bound: float | None = None  # on its time over that of JSON Lines
    same_terms: bool = True


INPUTS = {
    "JSON Lines": Input(None),
    "WET, gzipped, --label-from host": Input("wet.gz", ("--label-from", "host"), 3),
    "WARC of HTML pages, gzipped": Input("warc.gz", ("--label-from", "host"), 7),
    "A file for each document": Input("files", (), 6),
    "fastText": Input("fasttext", (), 1.5),
    "Plain lines": Input("lines", ("--format", "lines", "--label-from", "file"), 1.5),
    "XML": Input("xml", ("--record", "doc"), 4),
    "A JSON array": Input("json", (), 2),
    "--where 'id>100'": Input("ids.jsonl", ("--where", "id>100"), 1.4),
    "--stem english": Input(None, ("--stem", "english"), 1.7, False),
    f"--token-pattern {PATTERN}": Input(None, ("--token-pattern", PATTERN), 6, False),
    "CSV": Input("csv"),
    "Parquet": Input("parquet"),
    "The files in a tar.gz": Input("tar.gz"),
    "The files in a zip": Input("zip"),
    "--strip html": Input(None, ("--strip", "html"), None, False),
    "--strip urls": Input(None, ("--strip", "urls"), None, False),
    "--strip email": Input(None, ("--strip", "email"), None, False),
    "--tokens social": Input(None, ("--tokens", "social"), None, False),
    "--fold-accents": Input(None, ("--fold-accents",), None, False),
}


def timed(lines: Path) -> dict[str, Run]:
    commands = {
        name: [*TERMSIFT, "score", converted(lines, each.suffix) if each.suffix else lines, *each.options]
        for name, each in INPUTS.items()
    }
    runs = median_runs(commands, 3)
    require_same_scores({name: run for name, run in runs.items() if INPUTS[name].same_terms})
    # A pattern that RE2 cannot run goes to the regex module, which is the oracle for the one that it can.
    plain = [*TERMSIFT, "score", lines, "--limit", 10_000, "--token-pattern"]
    require_same_scores(median_runs({"RE2": [*plain, PATTERN], "regex": [*plain, f"(?=.){PATTERN}"]}, 1))
    return runs


def main() -> None:
    kinds = ["latin", "english", "headlines"] if "TERMSIFT_SHARED" in os.environ else ["latin"]
    columns = [timed(corpus(kind, 200)) for kind in kinds]
    print(
        f"\n{'200 MB, as multiples of JSON Lines':<42}{''.join(f'{kind:>11}' for kind in kinds)}{'at most':>11}"
    )
    print(
        f"  {'JSON Lines, in seconds':<40}"
        + "".join(f"{runs['JSON Lines'].seconds:11.2f}" for runs in columns)
    )
    for name, each in list(INPUTS.items())[1:]:
        ratios = [runs[name].seconds / runs["JSON Lines"].seconds for runs in columns]
        missed = "  missed" if each.bound and max(ratios) > each.bound else ""
        print(f"  {name:<40}{''.join(f'{ratio:11.2f}' for ratio in ratios)}{each.bound or '':>11}{missed}")


if __name__ == "__main__":
    main()
