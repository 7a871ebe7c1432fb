"""How often a term must occur to be among a class's best, once some good pairs are known.

A positive pair with n11 = a scores at most what it would with n10 = 0, and that rises with a. For chi-square it is
N·a·(N − k) / (k·(N − a)), in a class of k documents. A negative pair is a positive one of the rest of the corpus.
"""

from collections.abc import Callable, Sequence

import numpy as np

from termsift.arrays import Array, positions_within
from termsift.scoring.measures import MEASURES, Contingency
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.scorer import ROUNDING_SLACK
from termsift.table.totals import Totals


def is_bounded(scoring: Scoring) -> bool:
    measure = MEASURES[scoring.measure]
    return scoring.top_k is not None and (measure.bounded_by_n11 or measure.compute is None)


def least_counts(found: Sequence[ScoredPairs], margins: Margins, scoring: Scoring, inside: bool) -> Array:
    """For each class, the n11, or else the n10, below which no such pair can displace the best of those `found`."""
    rows = ScoredPairs.join(found).best(scoring.top_k).rows
    last = rows[positions_within(np.bincount(rows["class"])) + 1 == scoring.top_k]
    least, compute = np.ones(len(margins.sizes), np.int64), MEASURES[scoring.measure].compute
    if compute is None:  # the score is itself a count
        least[last["class"]] = last["score"]
    else:
        sizes = margins.sizes[last["class"]]
        total = margins.total(sizes)
        least[last["class"]] += _most_too_few(
            compute, last["score"], sizes if inside else total - sizes, total
        )
    return least


def least_n11(found: Sequence[ScoredPairs], totals: Totals, scoring: Scoring) -> Array | None:
    """As `least_counts`, where it holds for every pair that is asked for."""
    if is_bounded(scoring) and MEASURES[scoring.measure].compute and scoring.direction == "positive":
        return least_counts(found, Margins(totals, scoring), scoring, inside=True)
    return None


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
