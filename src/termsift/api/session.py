"""What every command does first and last: find its engine and input, guard its output, and sum up."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from importlib import import_module
from typing import Any, Protocol

import pyarrow as pa

from termsift.analysis import Analyser, Analysing
from termsift.counting.storage import StoredTable
from termsift.counting.totals import Census
from termsift.errors import TermsiftError, flag, needing_extra
from termsift.filesystems import Files, is_remote, literal, plain_path, without_scheme
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.problem import Problem, Summary
from termsift.graphs.ranks import Ranks
from termsift.local.engine import LocalEngine
from termsift.output.atomic import check_folder, check_output, check_replaceable
from termsift.output.formats import format_of, is_folder_of_parts, write_results
from termsift.output.messages import tell
from termsift.output.replacing import check_file
from termsift.output.summary import describe, look_alikes, reading_notes
from termsift.reading.corpus import Corpus, find_corpus, paths_or_records
from termsift.reading.frames import is_spark_frame
from termsift.reading.options import Reading
from termsift.scoring.pairs import Pairs
from termsift.scoring.question import Question
from termsift.settings import Options, PathLike, Settings

Input = Corpus | StoredTable


class Engine(Protocol):
    files: Files

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> Census: ...

    def score(
        self, source: Input, analyser: Analyser, question: Question, folder: str | None
    ) -> tuple[Census, Iterable[Pairs] | None]:
        """Gives the ranked pairs, or writes them as parts in `folder`."""

    def pagerank(
        self, graph: GraphInput, problem: Problem, folder: str | None
    ) -> tuple[Summary, Ranks | None]:
        """Gives the ranks in order, or writes them as parts in `folder`."""


class Session(Settings):
    """A Spark DataFrame among `inputs` picks the Spark engine."""

    inherited: Collection[str] = ()  # the options that come from a model, and not from the user

    def __init__(self, inputs: object, options: Mapping[str, Any], *own: Any, shared: Any = Options) -> None:
        if is_spark_frame(inputs):
            if options.get("engine") not in (None, "spark"):
                raise TermsiftError("a Spark DataFrame stays on Spark; leave out the engine")
            options = {**options, "engine": "spark"}
        super().__init__(options, *own, shared=shared)
        self.notes: list[str] = []  # they wait for the summary, so that an error stays one line

    @cached_property
    def engine(self) -> Engine:
        name = self.running.engine
        if name == "local":
            return LocalEngine(self.running)
        if name == "spark":
            with needing_extra("spark", "--engine spark"):
                import_module("pandas")
                from termsift.spark_jobs.engine import SparkEngine
            return SparkEngine(self.running)
        with needing_extra("hadoop", f"--engine {name}"):
            from termsift.jobs.engine import MapReduceEngine
            from termsift.jobs.hadoop import HadoopLauncher
            from termsift.local_sim.launcher import SimLauncher
        return MapReduceEngine(SimLauncher(self.running) if name == "sim" else HadoopLauncher(self.running))

    def local_engine(self, feature: str) -> LocalEngine:
        if self.running.engine != "local":
            raise TermsiftError(f"{feature} runs on this machine; leave out --engine")
        return LocalEngine(self.running)

    def required(self, output: PathLike | None) -> str:
        if output is None:
            raise TermsiftError("name the table to write with -o")
        return plain_path(output)

    def analyser_of(self, source: Input) -> Analyser:
        return source.layout.header.analyser if isinstance(source, StoredTable) else self.analyser

    def corpus(self, inputs: object, reading: Reading | None = None) -> Corpus:
        corpus = find_corpus(inputs, reading or self.reading, self.engine.files)
        corpus.require_records([name for name in self.reading.record_options if name not in self.inherited])
        self.notes += [*self.analysing.notes(), *corpus.notes()]
        return corpus

    def corpus_or_table(self, inputs: object) -> Input:
        paths, records = ([], inputs) if isinstance(inputs, Mapping) else paths_or_records(inputs)
        if len(paths) != 1 or not self.engine.files.is_table(paths[0]):
            return self.corpus(paths or records)
        table = StoredTable.open(paths[0], self.engine.files)
        header, asked = table.layout.header, self.reading.counted
        conflicts = [name for name in self.given(Reading) if asked.get(name) != header.counted.get(name)]
        analyser = self.analysing.analyser(self.reading.text_field, header.analyser.version)
        for name in self.given(Analysing):
            stored = "fields" if name == "by_field" else name
            if getattr(analyser, stored) != getattr(header.analyser, stored):
                conflicts.append(name)
        if conflicts:
            raise TermsiftError(
                f"{paths[0]} is already counted, so {flag(conflicts[0])} has no effect; give it to `termsift count`"
            )
        return table

    def paths(self, *sources: Input | GraphInput) -> list[str]:
        """Every file that the command reads."""
        lists = list(filter(os.path.isfile, self.analysing.stop_lists.files))
        return lists + [
            path
            for source in sources
            for path in (
                [source.folder] if isinstance(source, StoredTable) else [each.path for each in source.sources]
            )
        ]

    def check_folder(self, output: str, *sources: Input | GraphInput) -> None:
        inputs = self.paths(*sources)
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

    def check_file(self, command: str, output: str, *sources: Input | GraphInput) -> None:
        check_output(output, self.paths(*sources))
        check_file(output, command, self.running.overwrite)

    def check_results(self, command: str, output: str | None, *sources: Input | GraphInput) -> None:
        if output is None:
            return
        if is_folder_of_parts(output):
            self.check_folder(output, *sources)
        else:
            self.check_file(command, output, *sources)
        format_of(output)

    def summarise(self, census: Census, source: Input) -> None:
        options = source.reading.counted if isinstance(source, Corpus) else source.layout.header.counted
        summary = describe(census.totals, self.analyser_of(source), options)
        self.tell(*reading_notes(census.audit), *look_alikes(census.totals), summary)

    def tell(self, *lines: str) -> None:
        waiting, self.notes = self.notes, []
        if not self.running.quiet:
            for line in dict.fromkeys([*waiting, *lines]):
                tell(line)


def finished(stream: pa.RecordBatchReader | None, output: str | None) -> pa.Table | None:
    """What a Python function returns, after writing any file."""
    if stream is None:
        return None
    results = stream.read_all()
    if output is not None:
        write_results(results.to_reader(), output)
    return results
