"""Reduced rank extrapolation: after some steps, go to the mix of them whose moves most nearly cancel.

Any vector is a sound start for a power step, and the error bound rests on that step alone. So this changes
only how many steps it takes.
"""

import numpy as np

from termsift.arrays import Array


def mixing_weights(products: Array) -> Array:
    """For the ranks after each move, from the moves' dot products below the diagonal. They add up to 1."""
    products = np.tril(products) + np.tril(products, -1).T
    lengths = np.sqrt(products.diagonal())
    if np.all((lengths > 0) & (lengths < np.inf)):
        weights = (
            np.linalg.lstsq(products / lengths / lengths[:, None], 1 / lengths, rcond=1e-13)[0] / lengths
        )
        if weights.sum() > 0:
            return np.asarray(weights / weights.sum())
    return np.asarray(np.eye(len(products))[-1])


def shares_to_take_back(products: Array) -> Array:
    """The same mix, as how much of each move to subtract from the last ranks."""
    weights = mixing_weights(products)
    return np.asarray(np.cumsum(weights) - weights)
