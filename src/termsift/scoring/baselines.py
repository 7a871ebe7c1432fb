"""`trend --baseline`: each later period against what the trend of some earlier ones would have given.

A term's rate is exp(a + b·t), fitted to the baseline by Poisson's likelihood. That fit has the baseline's number of
documents with the term, and their mean place in time.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from termsift.arrays import Array, strings, take
from termsift.errors import TermsiftError
from termsift.reading.periods import Timeline
from termsift.scoring.measures import Contingency, divergence, g2
from termsift.scoring.trends import TREND_PAIR, Trend, Trending
from termsift.table.counts import Counts
from termsift.table.totals import Totals

LEAST_FOR_A_SLOPE = 10  # documents with the term. With fewer, its rate is taken to be steady.
STEEPEST, BISECTIONS = 50, 56  # b times the least step in time lies within the first, on either side of 0
VALUES_AT_ONCE = 1 << 16


class Projection(Trend):
    FIGURES = ("observed", "expected", "ratio")
    baseline: range

    def __init__(self, totals: Totals, timeline: Timeline, trending: Trending, baseline: str) -> None:
        super().__init__(totals, timeline, trending)
        first, dots, last = (each.strip() for each in baseline.partition(".."))
        if not (first and dots and last):
            raise TermsiftError(
                f"--baseline takes its first and last period, as in 2015..2019; not {baseline!r}"
            )
        start = int(np.searchsorted(timeline.places, timeline.span_of(first)[0]))
        end = int(np.searchsorted(timeline.places, timeline.span_of(last)[1], "right"))
        if not start < end < len(timeline.names):
            raise TermsiftError(
                f"--baseline {baseline} {'leaves no later' if start < end else 'has no'} period; "
                f"they run from {timeline.names[0]} to {timeline.names[-1]}"
            )
        self.baseline = range(start, end)
        self._places = self._places - self._places[start]

    def _periods(self, numbers: Array) -> dict[str, pa.Array]:
        return {"period": take(strings(self.timeline.names[self.baseline.stop :]), numbers)}

    def _scored(self, counts: Counts) -> Iterator[tuple[Array, Array]]:
        """A projection from few documents may run wild, so a term must also differ from the baseline's own rate."""
        is_base = np.isin(np.arange(len(self.sizes)), self.baseline) * 1.0
        before, base_size = self._summed(counts, is_base).astype(np.int64), self.sizes[self.baseline].sum()
        slope, log_rate = self._fitted(counts, before, self._summed(counts, is_base * self._places))
        for period in range(self.baseline.stop, len(self.sizes)):
            size, observed = self.sizes[period], self._documents(counts, period)
            expected = size * np.exp(np.clip(log_rate + slope * self._places[period], -100, 0))
            table = Contingency(observed, observed + before, np.full_like(observed, size), size + base_size)
            is_rising = (observed > expected) & (table.excess > 0)
            direction = is_rising * 1 - ((observed < expected) & (table.excess < 0))
            rows = np.zeros(len(observed), TREND_PAIR)
            rows["score"] = np.minimum(_g2_against(observed, expected, size), g2(table)) * np.abs(direction)
            rows["n11"], rows["with_term"] = observed, np.where(direction < 0, before, observed)
            rows["first"], rows["second"] = expected, observed / expected
            yield rows, direction

    def _fitted(self, counts: Counts, documents: Array, summed_places: Array) -> tuple[Array, Array]:
        """b and a of each term. One that the baseline lacks is given half a document."""
        places, sizes = self._places[self.baseline], self.sizes[self.baseline]
        # No finite slope fits a term that is only in the first period, or only in the last.
        at_an_end = np.maximum(*(self._documents(counts, self.baseline[end]) for end in (0, -1)))
        has_slope = (documents >= LEAST_FOR_A_SLOPE) & (at_an_end < documents)
        slope, log_size = np.zeros(len(documents)), np.full(len(documents), np.log(sizes.sum()))
        means, mean_of = np.unique(summed_places[has_slope] / documents[has_slope], return_inverse=True)
        if len(means):
            pieces = np.array_split(means, 1 + len(means) * len(places) // VALUES_AT_ONCE)
            fits = np.concatenate([_slopes(each, places, sizes) for each in pieces])
            slope[has_slope], log_size[has_slope] = fits[mean_of].T
        return slope, np.log(np.maximum(documents, 0.5)) - log_size


def _slopes(means: Array, places: Array, sizes: Array) -> Array:
    """For each mean place, the b at which the weights size·exp(b·place) have it, and the log of their sum."""
    slopes, step = np.zeros(len(means)), STEEPEST / np.diff(places).min()
    for _ in range(BISECTIONS):
        largest, step = np.maximum(slopes * places[-1], 0), step / 2
        weights = sizes * np.exp(slopes[:, None] * places - largest[:, None])
        fits = np.column_stack([slopes, largest + np.log(weights.sum(axis=1))])
        slopes = slopes - step * np.sign((weights * (places - means[:, None])).sum(axis=1))
    return fits


def _g2_against(observed: Array, expected: Array, size: int) -> Array:
    """Of so many documents among `size`, against a rate that is given."""
    lacking = np.maximum(size - expected, 0.5)
    return np.asarray(
        2
        * (
            expected * divergence(observed / expected - 1)
            + lacking * divergence((size - observed) / lacking - 1)
        )
    )
