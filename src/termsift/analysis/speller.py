"""Turns spellings into terms. The kernel asks about each spelling once, and about many at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow.compute as pc

from termsift import _kernel
from termsift.analysis.analyser import Analyser
from termsift.analysis.characters import normal_form, without_accents, without_ignored
from termsift.analysis.languages import bulk_stemmer
from termsift.analysis.patterns import pattern_of
from termsift.arrays import Array, Texts, to_numpy


def normalised(spellings: Texts, analyser: Analyser) -> Texts:
    """A stemmer needs the accents, so with one they are still there."""
    folding = replace(analyser, fold_accents=False) if analyser.stem else analyser
    return _beyond_ascii(spellings, partial(normal_form, analyser=folding))


def _beyond_ascii(words: Texts, change: Callable[[str], str]) -> Texts:
    """Changes the words that are not ASCII, as the lines of one text."""

    def as_lines(some: Texts) -> Texts:
        lines = change(np.insert(some.data, some.offsets[1:], ord("\n")).tobytes().decode())
        data = np.frombuffer(lines.encode(), np.uint8)
        is_end = data == ord("\n")
        return Texts(data[~is_end], np.append(0, np.flatnonzero(is_end) - np.arange(some.size)))

    if words.data.max(initial=0) < 128:
        return words
    return words.changed(~to_numpy(pc.string_is_ascii(words.to_arrow())), as_lines)


class _WordSet:
    def __init__(self, words: Sequence[str]) -> None:
        self._numbering = _kernel.Numbering()
        self._numbering.number(Texts.of(words))

    def has(self, words: Texts) -> Array:
        return (
            self._numbering.find(words) < len(self._numbering)
            if self._numbering
            else np.zeros(words.size, bool)
        )


class Speller:
    """It may be shared between threads."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser, pattern = analyser, pattern_of(analyser)
        self._is_token = pattern.is_token if pattern else None
        self._stop_words, self._stop_stems = _WordSet(analyser.stop_words), _WordSet(analyser.stop_stems)
        self._stems = bulk_stemmer(analyser.stem, analyser.stemmer_version) if analyser.stem else None
        self.changes_ascii = bool(
            self._stems or self._is_token or analyser.stop_words or analyser.min_length > 1
        )

    def __call__(self, data: Array, offsets: Array) -> Texts:
        """A spelling that is dropped gets an empty term."""
        analyser, spellings = self._analyser, Texts(data, offsets)
        unfolded = normalised(spellings, analyser)
        words = self._folded(unfolded) if analyser.stem else unfolded
        if not self.changes_ascii:
            return words
        dropped = self._stop_words.has(words)
        if self._is_token:
            dropped |= ~self._is_token(
                _beyond_ascii(spellings, partial(without_ignored, version=analyser.version))
            )
        if analyser.min_length > 1:
            dropped |= to_numpy(pc.utf8_length(words.to_arrow())) < analyser.min_length
        if self._stems:
            words = self._folded(Texts(*self._stems(unfolded)))
            dropped |= self._stop_stems.has(words)
        return words.blanked(dropped)

    def _folded(self, words: Texts) -> Texts:
        return _beyond_ascii(words, without_accents) if self._analyser.fold_accents else words
