"""--token-pattern, by the fastest means that gives the regex module's matches: the kernel, RE2, or that module."""

import re
from collections.abc import Callable
from functools import cache, cached_property, partial

import numpy as np
import pyarrow.compute as pc

from termsift import _kernel
from termsift.analysis.analyser import Analyser
from termsift.analysis.characters import INVISIBLE, Kind, is_ignored, kept_characters, without_ignored
from termsift.analysis.re2 import (
    LEAST_BYTES,
    Translation,
    compiles,
    replace_matches,
    spelled_class,
    translated,
)
from termsift.arrays import Array, Texts, to_numpy
from termsift.expressions import Expression

CLASS = r"\[\^?(?:\\.|[^\\\[\]])+\]|\\[wdS]|\\[pP]\{[^}]+\}"
ONE_CLASS = re.compile(rf"(?:\(\?u\))?({CLASS})(?:\+|\{{([1-9]\d*),\}})")
# As scikit-learn's own pattern, (?u)\b\w\w+\b, is.
WHOLE_WORD = re.compile(r"(?:\(\?u\))?\\b([^|]+)\\b")
# The kernel parts tokens by newlines and pads them with zeros, and half a surrogate pair is not text.
NEVER_IN_TOKENS = re.compile("[\0\n\ud800-\udfff]")
SURROGATE = re.compile("[\ud800-\udfff]")


@cache
def compile_pattern(pattern: str) -> Expression:
    return Expression("--token-pattern", pattern, any_case=True)


def pattern_of(analyser: Analyser) -> "Pattern | None":
    return _pattern(analyser.token_pattern, analyser.version) if analyser.token_pattern else None


class Pattern:
    """Where a token is a whole run of some characters, the kernel finds the runs and `is_token` judges them."""

    def __init__(self, pattern: str, version: int) -> None:
        self._whole, self._version = compile_pattern(pattern), version
        self._character: Callable[[str], object] | None = None
        self.is_token: Callable[[Texts], Array] | None = None
        if one_class := ONE_CLASS.fullmatch(pattern):
            character = compile_pattern(one_class[1]).compiled.match
            if not any(map(character, "\0\n")):
                self._character = character
                self.is_token = partial(_are_long, int(one_class[2])) if one_class[2] else None
        elif (whole_word := WHOLE_WORD.fullmatch(pattern)) and self._keeps_to_words(whole_word[1]):
            self._character, self.is_token = (
                compile_pattern(r"\w").compiled.match,
                partial(self._are, whole_word[1]),
            )

    def classify(self, first: int, last: int) -> bytes:
        return bytes(self._kind_of(chr(code)) for code in range(first, last))

    def prepare(self, texts: Texts) -> Texts:
        """Leaves only the matches, a line each, unless the kernel finds them itself."""
        if self._character:
            return texts
        if len(texts.data) < LEAST_BYTES or not self._marking:
            return Texts.of(map(self._matches_in, texts.strings()))
        source, table = self._marking
        if texts.data.max() > 127:
            is_odd = pc.match_substring_regex(texts.to_arrow(), rf"[{INVISIBLE}\x{{d800}}-\x{{dfff}}]")
            texts = texts.changed(to_numpy(is_odd), lambda odd: Texts.of(map(self._cleaned, odd.strings())))
        return Texts(*_kernel.keep_marked(replace_matches(texts, source, b"\xff\\0\xff"), table))

    def spans(self, texts: Texts, split: Callable[[Texts], tuple[Array, Array]]) -> Array:
        """The first byte of each token and the byte after it, in turn. `split` is the kernel's `spans_of`."""
        if self._character:
            return split(texts)[0]
        matches, places, before = [], [np.zeros(0, np.int64)], 0
        for text in texts.strings():
            found = self._whole.matches(self._cleaned(text))
            matches += [NEVER_IN_TOKENS.sub(" ", match[0]) for match in found]
            ends = np.array([match.span() for match in found], np.int64).ravel()
            places.append(before + kept_characters(text, self._version)[ends])
            before += len(text)
        character_starts = np.append(np.flatnonzero(texts.data & 0xC0 != 0x80), len(texts.data))
        # The kernel passes over a match that is empty or too long.
        is_token = np.diff(split(Texts.of(matches))[1]) > 0
        spans: Array = character_starts[np.concatenate(places)][np.repeat(is_token, 2)]
        return spans

    @cached_property
    def _marking(self) -> tuple[str, bytes] | None:
        """A pattern for RE2 that takes many tokens with the gaps between them, and what each byte becomes."""
        if not (token := self._translated(self._whole.compiled.pattern)):
            return None
        gaps = bytes(code for code in range(128) if not token.takes(code))
        gap = spelled_class(tuple((code, code + 1) for code in gaps))
        source = f"{token.source}(?:{gap}+{token.source})*" if gaps else token.source
        table = bytes.maketrans(b"\0\n\xff" + gaps, b"  \n" + b"\n" * len(gaps))
        return (source, table) if compiles(source) else None

    def _translated(self, pattern: str) -> Translation | None:
        return translated(pattern, self._whole.compiled.flags)

    def _keeps_to_words(self, pattern: str) -> bool:
        inner, word = self._translated(pattern), self._translated(r"\w")
        if inner is None or word is None:
            return False
        return all(
            any(low <= start and end <= high for low, high in word.alphabet) for start, end in inner.alphabet
        )

    def _are(self, pattern: str, runs: Texts) -> Array:
        if len(runs.data) >= LEAST_BYTES and (token := self._translated(pattern)):
            return to_numpy(pc.match_substring_regex(runs.to_arrow(), rf"\A{token.source}\z"))
        return np.array([self._whole.search(run) is not None for run in runs.strings()], bool)

    def _kind_of(self, character: str) -> Kind:
        if is_ignored(character, self._version):
            return Kind.MARK
        is_in = self._character is None or self._character(character)
        return Kind.SPACED if is_in and not NEVER_IN_TOKENS.match(character) else Kind.SEPARATOR

    def _cleaned(self, text: str) -> str:
        return SURROGATE.sub("\0", without_ignored(text, self._version))

    def _matches_in(self, text: str) -> str:
        matches = [match[0] for match in self._whole.matches(self._cleaned(text))]
        lines = "\n".join(matches)
        if "\0" in lines or lines.count("\n") >= len(matches):
            return "\n".join(NEVER_IN_TOKENS.sub(" ", match) for match in matches)
        return lines


_pattern = cache(Pattern)


def _are_long(shortest: int, runs: Texts) -> Array:
    long: Array = to_numpy(pc.utf8_length(runs.to_arrow())) >= shortest
    return long
