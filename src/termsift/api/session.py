"""What every command does first and last: find its engine and input, guard its output, and sum up."""

import os
from functools import cached_property
from typing import Protocol

from termsift.analysis import Analyser
from termsift.counting.storage import StoredTable
from termsift.counting.totals import Census
from termsift.errors import TermsiftError, needing_extra
from termsift.filesystems import Files, is_remote, literal, without_scheme
from termsift.output.atomic import check_folder, check_output, check_replaceable
from termsift.output.formats import format_of, is_folder_of_parts
from termsift.output.messages import tell
from termsift.output.summary import describe, reading_notes
from termsift.reading.corpus import Corpus, find_corpus, paths_or_records
from termsift.reading.options import Reading
from termsift.scoring.pairs import Pairs
from termsift.scoring.question import Question
from termsift.settings import Settings, flag

Input = Corpus | StoredTable


class Engine(Protocol):
    files: Files

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> Census: ...

    def score(
        self, source: Input, analyser: Analyser, question: Question, folder: str | None
    ) -> tuple[Census, Pairs | None]:
        """Gives the ranked pairs, or writes them as parts in `folder`."""


class Session(Settings):
    @cached_property
    def engine(self) -> Engine:
        name = self.running.engine
        if name == "local":
            from termsift.local.engine import LocalEngine

            return LocalEngine(self.running)
        with needing_extra("hadoop", f"--engine {name}"):
            from termsift.jobs.hadoop import HadoopEngine
            from termsift.local_sim.engine import SimEngine
        return SimEngine(self.running) if name == "sim" else HadoopEngine(self.running)

    def corpus(self, inputs: object) -> Corpus:
        return find_corpus(*paths_or_records(inputs), self.reading, self.engine.files)

    def corpus_or_table(self, inputs: object) -> Input:
        paths, records = paths_or_records(inputs)
        if len(paths) != 1 or not self.engine.files.is_table(paths[0]):
            return find_corpus(paths, records, self.reading, self.engine.files)
        for name in self.given(Reading) | self.given(Analyser):
            raise TermsiftError(
                f"{paths[0]} is already counted, so {flag(name)} has no effect; give it to `termsift count`"
            )
        return StoredTable.open(paths[0], self.engine.files)

    def check_folder(self, output: str, *sources: Input) -> None:
        inputs = _paths(sources)
        if not is_remote(output):
            check_output(output, inputs)
            check_folder(output, self.running.overwrite)
            return
        target = without_scheme(output)
        if any(f"{without_scheme(path)}/".startswith(f"{target}/") for path in filter(is_remote, inputs)):
            raise TermsiftError(f"the output {output} is or holds an input; choose another name")
        paths = [without_scheme(entry.path) for entry in self.engine.files.hadoop.list(literal(output))]
        check_replaceable(
            output, None if paths == [target] else list(map(os.path.basename, paths)), self.running.overwrite
        )

    def check_results(self, output: str | None, *sources: Input) -> None:
        if output is None:
            return
        if is_folder_of_parts(output):
            self.check_folder(output, *sources)
        else:
            check_output(output, _paths(sources))
            if os.path.isdir(output):
                raise TermsiftError(
                    f"the output {output} is a folder; name a file, or end it with / for parts"
                )
        format_of(output)

    def summarise(self, census: Census, source: Input) -> None:
        passed_over = source.passed_over if isinstance(source, Corpus) else []
        self.tell(*reading_notes(census.audit, passed_over), describe(census.totals))

    def tell(self, *lines: str) -> None:
        if not self.running.quiet:
            for line in lines:
                tell(line)


def _paths(sources: tuple[Input, ...]) -> list[str]:
    return [
        path
        for source in sources
        for path in (
            [source.folder] if isinstance(source, StoredTable) else [each.path for each in source.sources]
        )
    ]
