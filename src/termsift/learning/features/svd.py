"""Latent dimensions: the leading right singular vectors of a sparse matrix."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import svds

from termsift.arrays import Array

# Below this share of the first, a singular value is rounding error and its axis is arbitrary.
NEGLIGIBLE = 1e-7


def is_solved_densely(shape: tuple[int, int], dimensions: int) -> bool:
    """Lanczos iteration needs room for twice as many vectors as it finds."""
    return 2 * dimensions >= min(shape)


def latent_axes(features: Any, dimensions: int) -> tuple[Array, Array]:
    """The singular values from the largest, and terms by axes. There are fewer if the rank is lower."""
    if is_solved_densely(features.shape, dimensions):
        _, values, rows = np.linalg.svd(features.toarray(), full_matrices=False)
    else:
        start = np.random.default_rng(0).standard_normal(min(features.shape))
        _, values, rows = svds(features, dimensions, v0=start, return_singular_vectors="vh")
    order = np.argsort(-values, kind="stable")[:dimensions]
    order = order[values[order] > NEGLIGIBLE * values.max()]
    axes = rows[order].T
    # An axis has no sign of its own, so its heaviest term is made positive.
    return values[order], axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(order))])
