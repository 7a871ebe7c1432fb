"""Streams a corpus through a model, in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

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
from termsift.threads import map_in_order

TEXT = pa.large_string()
Result = TypeVar("Result")


class Columns(NamedTuple):
    """What `predict` is asked to show."""

    ranked: int | None = None
    probabilities: bool = False
    explain: int | None = None

    @property
    def schema(self) -> pa.Schema:
        columns = [("id", TEXT), ("class", TEXT), ("rank", pa.int64()), ("score", pa.float64())]
        columns += [("probability", pa.float64())] if self.probabilities else []
        return pa.schema(columns + (explaining.COLUMNS if self.explain else []))


def carrying(reading: Reading, field: str | int | None) -> Reading:
    """Reads every record in order, perhaps with a field that is passed on and not analysed."""
    return replace(reading, every_record=True, carried=() if field is None else (str(field),))


@dataclass(frozen=True)
class Piece:
    """As many documents as are scored at once. With many classes, the scores of a whole batch would not fit."""

    counts: Any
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

    def pieces(self, batch: Batch) -> list[Piece]:
        """`batch` comes from the scan."""
        shape = batch.documents, len(self.model.vocabulary)
        counts = sparse.csr_matrix(self._counter.rows(batch.fields[: self._texts], batch.layout), shape)
        labels, firsts = batch.labels_by_document(), batch.starts[:-1]
        return [
            Piece(
                counts[rows],
                labels[rows],
                [each.take(firsts[rows]) for each in batch.fields[self._texts :]],
                batch.places[rows],
            )
            for rows in self.model.pieces(batch.documents)
        ]

    def stream(self, corpus: Corpus, workers: int, function: Callable[[Piece], Result]) -> Iterator[Result]:
        """Places count all the records of the input, those that are left out too."""
        batches = self.scan.in_order(corpus, self.pieces, workers)
        pieces = (
            replace(piece, places=piece.places + before) for before, pieces in batches for piece in pieces
        )
        return map_in_order(function, pieces, workers)

    def rows(self, piece: Piece) -> pa.RecordBatch:
        """A row for each chosen class, or for each of the best `ranked`. A document with none gets an empty class."""
        all_scores = self.model.scores(piece.counts)
        order, chosen = self.model.ranking(all_scores, self.columns.ranked)
        lengths = np.maximum(chosen, 1)
        documents, ranks = np.repeat(np.arange(len(order)), lengths), positions_within(lengths)
        classes = order[documents, ranks]
        ids = piece.carried[0].to_arrow() if piece.carried else to_arrow(piece.places + 1).cast(TEXT)
        names = take(
            strings([*self.model.classes, ""]),
            np.where(chosen[documents] > 0, classes, len(self.model.classes)),
        )
        scores = all_scores[documents, classes]
        columns = [take(ids, documents), names, to_arrow(ranks + 1), to_arrow(round_significant(scores))]
        if self.columns.probabilities:
            chances = self.model.probabilities(all_scores)[documents, classes]
            columns.append(to_arrow(round_significant(chances)))
        if self._explainer:
            columns += self._explainer.columns(piece.counts[documents], classes, scores)
        return pa.RecordBatch.from_arrays(columns, schema=self.columns.schema)
