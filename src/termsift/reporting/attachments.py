"""An evaluation or a sweep, as the page shows it."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from termsift.errors import TermsiftError, cause_of
from termsift.output.curves import METRICS, curves_of, smallest_near_best
from termsift.output.figures import ranked_confusions
from termsift.output.formats import read_results
from termsift.reading.labels import naturally_sorted
from termsift.storage.small_files import read_small

OVERALL = ("documents", "accuracy", "micro_f1", "macro_f1")
MOST_IN_MATRIX, MOST_CONFUSIONS = 40, 100


@contextmanager
def _reading(given: Any, what: str) -> Iterator[None]:
    name = given if isinstance(given, str | os.PathLike) else f"the {type(given).__name__}"
    try:
        yield
    except OSError as error:
        raise TermsiftError(f"cannot read {name}: {cause_of(error)}") from None
    except (ValueError, LookupError, TypeError, AttributeError, pa.ArrowException):
        raise TermsiftError(f"{name} is not {what}") from None


def evaluation_of(given: Any) -> dict[str, Any]:
    """From a result of `evaluate`, or its JSON file. Of many classes the matrix keeps the most confused."""
    with _reading(given, "what `termsift evaluate --json` prints"):
        figures = json.loads(read_small(given).content) if isinstance(given, str | os.PathLike) else given
        confusion = figures["confusion"]
        errors: Counter[str] = Counter()
        for truth, row in confusion.items():
            for predicted, documents in row.items():
                errors.update(dict.fromkeys((truth, predicted), documents * (truth != predicted)))
        names = naturally_sorted(name for name, _ in errors.most_common(MOST_IN_MATRIX))
        return {
            "figures": [[name, _number(figures[name])] for name in OVERALL],
            "classes": [
                [
                    name,
                    *(_number(figures["classes"][name][figure]) for figure in ("precision", "recall", "f1")),
                ]
                for name in naturally_sorted(figures["classes"])
            ],
            "confusions": [
                [each["truth"], each["predicted"], _number(each["documents"])]
                for each in ranked_confusions(figures)[:MOST_CONFUSIONS]
            ],
            "names": names,
            "leftOut": len(errors) - len(names),
            "matrix": [
                [_number(confusion.get(truth, {}).get(other, 0)) for other in names] for truth in names
            ],
        }


def sweep_of(given: Any) -> dict[str, Any]:
    """From a result of `sweep`, or its file."""
    with _reading(given, "a result of `termsift sweep`"):
        rows = (read_results(given) if isinstance(given, str | os.PathLike) else given).to_pylist()
        metrics = [metric for metric in METRICS if metric in rows[0]]
        for row in rows:
            row.update({name: _number(row[name]) for name in (*metrics, "features", "share")})
        across = curves_of(rows, metrics[0])[0]
        return {
            "across": across,
            "metrics": [
                {
                    "name": metric,
                    "summary": smallest_near_best(rows, metric),
                    "models": [
                        [model, list(own.items())] for model, own in curves_of(rows, metric)[1].items()
                    ],
                }
                for metric in metrics
            ],
        }


def _number(value: Any) -> float:
    if not 0 <= value < float("inf"):
        raise ValueError(value)
    return value if isinstance(value, int) else round(float(value), 6)
