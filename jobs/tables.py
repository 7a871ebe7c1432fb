"""From documents to the count table of each bucket: the part that `count` and `score` share.

--combine none and --combine combiner are the textbook job, in two steps:

    map      document                   ->  (term, class), (1, occurrences)
    combine  (term, class), pairs       ->  (term, class), their sum
    reduce   (term, class), pairs       ->  bucket, (term, class, sum)
    reduce   bucket, its rows + totals  ->  the bucket's table

--combine mapper adds up inside the mapper, in the compiled kernel, and needs one step:

    map      blocks of documents            ->  bucket, partial table
    reduce   bucket, its tables + totals    ->  the bucket's table
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from mrjob.step import MRStep

from termsift.cluster.tasks import StoredPart
from termsift.counting.counts import Counts, bucket_of
from termsift.counting.table import Header
from termsift.counting.totals import Census
from termsift.jobs.base import Pairs
from termsift.jobs.reading import TermsJob

WHOLE_CORPUS = None  # in the place of a class
TOTALS = None  # in the place of a key


class TableJob(TermsJob):
    def steps(self) -> list[MRStep]:
        last = {"reducer": self.build_table, "reducer_final": self.finish}
        if self.combine == "mapper":
            return [MRStep(mapper=self.map_blocks, **last)]
        combiner = {"combiner": self.add_up} if self.combine == "combiner" else {}
        return [MRStep(mapper=self.map_documents, reducer=self.send_to_buckets, **combiner), MRStep(**last)]

    def map_documents(self) -> Pairs:
        census = Census()
        for batch in self.plan.checked(self.batches(self.plan), census.audit):
            documents = self.plan.analyser.terms(batch.fields) if batch.labels else []
            census.totals.add_batch(batch, np.array([len(terms) for terms in documents]))
            for terms, code in zip(documents, batch.label_codes, strict=True):
                if (labels := batch.labels[code]) is not None:
                    for term, occurrences in Counter(terms).items():
                        for label in (*labels, WHOLE_CORPUS):
                            yield [term, label], [1, occurrences]
        yield TOTALS, census

    def add_up(self, key: Any, values: Iterable[Any]) -> Pairs:
        if key is TOTALS:
            census = Census()
            for value in values:
                census.add(value)
            yield key, census
        else:
            documents = occurrences = 0
            for present, times in values:
                documents, occurrences = documents + present, occurrences + times
            yield key, [documents, occurrences]

    def send_to_buckets(self, key: Any, values: Iterable[Any]) -> Pairs:
        [(_, total)] = self.add_up(key, values)
        if key is TOTALS:
            yield from self.plan.to_every_bucket(total)
        else:
            yield bucket_of(key[0], self.plan.buckets), [*key, *total]

    def map_blocks(self) -> Pairs:
        if parts := [task for task in self.tasks if isinstance(task, StoredPart)]:
            for part in parts:
                yield from part.messages()
        elif self.source or self.tasks:
            yield from self.plan.map(self.batches(self.plan))

    def build_table(self, bucket: int, values: Iterable[Any]) -> Pairs:
        if reduced := self.plan.reduce(bucket, _as_tables(self.reporting(values, "values"))):
            yield from self.use_table(bucket, *reduced)

    def use_table(self, bucket: int, census: Census, header: Header, counts: Counts) -> Pairs:
        raise NotImplementedError

    def finish(self) -> Pairs:
        raise NotImplementedError


def _as_tables(values: Iterable[Any]) -> Iterator[Counts | Census]:
    """Gathers the textbook job's rows into a table. All else is one already."""
    rows = []
    for value in values:
        if isinstance(value, list):
            rows.append(tuple(value))
        else:
            yield value
    yield Counts.from_pairs(rows)
