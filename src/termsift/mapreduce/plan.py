"""What every task of a job is told."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO

from termsift.analysis import Analyser
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus, Origin
from termsift.reading.files import Source
from termsift.reading.formats import read_split
from termsift.reading.options import LARGE_BLOCK_SIZE, Reading
from termsift.scoring.options import Scoring
from termsift.storage.storage import Storage
from termsift.table.stored import StoredTable

TASK_MEMORY = 512 << 20
INPUT_PER_BUCKET = 64 << 20
MOST_BUCKETS = 1 << 15


@dataclass(frozen=True)
class Plan:
    reading: Reading
    analyser: Analyser
    buckets: int
    scoring: Scoring | None = None  # without one, the job writes the table
    memory: int = TASK_MEMORY
    storage: Storage = field(default_factory=Storage)
    origin: Origin = field(default_factory=Origin)
    result_format: str | None = None  # set if tasks write the results
    class_ranges: int = 1  # each is ranked by one task

    @classmethod
    def of(
        cls,
        source: Corpus | StoredTable,
        analyser: Analyser,
        scoring: Scoring | None,
        memory: int | None,
        size: int,
        least_buckets: int,
    ) -> "Plan":
        """There is a power of two of buckets, so that the parts of any two tables line up."""
        if isinstance(source, StoredTable):
            return cls(
                Reading(many_classes=True), analyser, source.layout.parts, scoring, storage=source.storage
            )
        wanted = max(least_buckets, -(-size // INPUT_PER_BUCKET), 1)
        buckets = min(MOST_BUCKETS, 1 << (wanted - 1).bit_length())
        memory = memory or TASK_MEMORY
        reading = replace(source.reading, room=memory, block_size=LARGE_BLOCK_SIZE)
        return cls(reading, analyser, buckets, scoring, memory, source.storage, source.origin)

    def batches(self, sources: Sequence[Source]) -> Iterator[Batch]:
        return Corpus(self.reading, sources, storage=self.storage).batches()

    def split_batches(self, stream: IO[bytes], source: Source, start: int) -> Iterator[Batch]:
        for chunk in read_split(stream, source, self.reading, start):
            yield from chunk.parse()
