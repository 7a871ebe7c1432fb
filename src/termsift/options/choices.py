"""The names that options choose among."""

from typing import Literal

# Each is a module in reading/formats.
Format = Literal["jsonl", "json", "csv", "tsv", "parquet", "xlsx", "fasttext", "lines", "xml", "warc", "text"]
# Each is in `MEASURES`, in scoring/measures.py.
MeasureName = Literal["chi2", "mi", "ig", "pmi", "df", "cf", "g2", "log-odds", "log-odds-z", "bns"]
MEASURE_TITLES = {
    "chi2": "chi-square",
    "mi": "mutual information",
    "ig": "information gain",
    "pmi": "pointwise mutual information",
    "df": "documents",
    "cf": "occurrences",
    "g2": "log-likelihood ratio",
    "log-odds": "log odds ratio",
    "log-odds-z": "log odds z-score",
    "bns": "bi-normal separation",
}

Across = Literal["max", "avg", "round-robin", "joint"]
Combine = Literal["mapper", "combiner", "none"]
Dedupe = Literal["documents", "passages"]
Direction = Literal["positive", "negative", "both"]
EngineName = Literal["local", "sim", "hadoop", "spark"]
GraphFormat = Literal["edges", "adjacency", "parquet", "warc"]
LabelSource = Literal["field", "file", "folder", "host"]
Method = Literal["svd", "cluster", "forward", "backward"]
Metric = Literal["micro_f1", "macro_f1", "accuracy", "precision_11pt"]
ModelName = Literal[
    "multinomial-nb",
    "complement-nb",
    "bernoulli-nb",
    "centroid",
    "rocchio",
    "knn",
    "llsf",
    "perceptron",
    "svm",
]
Node = Literal["page", "host"]
Per = Literal["year", "month", "day"]
Tokens = Literal["words", "social"]
Unit = Literal["documents", "occurrences"]
Weighting = Literal["ltc-rf", "ltc", "counts", "binary"]
