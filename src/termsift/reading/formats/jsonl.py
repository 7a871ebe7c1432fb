"""JSON Lines. The kernel takes the plain lines, and the record parser all the others."""

import codecs
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from typing import IO

from termsift import _kernel
from termsift.arrays import Texts
from termsift.reading.audit import Audit, Survey
from termsift.reading.batch import Batch
from termsift.reading.chunks import LineChunk, Stream, read_line_chunks
from termsift.reading.labels import BadRecord, Labels
from termsift.reading.options import TOO_LARGE, undecodable
from termsift.reading.paths import Record
from termsift.reading.records import RecordParser
from termsift.reading.rows import read_rows

BY_LINES = True
# Whole numbers stay text, however long. Raw tabs and carriage returns in a string have only one meaning.
DECODER = json.JSONDecoder(parse_int=str, strict=False)


@lru_cache(maxsize=1 << 16)
def written_classes(parser: RecordParser, written: bytes) -> Labels:
    """`written` has the JSON of each path that is not a text, a line each."""
    paths = parser.paths[len(parser.reading.fields) :]
    lines = zip(paths, written.decode().split("\n"), strict=False)
    return parser.classes({path: DECODER.decode(line) for path, line in lines if line})


@dataclass(frozen=True)
class JsonLines(LineChunk):
    HOLDS_RETURNS = True

    def parse(self) -> list[Batch]:
        parser = self.parser
        if any("[" in path for path in parser.paths):  # the kernel chooses no items
            return [self.parse_plainly()]
        fields, written, codes, found, declined = _kernel.scan_lines(
            self.block, parser.paths, len(parser.reading.fields)
        )
        if len(declined) and parser.reading.every_record:
            return [self.parse_plainly()]
        try:
            labels = [written_classes(parser, each) for each in written]
        except BadRecord:
            return [self.parse_plainly()]
        audit = Audit()
        if len(codes):
            missing = [
                path
                for bit, path in enumerate(parser.paths)
                if not found >> bit & 1 and path in parser.required_paths
            ]
            audit.survey(parser.source, Survey(missing, self._some_fields() if missing else []))
        batches = [parser.audited(Batch([Texts(*field) for field in fields], labels, codes, audit))]
        if len(declined):
            places = declined.reshape(-1, 3).tolist()
            lines = ((self.first_line + line, self.block[start:end]) for line, start, end in places)
            batches.append(parser.parse(lines, self._decode))
        return batches

    def parse_plainly(self, most: int | None = None) -> Batch:
        """Parses the lines without the kernel."""
        lines: Iterable[bytes] = islice(io.BytesIO(self.block), most)
        return self.parser.parse(enumerate(lines, self.first_line), self._decode)

    def records(self) -> Iterator[object]:
        for line in io.BytesIO(self.block):
            try:
                if (record := self._decode(line)) is not None:
                    yield record
            except (BadRecord, RecursionError) as error:
                yield BadRecord(error)

    def _some_fields(self) -> list[str]:
        survey = self.parse_plainly(10).audit.surveys.get(self.parser.source)
        return survey.present if survey else []

    def _decode(self, line: bytes) -> Record | None:
        # Files that were joined with `cat` have byte-order marks in the middle too.
        line = line.removeprefix(codecs.BOM_UTF8).strip()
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
