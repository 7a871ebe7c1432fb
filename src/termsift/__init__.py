"""Find, exactly and at any size, the terms that set each class of documents apart."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from termsift.errors import TermsiftError as TermsiftError, TransientError as TransientError, needing_extra

if TYPE_CHECKING:
    from termsift.api.clusters import pack as pack, simulate as simulate
    from termsift.api.contexts import context as context
    from termsift.api.count_table import CountTable as CountTable
    from termsift.api.evaluation import evaluate as evaluate
    from termsift.api.features import matrix as matrix, reduce as reduce
    from termsift.api.graphs import pagerank as pagerank
    from termsift.api.models import predict as predict, train as train
    from termsift.api.reports import Report as Report, report as report
    from termsift.api.sweeps import sweep as sweep
    from termsift.api.tables import count as count, merge as merge, open as open
    from termsift.api.terms import score as score, select as select
    from termsift.api.trends import trend as trend
    from termsift.learning.models.model import Model as Model

    __version__: str
else:
    # A name loads on first use, so that a short run or a cluster task imports only what it needs.
    _MODULES = {
        "api.clusters": ("pack", "simulate"),
        "api.contexts": ("context",),
        "api.count_table": ("CountTable",),
        "api.evaluation": ("evaluate",),
        "api.features": ("matrix", "reduce"),
        "api.graphs": ("pagerank",),
        "api.models": ("predict", "train"),
        "api.reports": ("Report", "report"),
        "api.sweeps": ("sweep",),
        "api.tables": ("count", "merge", "open"),
        "api.terms": ("score", "select"),
        "api.trends": ("trend",),
        "learning.models.model": ("Model",),
    }
    _NAMES = {name: module for module, names in _MODULES.items() for name in names}
    # `import *` must not hide Python's own `open`, nor need the extra that a model does.
    __all__ = ["TermsiftError", "TransientError", *sorted(_NAMES.keys() - {"open", "Model"})]

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("termsift")
        if name not in _NAMES:
            raise AttributeError(f"module 'termsift' has no attribute {name!r}")
        with needing_extra("learn", name):
            return getattr(import_module(f"termsift.{_NAMES[name]}"), name)

    def __dir__() -> list[str]:
        return ["TermsiftError", "TransientError", "__version__", *_NAMES]
