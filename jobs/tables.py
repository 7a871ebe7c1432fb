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
from itertools import pairwise
from typing import Any

import numpy as np
from mrjob.step import MRStep

from termsift.analysis import Encoder
from termsift.cluster.tasks import StoredPart
from termsift.counting.counts import Counts, add_counts, bucket_of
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
        plan, census = self.plan, Census()
        for batch in plan.checked(self.batches(plan), census.audit):
            encoder = Encoder(plan.analyser, count_spellings=True)
            batch = census.totals.admit(batch, plan.reading.min_tokens, encoder.word_counts)
            if len(batch.label_codes):
                ids, offsets = encoder.encode(batch.fields)
                census.totals.add_batch(batch, np.diff(offsets))
                terms = encoder.texts().strings()
                for code, (start, end) in zip(batch.label_codes, pairwise(offsets), strict=True):
                    for term, occurrences in Counter(ids[start:end].tolist()).items():
                        for label in (*(batch.labels[code] or ()), WHOLE_CORPUS):
                            yield [terms[term], label], [1, occurrences]
                yield from plan.spelling_messages(encoder)
        yield TOTALS, census

    def add_up(self, key: Any, values: Iterable[Any]) -> Pairs:
        if isinstance(key, int):  # the spellings of stems, already bound for a bucket
            yield key, add_counts(list(values))
        elif key is TOTALS:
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
        if isinstance(key, int):
            yield key, total
        elif key is TOTALS:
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
