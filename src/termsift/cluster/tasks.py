"""The shares of an input that a task reads by itself, and how a corpus is cut into them."""

import os
import pickle
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import IO

from termsift.cluster.plan import Message, Plan
from termsift.cluster.workspace import Workspace
from termsift.counting.storage import StoredTable
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.filesystems import is_remote, literal
from termsift.reading.audit import Audit
from termsift.reading.batch import BLOCK_SIZE, Batch
from termsift.reading.corpus import Corpus, read_split
from termsift.reading.files import Source, open_source
from termsift.reading.options import Reading

TASK_SIZE = 256 << 20
MOST_FILES = 4000  # their names go on one command line
PACKING_RATIO = 4  # about how much a compressed file grows


def batches_of(corpus: Corpus) -> Iterator[Batch]:
    for chunk in chain.from_iterable(corpus.streams()):
        yield from chunk.parse()


def weight(source: Source) -> int:
    return (source.size or 0) * (PACKING_RATIO if source.compression else 1)


@dataclass(frozen=True)
class WholeFiles:
    """Files that cannot be split or are too small for a task each. A `bundle` holds them end to end."""

    sources: list[Source]
    bundle: str | None = None

    def batches(self, plan: Plan) -> Iterator[Batch]:
        paths = [self.bundle] if self.bundle else [source.path for source in self.sources]
        if not is_remote(paths[0]):
            yield from batches_of(Corpus(plan.reading, self.sources))
            return
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            copies = [replace(source, path=f"{folder}/{index}") for index, source in enumerate(self.sources)]
            with plan.files.hadoop.stream("-cat", *map(literal, paths)) as stream:
                whole = True
                for copy in copies:
                    with open(copy.path, "wb") as file:
                        for block in _blocks(stream, copy.size or 0):
                            file.write(block)
                            yield Batch.of([], Audit())  # a sign of life
                        whole &= file.tell() == copy.size
                whole &= not stream.read(1)
            if not whole:
                raise TermsiftError(f"{self.sources[0].name} or a file near it changed during the run")
            yield from batches_of(Corpus(plan.reading, copies))


def _blocks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size and (block := stream.read(min(size, 16 * BLOCK_SIZE))):
        size -= len(block)
        yield block


@dataclass(frozen=True)
class Spool:
    """Batches that the driver had to parse itself."""

    path: str

    def batches(self, plan: Plan) -> Iterator[Batch]:
        with plan.files.reading(self.path) as stream:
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


def can_split(source: Source, reading: Reading) -> bool:
    plain_newlines = "\n{".encode(reading.encoding).endswith(b"\n{") and not reading.encoding.startswith(
        ("iso2022", "hz", "utf-7")
    )
    # Hadoop hides these names, and takes the other characters for globs and lists.
    name = os.path.basename(source.path)
    plain_name = not is_remote(source.path) or not (name[0] in "_." or set(source.path) & set(",\\*?[]{}"))
    return source.format == "jsonl" and not source.compression and plain_newlines and plain_name


def divide(source: Corpus | StoredTable, workspace: Workspace, task_size: int = TASK_SIZE) -> Work:
    if isinstance(source, StoredTable):
        table = replace(source, folder=workspace.share(source.folder))
        parts = table.layout.parts
        return Work([StoredPart(table, index) for index in range(parts)], [], parts * (64 << 20))
    if source.records is not None or source.reading.limit:
        return _spooled(source, workspace, task_size)
    sources = [each if each.size is not None else _saved(each, workspace) for each in source.sources]
    # Among many files, only the large ones are worth tasks of their own.
    least = 0 if len(sources) <= 8 else max(task_size // 8, sum(map(weight, sources)) // MOST_FILES)
    splittable, whole = [], []
    for each in sources:
        if can_split(each, source.reading) and weight(each) >= least:
            splittable.append(replace(each, path=workspace.share(each.path)))
        else:
            whole.append(each)
    tasks: list[Task] = []
    for remote in (False, True):
        groups = _groups((each for each in whole if is_remote(each.path) == remote), task_size)
        tasks += [WholeFiles(group) if remote else _within_reach(group, workspace) for group in groups]
    return Work(tasks, splittable, sum(map(weight, sources)))


def _groups(sources: Iterable[Source], task_size: int) -> Iterator[list[Source]]:
    group: list[Source] = []
    size = 0
    for source in sources:
        if group and (size + weight(source) > task_size or len(group) == MOST_FILES):
            yield group
            group, size = [], 0
        group.append(source)
        size += weight(source)
    if group:
        yield group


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


def _spooled(corpus: Corpus, workspace: Workspace, task_size: int) -> Work:
    paths: list[Path] = []
    for source in corpus.sources:
        if is_remote(source.path):
            raise TermsiftError(
                f"--limit needs local input, and {source.name} is not; name fewer files instead"
            )
    batches = batches_of(corpus)
    for first in batches:
        paths.append(workspace.new_path())
        with open(paths[-1], "wb") as file:
            for batch in chain([first], batches):
                pickle.dump(batch, file)
                if file.tell() >= task_size:
                    break
            pickle.dump(None, file)
    if not paths:
        raise TermsiftError("the input has no documents: it is empty")
    return Work(
        [Spool(workspace.share(str(path))) for path in paths], [], sum(path.stat().st_size for path in paths)
    )


def split_batches(stream: IO[bytes], source: Source, start: int, plan: Plan) -> Iterator[Batch]:
    """Parses the lines of a split that starts at byte `start` of its file."""
    for chunk in read_split(stream, source, plan.reading, start):
        yield from chunk.parse()
