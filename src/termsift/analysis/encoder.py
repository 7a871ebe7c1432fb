"""Runs an analyser: the kernel finds tokens, and asks here about each spelling once."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from termsift import _kernel
from termsift.analysis.analyser import Analyser
from termsift.analysis.characters import LONGEST_TOKEN, classify, normalise
from termsift.analysis.patterns import Pattern
from termsift.arrays import Array, Texts, take, to_arrow
from termsift.reading.records import text_of

FIELD_SEPARATOR = ":"
# A numbering that only serves for look-ups starts afresh at this size.
LARGEST_NUMBERING = 128 << 20


class _Speller:
    """Kept apart from the encoder, which holds it, so that no cycle keeps a large table alive."""

    def __init__(self, analyser: Analyser, shortest: int) -> None:
        self._analyser, self._shortest = analyser, shortest
        self._stop_words = frozenset(analyser.stop_words)
        self._stemmer = None
        if analyser.stem:
            import Stemmer

            self._stemmer = Stemmer.Stemmer(analyser.stem, 0)
        self.changes_ascii = bool(self._stemmer or self._stop_words or max(shortest, analyser.min_length) > 1)

    def __call__(self, lines: str) -> str:
        if not self.changes_ascii:
            return normalise(lines)
        words = normalise(lines).split("\n")
        if self._shortest > 1:
            spellings = lines.split("\n")
            words = [
                word * (len(spelling) >= self._shortest)
                for word, spelling in zip(words, spellings, strict=True)
            ]
        if (least := self._analyser.min_length) > 1:
            words = [word * (len(word) >= least) for word in words]
        if not self._stop_words.isdisjoint(words):
            words = ["" if word in self._stop_words else word for word in words]
        return "\n".join(self._stemmer.stemWords(words) if self._stemmer else words)


class Encoder:
    """A numbering of terms, for one thread. It uses the fastest instructions unless told which."""

    def __init__(
        self, analyser: Analyser, count_spellings: bool = False, instructions: str | None = None
    ) -> None:
        self._pattern = Pattern(analyser.token_pattern) if analyser.token_pattern else None
        self._count_spellings = count_spellings and analyser.stem is not None
        speller = _Speller(analyser, self._pattern.shortest if self._pattern else 1)
        self.kernel = _kernel.Encoder(
            self._pattern.classify if self._pattern else classify,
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
            spellings = Texts.of(normalise("\n".join(spellings.strings())).split("\n"))
        columns = [
            take(self.texts().to_arrow(), terms[seen]),
            spellings.to_arrow(),
            to_arrow(occurrences[seen].astype(np.int64)),
        ]
        return pa.Table.from_arrays(columns, ["term", "spelling", "occurrences"])

    def _prepared(self, fields: Sequence[Texts]) -> Sequence[Texts]:
        return list(map(self._pattern.prepare, fields)) if self._pattern else fields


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


def as_terms(phrases: str | Iterable[str], analyser: Analyser) -> tuple[str, ...]:
    """What a user types, as it stands and as the analyser would spell it. One text lists several by commas."""
    typed = [
        piece.strip()
        for each in ([phrases] if isinstance(phrases, str) else phrases)
        for piece in str(each).split(",")
    ]
    words, prefixes = (
        Tokeniser(replace(analyser, ngrams=(1, 1), fields=())),
        [name + FIELD_SEPARATOR for name in analyser.fields],
    )
    terms = set(typed)
    for text in typed:
        own = [prefix for prefix in prefixes if text.startswith(prefix)]
        spelled = words(text.removeprefix("".join(own[:1])))
        spelled = spelled if analyser.ngrams[1] == 1 else [" ".join(spelled)]
        terms.update(prefix + term for prefix in own or prefixes or [""] for term in spelled)
    return tuple(sorted(terms))
