"""Where each class's scores are cut, when a document may have any number of classes."""

from typing import Any

import numpy as np

from termsift.arrays import Array
from termsift.learning.models.solvers import Solver

FOLDS = 4
HOPELESS_F1 = 0.1
# Small classes get lower scores, so a cut is shared only among classes of about one size.
SIZE_BANDS = (8, 32, 128)
# A class with this many documents trusts its own best cut as much as the shared one.
DOCUMENTS_FOR_EVEN_TRUST = 10


def tuned_thresholds(
    solver: Solver,
    features: Any,
    members: Any,
    own_terms: list[Array] | None,
    cost: tuple[float, float] | None,
) -> Array:
    """From the scores that each training document gets while it is held out."""
    fold = np.random.default_rng(0).permutation(features.shape[0]) % FOLDS
    scores = np.zeros(members.shape)
    for held in (fold == number for number in range(min(FOLDS, len(fold)))):
        scores[held] = solver.fit(features[~held], members[~held], own_terms).scores(features[held])
    truth = members.toarray() > 0
    sizes = truth.sum(axis=0)
    shared, bands = np.zeros(len(sizes)), np.searchsorted(SIZE_BANDS, sizes)
    for band in (bands == number for number in np.unique(bands)):
        pool = band if truth[:, band & (sizes > 1)].sum() >= DOCUMENTS_FOR_EVEN_TRUST else slice(None)
        shared[band] = best_cut(scores[:, pool].ravel(), truth[:, pool].ravel(), cost)
    own = np.array([best_cut(scores[:, index], truth[:, index], cost) for index in range(truth.shape[1])])
    trust = np.where(sizes >= FOLDS, sizes / (sizes + DOCUMENTS_FOR_EVEN_TRUST), 0)
    return np.asarray(trust * own + (1 - trust) * shared)


def best_cut(scores: Array, truth: Array, cost: tuple[float, float] | None) -> float:
    """The threshold with the best F1, or the least cost of false positives and false negatives."""
    order = np.argsort(-scores)
    ranked = scores[order]
    # A cut can fall only between different scores, or outside them all.
    taken = np.concatenate([[0], np.flatnonzero(ranked[1:] < ranked[:-1]) + 1, [len(ranked)]])
    hits = np.append(0, np.cumsum(truth[order]))[taken]
    merit = (
        hits / np.maximum(taken + hits[-1], 1)
        if cost is None
        else -cost[0] * (taken - hits) - cost[1] * (hits[-1] - hits)
    )
    edges = np.concatenate([[ranked[0] + 1e-6], ranked, [ranked[-1] - 1e-6]])
    # Scores that cannot find a class reach their best F1 only by a flood of false positives.
    best = 0 if cost is None and 2 * merit.max() < HOPELESS_F1 else taken[merit.argmax()]
    return float(edges[best] + edges[best + 1]) / 2
