"""Reads a corpus again for examples of terms, and stops as soon as it has enough."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from termsift.analysis import Analyser
from termsift.analysis.encoder import WordCounter
from termsift.analysis.stripping import stripped
from termsift.analysis.vocabulary import RowCounter, Vocabulary
from termsift.arrays import Texts
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.scan import Scan
from termsift.reporting.excerpts import Excerpt, Text, Words, field_and_words

# A term is boilerplate if this share of the documents looked at have it within the same words.
REPEATED_SHARE = 0.6
DOCUMENTS_FOR_REPEATS = 25
PLACES_FOR_REPEATS = 10  # in a document


@dataclass
class Search:
    """For a term in one class, or in any if `label` is None."""

    term: str
    label: str | None
    documents: int  # that have it there
    wanted: int = 0  # passages
    for_repeats: bool = False
    seen: int = 0  # documents
    passages: dict[Excerpt, str] = field(default_factory=dict)  # with the first class of each one's document
    phrases: Counter[str] = field(default_factory=Counter)

    @property
    def is_done(self) -> bool:
        # Quotes and copies repeat a passage, so up to twice as many documents are tried.
        has_passages = len(self.passages) >= self.wanted or self.seen >= 2 * self.wanted
        return self.seen >= self.documents or (has_passages and not self.counts_phrases)

    @property
    def counts_phrases(self) -> bool:
        return self.for_repeats and self.seen < DOCUMENTS_FOR_REPEATS

    @property
    def repeated_phrase(self) -> str | None:
        phrase = min(self.phrases, key=lambda each: (-self.phrases[each], each), default=None)
        enough = REPEATED_SHARE * min(self.documents, DOCUMENTS_FOR_REPEATS)
        return phrase if phrase and self.phrases[phrase] >= enough else None


def run_searches(
    corpus: Corpus, analyser: Analyser, searches: Sequence[Search], advance: Callable[[int], None]
) -> None:
    finder = _Finder(analyser, searches)
    for batch in Scan(corpus.reading, WordCounter(analyser), advance).one_by_one(corpus):
        finder.look_in(batch)
        if not finder.unfinished:
            return


class _Finder:
    def __init__(self, analyser: Analyser, searches: Sequence[Search]) -> None:
        # Passages show a text as it is once it is stripped.
        self._strip, self._analyser, self._searches = analyser.strip, replace(analyser, strip=()), searches
        self._words = Words(self._analyser)
        self._narrow_down()

    def _narrow_down(self) -> None:
        """Common terms are soon found, and the rest of the corpus is searched faster without them."""
        self._searches = [search for search in self._searches if not search.is_done]
        self.unfinished = len(self._searches)
        columns: dict[str, int] = {}
        self._by_label: dict[str | None, dict[int, Search]] = {}  # and then by the term's column
        for search in self._searches:
            self._by_label.setdefault(search.label, {})[columns.setdefault(search.term, len(columns))] = (
                search
            )
        self._counter = RowCounter(Vocabulary(Texts.of(columns), self._analyser))

    def look_in(self, batch: Batch) -> None:
        if 0 < 2 * self.unfinished < len(self._searches):
            self._narrow_down()
        fields = [stripped(texts, self._strip) for texts in batch.fields]
        # A group's records are looked at one by one. What --dedupe passages hides is no reason to quote a record.
        codes, layout = np.repeat(batch.label_codes, np.diff(batch.starts)), batch.layout
        _, columns, starts = self._counter.rows(fields, layout and layout._replace(starts=None))
        for row in np.flatnonzero(np.diff(starts)).tolist():
            labels = batch.labels[codes[row]] or ()
            present = columns[starts[row] : starts[row + 1]].tolist()
            sought = (self._by_label.get(label, {}) for label in (*labels, None))
            if hits := [(own, column) for own in sought for column in own.keys() & present]:
                texts = [Text(data[ends[row] : ends[row + 1]], self._words) for data, ends in fields]
                for own, column in hits:
                    self._note(own[column], texts, "".join(labels[:1]))
                    if own[column].is_done:
                        del own[column]
                        self.unfinished -= 1

    def _note(self, search: Search, texts: list[Text], label: str) -> None:
        number, words = field_and_words(search.term, self._analyser)
        for text in texts if number is None else [texts[number]]:
            if places := text.places(words, PLACES_FOR_REPEATS if search.counts_phrases else 1):
                if len(search.passages) < search.wanted and (excerpt := text.excerpt(words, places[0])):
                    search.passages.setdefault(excerpt, search.label or label)
                if search.counts_phrases:
                    search.phrases.update(text.phrases(words, places))
                break
        search.seen += 1
