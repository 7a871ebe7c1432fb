"""The Python functions. Each command of the command line calls the one of its name."""

from termsift.api.terms import count, score

__all__ = ["count", "score"]
