"""Finds a term in a document as it was written, whatever the analyser made of it."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from termsift.analysis import Analyser, Tokeniser
from termsift.analysis.encoder import FIELD_SEPARATOR
from termsift.arrays import Array, Texts

BYTES_AROUND = 80
LONGEST_MATCH = 120
PHRASE = 3  # words


class Excerpt(NamedTuple):
    before: str
    match: str
    after: str


def single_words(analyser: Analyser) -> Tokeniser:
    return Tokeniser(replace(analyser, ngrams=(1, 1), fields=()))


def field_and_words(term: str, analyser: Analyser) -> tuple[int | None, list[str]]:
    """The number of its field, if fields are told apart."""
    prefixes = [name + FIELD_SEPARATOR for name in analyser.fields]
    own = max(filter(term.startswith, prefixes), key=len, default="")
    text = term.removeprefix(own)
    return prefixes.index(own) if own else None, text.split(" ") if analyser.ngrams[1] > 1 else [text]


class Text:
    """One field of a document. It is cut at spaces, so that each word can be traced to its piece."""

    def __init__(self, data: Array, words_of: Tokeniser) -> None:
        self._data, self._stemmed = data, words_of.analyser.stem is not None
        spaces = np.flatnonzero((data == ord(" ")) | (data == ord("\n")))
        self._cuts = np.concatenate([[0], spaces, [len(data)]])
        self._words, self._first_words = words_of.terms_in_a_row([Texts(data, self._cuts)])

    def places(self, words: list[str], most: int) -> list[int]:
        """Where they stand in a row. They never do if a token pattern reaches across spaces."""
        found, place = list[int](), -1
        try:
            while len(found) < most:
                place = self._words.index(words[0], place + 1)
                found += [place] * (self._words[place : place + len(words)] == words)
        except ValueError:
            pass
        return found

    def excerpt(self, words: list[str], place: int) -> Excerpt:
        first, last = np.searchsorted(self._first_words, [place, place + len(words) - 1], "right")
        start, end = self._cuts[first - 1], self._cuts[last]
        piece = self._decoded(start, end)
        match = _where(piece, words, self._stemmed)
        before = self._decoded(max(0, start - 3 * BYTES_AROUND), start) + piece[: match.start]
        after = piece[match.stop :] + self._decoded(end, end + 3 * BYTES_AROUND)
        return Excerpt(_shortened(before[::-1])[::-1], " ".join(piece[match].split()), _shortened(after))

    def phrases(self, words: list[str], places: list[int]) -> set[str]:
        """The runs that hold the words and two more."""
        size = len(words) + PHRASE - 1
        starts = (place - shift for place in places for shift in range(PHRASE))
        return {" ".join(self._words[at : at + size]) for at in starts if 0 <= at <= len(self._words) - size}

    def _decoded(self, start: int, end: int) -> str:
        return self._data[start:end].tobytes().decode(errors="ignore")


def _where(piece: str, words: list[str], stemmed: bool) -> slice:
    """The words within their piece, or all of it if normalising has changed them."""
    start, end = len(piece) - len(piece.lstrip()), len(piece.rstrip())
    if piece[start:end].lower() != " ".join(words):
        letters = r"\W*".join(map(re.escape, words)) + r"\w*" * stemmed
        for pattern in (rf"(?<!\w){letters}(?!\w)", letters):
            if exact := re.search(pattern, piece, re.IGNORECASE):
                start, end = exact.span()
                break
    return slice(start, min(end, start + LONGEST_MATCH))


def _shortened(text: str) -> str:
    """Its start. Bytes are counted, so that a passage takes the same room in any script."""
    text = " " * text[:1].isspace() + " ".join(text[: 4 * BYTES_AROUND].split())
    short = text.encode()[:BYTES_AROUND].decode(errors="ignore")
    if len(short) == len(text):
        return text.rstrip()
    whole_words = short.rpartition(" ")[0]
    return (whole_words if 2 * len(whole_words) > len(short) else short) + "…"
