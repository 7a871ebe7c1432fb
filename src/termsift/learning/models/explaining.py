"""--explain: a linear model's score, as the sum of what each term contributes."""

from typing import Any

import numpy as np
import pyarrow as pa

from termsift.arrays import Array, Texts, positions_within, strings, to_arrow
from termsift.learning.models.model import Model
from termsift.scoring.measures import round_significant

COLUMNS = [("terms", pa.large_string()), ("rest", pa.float64()), ("bias", pa.float64())]


class Explainer:
    def __init__(self, model: Model, top: int) -> None:
        self._model, self._linear, self._top = model, model.linear, top
        self._names = Texts.of(model.projection.names) if model.projection else model.vocabulary.texts
        # Logs of chances are all negative, and only their differences between classes count.
        self._baseline = self._linear.means if model.normalised else np.zeros(len(model.idf))

    def columns(self, counts: Any, classes: Array, scores: Array) -> list[pa.Array]:
        """For rows that each have a document's counts, a class, and its score."""
        features = self._model.features(counts)
        lengths, terms = np.diff(features.indptr), features.indices
        rows = np.repeat(np.arange(len(classes)), lengths)
        contributions = features.data * (
            self._linear.weights_at(terms, classes[rows]) - self._baseline[terms]
        )
        order = np.lexsort((-np.abs(contributions), rows))
        is_shown = (positions_within(lengths) < self._top) & (contributions[order] != 0)
        shown, others = order[is_shown], order[~is_shown]

        spelled: list[list[str]] = [[] for _ in classes]
        names = self._names.take(terms[shown]).strings()
        for row, name, value in zip(rows[shown].tolist(), names, contributions[shown].tolist(), strict=True):
            spelled[row].append(f"{name} {value:+.6g}")
        rest = np.bincount(rows[others], contributions[others], len(classes)).astype(float)
        bias = scores - np.bincount(rows, contributions, len(classes))
        return [
            strings(map(", ".join, spelled)),
            *(to_arrow(round_significant(each)) for each in (rest, bias)),
        ]
