"""The options that several commands have."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, TypedDict

from termsift.options.choices import (
    Across,
    Combine,
    Dedupe,
    EngineName,
    Format,
    GraphFormat,
    LabelSource,
    MeasureName,
    Node,
    Tokens,
)
from termsift.options.declaring import ListName, Option, PathLike, count_or_share, require_count_or_share

Encoding = Annotated[str, Option("NAME", "the encoding of the files", "utf-8")]
Delimiter = Annotated[
    str | None, Option("CHARACTER", "what parts the fields: a character, tab or space (default: found)")
]
Conf = Annotated[
    Mapping[str, object] | Sequence[str] | str,
    Option("KEY=VALUE", "a setting of the cluster", repeatable=True, engines=("sim", "hadoop", "spark")),
]
Regroup = Annotated[
    Mapping[Any, Any] | Sequence[str] | str | None,
    Option("NEW=GLOB", "join the classes that match into one, as in 'science=sci.*'", repeatable=True),
]
Quiet = Annotated[bool, Option("", "show no progress and no summary")]


class ReadingOptions(TypedDict, total=False):
    format: Annotated[Format | None, Option("NAME", "the format of the files, if their suffix does not tell")]
    encoding: Encoding
    text_field: Annotated[
        str | int | Sequence[str | int],
        Option("PATH", "a field of text, such as review.body", "text", repeatable=True),
    ]
    label_field: Annotated[
        str | int | None,
        Option("PATH", "the field that holds the label or a list of labels (default: label)"),
    ]
    label_from: Annotated[
        LabelSource,
        Option("PLACE", "where labels come from; a host is that of the URL in the field", "field"),
    ]
    labels: Annotated[
        Any, Option("FILE", "take labels from this table, by --id-field or by the result of --label-from")
    ]
    id_field: Annotated[
        str | int | None,
        Option("PATH", "the field that names a document (default: id, but its place for predict)"),
    ]
    label_separator: Annotated[str | None, Option("TEXT", "split a label into several at this text")]
    label_pattern: Annotated[str | None, Option("REGEX", "keep the match in each label, or its first group")]
    label_bins: Annotated[
        str | float | Sequence[float | str] | None,
        Option("BINS", "put numbers or dates in bins: cuts such as 2.5,3.5, or bad=1..2,good=4..5"),
    ]
    regroup: Regroup
    many_classes: Annotated[bool, Option("", "allow labels that are nearly all distinct")]
    where: Annotated[
        str | Sequence[str] | None,
        Option("CONDITION", "keep only records such as lang=en or stars>=4", repeatable=True),
    ]
    min_tokens: Annotated[int, Option("N", "leave out documents with fewer words", 0, least=0)]
    dedupe: Annotated[
        Dedupe | None, Option("WHAT", "count copies once; passages also leaves out text that recurs")
    ]
    group: Annotated[
        str | int | None,
        Option("PATH", "count the records that share their labels and this field as one document"),
    ]
    delimiter: Delimiter
    quote: Annotated[
        str | None, Option("CHARACTER", "what quotes the fields of CSV, or none (default: found)")
    ]
    no_header: Annotated[bool, Option("", "CSV has no header, and its columns are numbered from 1")]
    skip_lines: Annotated[int, Option("N", "pass over the first N lines, such as a title", 0, least=0)]
    record: Annotated[
        str | None,
        Option(
            "PATH", "the element of XML, list in JSON or a table, or Excel sheet that holds the documents"
        ),
    ]
    skip_bad: Annotated[int, Option("N", "skip up to N bad records", 0, least=0)]
    limit: Annotated[int | None, Option("N", "read only the first N records", least=1)]


class AnalysingOptions(TypedDict, total=False):
    stop_words: Annotated[
        PathLike | Iterable[PathLike | Iterable[str]] | None,
        Option("LANGUAGE|FILE", "drop these words", repeatable=True, parse=ListName),
    ]
    stem: Annotated[str | None, Option("LANGUAGE", "reduce words to their Snowball stems")]
    min_length: Annotated[int, Option("N", "drop words of fewer characters", 1, least=1)]
    strip: Annotated[
        str | Sequence[str] | None,
        Option(
            "WHAT",
            "first take out html, urls, email (headers, quotes, marked signatures) or a pattern",
            repeatable=True,
        ),
    ]
    tokens: Annotated[
        Tokens, Option("NAME", "social also keeps #tags, @names, emoji and apostrophes", "words")
    ]
    fold_accents: Annotated[bool, Option("", "drop accents, and the vowel signs of Arabic and Hebrew")]
    token_pattern: Annotated[str | None, Option("REGEX", "what a word is, in any letter case")]
    ngrams: Annotated[int | str | tuple[int, int], Option("N|M-N", "terms of 1 to N words, or of M to N", 1)]
    phrases: Annotated[
        bool, Option("", "terms of 1 to 5 words within a sentence, with no function word at either end")
    ]
    by_field: Annotated[bool, Option("", "keep a term in one text field apart from the same term in another")]


class LinkOptions(TypedDict, total=False):
    format: Annotated[
        GraphFormat | None, Option("NAME", "the format of the files, if their suffix does not tell")
    ]
    encoding: Encoding
    source_field: Annotated[
        str | int | None, Option("FIELD", "the column of a link's source, by name or number")
    ]
    target_field: Annotated[str | int | None, Option("FIELD", "the column of a link's target")]
    weight_field: Annotated[
        str | int | None,
        Option("FIELD", "the column of a link's weight, or none (default: one named weight)"),
    ]
    delimiter: Delimiter
    comment: Annotated[
        str | None,
        Option(
            "CHARACTER",
            "what starts a comment line, or '' for nothing (default: #, unless ids start with it)",
        ),
    ]
    header: Annotated[
        bool | None,
        Option("", "the first row names the columns (default: found)", opposite="the first row is a link"),
    ]
    undirected: Annotated[
        bool | None,
        Option("", "each link counts both ways (default: as the file declares, or else directed)"),
    ]
    directed: Annotated[bool | None, Option("", "each link counts one way, whatever the file declares")]
    by: Annotated[Node | None, Option("NODE", "what the nodes of a crawl in WARC or WAT are (default: page)")]


class RunningOptions(TypedDict, total=False):
    engine: Annotated[EngineName, Option("NAME", "where the work is done", "local")]
    workers: Annotated[int | None, Option("N", "how many cores to use (default: all)", least=1)]
    memory: Annotated[
        int | str | None,
        Option("SIZE", "the budget of the run (default: half the machine), or of a cluster task (512MB)"),
    ]
    temp_dir: Annotated[PathLike | None, Option("FOLDER", "where to keep temporary files")]
    config: Annotated[
        PathLike | None, Option("FILE.toml", "take options from this file; those given directly win")
    ]
    overwrite: Annotated[
        bool, Option("", "replace a table, a model, or a file that is not this command's result")
    ]
    quiet: Quiet
    summary: Annotated[PathLike | None, Option("FILE.json", "write the run's figures and its outcome there")]


class ListOptions(TypedDict, total=False):
    files_from: Annotated[PathLike | None, Option("FILE", "take more inputs from this list, one to a line")]
    prefix: Annotated[str | None, Option("URI", "put this before each line of --files-from")]


class PlanningOptions(TypedDict, total=False):
    dry_run: Annotated[
        bool,
        Option("", "print the files, tasks, buckets and expected shuffle, and run nothing", only_in="shell"),
    ]


class ClusterOptions(TypedDict, total=False):
    task_size: Annotated[
        int | str | None,
        Option(
            "SIZE",
            "the input of one task (default: 512MB, and more for a large input)",
            engines=("sim", "hadoop", "spark"),
        ),
    ]
    combine: Annotated[
        Combine, Option("MODE", "where partial sums are made", "mapper", engines=("sim", "hadoop"))
    ]
    conf: Conf
    master: Annotated[
        str | None,
        Option(
            "URL", "the Spark master, such as yarn (default: as Spark's settings say)", engines=("spark",)
        ),
    ]
    no_ship: Annotated[
        bool,
        Option(
            "", "the nodes' Python has termsift installed, so send them nothing", engines=("hadoop", "spark")
        ),
    ]


class CorpusOptions(ReadingOptions, AnalysingOptions, RunningOptions, total=False):
    """Those of every command that finds the terms of a corpus."""


class FrequencyOptions(TypedDict, total=False):
    min_df: Annotated[
        float,
        Option(
            "N|SHARE",
            "leave out terms in fewer documents, such as 5 or 0.1%",
            1,
            parse=count_or_share,
            require=require_count_or_share,
        ),
    ]
    max_df: Annotated[
        float | None,
        Option(
            "N|SHARE",
            "leave out terms in more documents, such as 5000 or 0.5",
            parse=count_or_share,
            require=require_count_or_share,
        ),
    ]


class HidingOptions(TypedDict, total=False):
    hide: Annotated[
        Any, Option("FILE", "leave out the terms of this list or result, and the phrases that hold them")
    ]


class MeasureOptions(FrequencyOptions, total=False):
    measure: Annotated[MeasureName, Option("NAME", "how a term and a class are scored", "chi2")]


class AcrossOptions(TypedDict, total=False):
    across: Annotated[Across, Option("NAME", "how classes share the vocabulary", "max")]


class ReducingOptions(TypedDict, total=False):
    shortlist: Annotated[
        int | None,
        Option("N", "reduce only the best N terms by --measure (default: all; stepwise, 1000)", least=1),
    ]
    time_limit: Annotated[float, Option("SECONDS", "how long stepwise selection may take", 60)]


class PerClassOptions(TypedDict, total=False):
    per_class: Annotated[bool, Option("", "give each class its own --top terms")]


class CostOptions(TypedDict, total=False):
    cost: Annotated[
        str | Sequence[float] | None, Option("FP,FN", "the costs of a false positive and of a false negative")
    ]


class StreamOptions(TypedDict, total=False):
    stream: Annotated[
        bool,
        Option(
            "", "write the rows to `output`, or print them, as they come, and return None", only_in="python"
        ),
    ]


# The sections of a command's help, after its own options.
SECTIONS = {
    "reading": ReadingOptions,
    "analysing": AnalysingOptions,
    "links": LinkOptions,
    "running": RunningOptions,
    "clusters": ClusterOptions,
}
