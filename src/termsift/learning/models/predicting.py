"""Streams a corpus through a model, in order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from termsift.analysis.encoder import WordCounter
from termsift.analysis.vocabulary import RowCounter
from termsift.arrays import Array, Texts, positions_within, strings, take, to_arrow
from termsift.learning.models.model import Model
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.labels import Labels
from termsift.reading.options import Reading
from termsift.reading.scan import Scan
from termsift.scoring.measures import round_significant

SCORES_AT_ONCE = 1 << 21
TEXT = pa.large_string()
SCHEMA = pa.schema([("id", TEXT), ("class", TEXT), ("rank", pa.int64()), ("score", pa.float64())])


def carrying(reading: Reading, field: str | int | None) -> Reading:
    """Reads every record in order, perhaps with a field that is passed on and not analysed."""
    return replace(reading, every_record=True, carried=() if field is None else (str(field),))


@dataclass(frozen=True)
class Scored:
    scores: Array
    labels: list[Labels]
    carried: list[Texts]
    places: Array  # of the records, from 0


class Predictor:
    """It may be shared between threads."""

    def __init__(self, model: Model, reading: Reading) -> None:
        self.model, self._texts = model, len(reading.text_field)
        self.scan = Scan(reading, WordCounter(model.vocabulary.analyser))
        self._counter = RowCounter(model.vocabulary)

    def scored(self, batch: Batch) -> list[Scored]:
        """`batch` comes from the scan."""
        shape = batch.documents, len(self.model.vocabulary)
        counts = sparse.csr_matrix(self._counter.rows(batch.fields[: self._texts], batch.layout), shape)
        labels, firsts = batch.labels_by_document(), batch.starts[:-1]
        step = max(1, SCORES_AT_ONCE // len(self.model.classes))
        return [
            Scored(
                self.model.scores(counts[rows]),
                labels[rows],
                [each.take(firsts[rows]) for each in batch.fields[self._texts :]],
                batch.places[rows],
            )
            for rows in (slice(start, start + step) for start in range(0, batch.documents, step))
        ]

    def stream(self, corpus: Corpus, workers: int) -> Iterator[Scored]:
        """Places count all the records of the input, those that are left out too."""
        for before, pieces in self.scan.in_order(corpus, self.scored, workers):
            yield from (replace(piece, places=piece.places + before) for piece in pieces)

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
