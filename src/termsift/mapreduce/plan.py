"""What every task of a job is told."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO

from termsift.analysis import Analyser
from termsift.mapreduce.sizing import Sizing
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus, Origin
from termsift.reading.files import Source
from termsift.reading.formats import read_split
from termsift.reading.options import LARGE_BLOCK_SIZE, Reading
from termsift.scoring.options import Scoring
from termsift.storage.storage import Storage
from termsift.storage.task_files import Delivery

TASK_MEMORY = 512 << 20


@dataclass(frozen=True)
class Plan:
    reading: Reading
    analyser: Analyser
    reducers: int = 1  # the keys of the shuffle, each a range of terms
    buckets: int = 1  # the parts of the table; each reducer makes as many as any other
    scoring: Scoring | None = None  # without one, the job writes the table
    memory: int = TASK_MEMORY
    storage: Storage = field(default_factory=Storage)
    origin: Origin = field(default_factory=Origin)
    delivery: Delivery | None = None
    result_format: str | None = None  # set if tasks write the results
    class_ranges: int = 1  # each is ranked by one task

    @classmethod
    def of(
        cls, corpus: Corpus, analyser: Analyser, scoring: Scoring | None, memory: int | None, sizing: Sizing
    ) -> "Plan":
        memory = memory or TASK_MEMORY
        reading = replace(corpus.reading, room=memory, block_size=LARGE_BLOCK_SIZE)
        return cls(
            reading, analyser, sizing.reducers, sizing.buckets, scoring, memory, corpus.storage, corpus.origin
        )

    def batches(self, sources: Sequence[Source]) -> Iterator[Batch]:
        return Corpus(self.reading, sources, storage=self.storage).batches()

    def split_batches(self, stream: IO[bytes], source: Source, start: int) -> Iterator[Batch]:
        for chunk in read_split(stream, source, self.reading, start):
            yield from chunk.parse()
