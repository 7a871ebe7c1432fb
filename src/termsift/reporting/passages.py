"""Reads a corpus again for examples of terms, and stops as soon as it has enough."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from termsift.analysis import Analyser
from termsift.analysis.concordance import Concordance, Occurrences
from termsift.analysis.encoder import WordCounter
from termsift.analysis.queries import TermSet
from termsift.arrays import Array, Texts, numbering_of, positions_within
from termsift.mapreduce.budget import Budget
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.scan import Scan

BYTES_AROUND = 80
WORDS_AROUND = BYTES_AROUND // 2 + 1  # they always fill those bytes
LONGEST_MATCH = 300
# A term is boilerplate if this share of the documents looked at have it within the same words.
REPEATED_SHARE = 0.6
REPEATED_WORDS = 4  # beside the term
DOCUMENTS_FOR_REPEATS = 25
PLACES_FOR_REPEATS = 10  # in a document


class Excerpt(NamedTuple):
    before: str
    match: str
    after: str


@dataclass(eq=False)
class Search:
    """For a term in one class, or in any if `label` is None."""

    term: str
    label: str | None
    documents: int  # that have it there
    wanted: int = 0  # passages
    for_repeats: bool = False
    seen: int = 0  # documents
    passages: dict[Excerpt, str] = field(default_factory=dict)  # with a class of each one's document
    phrases: Counter[str] = field(default_factory=Counter)  # without their case and punctuation
    as_written: dict[str, str] = field(default_factory=dict)

    @property
    def documents_needed(self) -> int:
        # Quotes and copies repeat a passage, so up to twice as many documents are tried.
        for_passages = 2 * self.wanted if len(self.passages) < self.wanted else 0
        most = max(for_passages, DOCUMENTS_FOR_REPEATS if self.for_repeats else 0)
        return max(0, min(most, self.documents) - self.seen)

    @property
    def repeated_phrase(self) -> str | None:
        phrase = min(self.phrases, key=lambda each: (-self.phrases[each], each), default=None)
        enough = REPEATED_SHARE * min(self.documents, DOCUMENTS_FOR_REPEATS)
        return self.as_written[phrase] if phrase and self.phrases[phrase] >= enough else None


def run_searches(
    corpus: Corpus,
    analyser: Analyser,
    searches: Sequence[Search],
    class_of: Mapping[str, str],
    budget: Budget,
    advance: Callable[[int], None],
) -> None:
    """`class_of` gives the class that each label has in the report."""
    finder = _Finder(analyser, searches, class_of, budget.per_worker)
    corpus = budget.for_concordance(corpus)

    def find(batch: Batch) -> tuple[_Finder, Batch, Occurrences]:
        current = finder
        return current, batch, current.concordance.find(batch.fields, batch.layout)

    scan = Scan(corpus.reading, WordCounter(analyser), advance)
    for _, (own, batch, found) in scan.in_order(corpus, find, budget.workers):
        own.take_from(batch, found)
        if not own.needed.any():
            return
        # Common terms are soon found, and the rest of the corpus is searched faster without them.
        if own is finder and 2 * np.count_nonzero(own.needed) < len(own.searches):
            unfinished = [each for each in own.searches if each.documents_needed]
            finder = _Finder(analyser, unfinished, class_of, budget.per_worker)


class _Finder:
    def __init__(
        self, analyser: Analyser, searches: Sequence[Search], class_of: Mapping[str, str], memory: int
    ) -> None:
        terms = {term: column for column, term in enumerate(dict.fromkeys(each.term for each in searches))}
        numbering = numbering_of(Texts.of(terms))

        def columns_of(texts: Texts) -> Array:
            columns = numbering.find(texts).astype(np.int64)
            return np.where(columns < len(terms), columns, -1)

        self.concordance = Concordance(analyser, TermSet(tuple(terms)), columns_of, memory)
        # A search is looked up by a key of its class and its term. Any class is class 0.
        self._class_of, self._width = class_of, len(terms)
        self._numbers = {name: number for number, name in enumerate([None, *set(class_of.values())])}
        keys = np.array([self._numbers[each.label] * len(terms) + terms[each.term] for each in searches])
        self._keys, self.searches = np.sort(keys), [searches[place] for place in np.argsort(keys).tolist()]
        self.needed = np.array([each.documents_needed for each in self.searches])

    def take_from(self, batch: Batch, found: Occurrences) -> None:
        searches, places, classes = self._hits(batch, found)
        # An earlier finder, whose batches were still under way, may have served the same searches.
        hit = np.unique(searches)
        self.needed[hit] = [self.searches[number].documents_needed for number in hit.tolist()]
        found = found.take(places)
        documents = np.searchsorted(batch.starts, found.records, "right")
        # A visit is the hits of one search in one document.
        firsts = np.flatnonzero(np.diff(searches, prepend=-1) | np.diff(documents, prepend=-1))
        lengths = np.diff(firsts, append=len(searches))
        is_needed = positions_within(np.bincount(searches[firsts])) < self.needed[searches[firsts]]
        firsts, lengths = firsts[is_needed], np.minimum(lengths[is_needed], PLACES_FOR_REPEATS)
        visited = [self.searches[number] for number in searches[firsts].tolist()]

        sides = (texts.strings() for texts in found.take(firsts).in_context(WORDS_AROUND))
        counts_phrases = []
        for search, name, before, match, after in zip(
            visited, classes.take(firsts).strings(), *sides, strict=True
        ):
            search.seen += 1
            counts_phrases.append(search.for_repeats and search.seen <= DOCUMENTS_FOR_REPEATS)
            if len(search.passages) < search.wanted:
                excerpt = Excerpt(_shortened(before[::-1])[::-1], match[:LONGEST_MATCH], _shortened(after))
                search.passages.setdefault(excerpt, name)
        lengths *= np.array(counts_phrases, bool)
        _count_phrases(visited, lengths, found.take(np.repeat(firsts, lengths) + positions_within(lengths)))
        self.needed[searches[firsts]] = [each.documents_needed for each in visited]

    def _hits(self, batch: Batch, found: Occurrences) -> tuple[Array, Array, Texts]:
        """Pairs of an unfinished search and an occurrence, in that order, each with a class of its document."""
        places, labels, codes = batch.by_class(found.records)
        names = [self._class_of.get(label, "") for label in labels]
        numbers = np.array([self._numbers.get(name, 0) for name in names])[codes]
        in_a_class, in_any = np.flatnonzero(numbers), np.flatnonzero(np.diff(places, prepend=-1))
        pairs = np.concatenate([in_a_class, in_any])
        keys = np.concatenate([numbers[in_a_class], 0 * in_any]) * self._width + found.columns[places[pairs]]
        searches = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        hits = np.flatnonzero((self._keys[searches] == keys) & (self.needed[searches] > 0))
        hits = hits[np.argsort(searches[hits], kind="stable")]
        return searches[hits], places[pairs[hits]], Texts.of(names).take(codes[pairs[hits]])


def _count_phrases(visited: Sequence[Search], lengths: Array, found: Occurrences) -> None:
    """Each visit has so many of the occurrences in turn. A phrase counts once for a document."""
    shifts = (found.runs(before, REPEATED_WORDS - before).strings() for before in range(REPEATED_WORDS + 1))
    runs = zip(*shifts, strict=True)
    for visit in np.flatnonzero(lengths).tolist():
        written = filter(None, chain.from_iterable(islice(runs, lengths[visit])))
        phrases = {" ".join(re.findall(r"\w+", run.casefold())): run[:LONGEST_MATCH] for run in written}
        visited[visit].phrases.update(phrases.keys())
        visited[visit].as_written = phrases | visited[visit].as_written


def _shortened(text: str) -> str:
    """Its start. Bytes are counted, so that a passage takes the same room in any script."""
    short = text.encode()[:BYTES_AROUND].decode(errors="ignore")
    if len(short) == len(text):
        return text.rstrip()
    whole_words = short.rpartition(" ")[0]
    return (whole_words if 2 * len(whole_words) > len(short) else short) + "…"
