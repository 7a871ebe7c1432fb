"""Files that are a document each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from termsift.errors import TermsiftError
from termsift.reading.audit import Audit, Problem
from termsift.reading.batch import BLOCK_SIZE, Batch
from termsift.reading.chunks import Chunk
from termsift.reading.files import Source, open_source
from termsift.reading.labels import BadRecord
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE, Reading, undecodable

MOST_FILES = 256


@dataclass(frozen=True)
class Documents:
    sources: list[Source]
    reading: Reading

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
        documents = []
        for source in self.sources:
            try:
                documents.append(
                    (
                        reading.labelling.classes(source.labels, []),
                        [self._text(source), *others, *[source.name] * len(reading.carried)],
                    )
                )
            except BadRecord as error:
                audit.report(Problem(source.name, 0, 0, str(error)))
        return [Batch.of(documents, audit)]

    def _text(self, source: Source) -> str:
        with open_source(source) as (stream, _):
            content = stream.read(BLOCK_SIZE)
            if len(content) == BLOCK_SIZE:
                content += stream.read(LARGEST_RECORD + 1 - BLOCK_SIZE)
        if len(content) > LARGEST_RECORD:
            raise BadRecord(TOO_LARGE)
        try:
            return content.decode(self.reading.encoding)
        except UnicodeError:
            raise BadRecord(undecodable(self.reading.encoding)) from None


def group_documents(sources: Iterable[Source], reading: Reading) -> Iterator[Documents]:
    group: list[Source] = []
    size = 0
    for source in sources:
        group.append(source)
        size += source.size or 0
        if size >= BLOCK_SIZE or len(group) >= MOST_FILES:
            yield Documents(group, reading)
            group, size = [], 0
    if group:
        yield Documents(group, reading)
