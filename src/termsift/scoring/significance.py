"""--stats: rates, the log odds ratio with its 95% interval, and a two-sided p that never underflows."""

import math
from collections.abc import Callable

import numpy as np

from termsift.arrays import Array, Texts, numbered, places_by_bucket
from termsift.scoring.measures import Contingency, chi2, log_odds

STATISTICS = ("rate_in", "rate_out", "log_odds", "log_odds_low", "log_odds_high", "log10_p")
Z_95 = 1.959963984540054
LEAST_EXPECTED = 5
# With a mean below 5, counts this far past the one observed add nothing to its tail.
TAIL = 60
CHANCES_AT_ONCE = 1 << 16


def statistics(table: Contingency, documents: Contingency) -> tuple[list[Array], Array]:
    """The `STATISTICS`, and where Fisher's test took the place of chi-square.

    `table` may count occurrences. A word comes in bursts, so only the `documents` are independent trials.
    """
    ratio, margin = log_odds(table), Z_95 * _standard_error(table, documents)
    log10_p, exact = tested(documents)
    return [*rates_of(table), ratio, ratio - margin, ratio + margin, log10_p], exact


def rates_of(table: Contingency) -> tuple[Array, Array]:
    """Inside and outside the class."""
    return table.n11 / np.maximum(table.in_class, 1), table.n10 / np.maximum(table.total - table.in_class, 1)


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


def tested(table: Contingency) -> tuple[Array, Array]:
    """log10 p, and where it is Fisher's. Most tables are of rare terms and repeat, so each is tested once."""
    cells = np.column_stack(np.broadcast_arrays(table.n11, table.with_term, table.in_class, table.total))
    data = cells.astype(np.int64).view(np.uint8)
    codes, distinct = numbered(Texts(data.ravel(), np.arange(len(data) + 1) * data.shape[1]))
    log_p, exact = _log_p(Contingency(*distinct.data.view(np.int64).reshape(-1, 4).T))
    return log_p[codes] / math.log(10), exact[codes]


def _log_p(table: Contingency) -> tuple[Array, Array]:
    totals = table.total
    # Turn each table so that its first cell has the smaller margin on both sides.
    flip_term, flip_class = 2 * table.with_term > totals, 2 * table.in_class > totals
    row = np.where(flip_term, totals - table.with_term, table.with_term)
    column = np.where(flip_class, totals - table.in_class, table.in_class)
    observed = np.choose(2 * flip_term + flip_class, (table.n11, table.n10, table.n01, table.n00))
    exact = row.astype(float) * column < LEAST_EXPECTED * totals
    log_p = np.zeros(len(totals))
    log_p[~exact] = log_chi2_tails(chi2(table)[~exact])
    log_p[exact] = log_exact_test(
        _hypergeometric_step, *(each[exact] for each in (observed, row, column, totals))
    )
    return log_p, exact


def log_chi2_tails(statistics: Array) -> Array:
    return np.fromiter(map(log_chi2_tail, statistics.tolist()), float, len(statistics))


def log_chi2_tail(statistic: float) -> float:
    """With one degree of freedom the tail is erfc(√(x/2)). Its asymptotic series takes over before it underflows."""
    if statistic < 1:
        return math.log1p(-math.erf(math.sqrt(statistic / 2)))
    if statistic < 1000:
        return math.log(math.erfc(math.sqrt(statistic / 2)))
    series = -1 / statistic + 3 / statistic**2 - 15 / statistic**3
    return -statistic / 2 - math.log(math.pi * statistic / 2) / 2 + math.log1p(series)


def _hypergeometric_step(count: Array, row: Array, column: Array, total: Array) -> Array:
    """Each margin is at most half the total."""
    left = np.maximum(row - count, 0) * np.maximum(column - count, 0)
    return np.asarray(left / ((count + 1) * (total - row - column + count + 1)))


def log_exact_test(step: Callable[..., Array], observed: Array, *parameters: Array) -> Array:
    """The chance of a count that is no likelier than each observed one, where its mean is below 5.

    `step(count, *parameters)` is the chance of the next count over that of this one.
    """
    log_p = np.zeros(len(observed))
    values, codes = np.unique(observed, return_inverse=True)
    for value, places in zip(values.tolist(), places_by_bucket(codes, len(values)), strict=False):
        counts = np.arange(value + TAIL, dtype=float)
        for some in np.array_split(places, 1 + len(places) * len(counts) // CHANCES_AT_ONCE):
            # Relative to the chance of 0. They hold all but a negligible part of the whole.
            chances = np.zeros((len(some), len(counts) + 1))
            with np.errstate(divide="ignore"):
                steps = np.log(step(counts, *(each[some, None] for each in parameters)))
            np.cumsum(steps, axis=1, out=chances[:, 1:])
            as_rare = np.where(chances <= chances[:, value, None] + 1e-9, chances, -np.inf)
            log_p[some] = _log_of_sums(as_rare) - _log_of_sums(chances)
    return log_p


def _log_of_sums(logs: Array) -> Array:
    largest = logs.max(axis=1)
    return np.asarray(largest + np.log(np.exp(logs - largest[:, None]).sum(axis=1)))
