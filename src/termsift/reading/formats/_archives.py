"""Lists tar and zip files, and reads their members in the order in which they are stored."""

import io
import lzma
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

from termsift.errors import TermsiftError, cause_of
from termsift.reading.files import Source, blocks_of, joined, open_source, skip
from termsift.reading.options import BLOCK_SIZE
from termsift.storage.storage import Storage

TAR_BLOCK = 512
PASSWORD_FLAG, UTF8_FLAG = 1, 1 << 11
EAST_ASIAN = re.compile(r"gb|big5|shift_jis|euc|cp9(32|49|50)")
PAX_FIELD = re.compile(rb"(?:^|\n)\d+ (path|size|GNU\.sparse\.\w+)=([^\n]*)")


class Member(NamedTuple):
    name: str
    size: int
    place: Any  # where its content is; None for a link, or anything else that has none of its own


class Tar:
    """It has no index, so it is read twice. `tarfile` takes longer for a header than all else does for a text."""

    def __init__(self, source: Source, storage: Storage) -> None:
        self._source, self._storage = source, storage

    def members(self) -> list[Member]:
        with open_source(self._source, self._storage) as (stream, _):
            try:
                return list(_tar_members(stream))
            except ValueError as error:
                raise _damaged(self._source, "tar", error) from None

    def contents(self, members: Sequence[Member]) -> Iterator[IO[bytes]]:
        with open_source(self._source, self._storage) as (stream, _):
            at = 0
            for member in members:
                skip(stream, member.place - at)
                at = member.place + member.size
                if member.size <= BLOCK_SIZE:
                    yield io.BytesIO(stream.read(member.size))
                else:
                    yield joined(blocks := blocks_of(stream, member.size))
                    for _ in blocks:
                        pass


def _tar_members(stream: IO[bytes]) -> Iterator[Member]:
    """Of ustar, with the long names of GNU and of pax. Archives that were joined are read on past the first."""
    at, is_ended = 0, False
    extended: dict[bytes, bytes] = {}
    while len(header := stream.read(TAR_BLOCK)) == TAR_BLOCK:
        at += TAR_BLOCK
        if is_ended := not (header[0] or any(header)):
            continue
        kind, digits = header[156:157], header[124:136]
        size = int.from_bytes(digits[1:]) if digits[0] == 0x80 else int(digits.rstrip(b"\0 ") or b"0", 8)
        size = int(extended.get(b"size", size))
        if size < 0 or not header[148:156].strip(b"\0 ").isdigit():
            raise ValueError("a header is damaged")
        stored = -(-size // TAR_BLOCK) * TAR_BLOCK
        if kind in b"xL" and size <= BLOCK_SIZE:
            content = stream.read(stored)[:size]
            extended.update(
                PAX_FIELD.findall(content) if kind == b"x" else [(b"path", content.rstrip(b"\0"))]
            )
        else:
            skip(stream, stored)
            name = extended.pop(b"path", None) or _ustar_name(header)
            if kind not in b"5gKV" and not name.endswith(b"/"):
                is_plain = kind in b"07\0" and extended.keys() <= {b"size"}
                yield Member(name.decode(errors="surrogateescape"), size, at if is_plain else None)
            extended = {}
        at += stored
    if not is_ended:
        raise ValueError("its end is missing")


def _ustar_name(header: bytes) -> bytes:
    name = header[:100].partition(b"\0")[0]
    has_prefix = header[345] and header[257:263] == b"ustar\0"
    return header[345:500].partition(b"\0")[0] + b"/" + name if has_prefix else name


class Zip:
    def __init__(self, archive: zipfile.ZipFile, encoding: str) -> None:
        self._archive, self._encoding = archive, encoding

    def members(self) -> list[Member]:
        files = (each for each in self._archive.infolist() if not each.filename.endswith(("/", "\\")))
        return [
            Member(
                _zip_name(each, self._encoding),
                each.file_size,
                None if stat.S_ISLNK(each.external_attr >> 16) else each,
            )
            for each in files
        ]

    def contents(self, members: Sequence[Member]) -> Iterator[IO[bytes]]:
        for member in members:
            with self._archive.open(member.place) as stream:
                yield stream


def _zip_name(member: zipfile.ZipInfo, encoding: str) -> str:
    """macOS and Linux write UTF-8 without saying so, and Windows in East Asia writes the encoding of its texts."""
    if not (member.flag_bits & UTF8_FLAG or member.filename.isascii()):
        for each in ("utf-8", encoding) if EAST_ASIAN.match(encoding) else ("utf-8",):
            with suppress(UnicodeError):
                return member.filename.encode("cp437").decode(each).replace("\\", "/")
    return member.filename.replace("\\", "/")


@contextmanager
def opened(source: Source, storage: Storage, encoding: str) -> Iterator[Tar | Zip]:
    if not source.name.lower().endswith(".zip"):
        yield Tar(source, storage)
        return
    try:
        whole = storage.at(source.path).seeking(source.path)
        with whole.open([(0, whole.size)]) as file, zipfile.ZipFile(file) as archive:
            if any(each.flag_bits & PASSWORD_FLAG for each in archive.infolist()):
                raise TermsiftError(f"{source.name} needs a password; unpack it")
            yield Zip(archive, encoding)
    except NotImplementedError as error:
        raise TermsiftError(f"{source.name}: {cause_of(error)}; unpack it") from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, UnicodeError, EOFError, OSError) as error:
        raise _damaged(source, "zip", error) from None


def _damaged(source: Source, kind: str, error: Exception) -> TermsiftError:
    return TermsiftError(
        f"{source.name} is cut off or is not a {kind} file ({cause_of(error)}); copy it again"
    )
