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
    places: Array  # of the records, from 0


class Predictor:
    """It may be shared between threads."""

    def __init__(self, model: Model, reading: Reading) -> None:
        self.model, self._reading, self._own = model, reading, threading.local()

    def scored(self, batch: Batch) -> list[Scored]:
        if not hasattr(self._own, "counter"):
            self._own.counter = RowCounter(self.model.vocabulary)
        texts = len(self._reading.text_field)
        wanted = self._own.counter.wanted(batch, self._reading)
        places, batch = batch.places[wanted], batch.only(wanted)
        if len(places) == 0:
            return []
        counts = sparse.csr_matrix(
            self._own.counter.rows(batch.fields[:texts]), (len(places), len(self.model.vocabulary))
        )
        labels = [batch.labels[code] for code in batch.label_codes.tolist()]
        step = max(1, SCORES_AT_ONCE // len(self.model.classes))
        return [
            Scored(
                self.model.scores(counts[rows]),
                labels[rows],
                [each.take(np.arange(len(places))[rows]) for each in batch.fields[texts:]],
                places[rows],
            )
            for rows in (slice(start, start + step) for start in range(0, len(places), step))
        ]

    def stream(self, corpus: Corpus, workers: int, audit: Audit) -> Iterator[Scored]:
        """Places count all the records of the input, those that are left out too."""

        def work(chunk: Chunk) -> list[tuple[Audit, int, list[Scored]]]:
            return [(batch.audit, batch.records, self.scored(batch)) for batch in chunk.parse()]

        chunks, before = chain.from_iterable(corpus.streams()), 0
        for own, records, pieces in chain.from_iterable(map_in_order(work, chunks, workers)):
            audit.add(own)
            audit.check_records(corpus.reading)
            yield from (replace(piece, places=piece.places + before) for piece in pieces)
            before += records
        audit.check(corpus.reading)

    def rows(self, scored: Scored, ranked: int | None) -> pa.RecordBatch:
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
        ids = scored.carried[0].to_arrow() if scored.carried else to_arrow(scored.places + 1).cast(TEXT)
        names = take(
            strings([*self.model.classes, ""]),
            np.where(chosen[documents] > 0, classes, len(self.model.classes)),
        )
        scores = round_significant(scored.scores[documents, classes])
        return pa.RecordBatch.from_arrays(
            [take(ids, documents), names, to_arrow(ranks + 1), to_arrow(scores)], schema=SCHEMA
        )
