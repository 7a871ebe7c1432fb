"""The shares of an input that a task reads by itself, and how a corpus is cut into them."""

import pickle
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import IO, Any, Protocol

from termsift.errors import TermsiftError
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.links import Links
from termsift.graphs.ranking import PageRankProblem
from termsift.mapreduce.plan import INPUT_PER_BUCKET
from termsift.mapreduce.stages import Message
from termsift.reading.corpus import Corpus
from termsift.reading.files import Source, blocks_of, joined, open_source
from termsift.reading.grouping import MOST_FILES, group_sources, weight
from termsift.reading.options import BLOCK_SIZE
from termsift.storage.storage import Storage
from termsift.storage.uris import unsplittable
from termsift.storage.workspace import Workspace
from termsift.table.stored import StoredTable
from termsift.table.totals import CorpusStats

TASK_SIZE = 256 << 20


class Reader(Protocol):
    """What a job's plan knows about its kind of input."""

    @property
    def storage(self) -> Storage: ...

    def batches(self, sources: Sequence[Source]) -> Iterator[Any]: ...

    def split_batches(self, stream: IO[bytes], source: Source, start: int) -> Iterator[Any]:
        """Parses the lines of a split that starts at byte `start` of its file."""


@dataclass(frozen=True)
class WholeFiles:
    """Files that cannot be split or are too small for a task each, and the paths by which a task reaches them."""

    sources: list[Source]
    paths: list[str]

    def batches(self, reader: Reader) -> Iterator[Any]:
        """None is a sign of life."""
        sizes = [source.size or 0 for source in self.sources]
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            paths = yield from reader.storage.at(self.paths[0]).fetch_all(self.paths, sizes, folder)
            if paths is None:
                raise _not_the_same(
                    f"{self.sources[0].name} or a file near it" if len(sizes) > 1 else self.sources[0].name
                )
            yield from reader.batches(
                [replace(each, path=path) for each, path in zip(self.sources, paths, strict=True)]
            )


def _not_the_same(name: str) -> TermsiftError:
    """A node with a disk of its own may have another file at the same path, or none."""
    return TermsiftError(
        f"a task does not see {name} as the driver did; "
        "it must stay unchanged during the run, on a disk that all nodes share or at a URI"
    )


@dataclass(frozen=True)
class FileRange:
    """The lines of a local file that start after byte `start` and up to byte `end`, as in a Hadoop split."""

    source: Source
    start: int
    end: int

    def batches(self, reader: Reader) -> Iterator[Any]:
        entry = reader.storage.at(self.source.path).entry(self.source.path)
        if entry is None or entry.size != self.source.size:
            raise _not_the_same(self.source.name)
        with open(self.source.path, "rb") as file:
            first = _next_line(file, self.start) if self.start else 0
            size = _next_line(file, self.end) - first
            file.seek(first)
            yield from reader.split_batches(joined(blocks_of(file, size)), self.source, self.start)


def _next_line(file: IO[bytes], position: int) -> int:
    file.seek(position)
    while (part := file.readline(BLOCK_SIZE)) and not part.endswith(b"\n"):
        pass
    return file.tell()


@dataclass(frozen=True)
class Spool:
    """Batches that the driver had to parse itself."""

    path: str

    def batches(self, reader: Reader) -> Iterator[Any]:
        with reader.storage.at(self.path).reading(self.path) as stream:
            while batch := pickle.load(stream):
                yield batch


@dataclass(frozen=True)
class StoredPart:
    """One part of a table, which is already the whole of its bucket."""

    table: StoredTable
    index: int

    def messages(self) -> list[Message]:
        return [
            (self.index, self.table.part(self.index)),
            (self.index, CorpusStats(self.table.header.totals)),
        ]


Task = WholeFiles | Spool | StoredPart


@dataclass(frozen=True)
class Work:
    """`splittable` are files of lines that the engine cuts up itself. Paths are those that tasks see."""

    tasks: list[Task]
    splittable: list[Source]
    size: int


def divide_graph(graph: GraphInput, problem: PageRankProblem, workspace: Workspace) -> Work:
    """The nodes that were listed apart go in as one more task."""
    work = divide(graph, workspace)
    listed = (
        _spools([Links.of([], False, list(problem.names))], workspace, TASK_SIZE) if problem.names else []
    )
    return replace(work, tasks=[*work.tasks, *listed])


def divide(
    source: Corpus | GraphInput | StoredTable, workspace: Workspace, task_size: int = TASK_SIZE
) -> Work:
    if isinstance(source, StoredTable):
        table = replace(source, folder=workspace.share(source.folder))
        parts = table.layout.parts
        return Work([StoredPart(table, index) for index in range(parts)], [], parts * INPUT_PER_BUCKET)
    if source.needs_driver or (isinstance(source, Corpus) and not source.sources):
        spools = _spools(source.batches(), workspace, task_size)
        return Work([*spools], [], len(spools) * task_size // 4)
    sources = [each if each.size is not None else _saved(each, workspace) for each in source.sources]
    # Among many files, only the large ones are worth tasks of their own.
    least = 0 if len(sources) <= 8 else max(task_size // 8, sum(map(weight, sources)) // MOST_FILES)
    only_whole = unsplittable([each.path for each in sources])
    splittable, whole = [], defaultdict(list)
    for each in sources:
        if weight(each) >= least and each.path not in only_whole and (ready := source.splittable(each)):
            splittable.append(replace(ready, path=workspace.share(each.path)))
        else:
            whole[workspace.storage.at(each.path)].append(each)
    groups = (group for own in whole.values() for group in group_sources(own, task_size))
    tasks: list[Task] = [
        WholeFiles(group, workspace.share_all([each.path for each in group])) for group in groups
    ]
    return Work(tasks, splittable, sum(map(weight, sources)))


def _saved(pipe: Source, workspace: Workspace) -> Source:
    path = workspace.new_path()
    with open(path, "wb") as file, open_source(replace(pipe, name=""), workspace.storage) as (stream, _):
        shutil.copyfileobj(stream, file)
    return replace(pipe, path=str(path), size=path.stat().st_size)


def _spools(batches: Iterable[Any], workspace: Workspace, task_size: int) -> list[Spool]:
    spools: list[Spool] = []
    batches = iter(batches)
    while (first := next(batches, None)) or not spools:
        path = workspace.new_path()
        with open(path, "wb") as file:
            for batch in chain([first], batches):
                pickle.dump(batch, file)
                if file.tell() >= task_size:
                    break
            pickle.dump(None, file)
        spools.append(Spool(workspace.share(str(path))))
    return spools
