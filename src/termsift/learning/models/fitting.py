"""Fits a model to documents that are held in memory, with its thresholds and its calibration."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from termsift.arrays import Array
from termsift.learning.features.weighting import relevance, weighted
from termsift.learning.models.calibration import sigmoid_calibration, softmax_calibration
from termsift.learning.models.holding import documents_to_hold, shuffled_texts
from termsift.learning.models.solvers import Scorer, Solver
from termsift.learning.models.thresholds import Cost, HeldOut, cross_validated, tuned_thresholds

NO_DOCUMENTS = np.zeros(0, int)


class Fit(NamedTuple):
    scorer: Scorer
    idf: Array
    thresholds: Array | None = None
    calibration: Array | None = None


@dataclass(frozen=True)
class Fitting:
    """The labels of documents that are held out sway neither the fit nor the weights of terms."""

    solver: Solver
    counts: Any
    members: Any
    weighting: str
    idf: Array
    own_terms: list[Array] | None

    def plain(self) -> Fit:
        idf = self._idf_without(NO_DOCUMENTS)
        return Fit(self.solver.fit(self._features(idf), self.members, self.own_terms), idf)

    def calibrated(self) -> Fit:
        """For documents that each have one class."""
        idf = self._idf_without(held := documents_to_hold(self.counts, self.members.shape[1]))
        scorer, scores = self.solver.fit_and_score(self._features(idf), self.members, self.own_terms, held)
        return Fit(scorer, idf, calibration=softmax_calibration(scores, self.members[held].indices))

    def with_thresholds(self, cost: Cost, calibrate: bool) -> Fit:
        def features_without(held: Array) -> Any:
            return self._features(self._idf_without(held))

        texts = shuffled_texts(self.counts)
        held_out = list(
            cross_validated(self.solver, features_without, texts, self.members, self.own_terms, cost)
        )
        thresholds = tuned_thresholds(held_out, self.members.getnnz(axis=0), cost)
        above = [
            each._replace(scores=each.scores - cut) for each, cut in zip(held_out, thresholds, strict=True)
        ]
        calibration = sigmoid_calibration(*HeldOut.join(above)[:2]) if calibrate else None
        return self.plain()._replace(thresholds=thresholds, calibration=calibration)

    def _idf_without(self, held: Array) -> Array:
        return (
            self.idf * relevance(self.counts, self.members, held) if self.weighting == "ltc-rf" else self.idf
        )

    def _features(self, idf: Array) -> Any:
        return weighted(self.counts, self.weighting, idf)
