"""Streams a corpus through a model, in order."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa
from scipy import sparse

from termsift.arrays import Array, Texts, positions_within, strings, take, to_arrow
from termsift.local.workers import map_in_order
from termsift.models.model import Model
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk
from termsift.reading.corpus import Corpus
from termsift.reading.labels import Labels
from termsift.reading.options import Reading
from termsift.scoring.measures import round_significant
from termsift.vocabulary import RowCounter

SCORES_AT_ONCE = 1 << 21
TEXT = pa.large_string()
SCHEMA = pa.schema([("id", TEXT), ("class", TEXT), ("rank", pa.int64()), ("score", pa.float64())])


def carrying(reading: Reading, fields: Sequence[str]) -> Reading:
    """Reads every record in order, with some fields that are passed on and not analysed."""
    return replace(reading, every_record=True, carried=tuple(fields))


@dataclass(frozen=True)
class Scored:
    scores: Array
    labels: list[Labels]
    carried: list[Texts]


class Predictor:
    """It may be shared between threads."""

    def __init__(self, model: Model, reading: Reading) -> None:
        self.model, self._reading, self._own = model, reading, threading.local()

    def scored(self, batch: Batch) -> list[Scored]:
        if not hasattr(self._own, "counter"):
            self._own.counter = RowCounter(self.model.vocabulary)
        texts = len(self._reading.text_field)
        batch = batch.only(self._own.counter.wanted(batch, self._reading))
        if len(batch.label_codes) == 0:
            return []
        counts = sparse.csr_matrix(
            self._own.counter.rows(batch.fields[:texts]), (len(batch.label_codes), len(self.model.vocabulary))
        )
        step, labels = (
            max(1, SCORES_AT_ONCE // len(self.model.classes)),
            [batch.labels[code] for code in batch.label_codes.tolist()],
        )
        pieces = (np.arange(start, min(start + step, len(labels))) for start in range(0, len(labels), step))
        return [
            Scored(
                self.model.scores(counts[rows[0] : rows[-1] + 1]),
                labels[rows[0] : rows[-1] + 1],
                [each.take(rows) for each in batch.fields[texts:]],
            )
            for rows in pieces
        ]

    def stream(self, corpus: Corpus, workers: int, audit: Audit) -> Iterator[Scored]:
        def work(chunk: Chunk) -> list[tuple[Audit, list[Scored]]]:
            return [(batch.audit, self.scored(batch)) for batch in chunk.parse()]

        for own, pieces in chain.from_iterable(
            map_in_order(work, chain.from_iterable(corpus.streams()), workers)
        ):
            audit.add(own)
            audit.check_records(corpus.reading)
            yield from pieces
        audit.check(corpus.reading)

    def rows(self, scored: Scored, first_row: int, ranked: int | None) -> pa.RecordBatch:
        """A row for each chosen class, or for each of the best `ranked`. A document with none gets an empty class."""
        order = self.model.ranking(scored.scores)
        chosen = (
            self.model.decisions(scored.scores).sum(axis=1)
            if ranked is None
            else np.full(len(order), min(ranked, order.shape[1]))
        )
        lengths = np.maximum(chosen, 1)
        documents, ranks = np.repeat(np.arange(len(order)), lengths), positions_within(lengths)
        classes = order[documents, ranks]
        ids = (
            scored.carried[0].to_arrow()
            if scored.carried
            else to_arrow(np.arange(len(order)) + first_row).cast(TEXT)
        )
        names = take(
            strings([*self.model.classes, ""]),
            np.where(chosen[documents] > 0, classes, len(self.model.classes)),
        )
        scores = round_significant(scored.scores[documents, classes])
        return pa.RecordBatch.from_arrays(
            [take(ids, documents), names, to_arrow(ranks + 1), to_arrow(scores)], schema=SCHEMA
        )
