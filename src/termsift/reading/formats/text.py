"""Files that are a document each."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from termsift.errors import TermsiftError
from termsift.reading.audit import Audit, RecordError
from termsift.reading.batch import BLOCK_SIZE, Batch
from termsift.reading.chunks import Chunk, Stream
from termsift.reading.files import Source, open_source
from termsift.reading.fingerprints import Opening
from termsift.reading.labels import BadRecord, Labels
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE, Reading, decoded
from termsift.reading.records import add_fingerprint
from termsift.storage.storage import Storage

MOST_FILES = 256
START_OF_RECORDS = re.compile(
    rb"""(?:\xef\xbb\xbf)?(?:(?P<jsonl>\{\s?"[^\n]*\}\s*?\n\{\s?")|(?P<json>\[\s*\{\s*")
    |(?P<fasttext>__label__)|(?P<warc>WARC/\d)|(?P<parquet>PAR1\x15))""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Documents:
    sources: list[Source]
    reading: Reading
    storage: Storage

    @property
    def size(self) -> int:
        return sum(source.size or 0 for source in self.sources)

    def head(self, records: int) -> tuple[Chunk, int]:
        return replace(self, sources=self.sources[:records]), min(records, len(self.sources))

    def parse(self) -> list[Batch]:
        audit, reading = Audit(), self.reading
        if reading.where:
            raise TermsiftError(
                f"{self.sources[0].name} is a document without fields, so --where cannot judge it"
            )
        # A whole file counts as the first text field, and its name as any id.
        others = [""] * (len(reading.text_field) - 1)
        documents: list[tuple[Labels, list[str]]] = []
        gaps, openings = [], set()
        for source in self.sources:
            try:
                labels, text = reading.labelling.classes(source.labels), self._text(source)
            except BadRecord as error:
                audit.report(RecordError(source.name, 0, 0, str(error)))
                gaps.append(len(documents))
                continue
            documents.append((labels, [text, *others, *[source.name] * len(reading.carried)]))
            if reading.fingerprinted:
                # A corpus may hold the same short text under many names, so the name counts too.
                known_by = ascii((os.path.basename(source.name), source.labels, text)).encode()
                openings.add((source.name, Opening.of([known_by], is_document=True)))
        batch = Batch.of(documents, audit, gaps)
        if reading.fingerprinted:
            add_fingerprint(batch, reading, openings)
        return [batch]

    def _text(self, source: Source) -> str:
        with open_source(source, self.storage) as (stream, _):
            content = stream.read(BLOCK_SIZE)
            if len(content) == BLOCK_SIZE:
                content += stream.read(LARGEST_RECORD + 1 - BLOCK_SIZE)
        if self.reading.format is None and (start := START_OF_RECORDS.match(content)):
            raise TermsiftError(
                f"{source.name} seems to hold records, and its suffix does not say so; "
                f"give --format {start.lastgroup}, or --format text if it is one document"
            )
        if len(content) > LARGEST_RECORD:
            raise BadRecord(TOO_LARGE)
        return decoded(content, self.reading.encoding, self.reading.encoding)


def streams(sources: Iterable[Source], reading: Reading, storage: Storage) -> Iterator[Stream]:
    group: list[Source] = []
    size = 0
    for source in sources:
        group.append(source)
        size += source.size or 0
        if size >= BLOCK_SIZE or len(group) >= MOST_FILES:
            yield iter([Documents(group, reading, storage)])
            group, size = [], 0
    if group:
        yield iter([Documents(group, reading, storage)])
