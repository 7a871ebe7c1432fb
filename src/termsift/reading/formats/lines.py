"""Plain lines, a document each."""

import codecs
from dataclasses import dataclass
from typing import IO, ClassVar

from termsift import _kernel
from termsift.arrays import Array, Texts
from termsift.errors import TermsiftError
from termsift.reading.batch import Batch
from termsift.reading.chunks import LineChunk, Stream, read_line_chunks
from termsift.reading.columns import Column
from termsift.reading.labels import BadRecord, Labels
from termsift.reading.options import decoded
from termsift.reading.paths import Record
from termsift.reading.records import RecordParser

BY_LINES = True


@dataclass(frozen=True)
class PlainLines(LineChunk):
    MARKER: ClassVar[str] = ""  # what a label starts with

    def scan(self) -> tuple[Batch, Array]:
        [texts], [(codes, labels)], _, declined = _kernel.scan_text_lines(self.block, self.MARKER)
        keys = {"label": Column(codes, Texts(*labels), _labels_in)}
        wanted = set(self.parser.required_paths) - {"text", *(keys if self.MARKER else ())}
        if wanted or self.parser.reading.fields != ("text",) or set(self.parser.key_paths) - keys.keys():
            raise BadRecord("the parser names the field that lines lack")
        return self.parser.by_columns([Texts(*texts)], keys), declined

    def decode(self, piece: bytes) -> Record | None:
        text = decoded(piece.removeprefix(codecs.BOM_UTF8).strip(), "utf-8", self.parser.reading.encoding)
        return self._record(text) if text else None

    def _record(self, line: str) -> Record:
        return {"text": line}


def _labels_in(written: str) -> Labels:
    if (labels := written.split()) != (written.split(" ") if written else []):
        raise BadRecord("the kernel knows only plain spaces")
    return tuple(sorted(set(labels))) or None


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    if not (parser.labels or parser.reading.every_record):
        raise TermsiftError(
            f"{parser.source}: plain lines have no labels; write NAME=PATH, or give --label-from file"
        )
    return read_line_chunks(PlainLines, stream, parser)
