"""Runs a `CorpusJob`: a step for each of its reducers. The last writes its batches to files for the next job."""

import pickle
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from mrjob.step import MRStep

from termsift.jobs.streaming.job import Job, KeyValues
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.jobs.streaming.split import Split
from termsift.mapreduce.shuffling import ShufflePlan
from termsift.mapreduce.tasks import spooled
from termsift.reading.batch import Batch
from termsift.reading.chunks import Parsed, Stream
from termsift.storage.storage import Storage


def file_of(key: int) -> str:
    return f"documents-{key:05}"


def documents_in(path: str, storage: Storage) -> Stream:
    return (Parsed.of(batch, batch.nbytes) for batch in spooled(path, storage))


class ShuffleJob(Job):
    """Its output has the size of each file, and the audits."""

    OUTPUT_PROTOCOL = WireProtocol

    @property
    def shuffle(self) -> ShufflePlan:
        plan: ShufflePlan = self.spec.plan
        return plan

    def steps(self) -> list[MRStep]:
        steps: list[dict[str, Any]] = [
            {"reducer": partial(self._reduce, step)} for step in range(len(self.shuffle.job.reducers))
        ]
        steps[0]["mapper"] = self.mapper
        steps[-1] |= {"reducer": partial(self._write, len(steps) - 1), "reducer_final": self._open.close}
        return [MRStep(**step) for step in steps]

    def map_pairs(self, pairs: KeyValues, step_num: int = 0) -> KeyValues:
        if step_num > 0:
            yield from super().map_pairs(pairs, step_num)
        else:
            yield from self.mapper(None, Split(self).batches(self.shuffle.plan))

    def mapper(self, _: None, batches: Iterable[Batch]) -> KeyValues:
        yield from self.shuffle.map(batches)

    def _reduce(self, step: int, key: int, messages: Iterable[Any]) -> KeyValues:
        yield from self.reporting(
            self.shuffle.reduce(step, key, self.reporting(messages, "values")), "results"
        )

    def _write(self, step: int, key: int, messages: Iterable[Any]) -> KeyValues:
        with open(self._folder / file_of(key), "wb") as file:
            for _, output in self._reduce(step, key, messages):
                if isinstance(output, Batch):
                    pickle.dump(output, file, pickle.HIGHEST_PROTOCOL)
                else:
                    yield key, output
            pickle.dump(None, file)
            yield key, file.tell()

    @cached_property
    def _open(self) -> ExitStack:
        return ExitStack()

    @cached_property
    def _folder(self) -> Path:
        """One for all of a reducer's keys, since each copy to HDFS starts a JVM."""
        return self._open.enter_context(self.side_files())


if __name__ == "__main__":
    ShuffleJob.run()
