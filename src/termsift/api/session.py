"""What every command does first and last: find its engine and input, guard its output, and sum up."""

import os
from collections.abc import Collection, Mapping, Sized
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Self, cast

import pyarrow as pa

from termsift.analysis import Analyser
from termsift.api.count_table import CountTable
from termsift.api.counted import as_counted
from termsift.errors import TermsiftError, needing_extra, require_choice
from termsift.local.engine import LocalEngine
from termsift.mapreduce.engine import Engine
from termsift.options.declaring import PathLike
from termsift.options.spelling import proposal
from termsift.output.drawing import PLOT_SUFFIXES, require_matplotlib
from termsift.output.formats import format_of, write_results
from termsift.output.messages import tell
from termsift.output.record import RunRecord
from termsift.output.replacing import check_file
from termsift.output.summary import (
    cautions,
    describe,
    idle_rules,
    look_alikes,
    reading_notes,
    splits_as_classes,
    strata_note,
)
from termsift.reading.corpus import Corpus, find_corpus, paths_or_records
from termsift.reading.file_lists import listed_in
from termsift.reading.frames import has_columns, is_spark_frame, require_same_order, values_of
from termsift.reading.options import MissingField, Reading
from termsift.reading.sources import notes_on, require_records
from termsift.settings import Settings
from termsift.storage.names import STANDARD_STREAM
from termsift.storage.storage import Storage
from termsift.storage.uris import plain_path, wants_parts
from termsift.table.regrouped import underlying
from termsift.table.stored import StoredTable
from termsift.table.strata import Strata, pooled
from termsift.table.table import Table
from termsift.table.totals import CorpusStats

if TYPE_CHECKING:
    from termsift.graphs.graph_input import GraphInput
    from termsift.spark_jobs.runtime.engine import SparkEngine

Input = Corpus | Table


class Session(Settings):
    """Entered for as long as the command runs. A Spark DataFrame as `inputs` picks the Spark engine."""

    inherited: Collection[str] = ()  # the options that come from a model, and not from the user

    def __init__(
        self, command: str, inputs: object, output: PathLike | None, options: Mapping[str, Any]
    ) -> None:
        if is_spark_frame(inputs):
            if options.get("engine", "spark") != "spark":
                raise TermsiftError("a Spark DataFrame stays on Spark; leave out the engine")
            options = {**options, "engine": "spark"}
        super().__init__(command, options)
        self._streams = options.get("stream", False)
        self.output = plain_path(output) if output is not None else STANDARD_STREAM if self._streams else None
        self.notes: list[str] = []  # they wait for the summary, so that an error stays one line
        self._frame, self._open = inputs if is_spark_frame(inputs) else None, ExitStack()
        self._listing: list[str] = []  # the files that options name
        self._corpus: Corpus | None = None  # the first
        self.record = RunRecord(command, self.output)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            engine = self.engine
            stack.enter_context(engine.storage.as_current())
            if summary := self._given.get("summary"):
                stack.enter_context(
                    self.record.written_to(plain_path(summary), engine.storage, engine.applications)
                )
            # It closes first, so that the record has its errors in plain words.
            if isinstance(engine, ExitStack):
                stack.enter_context(engine)
            self._open = stack.pop_all()
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if isinstance(error, MissingField) and self._corpus and "predicted_field" not in self._given:
            from termsift.reading.guessing import likely_options

            if options := likely_options(self._corpus, error.present, self.is_by_time):
                error.args = (f"{error.args[0]}. {proposal(options)}",)
        self._open.__exit__(kind, error, traceback)

    def inherit(self, defaults: Mapping[str, Any]) -> None:
        """Comes before anything is read."""
        self.inherited = defaults.keys() - self._given.keys()
        self._given = {**defaults, **self._given}

    @cached_property
    def reading(self) -> Reading:
        reading = self.build(Reading)
        if "labels" not in self._given:
            return reading
        from termsift.reading.label_tables import side_labels

        side, notes = side_labels(self._given["labels"], reading, self.storage)
        if side.ids is None and self._frame is not None:
            raise TermsiftError("rows have no order on Spark; give --labels by id, with --id-field")
        self.note_input(self._given["labels"])
        self.notes += notes
        return replace(reading, side_labels=side)

    @cached_property
    def engine(self) -> Engine:
        name = self.execution.engine
        if name == "local":
            return LocalEngine(self.execution, Storage())
        if name == "spark":
            with needing_extra("spark", "--engine spark"):
                import_module("pandas")
                from termsift.spark_jobs.runtime.engine import SparkEngine
            return SparkEngine(self.execution, self._frame)
        with needing_extra("hadoop", f"--engine {name}"):
            from termsift.jobs.streaming.engine import MapReduceEngine
            from termsift.jobs.streaming.hadoop import HadoopLauncher
            from termsift.local_sim.launcher import SimLauncher
        return MapReduceEngine(
            SimLauncher(self.execution) if name == "sim" else HadoopLauncher(self.execution)
        )

    @property
    def spark(self) -> "SparkEngine":
        """The engine, where that is known to be Spark."""
        return cast("SparkEngine", self.engine)

    @cached_property
    def local(self) -> LocalEngine:
        """For the work that this machine does, whatever the engine."""
        return LocalEngine(self.execution, self.storage)

    @property
    def storage(self) -> Storage:
        return self.engine.storage

    @property
    def is_on_spark(self) -> bool:
        return self.execution.engine == "spark"

    @property
    def is_by_time(self) -> bool:
        """Whether the labels are dates or numbers in order."""
        return self.command == "trend" or any(self._given.get(name) for name in ("trend", "per", "baseline"))

    def refuse_clusters(self, feature: str, but_spark: bool = False) -> None:
        if self.execution.engine != "local" and not (but_spark and self.is_on_spark):
            raise TermsiftError(
                f"{feature} runs on this machine{' or on Spark' * but_spark}; leave out --engine"
            )

    def with_listed(self, inputs: Any) -> Any:
        """The inputs, and after them those of --files-from."""
        listing, prefix = self._given.get("files_from"), self._given.get("prefix", "")
        if listing is None:
            if prefix:
                raise TermsiftError("--prefix goes before each line of --files-from; give that too")
            if inputs is None:
                raise TermsiftError("name the input, or give --files-from")
            return self._as_records(inputs)
        paths, records = paths_or_records(inputs) if inputs is not None else ([], None)
        if records is not None and not (isinstance(records, list) and not records):
            raise TermsiftError("--files-from adds files, and the input is not files")
        self.note_input(listing)
        return paths + listed_in(plain_path(listing), prefix, self.storage)

    def _as_records(self, inputs: Any) -> Any:
        """Beside a sequence of labels, as many strings that are no files are the texts."""
        is_column = (
            isinstance(inputs, Sized) and not isinstance(inputs, str | Mapping) and not has_columns(inputs)
        )
        if "labels" not in self._given or not self.reading.labels_by_place:
            return inputs
        require_same_order(inputs, self._given["labels"])
        if not is_column:
            return inputs
        texts = list(values_of(inputs))
        is_text = bool(texts) and not isinstance(texts[0], tuple | list | Mapping | os.PathLike)
        if is_text and self.reading.side_labels and len(texts) == self.reading.side_labels.size:
            return inputs if os.path.exists(str(texts[0])) else [(None, text) for text in texts]
        return inputs

    def analyser_of(self, source: Input) -> Analyser:
        return self.analyser if isinstance(source, Corpus) else source.header.analyser

    def corpus(self, inputs: object, reading: Reading | None = None) -> Corpus:
        if isinstance(inputs, CountTable):
            raise TermsiftError(f"`{self.command}` needs documents, and a count table holds none")
        corpus = self.local.budget.fitted(find_corpus(inputs, reading or self.reading, self.storage))
        self._corpus = self._corpus or corpus
        options = [name for name in self.reading.record_options if name not in self.inherited]
        require_records(corpus.sources, corpus.reading, options)
        self.record.note_files(corpus.sources)
        self.notes += [*self.analysing.notes(), *notes_on(corpus.sources, corpus.passed_over)]
        return corpus

    def prepared(self, corpus: Corpus, analyser: Analyser | None = None, whole_groups: bool = True) -> Corpus:
        """After the jobs of --dedupe and --group. They take long, so every check comes before."""
        if corpus.reading.is_literal or corpus.prepared:
            return corpus
        from termsift.copies.preparing import prepared

        return prepared(self.engine, corpus.fingerprinted(), analyser or self.analyser, whole_groups)

    def for_counting(self, source: Input) -> Input:
        return self.prepared(source, whole_groups=False) if isinstance(source, Corpus) else source

    def corpus_or_table(self, inputs: object) -> Input:
        if isinstance(inputs, list | tuple) and len(inputs) == 1 and isinstance(inputs[0], CountTable):
            [inputs] = inputs
        if isinstance(inputs, CountTable) and inputs.path is None:
            self.refuse_clusters("a table in memory")
            return as_counted(self, inputs.contents())
        paths, records = ([], inputs) if isinstance(inputs, Mapping) else paths_or_records(inputs)
        if len(paths) == 1 and (folder := self.storage.at(paths[0]).table_at(paths[0])):
            return as_counted(self, StoredTable.open(folder, self.storage))
        return self.corpus(paths or records)

    def note_input(self, given: object) -> None:
        """If an option names a file, no output may replace that."""
        if isinstance(given, str | os.PathLike):
            self._listing.append(plain_path(given))

    def paths(self, *sources: "Input | GraphInput") -> list[str]:
        """Every file that the command reads."""
        paths = list(filter(os.path.isfile, [*self.analysing.stop_lists.files, *self._listing]))
        for source in sources:
            if isinstance(table := underlying(cast(Table, source)), StoredTable):
                paths.append(table.folder)
            paths += [each.path for each in getattr(source, "sources", ())]
        return paths

    def check_folder(self, output: str | None, *sources: "Input | GraphInput") -> None:
        if output is not None:
            self.storage.check_output(output, self.paths(*sources))
            self.storage.check_folder(output, self.execution.overwrite)

    def check_file(self, output: str | None, *sources: "Input | GraphInput") -> None:
        if output is not None:
            self.storage.check_output(output, self.paths(*sources))
            check_file(output, self.command, self.storage, self.execution.overwrite)

    def checked_plot(self, *sources: Input) -> str | None:
        if self["plot"] is None:
            return None
        plot = plain_path(self["plot"])
        require_choice("the suffix of --plot", PurePath(plot).suffix.lower(), PLOT_SUFFIXES)
        require_matplotlib()
        self.check_file(plot, *sources)
        return plot

    def check_results(self, *sources: "Input | GraphInput") -> None:
        if self.output is not None:
            (self.check_folder if self.parts_folder else self.check_file)(self.output, *sources)
            format_of(self.output)

    @property
    def parts_folder(self) -> str | None:
        """The output, if it is a folder of parts, which an engine writes itself."""
        return self.output if wants_parts(self.output) else None

    def deliver(self, rows: pa.RecordBatchReader) -> pa.Table | None:
        """Writes any output, and gives what the Python function returns."""
        if self.output is not None and (self._streams or self.parts_folder):
            write_results(rows, self.output, self.storage, self.execution.overwrite)
            return None
        return self.written(rows.read_all())

    def written(self, rows: pa.Table) -> pa.Table:
        if self.output is not None:
            write_results(rows.to_reader(), self.output, self.storage, self.execution.overwrite)
        return rows

    def summarise(self, corpus_stats: CorpusStats, source: Input) -> None:
        totals, notes = corpus_stats.totals, reading_notes(corpus_stats.audit)
        if not isinstance(source, Corpus):
            options, copies = source.header.counted, source.header.copies
        else:
            options, copies = source.reading.counted, corpus_stats.copies
            if source.reading.within:
                totals, notes = pooled(totals), [*notes, strata_note(Strata(totals))]
            if not self.is_by_time:  # periods have other names than the rules give
                notes += idle_rules(source.reading.regroup or (), totals.class_documents)
        self.record.note_totals(totals)
        # A command that counts occurrences has allowed for length already, and --within cannot count them.
        of_lengths = self._given.get("unit") != "occurrences" and not self._given.get("within")
        notes += (
            look_alikes(totals) + splits_as_classes(totals) + cautions(totals, copies, options, of_lengths)
        )
        self.tell(*notes, describe(totals, self.analyser_of(source), options))

    def tell(self, *lines: str) -> None:
        waiting, self.notes = self.notes, []
        for line in dict.fromkeys([*waiting, *lines]):
            self.record.messages.append(line)
            if not self.execution.quiet:
                tell(line)
