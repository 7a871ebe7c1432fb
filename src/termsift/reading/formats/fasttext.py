"""fastText's lines, whose labels start with __label__."""

import re
import string
from typing import IO

from termsift.reading.chunks import Stream, read_line_chunks
from termsift.reading.formats.lines import PlainLines
from termsift.reading.paths import Record
from termsift.reading.records import RecordParser

BY_LINES = True
LABEL = re.compile(r"(?<!\S)__label__(\S+)")


class FastTextLines(PlainLines):
    MARKER = "__label__"

    def _record(self, line: str) -> Record:
        pieces = LABEL.split(line)
        return {"text": " ".join(pieces[::2]).strip(string.whitespace), "label": pieces[1::2] or None}


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    return read_line_chunks(FastTextLines, stream, parser)
