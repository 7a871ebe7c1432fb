"""Counts a corpus into a table, which appears as `parts` in the job's output folder.

python jobs/count.py corpus.jsonl -r local --output-dir counted

mapper    a split's documents        ->  range of terms, a partial table of those terms
reducer   range, its partial tables  ->  parts of the table, written as Parquet
"""

from collections.abc import Iterable

from termsift.jobs.streaming.job import KeyValues
from termsift.jobs.streaming.term_job import TermJob
from termsift.mapreduce import stages
from termsift.mapreduce.wire import Share
from termsift.reading.batch import Batch


class CountJob(TermJob):
    SCORES = False

    def mapper(self, _: None, batches: Iterable[Batch]) -> KeyValues:
        yield from stages.count_split(self.plan, batches)

    def reducer(self, term_range: int, partial_tables: Iterable[Share]) -> KeyValues:
        for part, corpus_stats in stages.add_up(self.plan, term_range, partial_tables):
            yield from self.output.write(part, corpus_stats)


if __name__ == "__main__":
    CountJob.run()
