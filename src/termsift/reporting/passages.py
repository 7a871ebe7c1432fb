"""Reads a corpus again for examples of terms, and stops as soon as it has enough."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from termsift.analysis import Analyser
from termsift.arrays import Texts
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reporting.excerpts import Excerpt, Text, field_and_words, single_words
from termsift.vocabulary import RowCounter, Vocabulary

# A term is boilerplate if this share of the documents looked at have it within the same words.
REPEATED_SHARE = 0.6
DOCUMENTS_FOR_REPEATS = 25
PLACES_FOR_REPEATS = 10  # in a document


@dataclass
class Search:
    """For a term in one class, or in any if `label` is None."""

    term: str
    label: str | None
    wanted: int  # passages
    documents: int  # how many to look at, which the corpus must have
    for_repeats: bool = False
    passages: dict[Excerpt, str] = field(default_factory=dict)  # with the first class of each one's document
    phrases: Counter[str] = field(default_factory=Counter)

    @property
    def repeated_phrase(self) -> str | None:
        phrase = min(self.phrases, key=lambda each: (-self.phrases[each], each), default=None)
        return phrase if phrase and self.phrases[phrase] >= REPEATED_SHARE * self.documents else None


def run_searches(
    corpus: Corpus, analyser: Analyser, searches: Sequence[Search], advance: Callable[[int], None]
) -> None:
    finder = _Finder(corpus, analyser, searches)
    for chunk in chain.from_iterable(corpus.streams()):
        for batch in chunk.parse():
            finder.look_in(batch)
        advance(chunk.size)
        if not finder.lacking.any():
            return


class _Finder:
    def __init__(self, corpus: Corpus, analyser: Analyser, searches: Sequence[Search]) -> None:
        self._reading, self._analyser, self._searches = corpus.reading, analyser, searches
        self._words_of = single_words(analyser)
        self.lacking = np.array([search.documents for search in searches])
        self._narrow_down()

    def _narrow_down(self) -> None:
        """Common terms are soon found, and the rest of the corpus is searched faster without them."""
        self._open = np.flatnonzero(self.lacking).tolist()
        columns: dict[str, int] = {}
        by_label: dict[str | None, dict[int, int]] = {}
        for index in self._open:
            search = self._searches[index]
            by_label.setdefault(search.label, {})[columns.setdefault(search.term, len(columns))] = index
        self._search_of = by_label  # and then by the term's column
        self._counter = RowCounter(Vocabulary(Texts.of(columns), self._analyser))

    def look_in(self, batch: Batch) -> None:
        if 0 < 2 * np.count_nonzero(self.lacking) < len(self._open):
            self._narrow_down()
        batch = batch.only(self._counter.wanted(batch, self._reading) & ~batch.marks(None))
        if len(batch.label_codes) == 0:
            return
        _, columns, starts = self._counter.rows(batch.fields)
        for row in np.flatnonzero(np.diff(starts)).tolist():
            labels, present = (
                batch.labels[batch.label_codes[row]] or (),
                columns[starts[row] : starts[row + 1]].tolist(),
            )
            sought = (self._search_of.get(label, {}) for label in (*labels, None))
            if hits := [(own, column) for own in sought for column in own.keys() & present]:
                texts = [
                    Text(data[offsets[row] : offsets[row + 1]], self._words_of)
                    for data, offsets in batch.fields
                ]
                for own, column in hits:
                    self._note(self._searches[own[column]], texts, "".join(labels[:1]))
                    self.lacking[own[column]] -= 1
                    if not self.lacking[own[column]]:
                        del own[column]

    def _note(self, search: Search, texts: list[Text], label: str) -> None:
        number, words = field_and_words(search.term, self._analyser)
        for text in texts if number is None else [texts[number]]:
            if places := text.places(words, PLACES_FOR_REPEATS if search.for_repeats else 1):
                if len(search.passages) < search.wanted:
                    search.passages.setdefault(text.excerpt(words, places[0]), search.label or label)
                if search.for_repeats:
                    search.phrases.update(text.phrases(words, places))
                return
