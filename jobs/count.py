"""Counts a corpus into a table, which appears as `parts` in the job's output folder.

python jobs/count.py corpus.jsonl -r local --output-dir counted

mapper    a split's documents         ->  bucket, a partial table of the bucket's terms
reducer   bucket, its partial tables  ->  one part of the table, written as Parquet
"""

from collections.abc import Iterable

from termsift.jobs.streaming.job import KeyValues
from termsift.jobs.streaming.term_job import TermJob
from termsift.mapreduce import stages
from termsift.reading.batch import Batch
from termsift.table.counts import Counts
from termsift.table.totals import CorpusStats


class CountJob(TermJob):
    SCORES = False

    def mapper(self, _: None, batches: Iterable[Batch]) -> KeyValues:
        yield from stages.count_split(self.plan, batches)

    def reducer(self, bucket: int, messages: Iterable[Counts | CorpusStats]) -> KeyValues:
        if added := stages.add_up(self.plan, bucket, messages):
            yield from self.output.write(*added)


if __name__ == "__main__":
    CountJob.run()
