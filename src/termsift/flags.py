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
        return Flag((*names, last), {"action": "store_true", "default": None, "help": help, **settings})
    return Flag(tuple(names), {"metavar": last, "help": help, **settings})


def operand(name: str, metavar: str, help: str, nargs: str | None = None) -> Flag:
    return Flag((name,), {"metavar": metavar, "help": help, "nargs": nargs})


def number_or_all(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


COMBINE = flag("--combine MODE", "where partial sums are made: mapper (default), combiner or none")
CONF = flag("--conf KEY=VALUE", "a setting of the cluster; repeatable", action="append")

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
    "links": [
        flag("--format NAME", "edges, adjacency or parquet (default: by suffix, or edges)"),
        flag("--encoding NAME", "the encoding of the files (default: utf-8)"),
        flag("--source-field FIELD", "the column of a link's source, by name or number"),
        flag("--target-field FIELD", "the column of a link's target"),
        flag("--weight-field FIELD", "the column of a link's weight (default: links weigh alike)"),
        flag("--delimiter CHARACTER", "what parts the fields: a character, tab or space (default: found)"),
        flag("--comment CHARACTER", "what starts a comment line, or '' for nothing (default: #)"),
        flag("--header", "the first row names the columns (default: found)"),
        flag("--no-header", "the first row is a link", action="store_false", dest="header"),
    ],
    "running": [
        flag("--engine NAME", "local (default), sim, hadoop or spark"),
        flag("--workers N", "how many cores to use (default: all)", type=int),
        flag("--memory SIZE", "what a cluster task may count in before it flushes (default: 512MB)"),
        flag("--temp-dir FOLDER", "where to keep temporary files"),
        flag("--overwrite", "replace a table that exists"),
        flag("--quiet", "show no progress and no summary"),
    ],
    "clusters": [
        COMBINE,
        CONF,
        flag("--master URL", "the Spark master, such as yarn (default: as Spark's settings say)"),
        flag("--no-ship", "the nodes' Python has termsift installed, so send them nothing"),
    ],
}

INPUTS = operand("inputs", "INPUT", "files, folders, globs, NAME=PATH, or - for standard input", "+")
RESULT_FILE = flag(
    "-o --output FILE", "write to a .tsv, .csv, .jsonl or .parquet file; FILE/ is a folder of parts"
)
MEASURE = flag("--measure NAME", "chi2 (default), mi, ig, pmi, df, cf, g2, log-odds or bns")
QUESTION = [
    MEASURE,
    flag("--top K|all", "terms per class, or all that it has (default: 20)", type=number_or_all),
    flag("--direction NAME", "positive (default), negative or both"),
    flag("--min-df N", "leave out terms that are in fewer documents (default: 1)", type=int),
]

COMMANDS = {
    "score": Command(
        "Rank the terms of each class, from a corpus or a count table.",
        [
            INPUTS,
            *QUESTION,
            RESULT_FILE,
        ],
        ("reading", "running", "clusters"),
    ),
    "count": Command(
        "Count a corpus once, into a table that can be scored many times.",
        [INPUTS, flag("-o --output TABLE", "the folder to write", required=True)],
        ("reading", "running", "clusters"),
    ),
    "pagerank": Command(
        "Rank the nodes of a graph, to a stated error bound.",
        [
            operand("edges", "EDGES", "files, folders, globs, or - for standard input", "+"),
            flag("--damping D", "the chance of following a link (default: 0.85)", type=float),
            flag("--tolerance T", "the largest L1 distance to the true ranks (default: 1e-8)", type=float),
            flag("--iterations K", "take exactly K power steps from 1/n instead", type=int),
            flag("--top K", "show only the best K nodes", type=number_or_all),
            flag("--nodes FILE", "more nodes, one to a line, each perhaps with a display name"),
            flag("--teleport NODE|FILE", "jump only to this node, or to a file's nodes by their weights"),
            flag("--checkpoint FOLDER", "on Spark, save progress here and resume from it"),
            RESULT_FILE,
        ],
        ("links", "running", "clusters"),
    ),
    "simulate": Command(
        "Run any mrjob job as Hadoop would, without Java. The job's own options follow --.",
        [
            operand("job", "JOB.py", "the file that defines the job"),
            operand("inputs", "INPUT", "files, folders, globs, or - for standard input", "+"),
            flag("-o --output FOLDER", "keep the part files in this new folder"),
            flag("--reducers N", "how many reducers (default: the job's own number, or 1)", type=int),
            flag("--trace", "show the records at each stage"),
            flag("--check", "rerun under varied conditions, and show where the answers differ"),
            flag("--runs N", "how many conditions --check tries (default: 8)", type=int),
            flag("--seed N", "run under the conditions that --check names by this seed", type=int),
            CONF,
            flag("--quiet", "show no report"),
        ],
        (),
    ),
    "pack": Command(
        "Pack termsift and its libraries for nodes that have only a bare Python.",
        [flag("-o --output FILE.zip", "the archive to write", required=True)],
        (),
    ),
}
