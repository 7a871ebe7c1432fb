"""--within: a term's 2x2 tables with a class in each stratum, taken together.

With a = n11, and E and V its mean and variance given a stratum's margins, the Cochran-Mantel-Haenszel statistic is
(Σ (a − E))² / Σ V. The common odds ratio is Σ (n11·n00 / N) / Σ (n10·n01 / N).
"""

import math
from functools import cached_property

import numpy as np

from termsift.arrays import Array
from termsift.scoring.measures import Contingency
from termsift.scoring.significance import LEAST_EXPECTED, Z_95, log_chi2_tails, log_exact_test

# What is left of excesses that cancel, as a share of them.
ROUNDING_ERROR = 1e-13


class StratifiedTables:
    """Table i is that of term `terms[i]` in some stratum. A stratum that lacks the term tells nothing, and has none."""

    def __init__(self, terms: Array, term_count: int, tables: Contingency) -> None:
        self._terms, self._term_count, self._tables = terms, term_count, tables

    def take(self, terms: Array) -> "StratifiedTables":
        """Of some terms, which are numbered anew."""
        number = np.full(self._term_count, -1)
        number[terms] = np.arange(len(terms))
        kept = np.flatnonzero(number[self._terms] >= 0)
        return StratifiedTables(number[self._terms[kept]], len(terms), self._tables.take(kept))

    @cached_property
    def excess(self) -> Array:
        """Σ (a − E), whose sign is the direction."""
        each = self._tables.excess / self._tables.total
        total = self._sum(each)
        return np.where(np.abs(total) > ROUNDING_ERROR * self._sum(np.abs(each)), total, 0)

    @cached_property
    def chi2(self) -> Array:
        tables, total = self._tables, self._tables.total * 1.0
        margins = (
            tables.with_term * (total - tables.with_term) * (tables.in_class * (total - tables.in_class))
        )
        variance = self._sum(margins / (total * total * (total - 1)))
        return np.asarray(self.excess**2 / np.where(variance > 0, variance, 1))

    def tested(self) -> tuple[Array, Array]:
        """log10 p, and where it is not that of chi-square.

        Chi-square needs Σ E to lie 5 or more from both ends of what the margins allow (Mantel and Fleiss, 1980). Where
        it does not, the binomial of the same range and mean stands in, whose tails are no thinner (Hoeffding, 1956).
        """
        tables = self._tables
        lowest = self._sum(np.maximum(tables.with_term + tables.in_class - tables.total, 0))
        trials = self._sum(np.minimum(tables.with_term, tables.in_class)) - lowest
        observed = self._sum(tables.n11) - lowest
        observed, excess = np.where(
            2 * (observed - self.excess) > trials, (trials - observed, -self.excess), (observed, self.excess)
        )
        mean = observed - excess
        exact = mean < LEAST_EXPECTED
        log_p = np.zeros(self._term_count)
        log_p[~exact] = log_chi2_tails(self.chi2[~exact])
        # Where 0 is observed and is the likeliest count, p is 1.
        open_ = exact & (trials > 0) & ((observed > 0) | (mean * (trials + 1) > trials))
        log_p[open_] = log_exact_test(
            _binomial_step, observed[open_].astype(np.int64), trials[open_], mean[open_]
        )
        return log_p / math.log(10), exact

    def log_odds(self) -> tuple[Array, Array]:
        """And half the width of its 95% interval, by Robins, Breslow and Greenland (1986).

        Where the ratio would be 0 or infinite, each cell of the term's tables gets a half more.
        """
        tables = self._tables
        is_extreme = (self._sum(tables.n11 * 1.0 * tables.n00) == 0) | (
            self._sum(tables.n10 * 1.0 * tables.n01) == 0
        )
        a, b, c, d = (
            cell + 0.5 * is_extreme[self._terms] for cell in (tables.n11, tables.n10, tables.n01, tables.n00)
        )
        total = a + b + c + d
        agreeing, p, q = a * d / total, (a + d) / total, (b + c) / total
        opposed = b * c / total
        r, s = (np.where(sums > 0, sums, 0.125) for sums in (self._sum(agreeing), self._sum(opposed)))
        variance = self._sum(p * agreeing) / r**2 + self._sum(q * opposed) / s**2
        variance += self._sum(p * opposed + q * agreeing) / (r * s)
        # A term of no mixed stratum has the interval of a table of four halves.
        return np.log(r / s), Z_95 * np.sqrt(np.where(variance > 0, variance / 2, 8))

    def _sum(self, values: Array) -> Array:
        return np.bincount(self._terms, values, self._term_count).astype(float)


def _binomial_step(count: Array, trials: Array, mean: Array) -> Array:
    return np.asarray(np.maximum(trials - count, 0) / (count + 1) * mean / (trials - mean))
