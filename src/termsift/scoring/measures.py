"""The measures, as functions of 2x2 tables.

N = n11 + n10 + n01 + n00. For each cell, O is its count and E = row · column / N is what independence expects.

Each is arranged so that nothing overflows and no nearly equal numbers are subtracted. All are right to
nine significant digits up to N = 10^13.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from termsift.arrays import Array

LOWEST_RATE = 0.0005
# Rounding to nine digits moves a score by less than this share.
ROUNDING_SLACK = 2e-8


@dataclass(frozen=True)
class Contingency:
    """Many 2x2 tables, each given by one cell and its margins as 64-bit integers."""

    n11: Array
    with_term: Array
    in_class: Array
    total: Any  # one for all tables, or one each

    @property
    def n10(self) -> Array:
        return self.with_term - self.n11

    @property
    def n01(self) -> Array:
        return self.in_class - self.n11

    @property
    def n00(self) -> Array:
        return np.asarray(self.total - self.with_term - self.n01)

    def take(self, chosen: Array) -> "Contingency":
        total = self.total[chosen] if np.ndim(self.total) else self.total
        return Contingency(self.n11[chosen], self.with_term[chosen], self.in_class[chosen], total)

    @cached_property
    def excess(self) -> Array:
        """n11·n00 − n10·n01, rounded only once it is subtracted. Its sign is the pair's direction."""
        wrapped: Array = (self.n11 * self.total - self.with_term * self.in_class).astype(float)
        if np.max(self.total, initial=0) < 2**31:
            return wrapped
        # The integers are right modulo 2^64, and floats tell how many times they wrapped.
        rough = self.n11 * (self.total * 1.0) - self.with_term.astype(float) * self.in_class
        unwrapped: Array = wrapped + np.rint((rough - wrapped) / 2.0**64) * 2.0**64
        return unwrapped


def _quotient(top: Array, bottom: Array) -> Array:
    """0 where a margin is empty, since the excess is 0 there and other margins are at least 1."""
    quotient: Array = top / np.maximum(bottom, 1.0)
    return quotient


def chi2(table: Contingency) -> Array:
    """N (n11·n00 − n10·n01)² / ((n11 + n10)(n01 + n00)(n11 + n01)(n10 + n00))"""
    total = table.total * 1.0
    margins = table.with_term * (total - table.with_term) * (table.in_class * (total - table.in_class))
    return _quotient(table.excess * table.excess * total, margins)


def divergence(deviation: Array) -> Array:
    """(1 + d) ln(1 + d) − d, which is never negative; by its series where the two halves cancel."""
    d = np.maximum(deviation, -1 + 2.0**-53)
    series = d * d * (1 / 2 - d * (1 / 6 - d * (1 / 12 - d * (1 / 20 - d / 30))))
    return np.asarray(np.where(np.abs(d) < 2e-3, series, (1 + d) * np.log1p(d) - d))


def g2(table: Contingency) -> Array:
    """2 Σ O ln(O/E), summed as 2 Σ E·divergence(O/E − 1) so that no term cancels another."""
    total = table.total * 1.0
    result = np.zeros(len(table.n11))
    for row, row_sign in ((table.with_term, 1), (total - table.with_term, -1)):
        for column, column_sign in ((table.in_class.astype(float), 1), (total - table.in_class, -1)):
            margins = row * column
            result += margins * divergence(_quotient(row_sign * column_sign * table.excess, margins))
    return np.asarray(result * (2 / np.maximum(total, 1)))


def mutual_information(table: Contingency) -> Array:
    """Σ (O/N) log2(O/E), in bits, which is G² / (2 N ln 2). Information gain is the same."""
    return np.asarray(g2(table) / (2 * np.maximum(table.total, 1) * math.log(2)))


def _log_ratio(top: Array, bottom: Array, difference: Array) -> Array:
    """ln(top / bottom), given top − bottom without cancellation."""
    return np.where(top < bottom / 2, np.log(top / bottom), np.log1p(np.maximum(difference / bottom, -0.75)))


def pmi(table: Contingency) -> Array:
    """log2(N·n11 / ((n11 + n10)(n11 + n01)))"""
    expected = table.with_term.astype(float) * table.in_class
    return _log_ratio(table.n11 * (table.total * 1.0), expected, table.excess) / math.log(2)


def log_odds(table: Contingency) -> Array:
    """ln((n11 + ½)(n00 + ½) / ((n10 + ½)(n01 + ½)))"""
    n11, n10, n01, n00 = table.n11, table.n10, table.n01, table.n00
    difference = table.excess + (n11 + n00 - n10 - n01) / 2
    return _log_ratio((n11 + 0.5) * (n00 + 0.5), (n10 + 0.5) * (n01 + 0.5), difference)


def log_odds_z(table: Contingency) -> Array:
    """δ / σ, with the counts of both sides together as the Dirichlet prior (Monroe, Colaresi and Quinn, 2008).

    With m = n11 + n10 and r = n01 + n00, δ = ln((n11 + m)(n00 + r) / ((n10 + m)(n01 + r))), and
    σ² = 1 / (n11 + m) + 1 / (n10 + m).
    """
    having, lacking = np.maximum(table.with_term, 1.0), np.maximum(table.total - table.with_term, 1.0)
    inside, outside = table.n11 + having, table.n10 + having
    top, bottom = inside * (table.n00 + lacking), outside * (table.n01 + lacking)
    ratio = np.where(table.excess == 0, 0, _log_ratio(top, bottom, 3 * table.excess))
    return np.asarray(ratio / np.sqrt(1 / inside + 1 / outside))


def _z_score(hits: Array, misses: Array) -> tuple[Array, Array]:
    """The normal quantile of a clipped rate, from its nearer tail, and whether it was clipped."""
    tail = _quotient(np.minimum(hits, misses), hits + misses)
    distinct, places = np.unique(np.maximum(tail, LOWEST_RATE), return_inverse=True)
    depth = np.array(list(map(NormalDist().inv_cdf, distinct.tolist())))[places]
    return np.where(hits > misses, -depth, depth), tail < LOWEST_RATE


def bi_normal_separation(table: Contingency) -> Array:
    """|Φ⁻¹(n11 / (n11 + n01)) − Φ⁻¹(n10 / (n10 + n00))|, with both rates kept between 0.0005 and 0.9995."""
    inside, inside_clipped = _z_score(table.n11, table.n01)
    outside, outside_clipped = _z_score(table.n10, table.n00)
    gap, middle = np.abs(inside - outside), (inside + outside) / 2
    # Close quantiles cancel. There the gap is that of the rates, over the mean density between them.
    margins = table.in_class * ((table.total * 1.0) - table.in_class)
    density = np.exp(-(middle**2) / 2) / math.sqrt(math.tau) * (1 + (middle**2 - 1) * gap**2 / 24)
    close = (gap < 1e-3) & ~inside_clipped & ~outside_clipped
    return np.where(margins == 0, 0, np.where(close, _quotient(np.abs(table.excess), margins) / density, gap))


@dataclass(frozen=True)
class Measure:
    compute: Callable[[Contingency], Array] | None  # None where the score is one of the pair's counts
    directed: bool = True
    scores_unseen: bool = True  # whether a pair with n11 = 0 has a score
    # Whether the best score that a positive pair can have, which is at n10 = 0, never falls as n11 rises.
    bounded_by_n11: bool = False


MEASURES = {
    "chi2": Measure(chi2, bounded_by_n11=True),
    "mi": Measure(mutual_information, bounded_by_n11=True),
    "ig": Measure(mutual_information, bounded_by_n11=True),
    "pmi": Measure(pmi, scores_unseen=False),
    "df": Measure(None, directed=False, scores_unseen=False),  # the class's documents that have the term
    "cf": Measure(None, directed=False, scores_unseen=False),  # the term's occurrences in the class
    "g2": Measure(g2, bounded_by_n11=True),
    "log-odds": Measure(log_odds),
    "log-odds-z": Measure(log_odds_z),
    "bns": Measure(bi_normal_separation, bounded_by_n11=True),
}

# Powers of ten up to 10^22 are exact, so scaling by one rounds once.
_POWERS = np.array([float(10**exponent) for exponent in range(23)])


def round_significant(values: Array, digits: int = 9) -> Array:
    """The floats nearest to the values' first digits, so that equal scores tie and print short."""
    shift = digits - 1 - np.floor(np.log10(np.where(values == 0, 1, np.abs(values)))).astype(int)
    up, down = _POWERS[np.clip(shift, 0, 22)], _POWERS[np.clip(-shift, 0, 22)]
    rounded: Array = np.rint(values * up / down) * down / up + 0.0
    extreme = np.abs(shift) > 22
    rounded[extreme] = [float(f"{value:.{digits - 1}e}") for value in values[extreme].tolist()]
    return rounded
