"""The mapper and combiner of every engine: batches go in, partial tables come out."""

import math

import numpy as np

from termsift import _kernel
from termsift.analysis import Analyser
from termsift.arrays import keep_freed_memory
from termsift.counting.counts import Counts
from termsift.counting.totals import Totals
from termsift.reading.batch import Batch

# The kernel's counts are 32 bits wide, and a batch has far fewer tokens than the 2^31 that remain.
MOST_TOKENS = 2**31


class TermCounter:
    """For one thread at a time. Flush it whenever it is `full`."""

    def __init__(self, analyser: Analyser, memory: float = math.inf) -> None:
        keep_freed_memory()
        self.totals = Totals()
        self._encoder = analyser.encoder()
        self._tally = _kernel.Tally()
        self._classes: dict[str, int] = {}
        self._flushed_tokens = 0
        self._memory = memory

    @property
    def full(self) -> bool:
        if self.totals.tokens - self._flushed_tokens >= MOST_TOKENS:
            return True
        return self._encoder.bytes() + self._tally.bytes() > self._memory

    def add(self, batch: Batch) -> None:
        if all(labels is None for labels in batch.labels):
            self.totals.add_batch(batch, np.zeros(len(batch.label_codes)))
            return
        ids, field_offsets = self._encoder.encode(batch.fields)
        offsets = np.ascontiguousarray(field_offsets[:: len(batch.fields)])
        known = self._classes
        classes = [
            None if labels is None else [known.setdefault(label, len(known)) for label in labels]
            for labels in batch.labels
        ]
        self._tally.add(self._encoder, ids, offsets, batch.label_codes, classes)
        self.totals.add_batch(batch, np.diff(offsets))

    def flush(self, buckets: int) -> list[Counts]:
        """Takes out the counts so far, split by `bucket_of`. The totals stay."""
        classes, self._classes = list(self._classes), {}
        self._flushed_tokens = self.totals.tokens
        return [Counts.from_kernel(arrays, classes) for arrays in self._tally.flush(self._encoder, buckets)]
