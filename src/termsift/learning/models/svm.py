"""A linear SVM for each class against the rest. As in LIBLINEAR, the hinge is squared and the bias is a weight."""

from typing import Any

import numpy as np
from scipy import sparse

from termsift import _kernel
from termsift.arrays import Array, aligned
from termsift.learning.features.weighting import kernel_rows
from termsift.learning.models.linear import MOST_DENSE_WEIGHTS, AnyLinear, Linear, SparseLinear
from termsift.threads import map_together

COST = 1.0
TOLERANCE, MOST_PASSES = 0.3, 300  # the first is for the largest projected gradient
LEAST_SPARSE_WEIGHT = 0.01  # as in DiSMEC (Babbar and Schölkopf, 2017)
LANES = _kernel.SVM_LANES
ORDERS = 8  # of the documents, which the passes take in turn
LONGEST_RUN, LEAST_RUNS = 32, 256


class Svm:
    """`members` is documents by classes. A class gets the same weights whichever classes share its pass."""

    def __init__(self, features: Any, members: Any, workers: int) -> None:
        # The documents are shuffled once, and then in runs, which the processor reads ahead in.
        random, documents = np.random.default_rng(0), features.shape[0]
        shuffled, run = random.permutation(documents), max(1, min(LONGEST_RUN, documents // LEAST_RUNS))
        self._place_of, self._shape, self._workers = np.argsort(shuffled), features.shape, workers
        self._rows = kernel_rows(sparse.csr_matrix(features, dtype=np.float32)[shuffled], np.float32)
        self._members = sparse.csc_matrix(sparse.csr_matrix(members)[shuffled])
        orders = (
            (random.permutation(-(-documents // run))[:, None] * run + np.arange(run)).ravel()
            for _ in range(ORDERS)
        )
        self._orders = [order[order < documents].astype(np.uint32) for order in orders]

    def fit(self, held: Array | None = None) -> tuple[AnyLinear, Array]:
        """The `held` documents join only at the end. It gives the scores that they had before that."""
        terms, classes = self._shape[1], self._members.shape[1]
        held = np.zeros(0, int) if held is None else self._place_of[held]
        early_orders = [order[~np.isin(order, held)] for order in self._orders if len(held)]
        held_features = sparse.csr_matrix(self._rows, self._shape)[held] if len(held) else None
        is_dense = terms * classes <= MOST_DENSE_WEIGHTS
        dense, bias = np.empty((terms if is_dense else 0, classes), np.float32), np.empty(classes)
        held_scores = np.empty((len(held), classes), np.float32)

        def fit_group(own: slice) -> Any:
            group = _Group(self._rows, self._members[:, own], terms)
            if held_features is not None:
                weights = group.descend(early_orders)
                held_scores[:, own] = (held_features @ weights[:-1] + weights[-1])[:, : group.size]
            weights = group.descend(self._orders)
            bias[own] = weights[-1, : group.size]
            if not is_dense:
                return _pruned(weights[:-1], group.size)
            dense[:, own] = weights[:-1, : group.size]
            return None

        rounds = -(-classes // (LANES * self._workers))
        size = -(-classes // (rounds * self._workers))
        groups = [slice(first, first + size) for first in range(0, classes, size)]
        pruned = map_together(fit_group, groups, self._workers)
        if is_dense:
            return Linear(dense, bias), held_scores
        kept = sparse.hstack(pruned, "csr")
        return SparseLinear(kept, np.zeros(terms), np.zeros(classes), bias), held_scores


class _Group:
    """As many classes as the kernel serves in one pass over a document."""

    def __init__(self, rows: tuple[Array, Array, Array], members: Any, terms: int) -> None:
        documents, self.size = members.shape
        # Documents with the same of these classes are of one kind.
        bits = (members @ 2.0 ** np.arange(self.size)).astype(int)
        is_used = np.bincount(bits) > 0
        self._rows, self._kinds = rows, (np.cumsum(is_used) - 1).astype(np.uint16)[bits]
        inside = np.flatnonzero(is_used)[:, None] >> np.arange(LANES) & 1
        # A class is weighted by the square root of how far it is outnumbered.
        sizes = np.resize(np.maximum(np.diff(members.indptr), 1), LANES)
        self._signs = _in_lanes(2 * inside - 1)
        self._slacks = _in_lanes(0.5 / COST / np.sqrt(np.maximum(1, inside * (documents / sizes - 1))))
        self._weights, self._duals = (aligned((count, LANES), np.float32) for count in (terms + 1, documents))

    def descend(self, orders: list[Array]) -> Array:
        """Goes on from where it was. Gives the weights, with the bias as their last row."""
        pace = _in_lanes(np.arange(LANES) < self.size)
        for number in range(MOST_PASSES):
            given = self._rows, orders[number % ORDERS], self._kinds, self._signs, self._slacks, pace
            pace *= _kernel.svm_pass(*given, self._weights, self._duals) > TOLERANCE
            if not pace.any():
                break
        return self._weights


def _in_lanes(values: Array) -> Array:
    lanes = aligned(values.shape, np.float32)
    lanes[:] = values
    return lanes


def _pruned(weights: Array, classes: int) -> Any:
    kept = np.flatnonzero(np.abs(weights).ravel() >= LEAST_SPARSE_WEIGHT)
    return sparse.csc_matrix((weights.ravel()[kept], np.divmod(kept, LANES)), (len(weights), classes))
