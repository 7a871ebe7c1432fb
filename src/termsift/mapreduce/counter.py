"""The mapper and combiner of every engine: batches go in, partial tables come out."""

import math

import numpy as np

from termsift import _kernel
from termsift.analysis import Analyser, Encoder
from termsift.arrays import keep_freed_memory
from termsift.reading.batch import Batch
from termsift.reading.options import Reading
from termsift.table.counts import Counts
from termsift.table.spellings import split_spellings
from termsift.table.totals import Totals

# The kernel's counts are 32 bits wide, and a batch has far fewer tokens than the 2^31 that remain.
MOST_TOKENS = 2**31
# Among fewer documents than this, a corpus of many real classes may not have repeated any yet.
SURE_OF_LABELS = 50_000


class TermCounter:
    """For one thread at a time. Flush it whenever it is `full`."""

    def __init__(self, analyser: Analyser, reading: Reading, memory: float = math.inf) -> None:
        keep_freed_memory()
        self.totals = Totals()
        self._encoder = Encoder(analyser, count_spellings=True)
        self._reading = reading
        self._tally = _kernel.Tally()
        self._classes: dict[str, int] = {}
        self._flushed_tokens = 0
        self._memory = memory

    @property
    def bytes(self) -> int:
        return self._encoder.kernel.bytes() + self._tally.bytes()

    @property
    def full(self) -> bool:
        if self.totals.tokens - self._flushed_tokens >= MOST_TOKENS:
            return True
        return self.bytes > self._memory

    def add(self, batch: Batch) -> None:
        """`batch` comes from a scan."""
        ids, offsets = self._encoder.encode(batch.fields)
        known = self._classes
        classes = [[known.setdefault(label, len(known)) for label in labels or ()] for labels in batch.labels]
        self._tally.add(self._encoder.kernel, ids, offsets, batch.label_codes, classes)
        self.totals.add_batch(batch, np.diff(offsets))
        self.totals.require_classes(self._reading, SURE_OF_LABELS)

    def flush(self, buckets: int) -> list[Counts]:
        """Takes out the counts so far, split by `bucket_of`. The totals stay."""
        classes, self._classes = list(self._classes), {}
        self._flushed_tokens = self.totals.tokens
        spellings = split_spellings(self._encoder.spellings(), buckets)
        flushed = zip(self._tally.flush(self._encoder.kernel, buckets), spellings, strict=True)
        return [Counts.from_kernel(arrays, classes, own) for arrays, own in flushed]
