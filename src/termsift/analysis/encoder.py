"""Runs an analyser: the kernel finds tokens, and asks the speller about each spelling once."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc

from termsift import _kernel
from termsift.analysis.analyser import Analyser
from termsift.analysis.characters import LONGEST_TOKEN, classify
from termsift.analysis.ids import Ids, Tokens, allowed_ngrams
from termsift.analysis.patterns import pattern_of
from termsift.analysis.phrases import PhraseEnds
from termsift.analysis.sentences import sentences_of
from termsift.analysis.speller import Speller
from termsift.analysis.stripping import stripped
from termsift.arrays import Array, Texts
from termsift.reading.batch import Layout
from termsift.reading.paths import text_of

# A numbering that only serves for look-ups starts afresh at this size.
LARGEST_NUMBERING = 128 << 20


def new_lexicon(analyser: Analyser) -> _kernel.Lexicon:
    return _kernel.Lexicon(Speller(analyser).changes_ascii)


def new_phrases(analyser: Analyser) -> _kernel.Phrases:
    return _kernel.Phrases(*analyser.ngrams, analyser.field_prefixes)


def phrases_of(words: Ids, phrases: _kernel.Phrases, wanted: Array | None = None) -> Ids:
    """The n-grams of some words, or only those that a sieve has passed as `wanted`."""

    if words.allowed is not None:
        wanted = words.allowed if wanted is None else wanted & words.allowed

    def number(ids: Array) -> tuple[Array, Array]:
        return phrases.number((ids, words.offsets), words.fields, wanted)

    spellings = None if words.spellings is None else number(words.spellings)[0]
    return Ids(*number(words.terms), words.fields, spellings, None, words.starts)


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
        self._ends = PhraseEnds(analyser, lambda texts: self._numbered([texts])) if analyser.phrases else None

    def words(
        self, fields: Sequence[Texts], with_spellings: bool = False, layout: Layout | None = None
    ) -> Ids:
        starts, hidden = layout or Layout()
        if self._ends or hidden:
            return self.words_among_tokens(fields, with_spellings, layout)[0]
        return self._numbered(self._stripped(fields), with_spellings)._replace(starts=starts)

    def words_among_tokens(
        self, fields: Sequence[Texts], with_spellings: bool = False, layout: Layout | None = None
    ) -> tuple[Ids, Tokens]:
        starts, hidden = layout or Layout()
        tokens, sentence_starts = self._tokens(
            fields, partial(self._numbered, with_spellings=with_spellings, keep_dropped=True)
        )
        is_hidden = hidden.data.view(bool) if hidden else np.zeros(len(tokens.terms), bool)
        kept = (tokens.terms != _kernel.DROPPED) & ~is_hidden
        words = tokens.only(kept)._replace(starts=starts)
        if self._analyser.ngrams[1] == 1 and not self._ends:
            return words, Tokens(kept, tokens.offsets)
        # An n-gram goes on past a dropped word, unless it is a phrase.
        is_joined = _joined(kept, ~kept if self._ends else is_hidden, sentence_starts)
        ends = self._ends.of(words.terms) if self._ends else None
        allowed = allowed_ngrams(is_joined, self._analyser.ngrams[1], ends)
        return words._replace(allowed=allowed), Tokens(kept, tokens.offsets)

    def spans(self, texts: Texts) -> Array:
        """A row for each token of some stripped texts: its first byte in their data, and the byte after it."""
        pieces = sentences_of(texts)[0] if self._ends else texts
        spelled, split = self._with_dotless_i(pieces), self._kernel.spans_of
        spans = self._pattern.spans(spelled, split) if self._pattern else split(spelled)[0]
        if self._analyser.dotless_i:  # each ı that stands for an I is a byte longer
            capitals = np.flatnonzero(pieces.data == ord("I"))
            spans = spans - np.searchsorted(capitals + np.arange(len(capitals)), spans)
        return spans.reshape(-1, 2)

    def hashes(self, fields: Sequence[Texts]) -> Ids:
        """With the hash of each token's term in the place of an id, and 0 for one that is dropped."""
        return self._tokens(fields, self._hashed)[0]

    def _tokens(self, fields: Sequence[Texts], find: Callable[[list[Texts]], Ids]) -> tuple[Ids, Array]:
        """Also gives where each field starts, and for phrases each sentence."""
        fields = self._stripped(fields)
        if not self._ends:
            tokens = find(fields)
            return tokens, tokens.offsets
        sentences, firsts = sentences_of(Texts.interleaved(fields))
        tokens = find([sentences])
        return tokens._replace(offsets=tokens.offsets[firsts], fields=len(fields)), tokens.offsets

    def _hashed(self, fields: Sequence[Texts]) -> Ids:
        return Ids(*self._kernel.hashes_of(list(map(self._prepared, fields))), len(fields))

    def _stripped(self, fields: Sequence[Texts]) -> list[Texts]:
        return [stripped(texts, self._analyser.strip) for texts in fields]

    def _numbered(
        self, fields: Sequence[Texts], with_spellings: bool = False, keep_dropped: bool = False
    ) -> Ids:
        prepared = list(map(self._prepared, fields))
        (terms, offsets), spellings = self._kernel.words_of(prepared, with_spellings, keep_dropped)
        return Ids(terms, offsets, len(fields), spellings)

    def _prepared(self, texts: Texts) -> Texts:
        texts = self._with_dotless_i(texts)
        return self._pattern.prepare(texts) if self._pattern else texts

    def _with_dotless_i(self, texts: Texts) -> Texts:
        """It must come before the kernel, which makes i of every I."""
        if not self._analyser.dotless_i:
            return texts
        return Texts.from_arrow(pc.replace_substring(texts.to_arrow(), "I", "ı"))


def _joined(kept: Array, is_gap: Array, sentence_starts: Array) -> Array:
    """For each token that is kept, whether the next such follows in its sentence with no gap between."""
    is_joined = np.ones(np.count_nonzero(kept) + 1, bool)  # to the one before
    left_out = np.flatnonzero(~kept)
    is_joined[sentence_starts - np.searchsorted(left_out, sentence_starts)] = False
    is_joined[(left_out - np.arange(len(left_out)))[is_gap[left_out]]] = False
    return is_joined[1:]


class Encoder:
    """A numbering of terms, for one thread."""

    def __init__(self, analyser: Analyser, instructions: str | None = None) -> None:
        self._lexicon = new_lexicon(analyser)
        self._phrases = None if analyser.counts_words else new_phrases(analyser)
        finder = WordFinder(analyser, self._lexicon, instructions)
        self.words, self.hashes = finder.words, finder.hashes

    @property
    def bytes(self) -> int:
        return self._lexicon.bytes() + (self._phrases.bytes() if self._phrases else 0)

    def terms(
        self, fields: Sequence[Texts], with_spellings: bool = False, layout: Layout | None = None
    ) -> Ids:
        words = self.words(fields, with_spellings, layout)
        return words.single_words() if self._phrases is None else phrases_of(words, self._phrases)

    def encode(self, fields: Sequence[Texts], layout: Layout | None = None) -> tuple[Array, Array]:
        """The term ids of all documents, and where each document's start."""
        return self.terms(fields, layout=layout).by_document()

    def texts(self, first: int = 0, prefixed: bool = True) -> Texts:
        """The text of each id from `first` on."""
        if self._phrases is None:
            return Texts(*self._lexicon.texts(first))
        return Texts(*self._phrases.texts(self._lexicon, first, prefixed))


class WordCounter:
    """Gives the number of words in each document, after stop words. It may be shared between threads."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser, self._own = analyser.of_words, threading.local()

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
