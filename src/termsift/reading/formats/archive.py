"""Tar and zip files, which are read as the folders that they would unpack to."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import IO

from termsift.arrays import Texts
from termsift.errors import TermsiftError
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk, Stream, with_sizes
from termsift.reading.compression import unpacked
from termsift.reading.files import Source, blocks_of, joined, naming_failures
from termsift.reading.formats import is_streamed, read_split, streams_of
from termsift.reading.formats._archives import Member, opened
from termsift.reading.formats.text import Documents, content_of, in_groups
from termsift.reading.lakes import LOGS
from termsift.reading.options import Reading
from termsift.reading.sources import SourceFinder, notes_on, require_records, without_collecting
from termsift.reading.suffixes import bare_name, is_archive
from termsift.storage.file_system import Entry
from termsift.storage.names import TABLE_MARKER, is_litter
from termsift.storage.storage import Storage

Steps = tuple[str, ...]  # of a path


@dataclass(frozen=True)
class Notes:
    """No records, but something for the summary to say, or for the progress bar to show."""

    lines: list[str]
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        return self, 0

    def parse(self) -> list[Batch]:
        return [Batch.of([], Audit(notes=set(self.lines)))]


def streams(sources: Iterable[Source], reading: Reading, storage: Storage) -> Iterator[Stream]:
    return (_read_archive(source, reading, storage) for source in sources)


def _read_archive(archive: Source, reading: Reading, storage: Storage) -> Stream:
    with opened(archive, storage, reading.encoding) as packed:
        finder = SourceFinder(reading.format, storage, reading.label_from)
        with without_collecting():
            sources, members = _sources_in(archive, packed.members(), finder)
        require_records(sources, reading, [] if reading.every_record else reading.record_options)
        yield Notes(notes_on(sources, finder.passed_over))
        contents, total = packed.contents(members), max(1, sum(member.size for member in members))
        for format, own in groupby(sources, lambda source: source.format):
            for group in in_groups(own) if format == "text" else ([source] for source in own):
                if format == "text":
                    yield _documents(group, contents, reading)
                else:
                    stream = joined(blocks_of(next(contents), group[0].size or 0))
                    yield from with_sizes(_records(group[0], stream, reading, storage), lambda: 0)
                yield Notes([], (archive.size or 0) * sum(source.size or 0 for source in group) // total)


def _sources_in(
    archive: Source, members: list[Member], finder: SourceFinder
) -> tuple[list[Source], list[Member]]:
    """Both in the order in which they are stored."""
    files = _as_unpacked(archive, members)
    folder = _steps_of(archive.within) or _only_folder(files)
    listing, member_at = {}, {}
    for steps, member in files.items():
        if steps[: len(folder)] == folder:
            path = "/".join((archive.name, *steps))
            if member.place is None or is_archive(path):
                kind = "a link or a special file" if member.place is None else "an archive within an archive"
                raise TermsiftError(f"{path} is {kind}; unpack {archive.name}")
            listing[Entry(path, False, member.size)] = list(steps[len(folder) :] or steps[-1:])
            member_at[path] = member
    if archive.within and not listing:
        raise TermsiftError(
            f"{archive.name} has no file or folder {archive.within!r}; globs do not reach into it"
        )
    above = folder[:-1] if folder in files else folder  # a path may name one file
    name = above[-1] if above else bare_name(archive.name)
    sources = finder.among(
        listing, "/".join((archive.name, *folder)), name, archive.labels, archive.folder_class
    )
    return sources, [member_at[source.path] for source in sources]


def _as_unpacked(archive: Source, members: list[Member]) -> dict[Steps, Member]:
    """Without litter and count tables. Of members with one name, the last counts."""
    files: dict[Steps, Member] = {}
    for member in members:
        files.pop(steps := _steps_of(member.name), None)
        files[steps] = member
    _refuse_lake_tables(archive, files)
    tables = {steps[:-1] for steps in files if steps[-1:] == (TABLE_MARKER,)}
    return {
        steps: each
        for steps, each in files.items()
        if not (steps[:-1] in tables or any(map(is_litter, steps)))
    }


def _steps_of(path: str) -> Steps:
    return tuple([step for step in path.split("/") if step not in ("", ".", "..")])


def _only_folder(files: Iterable[Steps]) -> Steps:
    """The one that holds all, if there is one."""
    tops = {steps[:-1][:1] for steps in files}
    return tops.pop() if len(tops) == 1 else ()


def _refuse_lake_tables(archive: Source, paths: Iterable[Steps]) -> None:
    for steps in paths:
        if not LOGS.keys().isdisjoint(steps) or (
            steps[-2:-1] == ("metadata",) and steps[-1].endswith(".metadata.json")
        ):
            raise TermsiftError(
                f"{archive.name} holds a Delta, Hudi or Iceberg table, whose files also hold deleted rows; "
                "unpack it, load it with its own library and pass the DataFrame"
            )


def _documents(group: list[Source], contents: Iterator[IO[bytes]], reading: Reading) -> Documents:
    def content(source: Source) -> bytes:
        if not source.compression:
            return content_of(next(contents))
        with naming_failures(source):
            return content_of(unpacked(next(contents), source.compression))

    texts = Texts.of_bytes(list(map(content, group)))
    return Documents(group, reading, lambda first: Texts(texts.data, texts.offsets[: len(first) + 1]))


def _records(source: Source, stream: IO[bytes], reading: Reading, storage: Storage) -> Stream:
    if is_streamed(source.format):
        with naming_failures(source):
            yield from read_split(
                unpacked(stream, source.compression) if source.compression else stream, source, reading
            )
    else:
        with tempfile.NamedTemporaryFile(prefix="termsift-") as copy:
            shutil.copyfileobj(stream, copy)
            copy.flush()
            yield from chain.from_iterable(
                streams_of(source.format, [replace(source, path=copy.name)], reading, storage)
            )
