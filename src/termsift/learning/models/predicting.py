"""Streams a corpus through a model, in order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from termsift.analysis.encoder import WordCounter
from termsift.analysis.vocabulary import RowCounter
from termsift.arrays import Array, Texts, positions_within, strings, take, to_arrow
from termsift.learning.models import explaining
from termsift.learning.models.model import Model
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.labels import Labels
from termsift.reading.options import Reading
from termsift.reading.scan import Scan
from termsift.scoring.measures import round_significant

TEXT = pa.large_string()


class Columns(NamedTuple):
    """What `predict` is asked to show."""

    ranked: int | None = None
    explain: int | None = None

    @property
    def schema(self) -> pa.Schema:
        columns = [("id", TEXT), ("class", TEXT), ("rank", pa.int64()), ("score", pa.float64())]
        return pa.schema(columns + (explaining.COLUMNS if self.explain else []))


def carrying(reading: Reading, field: str | int | None) -> Reading:
    """Reads every record in order, perhaps with a field that is passed on and not analysed."""
    return replace(reading, every_record=True, carried=() if field is None else (str(field),))


@dataclass(frozen=True)
class Scored:
    counts: Any
    scores: Array
    labels: list[Labels]
    carried: list[Texts]
    places: Array  # of the records, from 0


class Predictor:
    """It may be shared between threads."""

    def __init__(self, model: Model, reading: Reading, columns: Columns | None = None) -> None:
        self.model, self._texts, self.columns = model, len(reading.text_field), columns or Columns()
        self._explainer = explaining.Explainer(model, self.columns.explain) if self.columns.explain else None
        self.scan = Scan(reading, WordCounter(model.vocabulary.analyser))
        self._counter = RowCounter(model.vocabulary)

    def scored(self, batch: Batch) -> list[Scored]:
        """`batch` comes from the scan."""
        shape = batch.documents, len(self.model.vocabulary)
        counts = sparse.csr_matrix(self._counter.rows(batch.fields[: self._texts], batch.layout), shape)
        labels, firsts = batch.labels_by_document(), batch.starts[:-1]
        return [
            Scored(
                own := counts[rows],
                self.model.scores(own),
                labels[rows],
                [each.take(firsts[rows]) for each in batch.fields[self._texts :]],
                batch.places[rows],
            )
            for rows in self.model.pieces(batch.documents)
        ]

    def stream(self, corpus: Corpus, workers: int) -> Iterator[Scored]:
        """Places count all the records of the input, those that are left out too."""
        for before, pieces in self.scan.in_order(corpus, self.scored, workers):
            yield from (replace(piece, places=piece.places + before) for piece in pieces)

    def rows(self, scored: Scored) -> pa.RecordBatch:
        """A row for each chosen class, or for each of the best `ranked`. A document with none gets an empty class."""
        order, ranked = self.model.ranking(scored.scores), self.columns.ranked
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
        scores = scored.scores[documents, classes]
        columns = [take(ids, documents), names, to_arrow(ranks + 1), to_arrow(round_significant(scores))]
        if self._explainer:
            columns += self._explainer.columns(scored.counts[documents], classes, scores)
        return pa.RecordBatch.from_arrays(columns, schema=self.columns.schema)
