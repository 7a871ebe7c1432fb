"""Cuts an input into tasks of about one size, and brings it within their reach."""

import pickle
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, pairwise
from typing import Any

from termsift.graphs.graph_input import GraphInput
from termsift.graphs.links import Links
from termsift.graphs.ranking import PageRankProblem
from termsift.mapreduce.sizing import USUAL_TASK, task_size_for
from termsift.mapreduce.tasks import Bundle, FileRange, Files, Parts, Spool, Task
from termsift.reading.corpus import Corpus, Prepared
from termsift.reading.files import Source, open_source
from termsift.reading.grouping import MOST_FILES, group_sources, weight
from termsift.storage.file_system import FileSystem, Span
from termsift.storage.uris import unsplittable
from termsift.storage.workspace import Workspace

FEW_FILES = 8  # so few get a task each, however small they are
# Where a file system serves no ranges, each task of a Parquet file copies all of it.
MOST_COPIES = 4


@dataclass
class Work:
    """`splittable` are files of lines that the engine cuts up itself. Paths are those that tasks see."""

    size: int  # of the input, about as it is unpacked
    task_size: int
    tasks: list[Task] = field(default_factory=list)
    splittable: list[Source] = field(default_factory=list)
    # All files of lines that are cut, as the driver sees them.
    in_pieces: list[Source] = field(default_factory=list)

    @property
    def mappers(self) -> int:
        return len(self.tasks) + sum(len(spans_of(each, self.task_size)) for each in self.splittable)


@dataclass(frozen=True)
class Divider:
    """`engine_cuts` tells whether the engine would rather fetch the lines of a file system's files itself.

    All other tasks are in the order of the input.
    """

    workspace: Workspace
    engine_cuts: Callable[[FileSystem], bool]
    task_size: int | None = None
    cores: int = 1

    def divide(self, source: Corpus | GraphInput) -> Work:
        if isinstance(source, Corpus) and (prepared := source.prepared):
            # The tasks get no more of it than they need. Spark reads the parts that it keeps by itself.
            parts = [
                Prepared([], 0, prepared.audit).opening,
                *(prepared.parts if prepared.kept is None else []),
            ]
            tasks: list[Task] = [Parts(parts[:2]), *(Parts([part]) for part in parts[2:])]
            return Work(prepared.size, self.task_size or task_size_for(prepared.size, self.cores), tasks)
        if source.needs_driver or (isinstance(source, Corpus) and not source.sources):
            task_size = self.task_size or USUAL_TASK // 2
            spools = self._spools(source.batches(), task_size)
            return Work(len(spools) * task_size // 4, task_size, [*spools])
        sources = [each if each.size is not None else self._saved(each) for each in source.sources]
        size = sum(map(weight, sources))
        work = Work(size, self.task_size or task_size_for(size, self.cores))
        only_whole = unsplittable([each.path for each in sources])
        whole: list[Source] = []
        for each in sources:
            system = self.workspace.system_for_tasks(each.path)
            is_large = len(sources) <= FEW_FILES or 2 * weight(each) > work.task_size
            # The engine is given the names of its files on one command line.
            hands_over = (
                self.engine_cuts(system) and each.path not in only_whole and weight(each) * MOST_FILES >= size
            )
            lines = source.splittable(each) if is_large and (hands_over or system.serves_ranges) else None
            if lines:
                work.in_pieces.append(each)
            if lines and hands_over:
                work.splittable.append(replace(lines, path=self.workspace.share(each.path)))
            elif lines or (each.format == "parquet" and len(spans_of(each, work.task_size)) > 1):
                work.tasks += [
                    *self._groups(whole, work.task_size),
                    *self._pieces(lines or each, work.task_size),
                ]
                whole = []
            else:
                whole.append(each)
        work.tasks += self._groups(whole, work.task_size)
        return work

    def divide_graph(self, graph: GraphInput, problem: PageRankProblem) -> Work:
        """The nodes that were listed apart go in as one more task."""
        work = self.divide(graph)
        if problem.names:
            work.tasks += self._spools([Links.of_nodes(problem.names.ids)], USUAL_TASK)
        return work

    def _pieces(self, source: Source, task_size: int) -> list[Task]:
        source = replace(source, path=self.workspace.share(source.path))
        if source.format != "parquet":
            return [FileRange(source, start, end) for start, end in spans_of(source, task_size)]
        if not self.workspace.storage.at(source.path).serves_ranges:
            task_size = max(task_size, -(-weight(source) // MOST_COPIES))
        return [Files([replace(source, span=span)]) for span in spans_of(source, task_size)]

    def _groups(self, sources: Sequence[Source], task_size: int) -> Iterator[Task]:
        workspace = self.workspace
        for is_sent, run in groupby(sources, lambda each: workspace.sends(each.path)):
            for group in group_sources(run, task_size):
                if is_sent and len(group) > 1:
                    yield Bundle(group, workspace.share_as_one([each.path for each in group]))
                else:
                    yield Files([replace(each, path=workspace.share(each.path)) for each in group])

    def _saved(self, pipe: Source) -> Source:
        path = self.workspace.new_path()
        with (
            open(path, "wb") as file,
            open_source(replace(pipe, name=""), self.workspace.storage) as (stream, _),
        ):
            shutil.copyfileobj(stream, file)
        return replace(pipe, path=str(path), size=path.stat().st_size)

    def _spools(self, batches: Iterable[Any], task_size: int) -> list[Spool]:
        spools: list[Spool] = []
        batches = iter(batches)
        while (first := next(batches, None)) or not spools:
            path = self.workspace.new_path()
            with open(path, "wb") as file:
                for batch in chain([first], batches):
                    pickle.dump(batch, file)
                    if file.tell() >= task_size:
                        break
                pickle.dump(None, file)
            spools.append(Spool(self.workspace.share(str(path))))
        return spools


def spans_of(source: Source, task_size: int) -> list[Span]:
    """Equal ones. As in Hadoop, a file may be a tenth larger than a task before it is cut."""
    size, count = source.size or 0, max(1, -(-(10 * weight(source) - task_size) // (10 * task_size)))
    return list(pairwise(index * size // count for index in range(count + 1)))
