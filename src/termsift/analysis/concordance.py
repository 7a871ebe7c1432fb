"""Finds where terms stand in their texts. It numbers them as counting does, so it finds just what a table counts."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.analysis.analyser import Analyser
from termsift.analysis.clues import clues_to, records_with
from termsift.analysis.encoder import LARGEST_NUMBERING, WordFinder, new_lexicon, new_phrases, phrases_of
from termsift.analysis.ids import Ids
from termsift.analysis.queries import TermSet
from termsift.analysis.stripping import stripped
from termsift.arrays import Array, Texts, keep_freed_memory, scalar
from termsift.reading.batch import Layout

LONGEST_GAP = 200  # bytes that a window may have for each word, since anything may lie between two words


@dataclass(frozen=True)
class Occurrences:
    """In the order of the text. The first four arrays have an entry for each."""

    records: Array
    columns: Array  # which term it is
    first: Array  # its first token
    last: Array
    texts: Texts  # the fields that have any, as they are once they are stripped
    spans: Array  # for each token, its first byte in those and the byte after it

    def take(self, rows: Array | slice) -> "Occurrences":
        return Occurrences(
            self.records[rows], self.columns[rows], self.first[rows], self.last[rows], self.texts, self.spans
        )

    def in_context(self, window: int) -> tuple[Texts, Texts, Texts]:
        """The words before each, itself, and the words after it. Every run of white space is one space."""
        window = min(window, len(self.spans))
        start, end = self.spans[self.first, 0], self.spans[self.last, 1]
        field_start, field_end = self._fields()
        left, right = self._widened(window, window)
        left = np.maximum.reduce([left, field_start, start - window * LONGEST_GAP])
        right = np.minimum.reduce([right, field_end, end + window * LONGEST_GAP])
        return self._cut(left, start), self._cut(start, end), self._cut(end, right)

    def runs(self, before: int, after: int) -> Texts:
        """Each with just so many words around it, or nothing where its field has fewer."""
        (field_start, field_end), (left, right) = self._fields(), self._widened(before, after)
        is_whole = (field_start <= left) & (right <= field_end)
        return self._cut(left * is_whole, right * is_whole)

    def _fields(self) -> tuple[Array, Array]:
        after = np.searchsorted(self.texts.offsets, self.spans[self.first, 0], "right")
        return self.texts.offsets[after - 1], self.texts.offsets[after]

    def _widened(self, before: int, after: int) -> tuple[Array, Array]:
        """The bytes of each with more tokens, which may be of another field, or beyond all."""
        first, last = self.first - before, self.last + after
        left = np.where(first < 0, -1, self.spans[np.maximum(first, 0), 0])
        right = self.spans[np.minimum(last, len(self.spans) - 1), 1]
        return left, np.where(last < len(self.spans), right, len(self.texts.data) + 1)

    def _cut(self, starts: Array, ends: Array) -> Texts:
        return Texts(*_kernel.excerpts(self.texts.data, starts, ends))


class Concordance(threading.local):
    """`columns_of` gives terms their numbers, and -1 to those that are not sought.

    Each thread has a state of its own, within `memory`.
    """

    def __init__(
        self, analyser: Analyser, sought: TermSet, columns_of: Callable[[Texts], Array], memory: int
    ) -> None:
        self._largest_numbering = min(LARGEST_NUMBERING, memory // 4)
        self._strip, self._analyser = analyser.strip, replace(analyser, strip=())
        self._first_words, self._columns_of = sought.first_words, columns_of
        keep_freed_memory()
        self._clues = clues_to(sought, analyser)
        self._restart()

    def _restart(self) -> None:
        self._lexicon, self._phrases = new_lexicon(self._analyser), new_phrases(self._analyser)
        self._finder = WordFinder(self._analyser, self._lexicon)
        self._is_first_word, self._column_of = np.zeros(0, bool), np.zeros(0, np.int64)

    def find(self, fields: Sequence[Texts], layout: Layout | None = None) -> Occurrences:
        if self._lexicon.bytes() + self._phrases.bytes() > self._largest_numbering:
            self._restart()
        fields = [stripped(texts, self._strip) for texts in fields]
        likely = records_with(self._clues, fields)
        fields = [_only(texts, likely) for texts in fields]
        hidden = _only(layout.hidden, likely) if layout and layout.hidden else None
        words, tokens = self._finder.words_among_tokens(fields, layout=Layout(None, hidden))
        starts, lengths, columns = self._terms(words)

        # Only the records with an occurrence are read again, for the places of their tokens.
        per_record = np.diff(np.searchsorted(starts, words.offsets[:: words.fields]))
        texts = Texts.interleaved([_only(each, np.flatnonzero(per_record)) for each in fields])
        passed_over = np.repeat(
            np.cumsum(np.diff(tokens.offsets[:: words.fields]) * (per_record == 0)), per_record
        )
        first, last = (tokens.of_words(each) - passed_over for each in (starts, starts + lengths - 1))
        return Occurrences(
            np.repeat(likely, per_record), columns, first, last, texts, self._finder.spans(texts)
        )

    def _may_start(self, words: Ids) -> Array:
        fresh = Texts(*self._lexicon.texts(len(self._is_first_word))).to_arrow()
        is_first = np.zeros(len(fresh), bool)
        for prefix in self._analyser.field_prefixes or [""]:
            terms = pc.binary_join_element_wise(scalar(prefix), fresh, scalar("")) if prefix else fresh
            is_first |= self._first_words.has(_up_to_a_space(terms))
        self._is_first_word = np.append(self._is_first_word, is_first)
        may_start: Array = self._is_first_word.take(words.terms)
        return may_start

    def _terms(self, words: Ids) -> tuple[Array, Array, Array]:
        """The first word, the length and the column of each occurrence."""
        shortest, longest = self._analyser.ngrams
        wanted = self._may_start(words).view(np.uint8) * np.uint8((1 << longest) - (1 << shortest - 1))
        wanted = wanted if words.allowed is None else wanted & words.allowed
        terms = phrases_of(words, self._phrases, wanted).terms
        fresh = Texts(*self._phrases.texts(self._lexicon, len(self._column_of), True))
        self._column_of = np.append(self._column_of, self._columns_of(fresh))
        # The kernel numbers them by their first word, and then by their length.
        starts = np.flatnonzero(wanted != 0)
        rows, more = np.nonzero(np.unpackbits(wanted[starts, None], axis=1, count=longest, bitorder="little"))
        columns = self._column_of[terms]
        return starts[rows][columns >= 0], more[columns >= 0] + 1, columns[columns >= 0]


def _only(texts: Texts, places: Array) -> Texts:
    return texts if len(places) == texts.size else texts.take(places)


def _up_to_a_space(terms: pa.Array) -> pa.Array:
    """A field's name, or a token of a pattern, may have spaces in it."""
    if ord(" ") not in Texts.from_arrow(terms).data:
        return terms
    return pc.replace_substring_regex(terms, "(?s) .*", "")
