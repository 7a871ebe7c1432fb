"""JSON Lines. The kernel takes the plain lines, and the record parser all the others."""

import codecs
import io
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import IO

from termsift import _kernel
from termsift.arrays import Texts
from termsift.errors import TermsiftError
from termsift.reading.audit import Audit, Survey
from termsift.reading.batch import Batch, Chunk, Refused, Stream
from termsift.reading.files import line_blocks
from termsift.reading.labels import BadRecord, Labels, labels_of
from termsift.reading.options import TOO_LARGE, undecodable
from termsift.reading.records import Record, RecordParser

# Whole numbers stay text, however long. Raw tabs and carriage returns in a string have only one meaning.
DECODER = json.JSONDecoder(parse_int=str, strict=False)


@lru_cache(maxsize=1 << 16)
def written_labels(written: bytes) -> Labels:
    return labels_of(DECODER.decode(written.decode())) if written else None


@dataclass(frozen=True)
class JsonLines:
    parser: RecordParser
    first_line: int
    block: bytes
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        lines = io.BytesIO(self.block)
        taken = sum(1 for _ in islice(filter(bytes.strip, lines), records))
        return replace(self, block=self.block[: lines.tell()]), taken

    def parse(self) -> list[Batch]:
        parser = self.parser
        fields, written, codes, found, declined = _kernel.scan_lines(
            self.block, parser.paths, len(parser.reading.text_field)
        )
        try:
            labels = [parser.labels or written_labels(label) for label in written]
        except BadRecord:
            return [self.parse_plainly()]
        audit = Audit()
        if len(codes):
            missing = [path for bit, path in enumerate(parser.paths) if not found >> bit & 1]
            audit.survey(parser.source, Survey(missing, self._some_fields() if missing else []))
        batches = [Batch([Texts(*field) for field in fields], labels, codes, audit)]
        if len(declined):
            places = declined.reshape(-1, 3).tolist()
            lines = ((self.first_line + line, self.block[start:end]) for line, start, end in places)
            batches.append(parser.parse(lines, self._decode))
        return batches

    def parse_plainly(self, most: int | None = None) -> Batch:
        """Parses the lines without the kernel."""
        lines: Iterable[bytes] = islice(io.BytesIO(self.block), most)
        return self.parser.parse(enumerate(lines, self.first_line), self._decode)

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
                "each line must be one whole JSON object"
            ) from None
        if not isinstance(record, dict):
            raise BadRecord('the line is not a JSON object; each line must be one, as in {"text": ...}')
        return record


def read_json_lines(stream: IO[bytes], parser: RecordParser) -> Stream:
    for line, block in line_blocks(stream, parser.reading.encoding):
        if block is None:
            yield Refused(parser.problem(line, TOO_LARGE))
        elif (
            line == 1
            and not parser.after_byte
            and block[:100].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"[")
        ):
            raise TermsiftError(f"{parser.source} is a JSON array; turn it into lines, as with jq -c '.[]'")
        else:
            yield JsonLines(parser, line, block)
