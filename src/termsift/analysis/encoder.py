"""Runs an analyser: the kernel finds tokens, and asks here about each spelling once."""

import threading
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.analysis.analyser import Analyser
from termsift.analysis.characters import LONGEST_TOKEN, classify, normalise, without_ignored
from termsift.analysis.languages import stemmer_for
from termsift.analysis.patterns import Pattern
from termsift.arrays import Array, Texts, take, to_arrow
from termsift.reading.paths import text_of

FIELD_SEPARATOR = ":"
# A numbering that only serves for look-ups starts afresh at this size.
LARGEST_NUMBERING = 128 << 20


class _Speller:
    """Kept apart from the encoder, which holds it, so that no cycle keeps a large table alive."""

    def __init__(self, analyser: Analyser, shortest: int) -> None:
        self._analyser, self._shortest = analyser, shortest
        self._stop_words, self._stop_stems = frozenset(analyser.stop_words), frozenset(analyser.stop_stems)
        self._stemmer = stemmer_for(analyser.stem, analyser.stemmer_version) if analyser.stem else None
        self.changes_ascii = bool(self._stemmer or self._stop_words or max(shortest, analyser.min_length) > 1)

    def __call__(self, lines: str) -> str:
        version = self._analyser.version
        if not self.changes_ascii:
            return normalise(lines, version)
        words = normalise(lines, version).split("\n")
        if self._shortest > 1:
            spellings = without_ignored(lines, version).split("\n")
            words = [
                word if len(spelling) >= self._shortest else ""
                for word, spelling in zip(words, spellings, strict=True)
            ]
        if (least := self._analyser.min_length) > 1:
            words = [word if len(word) >= least else "" for word in words]
        words = _blanked(words, self._stop_words)
        return "\n".join(
            _blanked(self._stemmer.stemWords(words), self._stop_stems) if self._stemmer else words
        )


def _blanked(words: list[str], stopped: frozenset[str]) -> list[str]:
    if not stopped or stopped.isdisjoint(words):
        return words
    return ["" if word in stopped else word for word in words]


class Encoder:
    """A numbering of terms, for one thread. It uses the fastest instructions unless told which."""

    def __init__(
        self, analyser: Analyser, count_spellings: bool = False, instructions: str | None = None
    ) -> None:
        self._analyser = analyser
        self._pattern = Pattern(analyser.token_pattern, analyser.version) if analyser.token_pattern else None
        self._count_spellings = count_spellings and analyser.stem is not None
        speller = _Speller(analyser, self._pattern.shortest if self._pattern else 1)
        self.kernel = _kernel.Encoder(
            self._pattern.classify if self._pattern else partial(classify, analyser.version),
            speller,
            LONGEST_TOKEN,
            instructions or _kernel.instruction_sets()[0],
            analyser.ngrams,
            [name + FIELD_SEPARATOR for name in analyser.fields],
            speller.changes_ascii,
            self._count_spellings,
        )

    def encode(self, fields: Sequence[Texts]) -> tuple[Array, Array]:
        """The term ids of all documents, and where each document's start."""
        ids, offsets = self.kernel.encode(self._prepared(fields))
        return ids, np.ascontiguousarray(offsets[:: len(fields)])

    def word_counts(self, fields: Sequence[Texts]) -> Array:
        return np.diff(self.kernel.words_of(self._prepared(fields))[1][:: len(fields)])

    def texts(self, first: int = 0) -> Texts:
        """The text of each id from `first` on."""
        return Texts(*self.kernel.texts(first, True))

    def spellings(self) -> pa.Table | None:
        """How often each stem was spelled each way, if that is counted."""
        if not self._count_spellings:
            return None
        occurrences, terms = self.kernel.spelling_counts()
        seen = np.flatnonzero(occurrences)
        spellings = Texts(*self.kernel.texts(0, False)).take(seen)
        if spellings.data.max(initial=0) > 127:
            spellings = Texts.of(
                normalise("\n".join(spellings.strings()), self._analyser.version).split("\n")
            )
        columns = [
            take(self.texts().to_arrow(), terms[seen]),
            spellings.to_arrow(),
            to_arrow(occurrences[seen].astype(np.int64)),
        ]
        return pa.Table.from_arrays(columns, ["term", "spelling", "occurrences"])

    def _prepared(self, fields: Sequence[Texts]) -> Sequence[Texts]:
        if self._analyser.dotless_i:  # before the kernel makes i of every I
            fields = [Texts.from_arrow(pc.replace_substring(each.to_arrow(), "I", "ı")) for each in fields]
        return list(map(self._pattern.prepare, fields)) if self._pattern else fields


class WordCounter:
    """Gives the number of words in each document, after stop words. It may be shared between threads."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser, self._own = analyser, threading.local()

    def __call__(self, fields: Sequence[Texts]) -> Array:
        own = self._own
        if not hasattr(own, "encoder") or own.encoder.kernel.bytes() > LARGEST_NUMBERING // 8:
            own.encoder = Encoder(self._analyser)
        counts: Array = own.encoder.word_counts(fields)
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
        if not hasattr(own, "encoder") or own.encoder.kernel.bytes() > LARGEST_NUMBERING:
            own.encoder, own.names = Encoder(self.analyser), []
        ids, offsets = own.encoder.encode(fields)
        own.names += own.encoder.texts(len(own.names)).strings()
        return list(map(own.names.__getitem__, ids.tolist())), offsets
