"""The fast twin of chi_square.py: the same contingency tables and scores, with the combiner inside the mapper.

    python jobs/score.py corpus.jsonl -r local --measure mi --top 10

    mapper    a split's documents         ->  bucket, a partial table of the bucket's terms
    reducer   bucket, its partial tables  ->  class, its best terms by chi-square or another measure

A bucket is a range of terms, by their hash. The compiled kernel adds up a whole split before anything is sent, so
the shuffle carries sums and never tokens, and no combiner is needed.
"""

from collections.abc import Iterable

from termsift.jobs.streaming.job import KeyValues
from termsift.jobs.streaming.term_job import TermJob
from termsift.mapreduce import stages
from termsift.reading.batch import Batch
from termsift.table.counts import Counts
from termsift.table.totals import CorpusStats


class ScoreJob(TermJob):
    def mapper(self, _: None, batches: Iterable[Batch]) -> KeyValues:
        yield from stages.count_split(self.plan, batches)

    def reducer(self, bucket: int, messages: Iterable[Counts | CorpusStats]) -> KeyValues:
        if added := stages.add_up(self.plan, bucket, messages):
            part, corpus_stats = added
            yield from self.output.keep_best(part, corpus_stats, stages.score(part, self.scoring))


if __name__ == "__main__":
    ScoreJob.run()
