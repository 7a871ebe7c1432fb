"""The one loop over a corpus. It parses chunks, keeps the audit, and passes on only the documents that count."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import TypeVar

from termsift.arrays import Array, Texts
from termsift.reading.audit import Audit, TooManyBad
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk
from termsift.reading.corpus import Corpus
from termsift.reading.fingerprints import Fingerprint, document_hashes
from termsift.reading.labels import FILTERED, key_of
from termsift.reading.options import ID, Reading
from termsift.reading.side_labels import SideLabels
from termsift.reading.strata import in_strata
from termsift.threads import SharedStreams, Vessel, fill_together, map_in_order

Result = TypeVar("Result")


class Scan:
    """`count_words` serves --min-tokens, on any thread. `advance` is told the size of each chunk."""

    def __init__(
        self,
        reading: Reading,
        count_words: Callable[[Sequence[Texts]], Array],
        advance: Callable[[int], None] = lambda size: None,
    ) -> None:
        self.audit = Audit()
        self._reading, self._count_words, self._advance = reading, count_words, advance
        self._lock = threading.Lock()

    def documents(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Of a share of the corpus, such as a cluster task's. It stops once there are too many bad records."""
        return (piece for batch in batches for piece in self._noted([batch]) if piece.documents)

    def in_any_order(
        self, corpus: Corpus, vessel: Vessel[Batch], empty: Callable[[], None], workers: int
    ) -> None:
        """Each worker adds the documents that it reads. `empty` is called whenever the vessel is full."""
        chunks = SharedStreams(corpus.streams())

        def feed() -> Iterator[Batch | None]:
            # Another worker may yet find an earlier bad record, so the audit names the first at the end.
            with suppress(TooManyBad):
                for chunk in chunks:
                    batches = self._noted(self._parsed(chunk))
                    yield from (batch if batch.documents else None for batch in batches)

        here = corpus.bound_to_thread
        fill_together([feed() for _ in range(1 if here else workers)], vessel, empty, here)
        self.audit.check(self._reading)

    def in_order(
        self, corpus: Corpus, function: Callable[[Batch], Result], workers: int
    ) -> Iterator[tuple[int, Result]]:
        """The function's result for each batch, with the number of records that came before the batch."""

        def run(chunk: Chunk) -> list[tuple[Batch, list[Result]]]:
            batches = map(self._admitted, self._parsed(chunk))
            return [(batch, [function(batch)] if batch.documents else []) for batch in batches]

        chunks, before = chain.from_iterable(corpus.streams()), 0
        for batch, results in chain.from_iterable(
            map_in_order(run, chunks, workers) if workers > 1 else map(run, chunks)
        ):
            self._note(batch.audit)
            yield from ((before, result) for result in results)
            before += batch.records
        self.audit.check(self._reading)

    def one_by_one(self, corpus: Corpus) -> Iterator[Batch]:
        """In order, on the calling thread."""
        return (batch for _, batch in self.in_order(corpus, lambda batch: batch, 1))

    def _parsed(self, chunk: Chunk) -> list[Batch]:
        batches = chunk.parse()
        with self._lock:
            self._advance(chunk.size)
        return batches

    def _noted(self, batches: list[Batch]) -> Iterator[Batch]:
        """All are noted before any is judged, or another worker's bad record could hide an earlier one here."""
        admitted = list(map(self._admitted, batches))
        self._note(*(batch.audit for batch in admitted))
        return chain.from_iterable(batch.in_pieces() for batch in admitted)

    def _admitted(self, batch: Batch) -> Batch:
        reading = self._reading
        if batch.layout or not batch.documents:
            return batch
        if reading.side_labels:
            batch = self._joined(batch, reading.side_labels)
        batch = self._filtered(batch)
        if reading.within:
            batch = in_strata(batch)
        if not (reading.every_record or reading.keeps_order):
            self._take_fingerprint(batch)
        return batch

    def _joined(self, batch: Batch, side: SideLabels) -> Batch:
        own_labels = Texts.of(map(key_of, batch.labels))
        rows = side.rows_of(batch.keys[ID] if ID in batch.keys else own_labels.take(batch.label_codes))
        batch.audit.unmatched = side.unmatched(rows)
        classes, codes = side.classes_of(rows, self._reading.labelling)
        codes[batch.marks(FILTERED)] = len(classes)
        return batch.relabelled([*classes, FILTERED], codes)

    def _filtered(self, batch: Batch) -> Batch:
        reading = self._reading
        if not reading.min_tokens and FILTERED not in batch.labels and None not in batch.labels:
            return batch
        filtered, unlabelled = batch.marks(FILTERED), batch.marks(None)
        if reading.every_record:
            unlabelled[:] = False
        if reading.min_tokens:
            words = self._count_words(batch.fields[: len(reading.text_field)])
            filtered |= (words < reading.min_tokens) & ~unlabelled
        batch.audit.filtered, batch.audit.unlabelled = int(filtered.sum()), int(unlabelled.sum())
        return batch.only(~(filtered | unlabelled))

    def _take_fingerprint(self, batch: Batch) -> None:
        texts, so_far = batch.fields[: len(self._reading.text_field)], self.audit.fingerprint or Fingerprint()
        own = Fingerprint.of(document_hashes(texts, batch.labels, batch.label_codes), so_far.sample.ceiling)
        batch.audit.add(Audit(fingerprint=own))

    def _note(self, *audits: Audit) -> None:
        with self._lock:
            for audit in audits:
                self.audit.add(audit)
            self.audit.check_records(self._reading)
