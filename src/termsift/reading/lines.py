"""Formats with a document to a line: plain lines, and fastText's, whose labels start with __label__."""

import codecs
import re
from dataclasses import dataclass
from typing import IO

from termsift.reading.batch import Batch
from termsift.reading.chunks import LineChunk, Stream, read_line_chunks
from termsift.reading.options import decoded
from termsift.reading.paths import Record
from termsift.reading.records import RecordParser

LABEL = re.compile(r"(?<!\S)__label__(\S+)")


@dataclass(frozen=True)
class PlainLines(LineChunk):
    def parse(self) -> list[Batch]:
        return [self.parser.parse(enumerate(self.block.split(b"\n"), self.first_line), self._decode)]

    def _decode(self, line: bytes) -> Record | None:
        text = decoded(line.removeprefix(codecs.BOM_UTF8).strip(), "utf-8", self.parser.reading.encoding)
        return self._record(text) if text else None

    def _record(self, line: str) -> Record:
        return {"text": line}


@dataclass(frozen=True)
class FastTextLines(PlainLines):
    def _record(self, line: str) -> Record:
        pieces = LABEL.split(line)
        return {"text": " ".join(pieces[::2]).strip(), "label": pieces[1::2] or None}


def read_plain_lines(stream: IO[bytes], parser: RecordParser) -> Stream:
    return read_line_chunks(PlainLines, stream, parser)


def read_fasttext(stream: IO[bytes], parser: RecordParser) -> Stream:
    return read_line_chunks(FastTextLines, stream, parser)
