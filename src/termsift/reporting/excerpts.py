"""Finds a term in a document as it was written, whatever the analyser made of it."""

import string
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
import regex

from termsift.analysis import Analyser, Tokeniser
from termsift.analysis.characters import INVISIBLE, PICTOGRAPH, UNSPACED_SCRIPTS
from termsift.analysis.encoder import FIELD_SEPARATOR
from termsift.analysis.patterns import compile_pattern
from termsift.arrays import Array, Texts

BYTES_AROUND = 80
LONGEST_MATCH = 300
PHRASE = 5  # words

# The kernel does not say where its tokens stand, so these find them again within a piece of text.
_MARK = rf"[\p{{M}}\uff9e\uff9f{INVISIBLE}]"
_UNSPACED = regex.compile(rf"[{UNSPACED_SCRIPTS.pattern}&&[\p{{L}}\p{{N}}]]{_MARK}*", regex.V1)
_SPACED = rf"[\p{{L}}\p{{N}}--{UNSPACED_SCRIPTS.pattern}]"
_WORD = rf"{_SPACED}(?:{_SPACED}|{_MARK})*"
_TAG = r"(?<!(?<![#@＃＠]\w*)\b\w+)[#@＃＠]\w+"
_EMOJI = rf"\p{{Regional_Indicator}}{{1,2}}|(?={PICTOGRAPH})\X"
_RUNS = {
    "words": rf"((?:{_UNSPACED.pattern})+)|{_WORD}",
    "social": rf"((?:{_UNSPACED.pattern})+)|{_WORD}(?:['’]{_WORD})*|{_TAG}|{_EMOJI}",
}

Span = tuple[int, int]


class Excerpt(NamedTuple):
    before: str
    match: str
    after: str


def field_and_words(term: str, analyser: Analyser) -> tuple[int | None, list[str]]:
    """The number of its field, if fields are told apart."""
    prefixes = [name + FIELD_SEPARATOR for name in analyser.fields]
    own = max(filter(term.startswith, prefixes), key=len, default="")
    text = term.removeprefix(own)
    return prefixes.index(own) if own else None, text.split(" ") if analyser.ngrams[1] > 1 else [text]


class Words:
    """An analyser's single words."""

    def __init__(self, analyser: Analyser) -> None:
        plain = analyser.of_words
        self.pattern, self._runs = analyser.token_pattern, regex.compile(_RUNS[analyser.tokens], regex.V1)
        self.of_text, self._of_token = Tokeniser(plain), Tokeniser(replace(plain, token_pattern="(?s).+"))

    def with_spans(self, text: str) -> tuple[list[str], list[Span]]:
        matches = compile_pattern(self.pattern).matches(text) if self.pattern else None
        spans = (
            list(_default_spans(text, self._runs)) if matches is None else [match.span() for match in matches]
        )
        words, starts = self._of_token.terms_in_a_row([Texts.of(text[start:end] for start, end in spans)])
        return words, [spans[index] for index in np.flatnonzero(np.diff(starts)).tolist()]


def _default_spans(text: str, runs: Any) -> Iterator[Span]:
    for run in runs.finditer(text):
        characters = [each.span() for each in _UNSPACED.finditer(text, *run.span())] if run[1] else []
        yield from [(first[0], second[1]) for first, second in pairwise(characters)] or [run.span()]


def _places(words: list[str], sought: list[str]) -> Iterator[int]:
    place = -1
    try:
        while True:
            place = words.index(sought[0], place + 1)
            if words[place : place + len(sought)] == sought:
                yield place
    except ValueError:
        return


class Text:
    """One field of a document. The kernel traces each word to a piece between spaces, which Python searches."""

    def __init__(self, data: Array, words: Words) -> None:
        self._data, self._analysis = data, words
        # A pattern may reach across spaces.
        spaces = np.flatnonzero([] if words.pattern else (data == ord(" ")) | (data == ord("\n")))
        self._cuts = np.concatenate([[0], spaces, [len(data)]])
        self._words, self._first_words = words.of_text.terms_in_a_row([Texts(data, self._cuts)])
        self._searched: dict[str, tuple[list[str], list[Span]]] = {}

    def places(self, words: list[str], most: int) -> list[int]:
        return list(islice(_places(self._words, words), most))

    def excerpt(self, words: list[str], place: int) -> Excerpt | None:
        first, last = np.searchsorted(self._first_words, [place, place + len(words) - 1], "right")
        start, end = self._cuts[first - 1], self._cuts[last]
        piece = self._decoded(start, end)
        if (span := self._span(piece, words)) is None:
            return None
        before = self._decoded(max(0, start - 3 * BYTES_AROUND), start) + piece[: span[0]]
        after = piece[span[1] :] + self._decoded(end, end + 3 * BYTES_AROUND)
        match = " ".join(piece[span[0] : span[1]].split())[:LONGEST_MATCH]
        return Excerpt(_shortened(before[: -4 * BYTES_AROUND : -1])[::-1], match, _shortened(after))

    def phrases(self, words: list[str], places: list[int]) -> set[str]:
        """The runs that hold the words and a few more."""
        size = len(words) + PHRASE - 1
        starts = (place - shift for place in places for shift in range(PHRASE))
        return {" ".join(self._words[at : at + size]) for at in starts if 0 <= at <= len(self._words) - size}

    def _span(self, piece: str, words: list[str]) -> Span | None:
        bare = piece.strip(string.punctuation + string.whitespace)
        if bare.lower() == " ".join(words):
            return piece.index(bare), piece.index(bare) + len(bare)
        if piece not in self._searched:
            self._searched[piece] = self._analysis.with_spans(piece)
        own, spans = self._searched[piece]
        return next(((spans[at][0], spans[at + len(words) - 1][1]) for at in _places(own, words)), None)

    def _decoded(self, start: int, end: int) -> str:
        return self._data[start:end].tobytes().decode(errors="ignore")


def _shortened(text: str) -> str:
    """Its start. Bytes are counted, so that a passage takes the same room in any script."""
    text = (" " if text[:1].isspace() else "") + " ".join(text[: 4 * BYTES_AROUND].split())
    short = text.encode()[:BYTES_AROUND].decode(errors="ignore")
    if len(short) == len(text):
        return text.rstrip()
    whole_words = short.rpartition(" ")[0]
    return (whole_words if 2 * len(whole_words) > len(short) else short) + "…"
