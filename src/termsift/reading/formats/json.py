"""JSON: one array of records, read an item at a time; objects that hold records; or else JSON Lines."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import IO

from termsift import _kernel
from termsift.arrays import Array
from termsift.errors import TermsiftError
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk, ScannedChunk, Stream
from termsift.reading.files import utf8_readers
from termsift.reading.formats import jsonl
from termsift.reading.labels import BadRecord
from termsift.reading.options import BLOCK_SIZE, LARGE_BLOCK_SIZE, LARGEST_RECORD, TOO_LARGE, undecodable
from termsift.reading.paths import Record
from termsift.reading.records import RecordParser
from termsift.reading.rows import read_rows

PEEK = 4096
SPACE = re.compile(r"[\s\ufeff]*")
EMPTY_ARRAY = re.compile(rb"\s*\]")
NO_OBJECT = "the item is not a JSON object"
UNDECODED = "\udcff"  # what the error handler termsift.mark leaves


def opens_array(head: bytes, encoding: str) -> bool:
    return head.decode(encoding, "ignore").lstrip("\ufeff \t\r\n").startswith("[")


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    reading = parser.reading
    is_array = opens_array(stream.peek(PEEK)[:PEEK], reading.encoding)  # type: ignore[attr-defined]
    if not (is_array or reading.record):
        return jsonl.read(stream, parser)
    parser = replace(parser, unit="item")
    if not is_array:
        return read_rows(
            _Text(io.TextIOWrapper(stream, reading.encoding, "termsift.mark"), parser).values(), parser
        )
    chunks = _read_array(stream, parser)
    return (
        read_rows(chain.from_iterable(chunk.records() for chunk in chunks), parser)
        if reading.record
        else chunks
    )


@dataclass(frozen=True)
class Items(ScannedChunk):
    """Items of an array, each with the comma or bracket after it."""

    def head(self, records: int) -> tuple[Chunk, int]:
        ends = _kernel.item_ends(self.block)[:records]
        return replace(self, block=self.block[: ends[-1] + 1]), len(ends)

    def scan(self) -> tuple[Batch, Array]:
        return jsonl.scanned(self, _kernel.scan_json_items)

    def pieces(self) -> Iterator[bytes]:
        return (
            self.block[start + 1 : end]
            for start, end in pairwise([-1, *_kernel.item_ends(self.block).tolist()])
        )

    def decode(self, piece: bytes) -> Record:
        if len(piece) > LARGEST_RECORD:
            raise BadRecord(TOO_LARGE)
        try:
            item = jsonl.DECODER.decode(piece.decode())
        except UnicodeDecodeError:
            raise BadRecord(undecodable(self.parser.reading.encoding)) from None
        except json.JSONDecodeError as error:
            # Past a broken item, nobody can tell where the next one starts.
            raise _broken(self.parser, self.first + list(self.pieces()).index(piece), error.msg) from None
        if not isinstance(item, dict):
            raise BadRecord(NO_OBJECT)
        return item


def _read_array(stream: IO[bytes], parser: RecordParser) -> Iterator[Items]:
    read_more, _ = utf8_readers(stream, parser.reading.encoding)
    number, held = 1, read_more(LARGE_BLOCK_SIZE).partition(b"[")[2]
    while True:
        if len(ends := _kernel.item_ends(held)):
            chunk, held = Items(parser, number, held[: ends[-1] + 1]), held[ends[-1] + 1 :]
            if number > 1 or not EMPTY_ARRAY.match(chunk.block):
                parser.opens_with(map(bytes.strip, chunk.pieces()))
                yield chunk
            number += len(ends)
            if chunk.block.endswith(b"]"):
                break
            if chunk.block.endswith(b"}"):
                raise _broken(parser, number - 1, "expecting ',' or ']' after it")
        if len(held) > LARGEST_RECORD:
            raise TermsiftError(f"{parser.problem(number, TOO_LARGE)}, or mend its JSON")
        if not (more := read_more(max(LARGE_BLOCK_SIZE, len(held)))):
            raise _broken(parser, number, "the array is never closed")
        held = b"".join([held, more])
    if any(map(bytes.strip, chain([held], iter(lambda: read_more(BLOCK_SIZE), b"")))):
        raise TermsiftError(
            f"{parser.source}: more follows the JSON array; a file holds one array, or one object to a line"
        )


def _broken(parser: RecordParser, number: int, cause: str) -> TermsiftError:
    return TermsiftError(
        str(parser.problem(max(number, 1), f"not valid JSON ({cause}); the file may be cut off"))
    )


class _Text:
    """Whole objects, for --record to look into."""

    def __init__(self, file: IO[str], parser: RecordParser) -> None:
        self._file, self._parser = file, parser
        self._text, self._at, self._number = "", 0, 0

    def values(self) -> Iterator[object]:
        """One after another, each over any number of lines."""
        while self._next_character():
            yield self._value()

    def _next_character(self) -> str:
        while True:
            self._at = SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _value(self) -> object:
        self._number += 1
        while True:
            try:
                value, end = jsonl.DECODER.raw_decode(self._text, self._at)
                break
            except (json.JSONDecodeError, RecursionError) as error:
                if not self._read_more():
                    raise _broken(
                        self._parser, self._number, getattr(error, "msg", "nested too deeply")
                    ) from None
        start, self._at = self._at, end
        if self._text.find(UNDECODED, start, end) >= 0:
            return BadRecord(undecodable(self._parser.reading.encoding))
        return value if isinstance(value, dict) else BadRecord(NO_OBJECT)

    def _read_more(self) -> bool:
        rest = self._text[self._at :]
        if len(rest) > LARGEST_RECORD:
            raise TermsiftError(f"{self._parser.problem(self._number, TOO_LARGE)}, or mend its JSON")
        more = self._file.read(max(BLOCK_SIZE, len(rest)))
        self._text, self._at = rest + more, 0
        return bool(more)
