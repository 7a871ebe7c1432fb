"""Each command's options: its own, and as bases those that it shares."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypedDict

from termsift.options.choices import Direction, MeasureName, Method, Metric, ModelName, Per, Unit, Weighting
from termsift.options.declaring import FileName, Option, PathLike, require_rate
from termsift.options.shared import (
    AcrossOptions,
    ClusterOptions,
    Conf,
    CorpusOptions,
    CostOptions,
    FrequencyOptions,
    HidingOptions,
    LinkOptions,
    ListOptions,
    MeasureOptions,
    PerClassOptions,
    PlanningOptions,
    Quiet,
    ReadingOptions,
    ReducingOptions,
    Regroup,
    RunningOptions,
    StreamOptions,
)


class CountingOptions(ListOptions, PlanningOptions, CorpusOptions, ClusterOptions, total=False):
    """Those of every command that counts a corpus on any engine."""


class ScoringOptions(MeasureOptions, total=False):
    top: Annotated[
        int | Literal["all"] | None,
        Option("K|all", "terms per class, or all that it has (default: 20)", least=1),
    ]
    direction: Annotated[
        Direction | None, Option("NAME", "whether terms speak for the class (the default) or against it")
    ]
    classes: Annotated[Any, Option("NAME", "show only this class", repeatable=True, spelled="--class")]
    terms: Annotated[
        str | Sequence[str] | None,
        Option("A,B", "show only these terms, in both directions; * is a wildcard", repeatable=True),
    ]
    against: Annotated[
        Any, Option("CLASS", "set each class against this one, not against all the rest", repeatable=True)
    ]
    unit: Annotated[Unit, Option("NAME", "what the 2x2 tables count", "documents")]
    stats: Annotated[bool, Option("", "add rates, the log odds ratio with its interval, log10 p and log10 q")]


class ScoreOptions(ScoringOptions, HidingOptions, StreamOptions, CountingOptions, total=False):
    max_q: Annotated[
        float | None,
        Option(
            "Q", "show only terms that pass at this false discovery rate, such as 0.05", require=require_rate
        ),
    ]
    within: Annotated[
        str | int | None, Option("PATH", "compare the classes only within each value of this field")
    ]
    plot: Annotated[
        PathLike | None, Option("FILE", "draw each class's top terms in a .png, .svg or .pdf file")
    ]


class PeriodOptions(TypedDict, total=False):
    per: Annotated[
        Per | None, Option("PERIOD", "what dates are gathered into (default: as they are written)")
    ]
    baseline: Annotated[
        str | None, Option("A..B", "set each later period against the trend of these, such as 2015..2019")
    ]


class TrendOptions(PeriodOptions, FrequencyOptions, HidingOptions, CountingOptions, total=False):
    top: Annotated[int | Literal["all"], Option("K|all", "rising terms, and as many falling", 20, least=1)]
    terms: Annotated[
        str | Sequence[str] | None, Option("A,B", "show only these terms; * is a wildcard", repeatable=True)
    ]
    plot: Annotated[PathLike | None, Option("FILE", "draw the first terms in a .png, .svg or .pdf file")]


class ContextOptions(StreamOptions, ListOptions, CorpusOptions, total=False):
    terms: Annotated[
        str | Sequence[str] | None,
        Option("A,B", "the words or phrases to find; * is a wildcard", repeatable=True),
    ]
    window: Annotated[int, Option("N", "how many words to show on each side", 5, least=0)]
    classes: Annotated[Any, Option("NAME", "look only in this class", repeatable=True, spelled="--class")]


class CountOptions(CountingOptions, total=False):
    shard: Annotated[str | None, Option("I/N", "count only share I of N of the files")]
    parts: Annotated[
        PathLike | None, Option("FOLDER", "keep finished parts here, and count only the files that they lack")
    ]


class MergeOptions(ListOptions, PlanningOptions, RunningOptions, ClusterOptions, total=False):
    minus: Annotated[Any, Option("TABLE", "subtract this table", repeatable=True)]
    regroup: Regroup
    allow_overlap: Annotated[bool, Option("", "merge even if the tables seem to hold the same documents")]


class SelectOptions(MeasureOptions, AcrossOptions, HidingOptions, CountingOptions, total=False):
    top: Annotated[int, Option("K", "the size of the vocabulary", least=1)]


class ReduceOptions(MeasureOptions, AcrossOptions, ReducingOptions, CountingOptions, total=False):
    method: Annotated[Method, Option("NAME", "how the features are made")]
    top: Annotated[int, Option("K", "how many dimensions, clusters or terms", 100, least=1)]


class MatrixOptions(ListOptions, CorpusOptions, ClusterOptions, total=False):
    vocabulary: Annotated[Any, Option("FILE", "a result of select, or a term to a line")]
    reduction: Annotated[
        Any, Option("FILE.parquet", "a result of reduce, whose features are then the columns")
    ]


class TrainOptions(
    MeasureOptions, AcrossOptions, PerClassOptions, ReducingOptions, CostOptions, CountingOptions, total=False
):
    model: Annotated[ModelName, Option("NAME", "the classifier", "svm")]
    top: Annotated[int | None, Option("K", "the size of the vocabulary (default: every term)", least=1)]
    reduce: Annotated[
        Method | Literal["none"] | None,
        Option("NAME", "train on --top features (default: 100) that this method makes"),
    ]
    weighting: Annotated[
        Weighting | None,
        Option("NAME", "the weights of terms (default: ltc, for svm ltc-rf; Naive Bayes has its own)"),
    ]
    smoothing: Annotated[float | None, Option("A", "what Naive Bayes adds to each count (default: 1)")]
    calibrate: Annotated[bool, Option("", "prepare for predict --probabilities, as svm always does")]
    neighbours: Annotated[int, Option("K", "how many vote in knn", 30, least=1)]


class PredictOptions(StreamOptions, ListOptions, ReadingOptions, RunningOptions, ClusterOptions, total=False):
    ranked: Annotated[
        int | None, Option("K", "give each document's best K classes, not the chosen ones", least=1)
    ]
    probabilities: Annotated[bool, Option("", "add each class's calibrated probability")]
    explain: Annotated[
        int | None, Option("K", "add the K terms that weigh most, with their contributions", least=1)
    ]


class EvaluateOptions(CostOptions, ListOptions, ReadingOptions, RunningOptions, ClusterOptions, total=False):
    predicted_field: Annotated[
        str | int | None, Option("PATH", "judge this field against the label, without a model")
    ]
    by: Annotated[str | int | None, Option("PATH", "also give the figures for each value of this field")]
    by_pattern: Annotated[
        str | None, Option("REGEX", "keep only this part of the --by field, such as a date's month")
    ]
    at: Annotated[int, Option("K", "the K of precision and recall at K", 5, least=1)]
    json: Annotated[bool, Option("", "print one JSON object", only_in="shell")]


class SweepOptions(
    FrequencyOptions, AcrossOptions, PerClassOptions, ReducingOptions, CorpusOptions, total=False
):
    model: Annotated[
        str | Sequence[ModelName] | None,
        Option(
            "A,B", "classifiers, as for train (default: multinomial-nb; with --reduce, svm)", repeatable=True
        ),
    ]
    reduce: Annotated[
        str | Sequence[Method | Literal["none"]],
        Option("A,B", "methods, as for reduce, or none", "none", repeatable=True),
    ]
    measure: Annotated[
        str | Sequence[MeasureName] | None,
        Option("A,B", "measures (default: chi2,mi,df; with --reduce, chi2)", repeatable=True),
    ]
    top: Annotated[
        int | str | Sequence[int | Literal["all"]] | None,
        Option(
            "K,L",
            "numbers of features (default: 100 to 10000 and all; with --reduce, 10 to 300 and all)",
            repeatable=True,
        ),
    ]
    share: Annotated[
        float | str | Sequence[float],
        Option("S,T", "shares of the training data, for a learning curve", 1, repeatable=True),
    ]
    folds: Annotated[int | None, Option("K", "cross-validate in K folds, in the place of TEST", least=2)]
    metric: Annotated[Metric, Option("NAME", "the figure that is drawn and judged", "micro_f1")]
    plot: Annotated[PathLike | None, Option("FILE", "draw the metric in a .png, .svg or .pdf file")]


class ReportOptions(MeasureOptions, HidingOptions, PeriodOptions, CountingOptions, total=False):
    top: Annotated[
        int | None,
        Option("K", "terms per class, measure and direction (default: up to 50, within 10 MB)", least=1),
    ]
    passages: Annotated[int, Option("N", "excerpts of the corpus per term, or 0 for none", 3, least=0)]
    trend: Annotated[
        bool,
        Option("", "the labels are dates or numbers, so add the terms that rise and fall; --per implies it"),
    ]
    giveaways: Annotated[
        PathLike | None, Option("FILE", "also write the terms that may give a label away, as a table")
    ]
    evaluation: Annotated[Any, Option("FILE", "add a result of evaluate, as --json prints it")]
    sweep: Annotated[Any, Option("FILE", "add the curves of a result of sweep")]
    title: Annotated[str | None, Option("TEXT", "the page's heading (default: the name of the input)")]


class PageRankOptions(StreamOptions, ListOptions, LinkOptions, RunningOptions, ClusterOptions, total=False):
    damping: Annotated[float, Option("D", "the chance of following a link", 0.85)]
    tolerance: Annotated[float, Option("T", "the largest L1 distance to the true ranks", 1e-8)]
    iterations: Annotated[int | None, Option("K", "take exactly K power steps from 1/n instead", least=0)]
    top: Annotated[int | Literal["all"] | None, Option("K", "show only the best K nodes", least=1)]
    nodes: Annotated[
        Any,
        Option(
            "FILE",
            "more nodes, one to a line, each perhaps with a display name; or a folder of such files",
            repeatable=True,
            parse=FileName,
        ),
    ]
    teleport: Annotated[
        Any,
        Option("NODE|FILE", "jump only to this node, or to a file's nodes by their weights", repeatable=True),
    ]
    topics: Annotated[
        Any,
        Option(
            "FILE", "rows of topic and node: rank for each topic, with its lift", engines=("local", "spark")
        ),
    ]
    checkpoint: Annotated[
        PathLike | None,
        Option("FOLDER", "save progress here, and resume from it", engines=("sim", "hadoop", "spark")),
    ]


class SimulateOptions(TypedDict, total=False):
    job_args: Annotated[Sequence[str], Option("WORDS", "the job's own options", only_in="python")]
    reducers: Annotated[
        int | None, Option("N", "how many reducers (default: the job's own number, or 1)", least=1)
    ]
    trace: Annotated[bool, Option("", "show the records at each stage")]
    check: Annotated[bool, Option("", "rerun under varied conditions, and show where the answers differ")]
    runs: Annotated[int, Option("N", "how many conditions --check tries", 8, least=1)]
    seed: Annotated[int | None, Option("N", "run under the conditions that --check names by this seed")]
    conf: Conf
    quiet: Quiet


class PackOptions(TypedDict, total=False):
    pass
