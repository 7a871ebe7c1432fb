"""Stepwise selection: terms are judged together, so one that repeats another gains nothing.

The judge is the squared error of a ridge regression from the terms' presence to the classes. One step of
Gaussian elimination updates it exactly for every candidate, so nothing is fitted twice.
"""

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from termsift.arrays import Array

# Just enough that terms which always stand together can be solved for.
RIDGE = 1e-3


class Steps(NamedTuple):
    terms: Array  # places in the short list, the best first
    scores: Array  # each one's share of the classes' variance
    taken: int
    needed: int  # more than were taken, if time ran out


@dataclass
class _System:
    """A term's merit is what taking it gains. After `inverted`, it is what dropping the term loses."""

    products: Array  # terms by terms
    targets: Array  # terms by classes
    variance: float
    remaining: Array

    @classmethod
    def of(cls, counts: Any, members: Any) -> "_System":
        present, documents = counts.sign().astype(float), counts.shape[0]
        means, sizes = np.ravel(present.sum(axis=0)) / documents, np.ravel(members.sum(axis=0))
        products = (present.T @ present).toarray() - documents * np.outer(means, means)
        products[np.diag_indices_from(products)] += RIDGE
        targets = (present.T @ members).toarray() - np.outer(means, sizes)
        return cls(products, targets, float(sizes @ (1 - sizes / documents)), np.arange(len(means)))

    def inverted(self) -> "_System":
        inverse = linalg.inv(self.products)
        return _System(inverse, inverse @ self.targets, self.variance, self.remaining)

    def ranked(self) -> tuple[Array, Array]:
        """The remaining terms from the highest merit, and their merits. Of equals the short list's first wins."""
        squares = np.einsum("ij,ij->i", self.targets, self.targets)[self.remaining]
        merits = squares / self.products.diagonal()[self.remaining] / self.variance
        order = np.argsort(-merits.round(12), kind="stable")
        return self.remaining[order], merits[order]

    def eliminate(self, term: int) -> None:
        factors = self.products[term] / self.products[term, term]
        self.targets -= np.outer(factors, self.targets[term])
        self.products -= np.outer(factors, self.products[term])
        self.remaining = self.remaining[self.remaining != term]


def forward(counts: Any, members: Any, size: int, seconds: float) -> Steps:
    """Adds the term that gains most. When time runs out, the rest are added by what they would gain then."""
    deadline, system = time.monotonic() + seconds, _System.of(counts, members)
    size = min(size, counts.shape[1])
    chosen, gains = np.zeros(size, np.int64), np.zeros(size)
    for step in range(size):
        chosen[step:], gains[step:] = (each[: size - step] for each in system.ranked())
        if time.monotonic() > deadline:
            return Steps(chosen, gains, step + 1, size)
        system.eliminate(chosen[step])
    return Steps(chosen, gains, size, size)


def backward(counts: Any, members: Any, size: int, seconds: float) -> Steps:
    """Drops the term that loses least. When time runs out, the rest are dropped by what they would lose then."""
    deadline, system = time.monotonic() + seconds, _System.of(counts, members).inverted()
    while len(system.remaining) > size and time.monotonic() <= deadline:
        system.eliminate(system.ranked()[0][-1])
    kept, losses = system.ranked()
    return Steps(kept[:size], losses[:size], counts.shape[1] - len(kept), max(0, counts.shape[1] - size))
