"""The fast twin of chi_square.py: the same contingency tables and scores, with the combiner inside the mapper.

    python jobs/score.py corpus.jsonl -r local --measure mi --top 10

    mapper    a split's documents        ->  range of terms, a partial table of those terms
    reducer   range, its partial tables  ->  class, its best terms by chi-square or another measure

Terms go to ranges by their hash. The compiled kernel adds up a whole split before anything is sent, so the
shuffle carries sums and never tokens, and no combiner is needed.
"""

from collections.abc import Iterable

from termsift.jobs.streaming.job import KeyValues
from termsift.jobs.streaming.term_job import TermJob
from termsift.mapreduce import stages
from termsift.mapreduce.wire import Share
from termsift.reading.batch import Batch


class ScoreJob(TermJob):
    def mapper(self, _: None, batches: Iterable[Batch]) -> KeyValues:
        yield from stages.count_split(self.plan, batches)

    def reducer(self, term_range: int, partial_tables: Iterable[Share]) -> None:
        for part, corpus_stats in stages.add_up(self.plan, term_range, partial_tables):
            self.output.keep_best(part, corpus_stats, stages.score(part, self.scoring))


if __name__ == "__main__":
    ScoreJob.run()
