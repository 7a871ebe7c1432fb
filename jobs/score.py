"""Scores the terms of JSON Lines. Each reducer gives its best terms of each class; the driver keeps the best.

python -m termsift.jobs.score corpus.jsonl --measure mi --top 10
"""

from collections.abc import Iterable
from typing import Any

from mrjob.step import MRStep, StepFailedException

from termsift.counting.counts import Counts
from termsift.counting.table import Header
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.flags import QUESTION
from termsift.jobs.base import Pairs
from termsift.jobs.results import gather
from termsift.jobs.tables import TOTALS, TableJob
from termsift.output.formats import write_part, write_tsv
from termsift.scoring import pairs as scored
from termsift.scoring.scorer import Scorer


class ScoreJob(TableJob):
    QUESTION_FLAGS = QUESTION

    def __init__(self, args: list[str] | None = None) -> None:
        super().__init__(args)
        self.best: list[scored.Pairs] = []

    def steps(self) -> list[MRStep]:
        return super().steps() + ([MRStep(reducer=self.write_classes)] if self.plan.result_format else [])

    def use_table(self, bucket: int, census: Census, header: Header, counts: Counts) -> Pairs:
        assert self.plan.question
        self.totals = header.totals
        self.best.append(Scorer(self.totals, self.plan.question).best_pairs(counts))
        if bucket == 0:
            yield TOTALS, census.to_json()

    def finish(self) -> Pairs:
        plan = self.plan
        if not (self.best and plan.question):
            return
        best = scored.Pairs.join(self.best).best(plan.question.most)
        if plan.result_format:
            for index in range(plan.result_parts):
                yield index, (best.share(index, plan.result_parts, self.totals), self.totals)
        else:
            rows = plan.results(self.totals).reader([best]).read_all().to_pylist()
            for row, pair in zip(rows, best.rows, strict=True):
                if pair.dtype == scored.TESTED_PAIR:
                    row["documents"] = [int(pair[name]) for name in scored.DOCUMENTS]
                yield row.pop("class"), row

    def write_classes(self, index: int | None, values: Iterable[Any]) -> Pairs:
        """A second step, for results too large for the driver: ranks a range of classes and writes it."""
        plan = self.plan
        if index is None:
            yield TOTALS, next(iter(values))
        elif plan.question and plan.result_format:
            shares, totals = zip(*values, strict=True)
            best = scored.Pairs.join(shares).best(plan.question.most)
            with self.side_files() as folder:
                write_part(plan.results(totals[0]).reader([best]), folder, index, plan.result_format)

    def run_job(self) -> None:
        self.set_up_logging(quiet=self.options.quiet, verbose=self.options.verbose)
        with self.make_runner() as runner:
            try:
                runner.run()
            except StepFailedException as error:
                raise TermsiftError(str(error)) from None
            census, pairs = gather(self.parse_output(runner.cat_output()), self.plan.question)
        write_tsv(self.plan.results(census.totals).reader([pairs]), self.stdout)


if __name__ == "__main__":
    ScoreJob.run()
