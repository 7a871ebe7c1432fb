"""Every command and flag, each described once. Defaults and checks stand in the library."""

from typing import Any, NamedTuple


class Flag(NamedTuple):
    names: tuple[str, ...]
    settings: dict[str, Any]


class Command(NamedTuple):
    summary: str
    own: list[Flag]
    groups: tuple[str, ...]


def flag(usage: str, help: str, **settings: Any) -> Flag:
    """`usage` is the flag's names and then, unless it is a switch, what its value is called."""
    *names, last = usage.split()
    if last.startswith("-"):
        return Flag((*names, last), {"action": "store_true", "default": None, "help": help})
    return Flag(tuple(names), {"metavar": last, "help": help, **settings})


def operand(name: str, metavar: str, help: str, nargs: str | None = None) -> Flag:
    return Flag((name,), {"metavar": metavar, "help": help, "nargs": nargs})


def number_or_all(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


GROUPS = {
    "reading": [
        flag("--format NAME", "jsonl, or text for a document per file (default: by suffix)"),
        flag("--encoding NAME", "the encoding of the files (default: utf-8)"),
        flag(
            "--text-field PATH",
            "a field of text, such as review.body; repeatable (default: text)",
            action="append",
        ),
        flag("--label-field PATH", "the field that holds the label or a list of labels (default: label)"),
        flag("--skip-bad N", "skip up to N bad records (default: 0)", type=int),
        flag("--limit N", "read only the first N records", type=int),
    ],
    "running": [
        flag("--engine NAME", "where the job runs (default: local)"),
        flag("--workers N", "how many cores to use (default: all)", type=int),
        flag("--overwrite", "replace a table that exists"),
        flag("--quiet", "show no progress and no summary"),
    ],
}

INPUTS = operand("inputs", "INPUT", "files, folders, globs, NAME=PATH, or - for standard input", "+")
RESULT_FILE = flag("-o --output FILE", "write to a .tsv, .csv, .jsonl or .parquet file")
MEASURE = flag("--measure NAME", "chi2 (default), mi, ig, pmi, df, cf, g2, log-odds or bns")

COMMANDS = {
    "score": Command(
        "Rank the terms of each class, from a corpus or a count table.",
        [
            INPUTS,
            MEASURE,
            flag("--top K|all", "terms per class, or all that it has (default: 20)", type=number_or_all),
            flag("--direction NAME", "positive (default), negative or both"),
            flag("--min-df N", "leave out terms that are in fewer documents (default: 1)", type=int),
            RESULT_FILE,
        ],
        ("reading", "running"),
    ),
    "count": Command(
        "Count a corpus once, into a table that can be scored many times.",
        [INPUTS, flag("-o --output TABLE", "the folder to write", required=True)],
        ("reading", "running"),
    ),
}
