"""What the reducers of a term job give, and what the driver makes of it."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from mrjob.step import MRStep

from termsift.errors import TermsiftError
from termsift.jobs.streaming.job import Job, KeyValues
from termsift.mapreduce import stages
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.stages import Part
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import DOCUMENTS, TESTED_PAIR, ScoredPairs
from termsift.scoring.results import Results
from termsift.table.totals import CorpusStats, Totals

TOTALS = None  # in the place of a key


class ReducerOutput:
    """Of one reducer, over all its buckets."""

    def __init__(self, job: Job, plan: Plan) -> None:
        self._job, self._plan, self._scoring = job, plan, plan.scoring or Scoring()
        self._best: list[ScoredPairs] = []
        self._totals = Totals()
        self._open = ExitStack()

    def write(self, part: Part, corpus_stats: CorpusStats) -> KeyValues:
        stages.write(part, self._folder)
        if part.bucket == 0:
            yield TOTALS, corpus_stats.to_json()

    def keep_best(self, part: Part, corpus_stats: CorpusStats, best: ScoredPairs) -> KeyValues:
        if self._plan.result_format:
            yield from stages.by_class_range(self._plan, part, corpus_stats, best)
            return
        self._best.append(best)
        self._totals = part.totals
        if part.bucket == 0:
            yield TOTALS, corpus_stats.to_json()

    def finish(self) -> KeyValues:
        """Gives the reducer's best terms of each class."""
        self._open.close()
        if not self._best:
            return
        best = stages.rank(self._best, self._scoring)
        rows = Results(self._totals, self._scoring, self._plan.analyser).reader([best]).read_all().to_pylist()
        for row, pair in zip(rows, best.rows, strict=True):
            if pair.dtype == TESTED_PAIR:
                row["documents"] = [int(pair[name]) for name in DOCUMENTS]
            yield row.pop("class"), row

    def steps(self) -> list[MRStep]:
        """Results that are too large for the driver take one more step, which ranks and writes them."""
        return [MRStep(reducer=self._write_range)] if self._plan.result_format else []

    def _write_range(self, index: int, messages: Iterable[Any]) -> KeyValues:
        best, corpus_stats = stages.rank_range(self._scoring, messages)
        with self._job.side_files() as folder:
            stages.write_range(self._plan, self._scoring, index, best, corpus_stats.totals, folder)
        if index == 0:
            yield TOTALS, corpus_stats.to_json()

    @cached_property
    def _folder(self) -> Path:
        """One for all of a reducer's buckets, since each copy to HDFS starts a JVM."""
        return self._open.enter_context(self._job.side_files())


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
