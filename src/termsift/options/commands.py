"""Every command, with its operands, its output and its options."""

from collections.abc import Mapping
from typing import NamedTuple

from termsift.options import own
from termsift.options.declaring import Option, PathLike, options_of


class Operand(NamedTuple):
    name: str
    metavar: str
    help: str
    several: bool = False
    optional: bool = False


class Command(NamedTuple):
    summary: str
    operands: list[Operand]
    output: tuple[str, str] | None  # its metavar and help
    declaration: type

    @property
    def options(self) -> Mapping[str, Option]:
        if self.output is None:
            return options_of(self.declaration)
        return {
            **options_of(self.declaration),
            "output": Option(*self.output, name="output", type=PathLike | None),
        }


INPUTS = Operand(
    "inputs", "INPUT", "files, folders, globs, URIs, NAME=PATH, or - for standard input", several=True
)
FILES = "files, folders, globs, or - for standard input"
ROWS = ("FILE", "write to a .tsv, .csv, .jsonl or .parquet file; FILE/ is a folder of parts")
TABLE = ("TABLE", "the folder to write")

COMMANDS = {
    "score": Command(
        "Rank the terms of each class, from a corpus or a count table.", [INPUTS], ROWS, own.ScoreOptions
    ),
    "trend": Command(
        "Rank the terms that rise and fall over time, where the labels are dates or numbers.",
        [INPUTS],
        ROWS,
        own.TrendOptions,
    ),
    "context": Command(
        "Show each occurrence of some terms, with the words around it.", [INPUTS], ROWS, own.ContextOptions
    ),
    "count": Command(
        "Count a corpus once, into a table that can be scored many times.", [INPUTS], TABLE, own.CountOptions
    ),
    "merge": Command(
        "Add up count tables, and subtract others.",
        [Operand("tables", "TABLE", "count tables, or globs of them", several=True)],
        TABLE,
        own.MergeOptions,
    ),
    "select": Command(
        "Choose one vocabulary for all classes, from a corpus or a count table.",
        [INPUTS],
        ROWS,
        own.SelectOptions,
    ),
    "reduce": Command(
        "Reduce the terms to a few latent dimensions, clusters, or terms that work well together.",
        [INPUTS],
        ROWS,
        own.ReduceOptions,
    ),
    "matrix": Command(
        "Write the sparse document-term matrix of a vocabulary.",
        [INPUTS],
        ("FILE", "a .npz, .svmlight or .libsvm file"),
        own.MatrixOptions,
    ),
    "train": Command(
        "Train a classifier on selected terms. A linear one shows its heaviest terms.",
        [INPUTS],
        ("MODEL", "the file to write"),
        own.TrainOptions,
    ),
    "predict": Command(
        "Classify documents with a model.",
        [Operand("model", "MODEL", "a file that train wrote"), INPUTS],
        ROWS,
        own.PredictOptions,
    ),
    "evaluate": Command(
        "Measure a model on labelled documents, or one column of labels against another.",
        [
            Operand(
                "inputs",
                "MODEL INPUT",
                "a model, unless --predicted-field, and then the documents",
                several=True,
            )
        ],
        None,
        own.EvaluateOptions,
    ),
    "sweep": Command(
        "Try measures, numbers of terms and models, and compare them on held-out documents.",
        [
            Operand("train", "TRAIN", "the documents to select and train on"),
            Operand("test", "TEST", "the documents to measure on, unless --folds", optional=True),
        ],
        ROWS,
        own.SweepOptions,
    ),
    "report": Command(
        "Write one HTML page to explore each class's terms, from a corpus or a count table.",
        [INPUTS],
        ("FILE.html", "the page to write"),
        own.ReportOptions,
    ),
    "pagerank": Command(
        "Rank the nodes of a graph, to a stated error bound.",
        [Operand("edges", "EDGES", FILES, several=True)],
        ROWS,
        own.PageRankOptions,
    ),
    "simulate": Command(
        "Run any mrjob job as Hadoop would, without Java. The job's own options follow --.",
        [
            Operand(
                "job", "JOB.py", "the file that defines the job, or a module such as termsift.jobs.chi_square"
            ),
            Operand("inputs", "INPUT", FILES, several=True),
        ],
        ("FOLDER", "keep the part files in this new folder"),
        own.SimulateOptions,
    ),
    "pack": Command(
        "Pack termsift and its libraries for nodes that have only a bare Python.",
        [],
        ("FILE.zip", "the archive to write"),
        own.PackOptions,
    ),
}


def commands_with(option: str) -> list[str]:
    return [name for name, command in COMMANDS.items() if option in command.options]
