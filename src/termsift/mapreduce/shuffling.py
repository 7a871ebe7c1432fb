"""A job that makes one corpus of another, by shuffling rows between its steps."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pyarrow as pa

from termsift.analysis.encoder import WordCounter
from termsift.mapreduce.pieces import Piece, Shelf, Space, by_key
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.stages import Keyed
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.scan import Scan

Output: TypeAlias = pa.Table | Piece | Batch | Audit  # a piece goes on to the same key, as it is
Reducer = Callable[[list[Piece], Space], Iterable[Output]]

MOST_KEYS = 1 << 15
MESSAGE_SIZE = 1 << 20


@dataclass(frozen=True)
class CorpusJob:
    """Rows go to the next reducer by their hash. The last gives batches, and any may give an audit of its work."""

    title: str
    mapper: Callable[[Batch], Iterable[pa.Table]]
    reducers: Sequence[Reducer]
    growth: int = 1  # of the rows, over the text
    is_awaited: bool = False  # whether its whole audit is needed before its documents are read

    def keys_for(self, size: int, size_per_key: int, least: int) -> int:
        wanted = max(least, -(-size * self.growth // size_per_key))
        return min(MOST_KEYS, 1 << (wanted - 1).bit_length())


@dataclass(frozen=True)
class ShufflePlan:
    """The job as a cluster's tasks run it. Audits travel to the first key of each step."""

    job: CorpusJob
    plan: Plan
    keys: int

    def map(self, batches: Iterable[Batch]) -> Keyed:
        scan = Scan(self.plan.reading, WordCounter(self.plan.analyser))
        yield from self._sent(
            0, (rows for batch in scan.documents(batches) for rows in self.job.mapper(batch))
        )
        yield 0, scan.audit

    def reduce(self, step: int, key: int, messages: Iterable[Any]) -> Keyed:
        space, audit = Space(self.plan.memory), Audit()
        shelf, pieces = Shelf(2 * space.room, None), []
        for message in messages:
            if isinstance(message, Audit):
                audit.add(message)
            else:
                pieces.append(shelf.put(message))

        def outputs() -> Iterator[pa.Table | Batch]:
            for output in self.job.reducers[step](pieces, space):
                if isinstance(output, Audit):
                    audit.add(output)
                else:
                    yield output.load() if isinstance(output, Piece) else output

        yield from self._sent(key, outputs())
        yield 0, audit

    def _sent(self, key: int, outputs: Iterable[pa.Table | Batch]) -> Keyed:
        """Rows of one kind wait until there are enough for a message of some size to every key."""
        waiting: defaultdict[pa.Schema, list[pa.Table]] = defaultdict(list)
        enough = min(Space(self.plan.memory).room, self.keys * MESSAGE_SIZE)
        for output in outputs:
            if isinstance(output, Batch):
                yield key, output
                continue
            waiting[output.schema].append(output)
            if sum(rows.nbytes for rows in waiting[output.schema]) >= enough:
                yield from by_key(pa.concat_tables(waiting.pop(output.schema)).combine_chunks(), self.keys)
        for rest in waiting.values():
            yield from by_key(pa.concat_tables(rest).combine_chunks(), self.keys)
