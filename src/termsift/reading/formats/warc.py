"""WARC and WET. A document is a page that was fetched whole, or a conversion: its text, url and date."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from termsift import _kernel
from termsift.errors import TermsiftError
from termsift.reading.chunks import Stream, with_sizes
from termsift.reading.compression import unpacked
from termsift.reading.files import Source, naming_failures, open_source, skip
from termsift.reading.formats._packed import GZIP, PackedFile
from termsift.reading.formats._records import Records, is_padding
from termsift.reading.options import BLOCK_SIZE, LARGE_BLOCK_SIZE, LARGEST_RECORD, Reading
from termsift.reading.records import RecordParser
from termsift.storage.storage import Storage

CUT_OFF = "a record is shorter than its header says"


def read(stream: IO[bytes], parser: RecordParser, first: int = 1) -> Stream:
    parser, held = replace(parser, unit="record"), b""
    if stream.peek(len(GZIP)).startswith(GZIP):  # type: ignore[attr-defined]
        stream = unpacked(stream, "gzip")
    wanted = LARGE_BLOCK_SIZE
    while more := stream.read(wanted):
        block, wanted = b"".join([held, more]), LARGE_BLOCK_SIZE
        bounds, malformed = _kernel.frame_warc(block)
        end = int(bounds[-1]) if len(bounds) else 0
        if malformed or len(block) - end > BLOCK_SIZE:
            raise _damaged(parser, f"record {first + len(bounds) // 2} has no header of WARC")
        if end > len(block) and end - bounds[-2] <= LARGEST_RECORD + BLOCK_SIZE:
            wanted, end, bounds = max(wanted, end - len(block)), int(bounds[-2]), bounds[:-2]
        elif end > len(block):  # its headers tell whether it is a document, which is then too large
            block += stream.read(min(BLOCK_SIZE, end - len(block)))
            if not skip(stream, end - len(block)):
                raise _damaged(parser, CUT_OFF)
        held = block[end:]
        yield Records(parser, first, block, bounds).announced()
        first += len(bounds) // 2
    if not is_padding(held):
        raise _damaged(parser, CUT_OFF)


def _damaged(parser: RecordParser, cause: str) -> TermsiftError:
    return TermsiftError(f"{parser.source} is cut off or is not WARC ({cause}); copy it again")


def streams(sources: Iterable[Source], reading: Reading, storage: Storage) -> Iterator[Stream]:
    return (_read_file(source, reading, storage) for source in sources)


def _read_file(source: Source, reading: Reading, storage: Storage) -> Stream:
    parser = RecordParser(reading, source.name, source.labels, "record")
    is_divisible = (
        source.compression == "gzip" and (source.size or 0) > reading.block_size and not reading.limit
    )
    with naming_failures(source):
        if is_divisible and (file := storage.at(source.path).random_access(source.path)):
            done = yield from PackedFile(source, parser, file).ranges()
            file.seek(done.offset)
            yield from with_sizes(
                read(unpacked(file, "gzip"), parser, done.next_record), file.tell, done.offset
            )
        else:
            with open_source(source, storage) as (stream, position):
                yield from with_sizes(read(stream, parser), position)
