"""JSON: one array of records, read an item at a time; objects that hold records; or else JSON Lines."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from termsift.errors import TermsiftError
from termsift.reading.batch import BLOCK_SIZE
from termsift.reading.chunks import Stream
from termsift.reading.formats import jsonl
from termsift.reading.labels import BadRecord
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE, undecodable
from termsift.reading.records import RecordParser
from termsift.reading.rows import read_rows

PEEK = 4096
SPACE = re.compile(r"[\s\ufeff]*")
UNDECODED = "\udcff"  # what the error handler termsift.mark leaves


def opens_array(head: bytes, encoding: str) -> bool:
    return head.decode(encoding, "ignore").lstrip("\ufeff \t\r\n").startswith("[")


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    reading = parser.reading
    if not (reading.record or opens_array(stream.peek(PEEK)[:PEEK], reading.encoding)):  # type: ignore[attr-defined]
        return jsonl.read(stream, parser)
    parser = replace(parser, unit="item")
    text = _Text(io.TextIOWrapper(stream, parser.reading.encoding, "termsift.mark"), parser)
    return read_rows(text.items() if text.next_character() == "[" else text.values(), parser)


class _Text:
    def __init__(self, file: IO[str], parser: RecordParser) -> None:
        self._file, self._parser = file, parser
        self._text, self._at, self._number = "", 0, 0

    def items(self) -> Iterator[object]:
        """Of one array."""
        self._at += 1
        while self.next_character() != "]":
            if self._number:
                if self.next_character() != ",":
                    raise self._broken("expecting ',' or ']' after it")
                self._at += 1
            yield self._value()
        self._at += 1
        if self.next_character():
            raise TermsiftError(
                f"{self._parser.source}: more follows the JSON array; a file holds one array, or one object to a line"
            )

    def values(self) -> Iterator[object]:
        """One after another, each over any number of lines."""
        while self.next_character():
            yield self._value()

    def next_character(self) -> str:
        while True:
            self._at = SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _value(self) -> object:
        self._number += 1
        self.next_character()
        while True:
            try:
                value, end = jsonl.DECODER.raw_decode(self._text, self._at)
                break
            except (json.JSONDecodeError, RecursionError) as error:
                if not self._read_more():
                    raise self._broken(getattr(error, "msg", "nested too deeply")) from None
        start, self._at = self._at, end
        if self._text.find(UNDECODED, start, end) >= 0:
            return BadRecord(undecodable(self._parser.reading.encoding))
        return value if isinstance(value, dict) else BadRecord("the item is not a JSON object")

    def _read_more(self) -> bool:
        rest = self._text[self._at :]
        if len(rest) > LARGEST_RECORD:
            raise TermsiftError(f"{self._parser.problem(self._number, TOO_LARGE)}, or mend its JSON")
        more = self._file.read(max(BLOCK_SIZE, len(rest)))
        self._text, self._at = rest + more, 0
        return bool(more)

    def _broken(self, cause: str) -> TermsiftError:
        problem = self._parser.problem(
            max(self._number, 1), f"not valid JSON ({cause}); the file may be cut off"
        )
        return TermsiftError(str(problem))
