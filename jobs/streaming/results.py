"""What the reducers of a term job give, and what the driver makes of it."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from mrjob.step import MRStep

from termsift.errors import TermsiftError
from termsift.jobs.streaming.job import Job, KeyValues
from termsift.mapreduce import ranking, stages
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.stages import Part
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import DOCUMENTS, TESTED_PAIR, ScoredPairs
from termsift.scoring.results import Results
from termsift.table.totals import CorpusStats

TOTALS = None  # in the place of a key


class ReducerOutput:
    """Of one reducer, over all its buckets."""

    def __init__(self, job: Job, plan: Plan) -> None:
        self._job, self._plan, self._scoring = job, plan, plan.scoring or Scoring()
        self._best: list[ScoredPairs] = []
        self._corpus_stats, self._has_first_part = CorpusStats(), False
        self._open = ExitStack()

    def write(self, part: Part, corpus_stats: CorpusStats) -> KeyValues:
        stages.write(part, self._folder)
        if part.bucket == 0:
            yield TOTALS, corpus_stats.to_json()

    def keep_best(self, part: Part, corpus_stats: CorpusStats, best: ScoredPairs) -> None:
        self._best.append(best)
        if not self._has_first_part:  # whose statistics have the audit
            self._corpus_stats, self._has_first_part = corpus_stats, part.bucket == 0

    def finish(self) -> KeyValues:
        """Gives the reducer's best terms of each class."""
        self._open.close()
        if not self._best:
            return
        best, corpus_stats = stages.rank(self._best, self._scoring), self._corpus_stats
        if self._plan.result_format:
            yield from ranking.by_class_range(self._plan, best, corpus_stats, self._has_first_part)
            return
        if self._has_first_part:
            yield TOTALS, corpus_stats.to_json()
        rows = (
            Results(corpus_stats.totals, self._scoring, self._plan.analyser)
            .reader([best])
            .read_all()
            .to_pylist()
        )
        for row, pair in zip(rows, best.rows, strict=True):
            if pair.dtype == TESTED_PAIR:
                row["documents"] = [int(pair[name]) for name in DOCUMENTS]
            yield row.pop("class"), row

    def steps(self) -> list[MRStep]:
        """Results that tasks write take one more step, which ranks and writes them."""
        return [MRStep(reducer=self._write_range)] if self._plan.result_format else []

    def _write_range(self, index: int, messages: Iterable[Any]) -> KeyValues:
        with self._job.side_files(self._plan.delivery) as folder:
            for _, corpus_stats in ranking.finish_class_range(
                self._plan, self._scoring, index, messages, folder
            ):
                yield TOTALS, corpus_stats.to_json()

    @cached_property
    def _folder(self) -> Path:
        """One for all of a reducer's buckets, since each copy to HDFS starts a JVM."""
        return self._open.enter_context(self._job.side_files(self._plan.delivery))


def gather(records: Iterable[tuple[str | None, Any]], scoring: Scoring) -> tuple[CorpusStats, ScoredPairs]:
    """The driver's share: the totals, and the best of the reducers' best."""
    corpus_stats, rows = None, []
    for label, value in records:
        if label is TOTALS:
            corpus_stats = CorpusStats.from_json(value)
        else:
            rows.append({"class": label, **value})
    if corpus_stats is None:
        raise TermsiftError("the input has no documents: it is empty")
    return corpus_stats, stages.rank([ScoredPairs.from_records(rows, corpus_stats.totals)], scoring)
