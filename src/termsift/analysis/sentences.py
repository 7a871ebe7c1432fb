"""Where sentences end."""

import numpy as np

from termsift.arrays import Array, Texts

# In Chinese and Japanese, Arabic and Urdu, and Devanagari.
OTHER_ENDS = [mark.encode() for mark in "…。！？؟۔।॥"]
IS_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])
IS_CAPITAL = np.array([bytes([byte]).isupper() for byte in range(256)])


def sentences_of(texts: Texts) -> tuple[Texts, Array]:
    """The same bytes as shorter strings, and the first of those that each text has."""
    data = texts.data
    ends = [_after_full_stops(texts), np.flatnonzero((data == ord("!")) | (data == ord("?"))) + 1]
    ends += [_after_paragraphs(data), *(_after_other_marks(data) if data.max(initial=0) > 127 else [])]
    cuts = np.sort(np.concatenate(ends))
    cuts = cuts[(cuts > texts.offsets[0]) & (cuts < texts.offsets[-1])]
    firsts = np.searchsorted(cuts, texts.offsets) + np.arange(len(texts.offsets))
    return Texts(data, np.sort(np.concatenate([cuts, texts.offsets]))), firsts


def _after_full_stops(texts: Texts) -> Array:
    """Not within 3.5 or example.org, nor after an initial, as in U.S. Steel."""
    data = texts.data
    stops = np.flatnonzero(data[:-1] == ord("."))
    stops = stops[~IS_ALPHANUMERIC[data[stops + 1]]]
    is_initial = IS_CAPITAL[data[stops - 1]]
    letters = stops[is_initial] - 1
    stands_alone = np.isin(data[letters - 1], list(b" .\n(")) | np.isin(letters, texts.offsets)
    is_initial[is_initial] = stands_alone
    after: Array = stops[~is_initial] + 1
    return after


def _after_paragraphs(data: Array) -> Array:
    """A single line break may lie within a sentence, and a blank line does not."""
    breaks = np.flatnonzero(data == ord("\n"))
    is_blank = np.maximum.reduceat(data, breaks)[:-1] <= ord(" ")
    after: Array = breaks[1:][is_blank]
    return after


def _after_other_marks(data: Array) -> list[Array]:
    by_first_byte = {byte: np.flatnonzero(data[:-2] == byte) for byte in {mark[0] for mark in OTHER_ENDS}}
    ends = []
    for mark in OTHER_ENDS:
        places = by_first_byte[mark[0]]
        for step, byte in enumerate(mark[1:], 1):
            places = places[data[places + step] == byte]
        ends.append(places + len(mark))
    return ends
