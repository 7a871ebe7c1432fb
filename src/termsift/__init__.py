"""Find, exactly and at any size, the terms that set each class of documents apart."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from termsift.errors import TermsiftError as TermsiftError

if TYPE_CHECKING:
    from termsift.api.clusters import pack as pack, simulate as simulate
    from termsift.api.evaluation import evaluate as evaluate
    from termsift.api.graphs import pagerank as pagerank
    from termsift.api.models import predict as predict, train as train
    from termsift.api.reductions import reduce as reduce
    from termsift.api.reports import report as report
    from termsift.api.sweeps import sweep as sweep
    from termsift.api.tables import matrix as matrix, merge as merge, select as select
    from termsift.api.terms import count as count, score as score
else:
    # A function loads on first use, so that a short run or a cluster task imports only what it needs.
    _MODULES = {
        "clusters": ("pack", "simulate"),
        "evaluation": ("evaluate",),
        "graphs": ("pagerank",),
        "models": ("predict", "train"),
        "reductions": ("reduce",),
        "reports": ("report",),
        "sweeps": ("sweep",),
        "tables": ("matrix", "merge", "select"),
        "terms": ("count", "score"),
    }
    __all__ = ["TermsiftError", *sorted(name for names in _MODULES.values() for name in names)]

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"termsift.api.{module}"), name)
        raise AttributeError(f"module 'termsift' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
