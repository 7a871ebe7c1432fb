"""Finds each class's best n-grams exactly, without counting them all.

The best words show how often an n-gram must occur in a class to compete. Each occurrence adds one such share to a
hashed counter, and only the n-grams whose counters get full are counted.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from termsift.analysis import Analyser
from termsift.arrays import Array, Texts
from termsift.local.partials import Partials
from termsift.local.sieve import Sieve
from termsift.local.spool import WordSpool
from termsift.mapreduce.budget import Budget
from termsift.mapreduce.engine import PartRunner
from termsift.mapreduce.stages import rank
from termsift.mapreduce.tally import Buckets, LabelledWords, Tally
from termsift.scoring.bounds import NEVER, Bounds, bounds_after, is_bounded
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.table.table import Header, Table
from termsift.table.totals import Totals
from termsift.threads import Shared, fill_together

# Where no words are asked for, an n-gram is first assumed to need one in so many of its class, and then ever fewer.
FIRST_GUESS, RETREAT = 64, 8
# More pairs than this for a class leave nothing to prune, and may not fit in memory.
MOST_KEPT = 10_000


def can_prune(analyser: Analyser, scoring: Scoring) -> bool:
    few = scoring.terms is None and (scoring.top_k or 0) <= MOST_KEPT
    return analyser.ngrams[1] > 1 and is_bounded(scoring) and few


def best_ngrams(
    spool: WordSpool, header: Header, scoring: Scoring, runner: PartRunner, budget: Budget
) -> Iterable[ScoredPairs]:
    if not can_prune(header.analyser, scoring):
        return runner.ranked_pairs(_counted(spool, header, header.analyser.ngrams, None, budget), scoring)
    shortest, longest = header.analyser.ngrams
    ngrams = max(2, shortest), longest

    def best_of(ngrams: tuple[int, int], sieve: Sieve | None) -> list[ScoredPairs]:
        groups = runner.ranked_pairs(_counted(spool, header, ngrams, sieve, budget), scoring)
        return [group.best(scoring.top_k).subset() for group in groups]

    if shortest == 1:
        words = best_of((1, 1), None)
        assumed = _least_in_classes(words, header.totals, scoring)
    else:
        sizes = Margins(header.totals, scoring).sizes
        words, assumed = [], np.append(sizes, sizes.max()) // FIRST_GUESS + 1
    if spool.ambiguous_words:  # a word's count may not be whole without the n-grams that spell it
        words, ngrams = [], (shortest, longest)
    while True:
        sieve = Sieve(spool, header.totals, ngrams, assumed, budget)
        best = rank(words + best_of(ngrams, sieve), scoring)
        proven = _least_in_classes([best], header.totals, scoring)
        if (proven >= assumed).all():
            return [best]
        assumed = np.maximum(proven, assumed // RETREAT)


def _least_in_classes(found: list[ScoredPairs], totals: Totals, scoring: Scoring) -> Array:
    """A term that can compete has occurrences whose shares add up to 1. One in class c has the share 1 / least[c].

    The last entry is for documents in no class.
    """
    n11, n10 = cast(Bounds, bounds_after(found, totals, scoring))
    least = np.full(len(totals.classes) + 1, NEVER if n10 is None else n10.min())
    return least if n11 is None else np.minimum(least, np.append(n11, NEVER))


class _Recount:
    """Counts one volume of a spool: all its terms, or those that pass a sieve."""

    def __init__(self, analyser: Analyser, words: Texts, sieve: Sieve | None, memory: float) -> None:
        self._tally, self._words, self._memory = Tally(analyser), words, memory
        self._passing = sieve.test_for(words) if sieve else None

    @property
    def bytes(self) -> int:
        return self._tally.bytes

    @property
    def full(self) -> bool:
        return self._tally.is_over(self._memory)

    def add(self, page: Callable[[], LabelledWords]) -> None:
        documents = page()
        self._tally.add(documents, self._passing(documents) if self._passing else None)

    def flush(self, buckets: int, workers: int) -> Buckets:
        return self._tally.flush(self._words, buckets, workers)


def _counted(
    spool: WordSpool, header: Header, ngrams: tuple[int, int], sieve: Sieve | None, budget: Budget
) -> Table:
    partials, analyser = Partials(budget), replace(header.analyser, ngrams=ngrams)
    for words, pages in spool.volumes():
        memory = max(budget.for_counting - spool.held - 2 * words.data.nbytes, budget.for_counting / 4)
        counter = _Recount(analyser, words, sieve, memory)
        fill_together([Shared(pages)] * budget.workers, counter, partial(partials.spill, counter))
        if spool.is_one_volume:
            return partials.table(header, spool.totals.classes, counter)
        partials.spill(counter)
        del words, counter  # before the next volume is loaded
    return partials.table(header, spool.totals.classes)
