"""Tar and zip files, which are read as the folders that they would unpack to."""

import io
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import IO, Any, cast

from termsift.arrays import Texts
from termsift.errors import TermsiftError
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk, Stream
from termsift.reading.compression import unpacked
from termsift.reading.files import Source, naming_failures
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


@dataclass(frozen=True)
class Notes:
    """No records, but something for the summary to say."""

    lines: list[str]
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        return self, 0

    def parse(self) -> list[Batch]:
        return [Batch.of([], Audit(notes=set(self.lines)))]


def streams(sources: Iterable[Source], reading: Reading, storage: Storage) -> Iterator[Stream]:
    return (_read_archive(source, reading, storage) for source in sources)


def _read_archive(archive: Source, reading: Reading, storage: Storage) -> Stream:
    with opened(archive, storage) as packed:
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
                    yield from _records(group[0], next(contents), reading, storage)
                yield Notes([], (archive.size or 0) * sum(source.size or 0 for source in group) // total)


def _sources_in(
    archive: Source, members: list[Member], finder: SourceFinder
) -> tuple[list[Source], list[Member]]:
    """Both in the order in which they are stored. Of members with one name, the last counts."""
    by_steps = {tuple(filter(_is_step, member.name.split("/"))): member for member in members}
    _refuse_lake_tables(archive, by_steps)
    tables = {steps[:-1] for steps in by_steps if steps[-1:] == (TABLE_MARKER,)}
    kept = {
        steps: each
        for steps, each in by_steps.items()
        if steps[:-1] not in tables and not any(map(is_litter, steps))
    }
    top = tuple(filter(_is_step, archive.within.split("/")))
    if not top and len({steps[:1] for steps in kept}) == 1 and all(len(steps) > 1 for steps in kept):
        top = next(iter(kept))[:1]  # the one folder that holds all
    files, member_at = {}, {}
    for steps, member in kept.items():
        if steps[: len(top)] == top:
            path = "/".join((archive.name, *steps))
            if member.place is None or is_archive(path):
                kind = "a link or a special file" if member.place is None else "an archive within an archive"
                raise TermsiftError(f"{path} is {kind}; unpack {archive.name}")
            files[Entry(path, False, member.size)], member_at[path] = (
                list(steps[len(top) :] or steps[-1:]),
                member,
            )
    name = (top[:-1] if top in kept else top)[-1:] or (bare_name(archive.name),)
    sources = finder.among(files, "/".join((archive.name, *top)), name[0], archive.labels)
    order = {member.name: place for place, member in enumerate(members)}
    sources.sort(key=lambda source: order[member_at[source.path].name])
    return sources, [member_at[source.path] for source in sources]


def _is_step(name: str) -> bool:
    return name not in ("", ".", "..")


def _refuse_lake_tables(archive: Source, paths: Iterable[tuple[str, ...]]) -> None:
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
            plain = (
                unpacked(stream, source.compression)
                if source.compression
                else io.BufferedReader(cast(Any, stream))
            )
            yield from (replace(cast(Any, chunk), size=0) for chunk in read_split(plain, source, reading))
    else:
        with tempfile.NamedTemporaryFile(prefix="termsift-") as copy:
            shutil.copyfileobj(stream, copy)
            copy.flush()
            chunks = chain.from_iterable(
                streams_of(source.format, [replace(source, path=copy.name)], reading, storage)
            )
            yield from (replace(cast(Any, chunk), size=0) for chunk in chunks)
