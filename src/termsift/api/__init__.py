"""The Python functions. Each command of the command line calls the one of its name."""

from termsift.api.clusters import pack, simulate
from termsift.api.graphs import pagerank
from termsift.api.terms import count, score

__all__ = ["count", "pack", "pagerank", "score", "simulate"]
