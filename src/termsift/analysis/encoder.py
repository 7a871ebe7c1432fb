"""Runs an analyser: the kernel finds tokens, and asks the speller about each spelling once."""

import threading
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from termsift import _kernel
from termsift.analysis.analyser import Analyser
from termsift.analysis.characters import LONGEST_TOKEN, classify
from termsift.analysis.patterns import pattern_of
from termsift.analysis.speller import Speller
from termsift.analysis.stripping import stripped
from termsift.arrays import Array, Texts
from termsift.reading.paths import text_of

FIELD_SEPARATOR = ":"
# A numbering that only serves for look-ups starts afresh at this size.
LARGEST_NUMBERING = 128 << 20


class Ids(NamedTuple):
    """The words or terms of some documents. Field f of document d starts at `offsets[d * fields + f]`."""

    terms: Array
    offsets: Array
    fields: int
    spellings: Array | None = None  # the id of each as it was written, if that is wanted

    def by_document(self) -> tuple[Array, Array]:
        return self.terms, np.ascontiguousarray(self.offsets[:: self.fields])

    def ngram_counts(self, ngrams: tuple[int, int]) -> Array:
        """How many n-grams each document has, if these are words."""
        lengths = self.offsets[1:] - self.offsets[:-1]
        if ngrams != (1, 1):
            lengths = np.maximum(lengths[:, None] - np.arange(ngrams[0] - 1, ngrams[1]), 0).sum(axis=1)
        return lengths if self.fields == 1 else lengths.reshape(-1, self.fields).sum(axis=1)


def new_lexicon(analyser: Analyser) -> _kernel.Lexicon:
    return _kernel.Lexicon(Speller(analyser).changes_ascii)


def new_phrases(analyser: Analyser) -> _kernel.Phrases:
    return _kernel.Phrases(*analyser.ngrams, [name + FIELD_SEPARATOR for name in analyser.fields])


def phrases_of(words: Ids, phrases: _kernel.Phrases, wanted: Array | None = None) -> Ids:
    """The n-grams of some words, or only those that a sieve has passed as `wanted`."""

    def number(ids: Array) -> tuple[Array, Array]:
        return phrases.number((ids, words.offsets), words.fields, wanted)

    return Ids(
        *number(words.terms), words.fields, None if words.spellings is None else number(words.spellings)[0]
    )


class WordFinder:
    """For one thread, with a lexicon that threads may share. It uses the fastest instructions unless told which."""

    def __init__(self, analyser: Analyser, lexicon: _kernel.Lexicon, instructions: str | None = None) -> None:
        self._analyser, self._pattern = analyser, pattern_of(analyser)
        self._kernel = _kernel.Encoder(
            lexicon,
            self._pattern.classify if self._pattern else partial(classify, analyser.version, analyser.tokens),
            Speller(analyser),
            LONGEST_TOKEN,
            instructions or _kernel.instruction_sets()[0],
        )

    def words(self, fields: Sequence[Texts], with_spellings: bool = False) -> Ids:
        (terms, offsets), spellings = self._kernel.words_of(list(map(self._prepared, fields)), with_spellings)
        return Ids(terms, offsets, len(fields), spellings)

    def _prepared(self, texts: Texts) -> Texts:
        texts = stripped(texts, self._analyser.strip)
        if self._analyser.dotless_i:  # before the kernel makes i of every I
            texts = Texts.from_arrow(pc.replace_substring(texts.to_arrow(), "I", "ı"))
        return self._pattern.prepare(texts) if self._pattern else texts


class Encoder:
    """A numbering of terms, for one thread."""

    def __init__(self, analyser: Analyser, instructions: str | None = None) -> None:
        self._lexicon = new_lexicon(analyser)
        self._phrases = None if analyser.counts_words else new_phrases(analyser)
        self.words = WordFinder(analyser, self._lexicon, instructions).words

    @property
    def bytes(self) -> int:
        return self._lexicon.bytes() + (self._phrases.bytes() if self._phrases else 0)

    def terms(self, fields: Sequence[Texts], with_spellings: bool = False) -> Ids:
        words = self.words(fields, with_spellings)
        return words if self._phrases is None else phrases_of(words, self._phrases)

    def encode(self, fields: Sequence[Texts]) -> tuple[Array, Array]:
        """The term ids of all documents, and where each document's start."""
        return self.terms(fields).by_document()

    def texts(self, first: int = 0, prefixed: bool = True) -> Texts:
        """The text of each id from `first` on."""
        if self._phrases is None:
            return Texts(*self._lexicon.texts(first))
        return Texts(*self._phrases.texts(self._lexicon, first, prefixed))


class WordCounter:
    """Gives the number of words in each document, after stop words. It may be shared between threads."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser, self._own = analyser, threading.local()

    def __call__(self, fields: Sequence[Texts]) -> Array:
        own = self._own
        if not hasattr(own, "encoder") or own.encoder.bytes > LARGEST_NUMBERING // 8:
            own.encoder = Encoder(self._analyser)
        counts: Array = own.encoder.words(fields).ngram_counts((1, 1))
        return counts


class Tokeniser:
    """Gives a text's terms in order, as strings. It can be pickled, and shared between threads."""

    def __init__(self, analyser: Analyser) -> None:
        self.analyser = analyser
        self._own = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokeniser, (self.analyser,)

    def __call__(self, text: str | Sequence[str] | None) -> list[str]:
        """Several texts are the fields of one document."""
        return self.terms(
            [Texts.of([field]) for field in (text if isinstance(text, list | tuple) else [text_of(text)])]
        )[0]

    def terms(self, fields: Sequence[Texts]) -> list[list[str]]:
        terms, offsets = self.terms_in_a_row(fields)
        return [terms[start:end] for start, end in pairwise(offsets.tolist())]

    def terms_in_a_row(self, fields: Sequence[Texts]) -> tuple[list[str], Array]:
        """Those of all documents, and where each document's start."""
        own = self._own
        if not hasattr(own, "encoder") or own.encoder.bytes > LARGEST_NUMBERING:
            own.encoder, own.names = Encoder(self.analyser), []
        ids, offsets = own.encoder.encode(fields)
        own.names += own.encoder.texts(len(own.names)).strings()
        return list(map(own.names.__getitem__, ids.tolist())), offsets
