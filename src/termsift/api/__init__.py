"""The Python functions. Each command of the command line calls the one of its name."""

from termsift.api.clusters import pack, simulate
from termsift.api.graphs import pagerank
from termsift.api.tables import matrix, merge, select
from termsift.api.terms import count, score

__all__ = ["count", "matrix", "merge", "pack", "pagerank", "score", "select", "simulate"]
