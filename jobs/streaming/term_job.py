"""The base of the jobs that count terms: their options, their input and their output."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from mrjob.setup import parse_legacy_hash_path
from mrjob.step import MRStep, StepFailedException

from termsift.errors import TermsiftError
from termsift.jobs.streaming.job import Job, KeyValues
from termsift.jobs.streaming.results import ReducerOutput, gather
from termsift.jobs.streaming.split import Split
from termsift.mapreduce.plan import Plan
from termsift.options.checking import checked
from termsift.options.declaring import Option, options_of
from termsift.options.flags import flags_of
from termsift.options.own import ScoringOptions
from termsift.options.shared import AnalysingOptions, ReadingOptions
from termsift.output.formats import write_tsv
from termsift.scoring.options import Scoring
from termsift.scoring.results import Results
from termsift.settings import Settings

BUCKETS = Option("N", "how many ranges of terms; at least the reducers", 16, name="buckets", type=int)
# Scripts get JSON Lines from mrjob, so the options about files are not theirs.
# Nor are those that take a driver or further jobs.
NOT_FOR_SCRIPTS = (
    *("format", "limit", "no_header", "skip_lines", "delimiter", "quote", "record"),
    *("labels", "id_field", "dedupe", "group", "phrases"),
)


class TermJob(Job):
    SCORES = True  # as a script. The launcher says in its plan whether to score or to write the table.

    @classmethod
    def script_options(cls) -> Mapping[str, Option]:
        groups = (
            (ReadingOptions, AnalysingOptions, ScoringOptions)
            if cls.SCORES
            else (ReadingOptions, AnalysingOptions)
        )
        options = {name: option for group in groups for name, option in options_of(group).items()}
        return {name: option for name, option in options.items() if name not in NOT_FOR_SCRIPTS}

    def configure_args(self) -> None:
        super().configure_args()
        for option in (*self.script_options().values(), BUCKETS):
            for names, settings in flags_of(option):
                self.add_passthru_arg(*names, **settings)

    @cached_property
    def plan(self) -> Plan:
        if self.spec:
            plan: Plan = self.spec.plan
            return plan
        command = "score" if self.SCORES else "count"
        settings = Settings(
            command, checked(command, {name: getattr(self.options, name) for name in self.script_options()})
        )
        buckets = 1 << (max(self.options.buckets or BUCKETS.default, 1) - 1).bit_length()
        if self.SCORES:
            return Plan(
                settings.reading, settings.analyser, buckets, buckets, settings.scoring(settings.analyser)
            )
        return Plan(replace(settings.reading, fingerprinted=True), settings.analyser, buckets, buckets)

    @property
    def scoring(self) -> Scoring:
        return self.plan.scoring or Scoring()

    @cached_property
    def output(self) -> ReducerOutput:
        return ReducerOutput(self, self.plan)

    def steps(self) -> list[MRStep]:
        return [
            MRStep(mapper=self.mapper, reducer=self._reduce, reducer_final=self.output.finish),
            *self.output.steps(),
        ]

    def map_pairs(self, pairs: KeyValues, step_num: int = 0) -> KeyValues:
        if step_num > 0:
            yield from super().map_pairs(pairs, step_num)
            return
        split = Split(self)
        if split.source or split.tasks:
            yield from self.steps()[0]["mapper"](None, split.batches(self.plan))

    def _reduce(self, term_range: int, messages: Iterable[Any]) -> KeyValues:
        yield from self.reducer(term_range, self.reporting(messages, "values")) or ()

    def _non_option_kwargs(self) -> dict[str, Any]:
        """Tasks run in folders of their own, so a file of stop words must be sent with them."""
        settings: dict[str, Any] = super()._non_option_kwargs()
        words = settings["extra_args"]
        for place, (flag, value) in enumerate(pairwise(list(words)), 1):
            if flag == "--stop-words" and os.path.isfile(value):
                words[place] = parse_legacy_hash_path("file", value)
        return settings

    def run_job(self) -> None:
        """As a script, a job that scores prints what `termsift score` prints."""
        if not self.SCORES:
            super().run_job()
            return
        self.set_up_logging(quiet=self.options.quiet, verbose=self.options.verbose)
        with self.make_runner() as runner:
            try:
                runner.run()
            except StepFailedException as error:
                raise TermsiftError(_last_words(runner) or str(error)) from None
            except OSError as error:
                raise TermsiftError(str(error)) from None
            corpus_stats, pairs = gather(self.parse_output(runner.cat_output()), self.scoring)
        write_tsv(Results(corpus_stats.totals, self.scoring, self.plan.analyser).reader([pairs]), self.stdout)


def _last_words(runner: Any) -> str | None:
    """The message of a task that failed on this machine, which mrjob leaves in a file."""
    logs = (
        path.read_text(errors="replace") for path in Path(runner._get_local_tmp_dir()).glob("step/**/stderr")
    )
    return next(
        (message for log in logs for message in re.findall(r"^termsift: (.*)", log, re.MULTILINE)), None
    )
