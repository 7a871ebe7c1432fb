"""Counts terms by class, from the ids of words. Threads may add side by side."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa

from termsift import _kernel
from termsift.analysis import Analyser
from termsift.analysis.encoder import new_phrases, phrases_of
from termsift.analysis.ids import Ids
from termsift.analysis.speller import normalised
from termsift.arrays import Array, Texts, places_by_bucket
from termsift.reading.labels import Labels
from termsift.table.counts import Counts, add_counts
from termsift.table.spellings import spellings_of
from termsift.threads import PerThread, map_together

# A share counts spellings in 32 bits, and a batch has far fewer tokens than the 2^31 that remain.
MOST_TOKENS = 2**31
BYTES_PER_CLASS = 64 << 10  # for its place in each bucket, once it is flushed
INDEX_BYTES = 16  # of a phrase, at least
TERMS_AT_ONCE = 1 << 17

# For each bucket, functions that give its partial tables.
Buckets = list[list[Callable[[], Counts]]]


class LabelledWords(NamedTuple):
    words: Ids
    word_count: int  # every id is below it
    labels: list[Labels]
    label_codes: Array
    word_size: float  # in bytes, on average


class _Share:
    """What one thread has. It has a tally of its own only if it has its own numbering of terms."""

    def __init__(self, analyser: Analyser, common: _kernel.Tally) -> None:
        self.phrases = None if analyser.counts_words else new_phrases(analyser)
        self.tally = common if self.phrases is None else _kernel.Tally()
        self.tokens = self.bytes = 0
        self._longest = analyser.ngrams[1]
        self.spelled = np.zeros((0, 2), np.uint32)  # by id: how often it was a spelling, and of which term

    def add(self, documents: LabelledWords, classes: list[list[int]], wanted: Array | None) -> None:
        terms, term_count = documents.words, documents.word_count
        if self.phrases is None:
            terms = terms.single_words()
        else:
            terms = phrases_of(terms, self.phrases, wanted)
            term_count = len(self.phrases)
        if terms.spellings is not None:
            if len(self.spelled) < term_count:
                self.spelled.resize((term_count * 9 // 8, 2), refcheck=False)
            _kernel.count_spellings((terms.spellings, terms.offsets), terms.terms, self.spelled)
        self.tally.add(terms.by_document(), term_count, documents.label_codes, classes)
        self.tokens += len(terms.terms)
        self.bytes = self.spelled.nbytes
        if self.phrases is not None:
            # A flush spells the phrases out, in the room that their index leaves and more.
            texts = term_count * max(0, int(self._longest * documents.word_size) - INDEX_BYTES)
            self.bytes += self.phrases.bytes() + self.tally.bytes() + texts


class Tally:
    def __init__(self, analyser: Analyser) -> None:
        self._analyser, self._lock = analyser, threading.Lock()
        self._start()

    def _start(self) -> None:
        self._common = _kernel.Tally()
        self._shares = PerThread(partial(_Share, self._analyser, self._common))
        self._classes: dict[str, int] = {}
        self._classes_of: dict[Labels, list[int]] = {}

    @property
    def bytes(self) -> int:
        held = self._common.bytes() + sum(share.bytes for share in self._shares.all)
        return held + min(held, len(self._classes) * BYTES_PER_CLASS)

    def is_over(self, memory: float) -> bool:
        return self.bytes > memory or self._shares.own().tokens >= MOST_TOKENS

    def add(self, documents: LabelledWords, wanted: Array | None = None) -> None:
        """`wanted` comes from a sieve, if not every n-gram is to be counted."""
        classes = [self._classes_of.get(labels) or self._numbered(labels) for labels in documents.labels]
        self._shares.own().add(documents, classes, wanted)

    def _numbered(self, labels: Labels) -> list[int]:
        with self._lock:
            numbers = [self._classes.setdefault(label, len(self._classes)) for label in labels or ()]
        if len(numbers) == 1:  # combinations may be as many as the documents
            self._classes_of[labels] = numbers
        return numbers

    def flush(self, words: Texts, buckets: int, workers: int = 1) -> Buckets:
        """Takes out the counts so far, while no thread adds. `words` are the texts of the words' ids."""
        shares, classes = self._shares.all, list(self._classes)
        self._start()
        if self._analyser.counts_words:  # all shares have the lexicon's numbering
            groups: list[Callable[[int], Counts]] = [
                _Shuffled(self._analyser, shares, classes, words, words, buckets, workers).counts
            ]
        else:
            groups = map_together(partial(self._own_terms, classes, words, buckets), shares, workers)
        return [[partial(group, bucket) for group in groups] for bucket in range(buckets)]

    def _own_terms(
        self, classes: list[str], words: Texts, buckets: int, share: _Share
    ) -> Callable[[int], Counts]:
        phrases, share.phrases = cast(_kernel.Phrases, share.phrases), None
        phrases.stop_numbering()
        terms = spellings = Texts(*phrases.texts(words, 0, True))
        if self._analyser.stem and self._analyser.fields:
            spellings = Texts(*phrases.texts(words, 0, False))
        del phrases
        counts = _Shuffled(self._analyser, [share], classes, terms, spellings, buckets, 1).counts
        # A word with a space in it may spell the same term as an n-gram does.
        return (lambda bucket: add_counts([counts(bucket)])) if ord(" ") in words.data else counts


class _Shuffled:
    """The counts of shares that have one numbering, by bucket. A bucket is added up when it is asked for."""

    def __init__(
        self,
        analyser: Analyser,
        shares: Sequence[_Share],
        classes: list[str],
        terms: Texts,
        spellings: Texts,
        buckets: int,
        workers: int,
    ) -> None:
        self._analyser, self._classes = analyser, sorted(classes)
        self._terms, self._spellings = terms, spellings
        bucket_of = _buckets_of(terms, buckets, workers)
        shuffle = _kernel.Shuffle(bucket_of, buckets)
        number = {name: index for index, name in enumerate(self._classes)}
        numbers = [number[name] for name in classes]
        map_together(lambda share: shuffle.add(share.tally, numbers), shares, workers)  # they share the work
        self._add_up = (
            shuffle.narrow_counts if sum(share.tokens for share in shares) < 2**32 else shuffle.wide_counts
        )
        if analyser.stem:
            self._occurrences, self._term_of = _summed_spellings(shares, terms.size)
            seen = np.flatnonzero(self._occurrences)
            self._members = [
                seen[places] for places in places_by_bucket(bucket_of[self._term_of[seen]], buckets)
            ]

    def counts(self, bucket: int) -> Counts:
        spellings = self._spellings_in(bucket) if self._analyser.stem else None
        return Counts.from_kernel(self._add_up(bucket, self._terms), self._classes, spellings)

    def _spellings_in(self, bucket: int) -> pa.Table:
        ids = self._members[bucket]
        spellings = normalised(self._spellings.take(ids), self._analyser)
        return spellings_of(self._terms.take(self._term_of[ids]), spellings, self._occurrences[ids])


def _buckets_of(terms: Texts, buckets: int, workers: int) -> Array:
    cuts = [*range(0, max(1, terms.size), TERMS_AT_ONCE), terms.size]
    pieces = [Texts(terms.data, terms.offsets[start : end + 1]) for start, end in pairwise(cuts)]
    return np.concatenate(map_together(lambda piece: _kernel.buckets_of(piece, buckets), pieces, workers))


def _summed_spellings(shares: Sequence[_Share], size: int) -> tuple[Array, Array]:
    """How often each id was a spelling, and of which term."""
    occurrences, term_of = np.zeros(size, np.int64), np.zeros(size, np.uint32)
    for share in shares:
        times, terms = share.spelled[:size].T
        occurrences[: len(times)] += times
        term_of[: len(terms)] |= terms  # the shares that saw it agree, and the others have 0
    return occurrences, term_of
