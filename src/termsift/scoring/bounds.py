"""How often a term must occur to be among a class's best, once some good pairs are known.

A positive pair with n11 = a scores at most what it would with n10 = 0, and that rises with a. For chi-square it is
N·a·(N − k) / (k·(N − a)), in a class of k documents. A negative pair is a positive one of the rest of the corpus.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from termsift.arrays import Array, positions_within
from termsift.scoring.measures import MEASURES, ROUNDING_SLACK, Contingency
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.table.arithmetic import subset
from termsift.table.counts import Counts
from termsift.table.totals import Totals

NEVER = np.iinfo(np.int64).max


class Bounds(NamedTuple):
    """For each class, the counts below which a pair cannot displace those found. None if none is asked for."""

    n11: Array | None  # of a positive pair
    n10: Array | None  # of a negative one


def is_bounded(scoring: Scoring) -> bool:
    measure = MEASURES[scoring.measure]
    is_plain = scoring.within is None and scoring.max_q is None
    return is_plain and scoring.top_k is not None and (measure.bounded_by_n11 or measure.compute is None)


def bounds_after(found: Sequence[ScoredPairs], totals: Totals, scoring: Scoring) -> Bounds | None:
    if not is_bounded(scoring):
        return None
    margins, compute = Margins(totals, scoring), MEASURES[scoring.measure].compute
    rows = ScoredPairs.join(found).best(scoring.top_k).rows
    last = rows[positions_within(np.bincount(rows["class"])) + 1 == scoring.top_k]
    sizes = margins.sizes[last["class"]]
    total = margins.total(sizes)

    def least(side: Array) -> Array:
        counts = np.where(margins.asked, 1, NEVER)
        # Without a formula, the score is itself a count.
        counts[last["class"]] = (
            _most_too_few(compute, last["score"], side, total) + 1 if compute else last["score"]
        )
        return counts

    return Bounds(
        None if scoring.direction == "negative" else least(sizes),
        None if scoring.direction == "positive" or not compute else least(total - sizes),
    )


def hopeful(counts: Counts, bounds: Bounds, column: int, against: list[int]) -> Counts:
    """Less what cannot compete. `column` is that of documents or of occurrences, and `against` are classes."""
    rows = np.zeros(0, np.int64)
    if bounds.n11 is not None:
        least, n11 = bounds.n11.copy(), counts.cells[:, 1 + column]
        least[against] = 0
        rows = np.flatnonzero(n11 >= min(int(least.min()), np.iinfo(n11.dtype).max))
        rows = rows[n11[rows] >= least[np.searchsorted(counts.class_starts, rows, "right") - 1]]
    if bounds.n10 is None:
        return replace(
            counts, cells=counts.cells[rows], class_starts=np.searchsorted(rows, counts.class_starts)
        )
    # A pair without a cell would be taken for one that was never seen, so terms stay whole.
    kept = counts.corpus[:, column].astype(np.int64) >= bounds.n10.min()
    kept[counts.cells[rows, 0]] = True
    return replace(subset(counts, kept), spellings=counts.spellings)


def _most_too_few(
    compute: Callable[[Contingency], Array], scores: Array, sizes: Array, total: Array
) -> Array:
    """By bisection, the largest count in a class of each size that cannot reach each score."""
    most = np.zeros(len(sizes), np.int64)
    for bit in reversed(range(int(sizes.max(initial=0)).bit_length())):
        count = np.minimum(most + (1 << bit), sizes)
        too_few = compute(Contingency(count, count, sizes, total)) < scores * (1 - ROUNDING_SLACK)
        most[too_few] = count[too_few]
    return most
