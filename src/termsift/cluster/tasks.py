"""The shares of an input that a task reads by itself, and how a corpus is cut into them."""

import os
import pickle
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import IO, Any, Protocol

from termsift.cluster.plan import Message
from termsift.cluster.splits import ambiguous
from termsift.cluster.workspace import Workspace
from termsift.counting.storage import StoredTable
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.filesystems import Files, is_remote, literal
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.links import Links
from termsift.graphs.problem import Problem
from termsift.reading.batch import BLOCK_SIZE
from termsift.reading.corpus import Corpus
from termsift.reading.files import Source, joined, open_source
from termsift.reading.grouping import MOST_FILES, group_sources, weight

TASK_SIZE = 256 << 20


class Reader(Protocol):
    """What a job's plan knows about its kind of input."""

    @property
    def files(self) -> Files: ...

    def batches(self, sources: Sequence[Source]) -> Iterator[Any]: ...

    def split_batches(self, stream: IO[bytes], source: Source, start: int) -> Iterator[Any]:
        """Parses the lines of a split that starts at byte `start` of its file."""


@dataclass(frozen=True)
class WholeFiles:
    """Files that cannot be split or are too small for a task each. A `bundle` holds them end to end."""

    sources: list[Source]
    bundle: str | None = None

    def batches(self, reader: Reader) -> Iterator[Any]:
        paths = [self.bundle] if self.bundle else [source.path for source in self.sources]
        if not is_remote(paths[0]):
            for source in self.sources:
                _require_same_file(source)
            yield from reader.batches(self.sources)
            return
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            copies = [replace(source, path=f"{folder}/{index}") for index, source in enumerate(self.sources)]
            with reader.files.hadoop.stream("-cat", *map(literal, paths)) as stream:
                whole = True
                for copy in copies:
                    with open(copy.path, "wb") as file:
                        for block in _blocks(stream, copy.size or 0):
                            file.write(block)
                            yield None  # a sign of life
                        whole &= file.tell() == copy.size
                whole &= not stream.read(1)
            if not whole:
                raise TermsiftError(f"{self.sources[0].name} or a file near it changed during the run")
            yield from reader.batches(copies)


def _require_same_file(source: Source) -> None:
    """A node with a disk of its own may have another file at the same path, or none."""
    if not os.path.isfile(source.path) or os.path.getsize(source.path) != source.size:
        raise TermsiftError(
            f"a task does not see {source.name} as the driver did; "
            "it must stay unchanged during the run, on a disk that all nodes share or at a URI"
        )


def _blocks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size and (block := stream.read(min(size, BLOCK_SIZE))):
        size -= len(block)
        yield block


@dataclass(frozen=True)
class FileRange:
    """The lines of a local file that start after byte `start` and up to byte `end`, as in a Hadoop split."""

    source: Source
    start: int
    end: int

    def batches(self, reader: Reader) -> Iterator[Any]:
        _require_same_file(self.source)
        with open(self.source.path, "rb") as file:
            first = _next_line(file, self.start) if self.start else 0
            size = _next_line(file, self.end) - first
            file.seek(first)
            yield from reader.split_batches(joined(_blocks(file, size)), self.source, self.start)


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
        with reader.files.reading(self.path) as stream:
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
            (self.index, Census(self.table.layout.header.totals)),
        ]


Task = WholeFiles | Spool | StoredPart


@dataclass(frozen=True)
class Work:
    """`splittable` are files of lines that the engine cuts up itself. Paths are those that tasks see."""

    tasks: list[Task]
    splittable: list[Source]
    size: int


def _hadoop_sees(path: str) -> bool:
    """It hides some names, and takes some characters for globs and lists. Local files get plain names."""
    hidden = os.path.basename(path)[0] in "_." or path.endswith("._COPYING_")
    return not is_remote(path) or not (hidden or set(path) & set(",\\*?[]{}"))


def divide_graph(graph: GraphInput, problem: Problem, workspace: Workspace) -> Work:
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
        return Work([StoredPart(table, index) for index in range(parts)], [], parts * (64 << 20))
    if source.needs_driver or (isinstance(source, Corpus) and not source.sources):
        for each in source.sources:
            if is_remote(each.path):
                raise TermsiftError(
                    f"--limit needs local input, and {each.name} is not; name fewer files instead"
                )
        spools = _spools(source.batches(), workspace, task_size)
        return Work([*spools], [], len(spools) * task_size // 4)
    sources = [each if each.size is not None else _saved(each, workspace) for each in source.sources]
    # Among many files, only the large ones are worth tasks of their own.
    least = 0 if len(sources) <= 8 else max(task_size // 8, sum(map(weight, sources)) // MOST_FILES)
    lookalikes = ambiguous([each.path for each in sources if is_remote(each.path)])
    splittable, whole = [], []
    for each in sources:
        findable = _hadoop_sees(each.path) and each.path not in lookalikes
        if weight(each) >= least and findable and (ready := source.splittable(each)):
            splittable.append(replace(ready, path=workspace.share(each.path)))
        else:
            whole.append(each)
    tasks: list[Task] = []
    for remote in (False, True):
        groups = group_sources((each for each in whole if is_remote(each.path) == remote), task_size)
        tasks += [WholeFiles(group) if remote else _within_reach(group, workspace) for group in groups]
    return Work(tasks, splittable, sum(map(weight, sources)))


def _within_reach(group: list[Source], workspace: Workspace) -> WholeFiles:
    if not workspace.remote:
        return WholeFiles([replace(source, path=os.path.abspath(source.path)) for source in group])
    if len(group) == 1:
        return WholeFiles(group, workspace.share(group[0].path))
    bundle = workspace.new_path()
    with open(bundle, "wb") as file:
        for source in group:
            with open(source.path, "rb") as member:
                shutil.copyfileobj(member, file)
    return WholeFiles(group, workspace.share(str(bundle)))


def _saved(pipe: Source, workspace: Workspace) -> Source:
    path = workspace.new_path()
    with open(path, "wb") as file, open_source(replace(pipe, name="")) as (stream, _):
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
