"""Every command and flag, each described once. Defaults and checks stand in the library."""

import argparse
from typing import Any, NamedTuple


class Once(argparse.Action):
    """Refuses a second, different value, which would silently replace the first."""

    def __call__(self, parser: Any, given: argparse.Namespace, value: Any, name: str | None = None) -> None:
        value = self.const if self.nargs == 0 else value
        if getattr(given, self.dest, None) not in (None, value):
            problem = "contradicts an earlier option" if self.nargs == 0 else "takes one value; give it once"
            parser.error(f"{name} {problem}")
        setattr(given, self.dest, value)


class Flag(NamedTuple):
    names: tuple[str, ...]
    settings: dict[str, Any]

    @property
    def option(self) -> str:
        """Its name in Python."""
        return str(self.settings.get("dest", self.names[-1].lstrip("-").replace("-", "_")))


class Command(NamedTuple):
    summary: str
    own: list[Flag]
    groups: tuple[str, ...]


def flag(usage: str, help: str, **settings: Any) -> Flag:
    """`usage` is the flag's names and then, unless it is a switch, what its value is called."""
    *names, last = usage.split()
    if last.startswith("-"):
        return Flag((*names, last), {"action": Once, "nargs": 0, "const": True, "help": help, **settings})
    return Flag(tuple(names), {"action": Once, "metavar": last, "help": help, **settings})


def operand(name: str, metavar: str, help: str, nargs: str | None = None) -> Flag:
    return Flag((name,), {"metavar": metavar, "help": help, "nargs": nargs})


def several(usage: str, help: str) -> Flag:
    """It takes a list with commas, and may be repeated."""
    return flag(usage, help, action="append")


def count_or_share(text: str) -> float:
    return int(text) if text.isdecimal() else float(f"{text[:-1]}e-2" if text.endswith("%") else text)


def list_name(text: str) -> str:
    from termsift.analysis.stop_lists import ListName

    return ListName(text)


def number_or_all(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


COMBINE = flag("--combine MODE", "where partial sums are made: mapper (default), combiner or none")
CONF = flag("--conf KEY=VALUE", "a setting of the cluster; repeatable", action="append")

GROUPS = {
    "reading": [
        flag(
            "--format NAME",
            "jsonl, json, csv, tsv, parquet, fasttext, lines, xml, warc or text (default: by suffix)",
        ),
        flag("--encoding NAME", "the encoding of the files (default: utf-8)"),
        flag(
            "--text-field PATH",
            "a field of text, such as review.body; repeatable (default: text)",
            action="append",
        ),
        flag("--label-field PATH", "the field that holds the label or a list of labels (default: label)"),
        flag(
            "--label-from PLACE", "field (default), file, folder, or host: that of the URL in the label field"
        ),
        flag("--label-separator TEXT", "split a label into several at this text"),
        flag("--label-pattern REGEX", "keep the match in each label, or its first group"),
        flag(
            "--label-bins BINS", "put numbers or dates in bins: cuts such as 2.5,3.5, or bad=1..2,good=4..5"
        ),
        flag("--many-classes", "allow labels that are nearly all distinct"),
        flag(
            "--where CONDITION", "keep only records such as lang=en or stars>=4; repeatable", action="append"
        ),
        flag("--min-tokens N", "leave out documents with fewer words", type=int),
        flag(
            "--delimiter CHARACTER",
            "what parts the fields of CSV: a character, tab or space (default: found)",
        ),
        flag("--quote CHARACTER", "what quotes the fields of CSV, or none (default: found)"),
        flag("--no-header", "CSV has no header, and its columns are numbered from 1"),
        flag(
            "--skip-lines N", "pass over the first N lines, such as a title above the header of CSV", type=int
        ),
        flag(
            "--record ELEMENT",
            "the element of XML, or the list within JSON or a table, whose items are documents",
        ),
        flag("--skip-bad N", "skip up to N bad records (default: 0)", type=int),
        flag("--limit N", "read only the first N records", type=int),
    ],
    "analysing": [
        flag("--stop-words LANGUAGE|FILE", "drop these words; repeatable", action="append", type=list_name),
        flag("--stem LANGUAGE", "reduce words to their Snowball stems"),
        flag("--min-length N", "drop words of fewer characters", type=int),
        flag("--token-pattern REGEX", "what a word is, in any letter case"),
        flag("--ngrams N|M-N", "terms of 1 to N words, or of M to N (default: 1)"),
        flag("--by-field", "keep a term in one text field apart from the same term in another"),
    ],
    "links": [
        flag("--format NAME", "edges, adjacency or parquet (default: by suffix, or edges)"),
        flag("--encoding NAME", "the encoding of the files (default: utf-8)"),
        flag("--source-field FIELD", "the column of a link's source, by name or number"),
        flag("--target-field FIELD", "the column of a link's target"),
        flag("--weight-field FIELD", "the column of a link's weight, or none (default: one named weight)"),
        flag("--delimiter CHARACTER", "what parts the fields: a character, tab or space (default: found)"),
        flag(
            "--comment CHARACTER", "what starts a comment line, or '' (default: #, unless ids start with it)"
        ),
        flag("--header", "the first row names the columns (default: found)"),
        flag("--no-header", "the first row is a link", const=False, dest="header"),
        flag("--undirected", "each link counts both ways (default: as the file declares, or else directed)"),
        flag("--directed", "each link counts one way, whatever the file declares"),
    ],
    "running": [
        flag("--engine NAME", "local (default), sim, hadoop or spark"),
        flag("--workers N", "how many cores to use (default: all)", type=int),
        flag(
            "--memory SIZE", "the budget of the run (default: half the machine), or of a cluster task (512MB)"
        ),
        flag("--temp-dir FOLDER", "where to keep temporary files"),
        flag("--config FILE.toml", "take options from this file; flags win"),
        flag("--overwrite", "replace a table, a model, or a file that is not this command's result"),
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
TABLE_FOLDER = flag("-o --output TABLE", "the folder to write")
FREQUENCIES = [
    flag("--min-df N|SHARE", "leave out terms in fewer documents, such as 5 or 0.1%%", type=count_or_share),
    flag("--max-df N|SHARE", "leave out terms in more documents, such as 5000 or 0.5", type=count_or_share),
]
ACROSS = flag("--across NAME", "how classes share the vocabulary: max (default), avg, round-robin or joint")
PER_CLASS = flag("--per-class", "give each class its own --top terms")
COST = flag("--cost FP,FN", "the costs of a false positive and of a false negative")
MODELS = "multinomial-nb, bernoulli-nb, centroid, rocchio, knn, llsf, perceptron or svm"
METHODS = "svd, cluster, forward or backward"
REDUCING = [
    flag(
        "--shortlist N", "reduce only the best N terms by --measure (default: all; stepwise, 1000)", type=int
    ),
    flag("--time-limit SECONDS", "how long stepwise selection may take (default: 60)", type=float),
]
QUESTION = [
    MEASURE,
    flag("--top K|all", "terms per class, or all that it has (default: 20)", type=number_or_all),
    flag("--direction NAME", "positive (default), negative or both"),
    *FREQUENCIES,
    flag("--class NAME", "show only this class; repeatable", action="append", dest="classes"),
    flag("--terms A,B", "show only these terms, in both directions; repeatable", action="append"),
    flag(
        "--against CLASS",
        "set each class against this one, not against all the rest; repeatable",
        action="append",
    ),
    flag("--unit NAME", "what the 2x2 tables count: documents (default) or occurrences"),
    flag("--stats", "add rates, the log odds ratio with its interval, and log10 p"),
]

COMMANDS = {
    "score": Command(
        "Rank the terms of each class, from a corpus or a count table.",
        [
            INPUTS,
            *QUESTION,
            RESULT_FILE,
        ],
        ("reading", "analysing", "running", "clusters"),
    ),
    "count": Command(
        "Count a corpus once, into a table that can be scored many times.",
        [
            INPUTS,
            TABLE_FOLDER,
            flag("--shard I/N", "count only share I of N of the files"),
            flag("--parts FOLDER", "keep finished parts here, and count only the files that they lack"),
        ],
        ("reading", "analysing", "running", "clusters"),
    ),
    "merge": Command(
        "Add up count tables, and subtract others.",
        [
            operand("tables", "TABLE", "count tables, or globs of them", "+"),
            flag("--minus TABLE", "subtract this table; repeatable", action="append"),
            flag("--allow-overlap", "merge even if the tables seem to hold the same documents"),
            TABLE_FOLDER,
        ],
        ("running",),
    ),
    "select": Command(
        "Choose one vocabulary for all classes, from a corpus or a count table.",
        [
            INPUTS,
            flag("--top K", "the size of the vocabulary", type=int),
            MEASURE,
            ACROSS,
            *FREQUENCIES,
            RESULT_FILE,
        ],
        ("reading", "analysing", "running", "clusters"),
    ),
    "reduce": Command(
        "Reduce the terms to a few latent dimensions, clusters, or terms that work well together.",
        [
            INPUTS,
            flag("--method NAME", METHODS),
            flag("--top K", "how many dimensions, clusters or terms (default: 100)", type=int),
            *REDUCING,
            MEASURE,
            ACROSS,
            *FREQUENCIES,
            RESULT_FILE,
        ],
        ("reading", "analysing", "running", "clusters"),
    ),
    "matrix": Command(
        "Write the sparse document-term matrix of a vocabulary.",
        [
            INPUTS,
            flag("--vocabulary FILE", "a result of select, or a term to a line"),
            flag("--reduction FILE.parquet", "a result of reduce, whose features are then the columns"),
            flag(
                "-o --output FILE", "a .npz, .svmlight or .libsvm file (default: svmlight on standard output)"
            ),
        ],
        ("reading", "analysing", "running"),
    ),
    "train": Command(
        "Train a classifier on selected terms. A linear one shows its heaviest terms.",
        [
            INPUTS,
            flag("--model NAME", f"{MODELS} (default: svm)"),
            flag("--top K", "the size of the vocabulary (default: every term)", type=int),
            MEASURE,
            ACROSS,
            PER_CLASS,
            *FREQUENCIES,
            flag("--reduce NAME", f"train on --top features (default: 100) made by {METHODS}"),
            *REDUCING,
            flag("--weighting NAME", "ltc (default), counts or binary; Naive Bayes has its own"),
            flag("--neighbours K", "how many vote in knn (default: 30)", type=int),
            COST,
            flag("-o --output MODEL", "the file to write"),
        ],
        ("reading", "analysing", "running", "clusters"),
    ),
    "predict": Command(
        "Classify documents with a model.",
        [
            operand("model", "MODEL", "a file that train wrote"),
            INPUTS,
            flag("--id-field PATH", "the field that names a document (default: its number)"),
            flag("--ranked K", "give each document's best K classes, not the chosen ones", type=int),
            RESULT_FILE,
        ],
        ("reading", "running", "clusters"),
    ),
    "evaluate": Command(
        "Measure a model on labelled documents, or one column of labels against another.",
        [
            operand(
                "inputs", "MODEL INPUT", "a model, unless --predicted-field, and then the documents", "+"
            ),
            flag("--predicted-field PATH", "judge this field against the label, without a model"),
            flag("--by PATH", "also give the figures for each value of this field"),
            flag("--by-pattern REGEX", "keep only this part of the --by field, such as a date's month"),
            flag("--at K", "the K of precision and recall at K (default: 5)", type=int),
            COST,
            flag("--json", "print one JSON object"),
        ],
        ("reading", "running"),
    ),
    "sweep": Command(
        "Try measures, numbers of terms and models, and compare them on held-out documents.",
        [
            operand("train", "TRAIN", "the documents to select and train on"),
            operand("test", "TEST", "the documents to measure on"),
            several("--model A,B", f"{MODELS} (default: multinomial-nb; with --reduce, svm)"),
            several("--reduce A,B", f"none (default), {METHODS}"),
            several("--measure A,B", "the measures (default: chi2,mi,df; with --reduce, chi2)"),
            several(
                "--top K,L",
                "the numbers of features (default: 100 to 10000 and all; with --reduce, 10 to 300 and all)",
            ),
            several("--share S,T", "shares of the training data, for a learning curve (default: 1)"),
            flag("--metric NAME", "micro_f1 (default), macro_f1, accuracy or precision_11pt"),
            *REDUCING,
            ACROSS,
            PER_CLASS,
            *FREQUENCIES,
            RESULT_FILE,
            flag("--plot FILE", "draw the metric in a .png, .svg or .pdf file"),
        ],
        ("reading", "analysing", "running"),
    ),
    "report": Command(
        "Write one HTML page to explore each class's terms, from a corpus or a count table.",
        [
            INPUTS,
            flag("-o --output FILE.html", "the page to write"),
            flag(
                "--top K",
                "terms per class, measure and direction (default: up to 50, within 10 MB)",
                type=int,
            ),
            flag("--measure NAME", "the measure that the page opens with (default: chi2)"),
            *FREQUENCIES,
            flag("--passages N", "excerpts of the corpus per term, or 0 for none (default: 3)", type=int),
            flag("--evaluation FILE", "add what `termsift evaluate --json` printed"),
            flag("--sweep FILE", "add the curves of a result of `termsift sweep`"),
            flag("--title TEXT", "the page's heading (default: the name of the input)"),
        ],
        ("reading", "analysing", "running", "clusters"),
    ),
    "pagerank": Command(
        "Rank the nodes of a graph, to a stated error bound.",
        [
            operand("edges", "EDGES", "files, folders, globs, or - for standard input", "+"),
            flag("--damping D", "the chance of following a link (default: 0.85)", type=float),
            flag("--tolerance T", "the largest L1 distance to the true ranks (default: 1e-8)", type=float),
            flag("--iterations K", "take exactly K power steps from 1/n instead", type=int),
            flag("--top K", "show only the best K nodes", type=number_or_all),
            flag(
                "--nodes FILE",
                "more nodes, one to a line, each perhaps with a display name; repeatable",
                action="append",
            ),
            flag(
                "--teleport NODE|FILE",
                "jump only to this node, or to a file's nodes by their weights; repeatable",
                action="append",
            ),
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
