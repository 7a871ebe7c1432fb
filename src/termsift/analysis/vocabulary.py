"""A chosen vocabulary, with the analyser that made its terms, and the counts of documents over it."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from termsift import _kernel
from termsift.analysis import Analyser, Encoder
from termsift.analysis.encoder import LARGEST_NUMBERING
from termsift.arrays import Array, Texts, numbering_of
from termsift.errors import counted
from termsift.reading.batch import Layout

ANALYSER_KEY = b"termsift.analyser"


def with_analyser(terms: pa.Table, analyser: Analyser) -> pa.Table:
    return terms.replace_schema_metadata({ANALYSER_KEY: json.dumps(analyser.to_json())})


@dataclass(frozen=True)
class Vocabulary:
    texts: Texts
    analyser: Analyser

    def __len__(self) -> int:
        return len(self.texts.offsets) - 1

    def __repr__(self) -> str:
        return f"<Vocabulary of {counted(len(self), 'term')}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.texts, self.analyser)

    @property
    def terms(self) -> list[str]:
        return self.texts.strings()

    def subset(self, places: Array) -> "Vocabulary":
        return Vocabulary(self.texts.take(places), self.analyser)

    def places(self, texts: Texts) -> Array:
        """Each text's column, or a number past the last for one that is not a term."""
        return self._numbering.find(texts)

    @cached_property
    def _numbering(self) -> _kernel.Numbering:
        return numbering_of(self.texts)


class RowCounter(threading.local):
    """Counts a vocabulary's terms in documents. Each thread gets a state of its own."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._restart()

    def _restart(self) -> None:
        self._encoder = Encoder(self._vocabulary.analyser)
        self._column_of = np.zeros(0, np.uint32)

    def rows(self, fields: Sequence[Texts], layout: Layout | None = None) -> tuple[Array, Array, Array]:
        """Compressed sparse rows: counts, their columns in order, and where each document's start."""
        if self._encoder.bytes > LARGEST_NUMBERING:
            self._restart()
        terms = self._encoder.encode(fields, layout)
        self._column_of = np.append(
            self._column_of, self._vocabulary.places(self._encoder.texts(len(self._column_of)))
        )
        return _kernel.rows_of(terms, self._column_of, len(self._vocabulary))
