"""Hashed counters that tell which n-grams are too rare to compete. They err only by letting one pass."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, Texts, strings, to_numpy
from termsift.local.spool import Volume, WordSpool
from termsift.mapreduce.budget import Budget
from termsift.mapreduce.tally import LabelledWords
from termsift.table.large_groups import labels_of_class
from termsift.table.totals import Totals
from termsift.threads import PerThread, map_together

FULL = _kernel.FULL_COUNTER
# With so many counters for each that could get full, few do by chance.
SPARE_COUNTERS = 4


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
        affordable = min(int(budget.for_counting / 4) // (4 * (budget.workers + 1)), 1 << 30)
        counters = np.zeros(min(SPARE_COUNTERS * could_fill, affordable) // 8 * 8 + 8, np.uint32)
        for volume in spool.volumes():
            for own in self._filled(volume, len(counters)):
                np.minimum(counters + own, FULL, out=counters)
        self._is_full = np.packbits(counters == FULL, bitorder="little")
        self._ambiguous = spool.ambiguous_words

    def _filled(self, volume: Volume, size: int) -> list[Array]:
        hashes, counters = _hashes_of(volume.words), PerThread(partial(np.zeros, size, np.uint32))

        def add(page: Callable[[], LabelledWords]) -> None:
            words, _, labels, label_codes, _ = page()
            weights = [
                max(map(self._weight_of.__getitem__, each or ()), default=self._classless) for each in labels
            ]
            of_fields = words.for_fields(np.array(weights, np.uint32)[label_codes])
            _kernel.add_to_sieve(
                (words.terms, words.offsets), hashes, self._ngrams, of_fields, words.allowed, counters.own()
            )

        map_together(add, volume.pages, self._workers)
        return counters.all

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
