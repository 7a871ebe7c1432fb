"""--phrases: which words may stand at the ends of a term."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from termsift.analysis.analyser import Analyser
from termsift.analysis.ids import Ids
from termsift.arrays import Array, Texts

# The default tokens cut don't in two, and then its halves are known by the last two of these.
FUNCTION_WORD, OPENS_NEGATION, CLOSES_NEGATION = np.array([1, 2, 4], np.uint8)
CONTENT_WORDS = ("won",)  # though they open a negation


class PhraseEnds:
    """`words_of` numbers the listed words as it does any others, so that a stem is judged as one term."""

    def __init__(self, analyser: Analyser, words_of: Callable[[Texts], Ids]) -> None:
        function_words, negations, content = (
            words_of(Texts.of(words))
            for words in (analyser.function_words, analyser.negations, CONTENT_WORDS)
        )
        halves = [
            negations.terms[start:end] for start, end in pairwise(negations.offsets) if end == start + 2
        ]
        # The last entry stands for all later ids.
        self._roles = np.zeros(np.append(function_words.terms, negations.terms).max(initial=0) + 2, np.uint8)
        self._roles[function_words.terms] = FUNCTION_WORD
        for first, second in halves:
            self._roles[first] |= OPENS_NEGATION if first in content.terms else OPENS_NEGATION | FUNCTION_WORD
            self._roles[second] |= CLOSES_NEGATION | FUNCTION_WORD

    def of(self, words: Array) -> tuple[Array, Array, Array]:
        """Which may stand alone, which first and which last."""
        roles = self._roles.take(words, mode="clip")
        alone = roles & FUNCTION_WORD == 0
        is_negation = (roles[:-1] & OPENS_NEGATION != 0) & (roles[1:] & CLOSES_NEGATION != 0)
        first, last = alone.copy(), alone.copy()
        first[:-1] |= is_negation
        last[1:] |= is_negation
        return alone, first, last
