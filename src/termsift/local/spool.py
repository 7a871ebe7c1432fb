"""A corpus as the ids of its words, to be gone through again at little cost. It takes four bytes a word."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from termsift.analysis import Analyser
from termsift.arrays import Texts
from termsift.mapreduce.budget import Budget
from termsift.mapreduce.counter import WordReader
from termsift.mapreduce.spilling import Spill
from termsift.mapreduce.tally import LabelledWords
from termsift.reading.batch import Batch
from termsift.reading.options import Reading


class Volume(NamedTuple):
    """Documents whose words have one numbering. There are several only if the words outgrow the memory."""

    words: Texts
    pages: list[Callable[[], LabelledWords]]


class WordSpool:
    """Threads may add side by side. Close the volume whenever it is `full`, while none does."""

    def __init__(self, analyser: Analyser, reading: Reading, budget: Budget) -> None:
        self._reader, self._spill = WordReader(analyser, reading), Spill(budget.temp_dir)
        self.totals = self._reader.totals
        self._memory, self.held = budget.for_counting, 0
        self._pages: list[Callable[[], LabelledWords]] = []
        self._closed: list[tuple[Callable[[], Texts], list[Callable[[], LabelledWords]]]] = []
        self._only: Volume | None = None

    @property
    def full(self) -> bool:
        return self._reader.bytes > self._memory / 3

    @property
    def is_one_volume(self) -> bool:
        return not self._closed

    def add(self, batch: Batch) -> None:
        documents = self._reader.read(batch)
        if self.held < self._memory / 4:
            self.held += documents.words.nbytes
            self._pages.append(lambda: documents)
        else:
            self._pages.append(self._spill.put(documents))

    def close_volume(self) -> None:
        self._closed.append((self._spill.put(self._reader.release()), self._pages))
        self._pages = []

    @cached_property
    def ambiguous_words(self) -> set[str]:
        """Words with spaces in them, as patterns and a few ligatures give, and their parts.

        Only n-grams that have one can spell the same term in two ways.
        """
        found: set[str] = set()
        for words, _ in self.volumes():
            spaces = np.flatnonzero(words.data == ord(" "))
            spaced = words.take(np.unique(np.searchsorted(words.offsets, spaces, "right") - 1)).strings()
            found.update(spaced, *(word.split(" ") for word in spaced))
        return found

    def volumes(self) -> Iterator[Volume]:
        """Once all is added."""
        if self.is_one_volume:
            self._only = self._only or Volume(self._reader.release(), self._pages)
            return iter([self._only])
        if self._pages:
            self.close_volume()
        return (Volume(load(), pages) for load, pages in self._closed)
