"""Benjamini and Hochberg's q: the least false discovery rate at which a pair counts as a discovery.

It needs the p of every term for a class. Those travel as a histogram of log10 p, and each is taken for the upper end
of its bin. So log10 q is never too low, and is too high by less than the width of a bin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from termsift.arrays import Array, places_by_bucket

BINS_PER_DIGIT = 128


class Histogram(NamedTuple):
    """How many terms have each value, in each class."""

    classes: Array
    values: Array
    terms: Array

    @classmethod
    def of(cls, classes: Array | int, values: Array, terms: Array | int = 1) -> "Histogram":
        labels, amounts = (np.broadcast_to(each, values.shape) for each in (classes, terms))
        distinct, codes = np.unique(values, return_inverse=True)
        width = max(1, len(distinct))
        keys, places = np.unique(labels.astype(np.int64) * width + codes, return_inverse=True)
        return cls(
            keys // width, distinct[keys % width], np.bincount(places, amounts, len(keys)).astype(np.int64)
        )

    @classmethod
    def of_p(cls, classes: Array | int, log10_p: Array, terms: Array | int = 1) -> "Histogram":
        return cls.of(classes, _bins_of(log10_p), terms)

    @classmethod
    def sum(cls, histograms: Sequence["Histogram"]) -> "Histogram":
        nothing = np.zeros(0, np.int64)
        return cls.of(*map(np.concatenate, zip((nothing,) * 3, *histograms, strict=True)))


@dataclass(frozen=True)
class QValues:
    """For each class, the bins that have terms, from the highest p down, and their log10 q."""

    bins: list[Array]
    log10_q: list[Array]

    @classmethod
    def from_histogram(cls, histogram: Histogram, classes: int) -> "QValues":
        bins, log10_q = [], []
        for places in places_by_bucket(histogram.classes, classes):
            places = places[histogram.terms[places] > 0]
            bins.append(np.append(0, histogram.values[places]))
            as_low = np.cumsum(histogram.terms[places][::-1])[::-1]
            own = np.log10(as_low[:1] / as_low) - histogram.values[places] / BINS_PER_DIGIT
            log10_q.append(np.minimum.accumulate(np.append(0.0, own)))
        return cls(bins, log10_q)

    def of(self, classes: Array, log10_p: Array) -> Array:
        """log10 q of some pairs."""
        found, bins = np.zeros(len(classes)), _bins_of(log10_p)
        labels, codes = np.unique(classes, return_inverse=True)
        for label, places in zip(labels.tolist(), places_by_bucket(codes, len(labels)), strict=False):
            found[places] = self.log10_q[label][np.searchsorted(self.bins[label], bins[places], "right") - 1]
        return found


def _bins_of(log10_p: Array) -> Array:
    return np.asarray(np.maximum(-log10_p * BINS_PER_DIGIT, 0), np.int64)
