"""Knows documents and passages by their words, after normalising and before stop words and stems."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from termsift import _kernel
from termsift.analysis.analyser import Analyser
from termsift.analysis.encoder import Encoder
from termsift.analysis.ids import Ids
from termsift.arrays import Array, Texts, keep_freed_memory


class WordHasher(threading.local):
    """Gives the hashes of words. Each thread remembers the spellings beyond ASCII, until those take `room`."""

    def __init__(self, analyser: Analyser, room: int) -> None:
        keep_freed_memory()
        self._analyser, self._room = analyser, room
        self._restart()

    def __reduce__(self) -> tuple[Any, ...]:
        return WordHasher, (self._analyser, self._room)

    def __call__(self, fields: Sequence[Texts]) -> Ids:
        if self._encoder.bytes > self._room:
            self._restart()
        return self._encoder.hashes(fields)

    def _restart(self) -> None:
        plain = replace(self._analyser, min_length=1, stop_words=(), stop_stems=(), stem=None)
        self._encoder = Encoder(replace(plain, ngrams=(1, 1), fields=()))


def of_documents(words: Ids) -> Array:
    """Two hashes of each."""
    return _kernel.hash_documents(words.terms, words.offsets, words.fields).reshape(-1, 2)


def of_runs(words: Ids, length: int) -> tuple[Array, Array, Array]:
    """Of every `length` tokens in a row: the hashes, their places, and where each document's start.

    A place is twice the number of tokens before it in the document, plus one if the run was there before.
    """
    return _kernel.hash_runs(words.terms, words.offsets, words.fields, length)
