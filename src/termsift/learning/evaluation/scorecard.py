"""Counts that add over any batches of documents, and the figures that follow from them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from termsift.arrays import Array, positions_within

Classes = tuple[str, ...]

RECALL_LEVELS = np.arange(11) / 10
NO_CLASS = ""
MOST_CLASSES_KEPT = 100  # of a document, for the break-even point


def _share(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else 0.0


def _rates(tp: int, fp: int, fn: int) -> dict[str, float]:
    return {
        "precision": _share(tp, tp + fp),
        "recall": _share(tp, tp + fn),
        "f1": _share(2 * tp, 2 * tp + fp + fn),
    }


class Scorecard:
    def __init__(self, at: int = 5, cost: tuple[float, float] | None = None) -> None:
        self._at, self._cost = at, cost or (1, 1)
        self._outcomes: Counter[tuple[Classes, Classes]] = Counter()
        self._ranked: Counter[str] = Counter()
        self._scores: list[tuple[Array, Array]] = []

    def add(self, truth: Sequence[Classes], predicted: Sequence[Classes]) -> None:
        self._outcomes.update(zip(truth, predicted, strict=True))

    def add_rankings(self, documents: Array, ranks: Array, wanted: Array) -> None:
        """The document and the rank of each true class that is ranked. `wanted` is how many each document has."""
        order = np.lexsort((ranks, documents))
        documents, ranks = documents[order], ranks[order]
        found = positions_within(np.bincount(documents)) + 1
        precision, recall = found / ranks, found / wanted[documents]
        best = np.zeros((len(wanted), len(RECALL_LEVELS)))
        np.maximum.at(best, documents, precision[:, None] * (recall[:, None] >= RECALL_LEVELS - 1e-12))
        sums: Any = {
            "documents": np.count_nonzero(wanted),
            "precision": np.count_nonzero(ranks <= self._at) / self._at,
            "recall": (1 / wanted[documents[ranks <= self._at]]).sum(),
            "11pt": best.mean(axis=1).sum(),
        }
        self._ranked.update(sums)

    def add_scores(self, scores: Array, true: Array) -> None:
        """Documents by classes, for the break-even point."""
        if scores.shape[1] > MOST_CLASSES_KEPT:
            best = np.argpartition(scores, -MOST_CLASSES_KEPT, axis=1)[:, -MOST_CLASSES_KEPT:]
            scores, true = (np.take_along_axis(each, best, 1) for each in (scores, true))
        self._scores.append((scores.astype(np.float32).ravel(), true.ravel()))

    def merge(self, other: "Scorecard") -> None:
        self._outcomes.update(other._outcomes)
        self._ranked.update(other._ranked)
        self._scores += other._scores

    def figures(self, known: Sequence[str] | None = None) -> dict[str, Any]:
        """`known` are the model's classes. Averages are over the classes that are true or predicted anywhere."""
        tp: Counter[str] = Counter()
        fp, fn = tp.copy(), tp.copy()
        for (truth, predicted), count in self._outcomes.items():
            for name in {*truth, *predicted}:
                (fp if name not in truth else tp if name in predicted else fn)[name] += count
        classes, documents = sorted({*tp, *fp, *fn}), self._outcomes.total()
        per_class = {
            name: {**_rates(tp[name], fp[name], fn[name]), "tp": tp[name], "fp": fp[name], "fn": fn[name]}
            for name in classes
        }
        accuracy = _share(
            sum(count for (truth, predicted), count in self._outcomes.items() if truth == predicted),
            documents,
        )
        micro, true_pairs = _rates(tp.total(), fp.total(), fn.total()), tp.total() + fn.total()
        return {
            "documents": documents,
            "accuracy": accuracy,
            "error_rate": 1 - accuracy,
            "majority_accuracy": _share(max(self._sizes(0).values(), default=0), documents),
            **{f"micro_{name}": value for name, value in micro.items()},
            **{
                f"macro_{name}": _share(sum(each[name] for each in per_class.values()), len(classes))
                for name in micro
            },
            "kappa": self._kappa(accuracy),
            "class_size_error": _share(sum(abs(fp[name] - fn[name]) for name in classes), true_pairs),
            "cost": _share(self._cost[0] * fp.total() + self._cost[1] * fn.total(), documents),
            **self._ranked_figures(true_pairs),
            "unseen_classes": [name for name in classes if known is not None and name not in known],
            "classes": per_class,
            "confusion": self._confusion(),
        }

    def _sizes(self, side: int) -> Counter[Classes]:
        """Of each distinct set of classes, in the truth (0) or in the predictions (1)."""
        sizes: Counter[Classes] = Counter()
        for outcome, count in self._outcomes.items():
            sizes[outcome[side]] += count
        return sizes

    def _kappa(self, accuracy: float) -> float | None:
        """Each distinct set of classes is a category. It is undefined if chance alone would always agree."""
        true, given = self._sizes(0), self._sizes(1)
        chance = _share(sum(count * given[category] for category, count in true.items()), true.total() ** 2)
        return (accuracy - chance) / (1 - chance) if chance < 1 else None

    def _ranked_figures(self, true_pairs: int) -> dict[str, float]:
        names = {
            f"precision_at_{self._at}": "precision",
            f"recall_at_{self._at}": "recall",
            "precision_11pt": "11pt",
        }
        figures = {
            name: _share(self._ranked[key], self._ranked["documents"])
            for name, key in names.items()
            if self._ranked
        }
        if self._scores and true_pairs:
            # Precision equals recall when as many pairs are chosen as are true. Ties at the cut share what is left.
            scores, true = map(np.concatenate, zip(*self._scores, strict=True))
            taken = min(true_pairs, len(scores))
            last = np.partition(scores, -taken)[-taken]
            hits = true[scores > last].sum() + (taken - (scores > last).sum()) * true[scores == last].mean()
            figures["break_even"] = float(hits / true_pairs)
        return figures

    def _confusion(self) -> dict[str, dict[str, int]]:
        """Truth, then prediction. With several classes, each one missed is paired with each one wrongly given."""
        cells: dict[str, Counter[str]] = {}
        for (truth, predicted), count in self._outcomes.items():
            missed, wrong = set(truth) - set(predicted), set(predicted) - set(truth)
            pairs = [(name, name) for name in truth if name in predicted]
            if missed or wrong:
                pairs += [(one, other) for one in missed or [NO_CLASS] for other in wrong or [NO_CLASS]]
            for one, other in pairs:
                cells.setdefault(one, Counter())[other] += count
        return {name: dict(sorted(row.items())) for name, row in sorted(cells.items())}
