"""Runs a job that makes one corpus of another, on all cores and with the disk for what memory cannot hold."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import cast

import pyarrow as pa

from termsift import _kernel
from termsift.analysis import Analyser
from termsift.analysis.encoder import WordCounter
from termsift.mapreduce.budget import Budget
from termsift.mapreduce.pieces import Piece, Shelf, Space, by_key, size_of
from termsift.mapreduce.shuffling import CorpusJob, Output, Reducer
from termsift.output.messages import progress
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.chunks import Parsed, Stream
from termsift.reading.corpus import Corpus, Prepared
from termsift.reading.scan import Scan
from termsift.threads import map_together

# Each key costs time for every batch, and a reducer cuts up again what is too much for it.
MOST_KEYS, KEYS_FOR_A_PIPE = 256, 32
HELD_SHARE = 8  # one part in so many of the memory is for a step's output


class _Outputs:
    """Of one step. Threads may add side by side."""

    def __init__(self, keys: int, budget: Budget) -> None:
        self.pieces: list[list[Piece]] = [[] for _ in range(keys)]
        self.chunks: list[list[Parsed]] = [[] for _ in range(keys)]
        self.audits: list[Audit] = []
        self._shelf = Shelf(budget.memory // HELD_SHARE, budget.temp_dir)

    def take(self, outputs: Iterable[Output], key: int = 0) -> None:
        for output in outputs:
            if isinstance(output, Audit):
                self.audits.append(output)
            elif isinstance(output, Piece):
                self.pieces[key].append(output)
            elif isinstance(output, Batch):
                self.chunks[key].append(Parsed(self._shelf.keep(output, output.nbytes), output.nbytes))
            else:
                for target, rows in by_key(output, len(self.pieces)):
                    self.pieces[target].append(self._shelf.put(rows))


class _Mapping:
    full = False

    def __init__(self, mapper: Callable[[Batch], Iterable[pa.Table]], outputs: _Outputs) -> None:
        self._mapper, self._outputs = mapper, outputs

    def add(self, batch: Batch) -> None:
        self._outputs.take(self._mapper(batch))


def shuffled(corpus: Corpus, analyser: Analyser, job: CorpusJob, budget: Budget, quiet: bool) -> Prepared:
    space = Space(budget.memory // budget.workers, budget.temp_dir)
    size = corpus.unpacked_size
    keys = min(MOST_KEYS, job.keys_for(size, space.room // 2, budget.workers)) if size else KEYS_FOR_A_PIPE
    outputs = _Outputs(keys, budget)
    with progress(job.title, corpus.size, quiet) as advance:
        scan = Scan(corpus.reading, WordCounter(analyser), advance)
        scan.in_any_order(corpus, _Mapping(job.mapper, outputs), lambda: None, budget.workers)
    for reducer in job.reducers:
        size = sum(map(size_of, outputs.pieces))
        # Fresh memory takes longer to fill than the last step takes, so where there is room its output is not kept.
        if reducer is job.reducers[-1] and not job.is_awaited and size <= budget.memory // HELD_SHARE:
            return Prepared(
                [partial(_reduced, reducer, space, own) for own in outputs.pieces], size, scan.audit
            )
        waiting, outputs = outputs.pieces, _Outputs(keys, budget)
        with progress(job.title, keys, quiet) as advance:
            map_together(
                partial(_reduce, reducer, space, waiting, outputs, advance), range(keys), budget.workers
            )
        pa.default_memory_pool().release_unused()
        _kernel.return_freed_memory()
        for audit in outputs.audits:
            scan.audit.add(audit)
    size = sum(chunk.size for own in outputs.chunks for chunk in own)
    return Prepared([partial(iter, own) for own in outputs.chunks], size, scan.audit)


def _reduce(
    reducer: Reducer,
    space: Space,
    waiting: list[list[Piece]],
    outputs: _Outputs,
    advance: Callable[[int], None],
    key: int,
) -> None:
    outputs.take(reducer(waiting[key], space), key)
    waiting[key].clear()
    advance(1)


def _reduced(reducer: Reducer, space: Space, pieces: list[Piece]) -> Stream:
    for output in reducer(list(pieces), space):
        yield (
            Parsed.of(output, output.nbytes)
            if isinstance(output, Batch)
            else Parsed.telling(cast(Audit, output))
        )
