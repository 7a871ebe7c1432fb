"""JSON Lines. The kernel takes the plain lines, and the record parser all the others."""

import codecs
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import IO, Any

from termsift import _kernel
from termsift.arrays import Array, Texts
from termsift.reading.audit import Survey
from termsift.reading.batch import Batch
from termsift.reading.chunks import LineChunk, ScannedChunk, Stream, read_line_chunks
from termsift.reading.columns import Column
from termsift.reading.labels import BadRecord, Labels, labels_of
from termsift.reading.options import TOO_LARGE, undecodable
from termsift.reading.paths import Record
from termsift.reading.records import RecordParser
from termsift.reading.rows import read_rows

BY_LINES = True
# Whole numbers stay text, however long. Raw tabs and carriage returns in a string have only one meaning.
DECODER = json.JSONDecoder(parse_int=str, strict=False)


@lru_cache(maxsize=1 << 14)
def written_labels(written: str) -> Labels:
    """Of a value as JSON has it."""
    return labels_of(DECODER.decode(written)) if written else None


def scanned(chunk: ScannedChunk, scan: Callable[[bytes, Sequence[str], int], Any]) -> tuple[Batch, Array]:
    """Runs one of the kernel's scanners of JSON objects."""
    parser, texts = chunk.parser, len(chunk.parser.reading.fields)
    if "[" in "".join(parser.paths):
        raise BadRecord("the kernel chooses no items")
    fields, keys, found, declined = scan(chunk.block, parser.paths, texts)
    columns = {
        path: Column(codes, Texts(*values), written_labels, '"')
        for path, (codes, values) in zip(parser.paths[texts:], keys, strict=True)
    }
    missing = [
        path
        for bit, path in enumerate(parser.paths)
        if not found >> bit & 1 and path in parser.required_paths
    ]
    first_rows = chunk.parse_plainly(10).audit.surveys.get(parser.source) if missing else None
    survey = Survey(missing, first_rows.present if first_rows else [])
    return parser.by_columns([Texts(*field) for field in fields], columns, survey), declined


@dataclass(frozen=True)
class JsonLines(LineChunk):
    HOLDS_RETURNS = True

    def scan(self) -> tuple[Batch, Array]:
        return scanned(self, _kernel.scan_json_lines)

    def decode(self, piece: bytes) -> Record | None:
        # Files that were joined with `cat` have byte-order marks in the middle too.
        line = piece.removeprefix(codecs.BOM_UTF8).strip()
        if not line:
            return None
        try:
            record = DECODER.decode(line.decode())
        except UnicodeDecodeError:
            raise BadRecord(undecodable(self.parser.reading.encoding)) from None
        except json.JSONDecodeError as error:
            raise BadRecord(
                f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.pos + 1}); "
                "each line must be one whole JSON object, unless --format or --record says otherwise"
            ) from None
        if not isinstance(record, dict):
            raise BadRecord("the line is not a JSON object; for one array of records, give --format json")
        return record


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    chunks = read_line_chunks(JsonLines, stream, parser)
    if not parser.reading.record:
        return chunks
    groups = (chunk.records() if isinstance(chunk, JsonLines) else [BadRecord(TOO_LARGE)] for chunk in chunks)
    return read_rows(chain.from_iterable(groups), replace(parser, unit="item"))
