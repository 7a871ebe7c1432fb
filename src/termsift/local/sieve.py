"""Hashed counters that tell which n-grams are too rare to compete. They err only by letting one pass."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, Texts, strings, to_numpy
from termsift.local.spool import WordSpool
from termsift.mapreduce.budget import Budget
from termsift.mapreduce.tally import LabelledWords
from termsift.table.large_groups import labels_of_class
from termsift.table.totals import Totals
from termsift.threads import map_together

FULL = _kernel.FULL_COUNTER
# With so many counters for each that could get full, few do by chance.
SPARE_COUNTERS = 4
MOST_COUNTERS = 1 << 31


class Sieve:
    """An occurrence in class c fills 1 / least[c] of its counter. The last of `least` is for documents in no class."""

    def __init__(
        self, spool: WordSpool, totals: Totals, ngrams: tuple[int, int], least: Array, budget: Budget
    ) -> None:
        self._ngrams, self._workers = ngrams, budget.workers
        *weights, self._classless = (-(-FULL // least)).tolist()
        weight_of = dict(zip(totals.classes, weights, strict=True))
        self._weight_of = {
            name: max(map(weight_of.__getitem__, labels_of_class(name)), default=self._classless)
            for name in spool.totals.classes
        }
        could_fill = sum(totals.class_tokens[name] * weight for name, weight in weight_of.items()) // FULL
        self._size = min(SPARE_COUNTERS * could_fill, MOST_COUNTERS, int(budget.for_counting)) // 8 * 8 + 8
        # Too few counters would all get full. If they do not fit at once, the spool is gone through for each share.
        rounds = -(-self._size * 2 * budget.workers // int(budget.for_counting / 2))
        step = -(-self._size // rounds // 8) * 8
        self._is_full = np.concatenate(
            [
                self._full_among(spool, first, min(step, self._size - first))
                for first in range(0, self._size, step)
            ]
        )
        self._ambiguous = spool.ambiguous_words

    def _full_among(self, spool: WordSpool, first: int, size: int) -> Array:
        """A bit for each of some counters."""
        # A thread takes one of these for each page.
        idle = [np.zeros(size + 1, np.uint16) for _ in range(self._workers)]

        def add(hashes: Array, page: Callable[[], LabelledWords]) -> None:
            words, _, labels, label_codes, _ = page()
            weights = [
                max(map(self._weight_of.__getitem__, each or ()), default=self._classless) for each in labels
            ]
            of_fields = words.for_fields(np.array(weights, np.uint32)[label_codes])
            ids, counters = (words.terms, words.offsets), idle.pop()
            _kernel.add_to_sieve(
                ids, hashes, self._ngrams, of_fields, words.allowed, self._size, first, counters
            )
            idle.append(counters)

        for volume in spool.volumes():
            map_together(partial(add, _hashes_of(volume.words)), volume.pages, self._workers)
        total = idle.pop()
        while idle:
            np.minimum(np.add(total, idle.pop(), out=total), FULL, out=total)
        return np.packbits(total[:-1] == FULL, bitorder="little")

    def test_for(self, words: Texts) -> Callable[[LabelledWords], Array]:
        """For the documents of one volume. It gives what a tally takes as `wanted`."""
        hashes = _hashes_of(words)
        is_ambiguous = (
            to_numpy(pc.is_in(words.to_arrow(), strings(self._ambiguous))) if self._ambiguous else None
        )

        def passing(documents: LabelledWords) -> Array:
            ids = documents.words
            wanted = _kernel.pass_sieve((ids.terms, ids.offsets), hashes, self._ngrams, self._is_full)
            if is_ambiguous is not None:  # the occurrences of such a term lie in several counters
                places = np.flatnonzero(is_ambiguous[ids.terms])
                wanted[np.maximum(places[:, None] - np.arange(self._ngrams[1]), 0)] = 0xFF
            return wanted

        return passing


def _hashes_of(words: Texts) -> Array:
    return _kernel.hashes(words, np.zeros(words.size, np.uint64)).astype(np.uint32)
