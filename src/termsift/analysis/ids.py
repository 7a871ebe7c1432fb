"""Documents as the ids of their words, and which of their n-grams count."""

from typing import NamedTuple

import numpy as np

from termsift.arrays import Array, starts_of

BITS_SET = np.array([byte.bit_count() for byte in range(256)], np.uint8)


class Ids(NamedTuple):
    """The words or terms of some records. Field f of record r starts at `offsets[r * fields + f]`."""

    terms: Array
    offsets: Array
    fields: int
    spellings: Array | None = None  # the id of each as it was written, if that is wanted
    allowed: Array | None = None  # bit n - 1 of a word's byte says whether the n words from there are a term
    starts: Array | None = None  # each document's first record, unless every record is a document

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in (self.terms, self.spellings, self.allowed) if each is not None)

    def by_document(self) -> tuple[Array, Array]:
        return self.terms, self._of_documents(self.offsets)

    def for_fields(self, of_documents: Array) -> Array:
        """A value for each field of each record, from one for each document."""
        return np.repeat(of_documents, self.fields * (1 if self.starts is None else np.diff(self.starts)))

    def ngram_counts(self, ngrams: tuple[int, int]) -> Array:
        """How many n-grams each document has, if these are words."""
        lengths = np.diff(self.offsets)
        if self.allowed is not None:
            counts = BITS_SET.take(self.allowed & np.uint8((1 << ngrams[1]) - (1 << ngrams[0] - 1)))
            filled = np.flatnonzero(lengths)
            lengths[filled] = np.add.reduceat(counts, self.offsets[filled], dtype=np.int64)
        elif ngrams != (1, 1):
            lengths = np.maximum(lengths[:, None] - np.arange(ngrams[0] - 1, ngrams[1]), 0).sum(axis=1)
        return np.diff(self._of_documents(starts_of(lengths)))

    def only(self, kept: Array) -> "Ids":
        """The words that a mask marks."""
        if kept.all():
            return self._replace(allowed=None)
        offsets = self.offsets - np.searchsorted(np.flatnonzero(~kept), self.offsets)
        spellings = None if self.spellings is None else self.spellings[kept]
        return Ids(self.terms[kept], offsets, self.fields, spellings, None, self.starts)

    def single_words(self) -> "Ids":
        """Those that are terms by themselves."""
        return self if self.allowed is None else self.only((self.allowed & 1).view(bool))

    def _of_documents(self, of_fields: Array) -> Array:
        of_records = of_fields[:: self.fields]
        return np.ascontiguousarray(of_records if self.starts is None else of_records[self.starts])


class Tokens(NamedTuple):
    """Which tokens of some records are words, since the others are dropped or hidden, and where each field's start."""

    is_word: Array
    offsets: Array

    def of_words(self, words: Array) -> Array:
        """The places among the tokens of the words at some places."""
        others = np.flatnonzero(~self.is_word)
        places: Array = words + np.searchsorted(others - np.arange(len(others)), words, "right")
        return places


def allowed_ngrams(is_joined: Array, longest: int, ends: tuple[Array, Array, Array] | None) -> Array:
    """What `Ids.allowed` holds. `is_joined` tells whether a word's n-grams may go on to the next.

    `ends` tells which words may stand alone, which first and which last.
    """
    is_whole = np.ones(len(is_joined), bool)
    alone, first, last = ends or (is_whole.copy(),) * 3
    allowed = alone.astype(np.uint8)
    for more in range(1, min(longest, len(allowed))):
        is_whole = is_whole[:-1] & is_joined[more - 1 : -1]
        allowed[:-more] |= (is_whole & first[:-more] & last[more:]).view(np.uint8) * np.uint8(1 << more)
    return allowed
