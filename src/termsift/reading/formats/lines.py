"""Plain lines, a document each."""

import codecs
from dataclasses import dataclass
from typing import IO

from termsift.errors import TermsiftError
from termsift.reading.batch import Batch
from termsift.reading.chunks import LineChunk, Stream, read_line_chunks
from termsift.reading.options import decoded
from termsift.reading.paths import Record
from termsift.reading.records import RecordParser

BY_LINES = True


@dataclass(frozen=True)
class PlainLines(LineChunk):
    def parse(self) -> list[Batch]:
        return [self.parser.parse(enumerate(self.block.split(b"\n"), self.first_line), self._decode)]

    def _decode(self, line: bytes) -> Record | None:
        text = decoded(line.removeprefix(codecs.BOM_UTF8).strip(), "utf-8", self.parser.reading.encoding)
        return self._record(text) if text else None

    def _record(self, line: str) -> Record:
        return {"text": line}


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    if not (parser.labels or parser.reading.every_record):
        raise TermsiftError(
            f"{parser.source}: plain lines have no labels; write NAME=PATH, or give --label-from file"
        )
    return read_line_chunks(PlainLines, stream, parser)
