"""Find, exactly and at any size, the terms that set each class of documents apart."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from termsift.errors import TermsiftError

if TYPE_CHECKING:
    from termsift.api import (
        count,
        evaluate,
        matrix,
        merge,
        pack,
        pagerank,
        predict,
        score,
        select,
        simulate,
        sweep,
        train,
    )

__all__ = [
    "TermsiftError",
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


def __getattr__(name: str) -> Any:
    # The front door loads on first use, so that a cluster task imports only the core that it needs.
    if name in __all__:
        return getattr(import_module("termsift.api"), name)
    raise AttributeError(f"module 'termsift' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
