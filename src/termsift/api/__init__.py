"""The Python functions. Each command of the command line calls the one of its name."""

from termsift.api.clusters import pack, simulate
from termsift.api.evaluation import evaluate, sweep
from termsift.api.graphs import pagerank
from termsift.api.models import predict, train
from termsift.api.tables import matrix, merge, select
from termsift.api.terms import count, score

__all__ = [
    "count",
    "evaluate",
    "matrix",
    "merge",
    "pack",
    "pagerank",
    "predict",
    "score",
    "select",
    "simulate",
    "sweep",
    "train",
]
