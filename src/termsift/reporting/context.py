"""The rows of `context`: each occurrence of some terms between the words around it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis import Analyser
from termsift.analysis.concordance import Concordance, Occurrences
from termsift.analysis.encoder import WordCounter
from termsift.analysis.queries import TermSet
from termsift.arrays import Array, strings, take, to_arrow
from termsift.mapreduce.budget import Budget
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.options import Reading
from termsift.reading.scan import Scan
from termsift.threads import map_in_order

SCHEMA = pa.schema([(name, pa.large_string()) for name in ("id", "class", "left", "match", "right")])
WORDS_AT_ONCE = 1 << 19  # in a batch of rows, since a common term's windows hold the text many times over


class ContextFinder:
    def __init__(
        self,
        reading: Reading,
        analyser: Analyser,
        terms: TermSet,
        window: int,
        classes: Sequence[str] | None,
        budget: Budget,
    ) -> None:
        self._reading, self._window, self.classes = reading, window, classes
        self._concordance = Concordance(
            analyser, terms, lambda texts: terms.has(texts.to_arrow()) - 1, budget.per_worker
        )
        self._budget = budget
        self.scan = Scan(reading, WordCounter(analyser))
        self.classes_seen: set[str] = set()
        self.documents = self.documents_with = self.occurrences = 0

    def stream(self, corpus: Corpus) -> Iterator[pa.RecordBatch]:
        corpus, workers = self._budget.for_concordance(corpus), self._budget.workers
        return map_in_order(lambda piece: self._rows(*piece), self._pieces(corpus, workers), workers)

    def _pieces(self, corpus: Corpus, workers: int) -> Iterator[tuple[Batch, int, Occurrences]]:
        step = max(1, WORDS_AT_ONCE // (2 * self._window + 1))
        for before, (batch, found) in self.scan.in_order(corpus, self._find, workers):
            self.documents += batch.documents
            self.documents_with += int(
                np.count_nonzero(np.diff(np.searchsorted(found.records, batch.starts)))
            )
            self.occurrences += len(found.records)
            for start in range(0, len(found.records), step):
                yield batch, before, found.take(slice(start, start + step))

    def _find(self, batch: Batch) -> tuple[Batch, Occurrences]:
        self.classes_seen.update(*filter(None, batch.labels))
        if self.classes is not None:
            is_asked = np.array([not set(self.classes).isdisjoint(labels or ()) for labels in batch.labels])
            batch = batch.only(is_asked[batch.label_codes])
        return batch, self._concordance.find(batch.fields[: len(self._reading.text_field)], batch.layout)

    def _rows(self, batch: Batch, before: int, found: Occurrences) -> pa.RecordBatch:
        places, names, classes = batch.by_class(found.records)
        if self.classes is not None:
            is_asked = np.array([name in self.classes for name in names])[classes]
            places, classes = places[is_asked], classes[is_asked]
        found = found.take(places)
        texts = [pc.ascii_trim(each.to_arrow(), " ") for each in found.in_context(self._window)]
        columns = [self._ids(batch, before, found.records), take(strings(names), classes), *texts]
        return pa.RecordBatch.from_arrays(columns, schema=SCHEMA)

    def _ids(self, batch: Batch, before: int, records: Array) -> pa.Array:
        if self._reading.carried:
            return take(batch.fields[-1].to_arrow(), records)
        if not self._reading.is_literal:  # the records have lost their order
            return pa.nulls(len(records), pa.large_string())
        return to_arrow(before + batch.places[records] + 1).cast(pa.large_string())
