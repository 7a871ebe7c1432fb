"""--stats: rates, the log odds ratio with its 95% interval, and a two-sided p that never underflows."""

import math
from functools import lru_cache

import numpy as np

from termsift.arrays import Array
from termsift.scoring.measures import Contingency, chi2, log_odds, round_significant

STATISTICS = ("rate_in", "rate_out", "log_odds", "log_odds_low", "log_odds_high", "log10_p")
Z_95 = 1.959963984540054
LEAST_EXPECTED = 5
# With a mean below 5, counts this far past the one observed add nothing to its tail.
TAIL = 60


def statistics(table: Contingency, documents: Contingency) -> tuple[list[Array], Array]:
    """The `STATISTICS`, and where Fisher's test took the place of chi-square.

    `table` may count occurrences. A word comes in bursts, so only the `documents` are independent trials.
    """
    ratio, margin = log_odds(table), Z_95 * _standard_error(table, documents)
    log_p, exact = _log_p(documents)
    rates = table.n11 / np.maximum(table.in_class, 1), table.n10 / np.maximum(table.total - table.in_class, 1)
    columns = (*rates, ratio, ratio - margin, ratio + margin, log_p / math.log(10))
    return list(map(round_significant, columns)), exact


def _standard_error(table: Contingency, documents: Contingency) -> Array:
    """Of the log odds ratio. For a table of documents it is Wald's.

    If a word's occurrences in the d documents that have it are geometric with mean m, the variance of the log of
    their sum is (2 - 1/m) / d.
    """

    def variance(count: Array, trials: Array) -> Array:
        return np.asarray((2 - (trials + 0.5) / (count + 0.5)) / (trials + 0.5))

    absent = 1 / (table.n01 + 0.5) + 1 / (table.n00 + 0.5)
    return np.asarray(
        np.sqrt(variance(table.n11, documents.n11) + variance(table.n10, documents.n10) + absent)
    )


def _log_p(table: Contingency) -> tuple[Array, Array]:
    totals = np.broadcast_to(table.total, table.n11.shape)
    # Turn each table so that its first cell has the smaller margin on both sides.
    flip_term, flip_class = 2 * table.with_term > totals, 2 * table.in_class > totals
    row = np.where(flip_term, totals - table.with_term, table.with_term)
    column = np.where(flip_class, totals - table.in_class, table.in_class)
    observed = np.choose(2 * flip_term + flip_class, (table.n11, table.n10, table.n01, table.n00))
    exact = row.astype(float) * column < LEAST_EXPECTED * totals
    log_p = np.zeros(len(totals))
    log_p[~exact] = list(map(log_chi2_tail, chi2(table)[~exact].tolist()))
    log_p[exact] = list(map(log_fisher, *(each[exact].tolist() for each in (observed, row, column, totals))))
    return log_p, exact


def log_chi2_tail(statistic: float) -> float:
    """With one degree of freedom the tail is erfc(√(x/2)). Its asymptotic series takes over before it underflows."""
    if statistic < 1:
        return math.log1p(-math.erf(math.sqrt(statistic / 2)))
    if statistic < 1000:
        return math.log(math.erfc(math.sqrt(statistic / 2)))
    series = -1 / statistic + 3 / statistic**2 - 15 / statistic**3
    return -statistic / 2 - math.log(math.pi * statistic / 2) / 2 + math.log1p(series)


@lru_cache(maxsize=1 << 16)
def log_fisher(observed: int, row: int, column: int, total: int) -> float:
    """The chance of a table no likelier than this one. Each margin is at most half the total."""
    fewer, more = sorted((row, column))
    counts = np.arange(min(fewer, observed + TAIL), dtype=float)
    steps = np.log((fewer - counts) * (more - counts) / ((counts + 1) * (total - fewer - more + counts + 1)))
    # Relative to the chance of 0. They hold all but a negligible part of the whole.
    chances = np.append(0, np.cumsum(steps))
    as_rare = chances[chances <= chances[observed] + 1e-9]
    return (
        0.0
        if len(as_rare) == len(chances)
        else float(np.logaddexp.reduce(as_rare) - np.logaddexp.reduce(chances))
    )
