"""Groups terms by their distribution over the classes.

It is k-means under the Kullback-Leibler divergence, with each term weighted by its count. Up to the smoothing,
each round raises the mutual information between clusters and classes.
"""

from typing import Any

import numpy as np
from scipy import sparse

from termsift.arrays import Array

MOST_ROUNDS = 100
FITS_AT_ONCE = 1 << 21
# A centre is mixed with this share of the classes' overall distribution, so that none is impossible.
SMOOTHING = 1e-6
# A term this close to a centre, in nats, has that centre's distribution but for the smoothing.
SAME = 2 * SMOOTHING


def cluster_terms(counts: Any, clusters: int) -> Array:
    """`counts` is sparse, terms by classes. Clusters count from 0, the heaviest first, and none is empty."""
    counts = sparse.csr_matrix(counts[:, np.flatnonzero(counts.getnnz(axis=0))], dtype=float)
    overall = np.ravel(counts.sum(axis=0)) / counts.sum()
    assigned = _first_clusters(counts, clusters, overall)
    for _ in range(MOST_ROUNDS):
        centres = _log_centres(cluster_sums(counts, assigned), overall).T
        step = max(1, FITS_AT_ONCE // centres.shape[1])
        blocks = (counts[start : start + step] @ centres for start in range(0, len(assigned), step))
        nearest = np.concatenate([block.argmax(axis=1) for block in blocks])
        if np.array_equal(nearest, assigned):
            break
        assigned = np.unique(nearest, return_inverse=True)[1]
    heaviest_first = np.argsort(-cluster_sums(counts, assigned).sum(axis=1), kind="stable")
    return np.asarray(np.argsort(heaviest_first)[assigned])


def cluster_sums(counts: Any, assigned: Array) -> Array:
    """Clusters by classes."""
    indicator = sparse.csr_matrix((np.ones(len(assigned)), (assigned, np.arange(len(assigned)))))
    return np.asarray((indicator @ counts).toarray())


def information(counts: Any) -> float:
    """The mutual information of the rows and the columns."""
    cells = sparse.coo_matrix(counts / counts.sum())
    rows, columns = np.ravel(cells.sum(axis=1)), np.ravel(cells.sum(axis=0))
    return float(cells.data @ np.log(cells.data / (rows[cells.row] * columns[cells.col])))


def _log_centres(sums: Array, overall: Array) -> Array:
    return np.asarray(np.log((1 - SMOOTHING) * sums / sums.sum(axis=1, keepdims=True) + SMOOTHING * overall))


def _first_clusters(counts: Any, clusters: int, overall: Array) -> Array:
    """The term that loses most by its centre becomes the next centre, so no random numbers are needed."""
    mass = np.ravel(counts.sum(axis=1))
    own = counts.copy()
    own.data *= np.log(own.data / np.repeat(mass, np.diff(own.indptr)))
    best_possible, fit = np.ravel(own.sum(axis=1)), counts @ np.log(overall)
    assigned = np.zeros(len(mass), np.int64)
    for number in range(1, 2 * clusters):
        loss = best_possible - fit
        loss[loss <= SAME * mass] = 0
        if not loss.any() or np.count_nonzero(np.bincount(assigned)) == clusters:
            break
        new_fit = counts @ _log_centres(counts[loss.argmax()].toarray(), overall)[0]
        assigned[new_fit > fit] = number
        fit = np.maximum(fit, new_fit)
    return np.asarray(np.unique(assigned, return_inverse=True)[1])
