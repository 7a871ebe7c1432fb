"""Knows documents and passages by their words, after normalising and before stop words and stems."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from termsift import _kernel
from termsift.analysis.analyser import Analyser
from termsift.analysis.encoder import Encoder
from termsift.analysis.ids import Ids
from termsift.arrays import Array, Texts


class WordHasher(threading.local):
    """Each thread gets a numbering of its own, which starts afresh once it takes `room`."""

    def __init__(self, analyser: Analyser, room: int) -> None:
        self._analyser, self._room = analyser, room
        self._restart()

    def __reduce__(self) -> tuple[Any, ...]:
        return WordHasher, (self._analyser, self._room)

    def of_documents(self, fields: Sequence[Texts]) -> tuple[Array, Array]:
        """Two hashes of each, and its number of words."""
        tokens = self._tokens(fields)
        words = tokens.only(tokens.terms != _kernel.DROPPED) if _has_dropped(tokens) else tokens
        hashes = _kernel.hash_documents((words.terms, words.offsets), words.fields, self._hashes)
        return hashes.reshape(-1, 2), words.ngram_counts((1, 1))

    def of_runs(self, fields: Sequence[Texts], length: int) -> tuple[tuple[Array, Array, Array], Array]:
        """Of every `length` tokens in a row, as the kernel gives them; and each document's number of tokens."""
        tokens = self._tokens(fields)
        ids = np.minimum(tokens.terms, len(self._hashes) - 1) if _has_dropped(tokens) else tokens.terms
        runs = _kernel.hash_runs((ids, tokens.offsets), tokens.fields, self._hashes, length)
        return runs, tokens.ngram_counts((1, 1))

    def _restart(self) -> None:
        plain = replace(self._analyser, min_length=1, stop_words=(), stop_stems=(), stem=None)
        self._encoder = Encoder(replace(plain, ngrams=(1, 1), fields=()))
        self._hashes = np.zeros(1, np.uint64)  # of each id, and last of a token that is no word

    def _tokens(self, fields: Sequence[Texts]) -> Ids:
        if self._encoder.bytes > self._room:
            self._restart()
        tokens, _ = self._encoder.tokens(fields)
        known = len(self._hashes) - 1
        new = self._encoder.texts(known)
        self._hashes.resize(known + new.size + 1, refcheck=False)
        self._hashes[known:-1] = _kernel.hashes(new, np.zeros(new.size, np.uint64))
        return tokens


def _has_dropped(tokens: Ids) -> bool:
    return bool(tokens.terms.max(initial=0) == _kernel.DROPPED)
