"""Files that are a document each."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, takewhile
from typing import IO

import numpy as np

from termsift import _kernel
from termsift.arrays import Texts
from termsift.errors import TermsiftError, flag
from termsift.reading.audit import Audit, RecordError
from termsift.reading.batch import Batch, numbered_labels
from termsift.reading.chunks import Chunk, Stream
from termsift.reading.files import Source, open_source
from termsift.reading.fingerprints import Fingerprint, Opening
from termsift.reading.grouping import group_sources
from termsift.reading.labels import BadRecord
from termsift.reading.options import (
    BLOCK_SIZE,
    ID,
    LARGE_BLOCK_SIZE,
    LARGEST_RECORD,
    TOO_LARGE,
    Reading,
    decoded,
)
from termsift.storage.storage import Storage

MOST_FILES = 2048
START_OF_RECORDS = re.compile(
    rb"""(?:\xef\xbb\xbf)?(?:(?P<jsonl>\{\s?"[^\n]*\}\s*?\n\{\s?")|(?P<json>\[\s*\{\s*")
    |(?P<fasttext>__label__)|(?P<warc>WARC/\d)|(?P<parquet>PAR1\x15))""",
    re.VERBOSE,
)
FIRST_BYTES_OF_RECORDS = list(b"\xef{[_WP")


@dataclass(frozen=True)
class Documents:
    """`load` gives the files' contents."""

    sources: list[Source]
    reading: Reading
    load: Callable[[list[Source]], Texts]
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        return replace(self, sources=self.sources[:records]), min(records, len(self.sources))

    def parse(self) -> list[Batch]:
        audit, reading, sources = Audit(), self.reading, self.sources
        if needing := [name for name in ("where", "group", "within") if getattr(reading, name)]:
            raise TermsiftError(
                f"{sources[0].name} is a document without fields, so {flag(needing[0])} cannot judge it"
            )
        texts, causes = self._texts(self.load(sources))
        labels, codes = numbered_labels([source.labels for source in sources])
        for code, given in enumerate(labels):
            try:
                labels[code] = reading.own_labelling.classes(given)
            except BadRecord as error:
                causes |= dict.fromkeys(np.flatnonzero(codes == code).tolist(), str(error))
        is_good = np.ones(len(sources), bool)
        for row, cause in sorted(causes.items()):
            audit.report(RecordError(sources[row].name, 0, 0, cause))
            is_good[row] = False
        # A whole file counts as the first text field, and its name as any id.
        others = [Texts.of([""] * len(sources)) for _ in reading.text_field[1:]]
        names = [Texts.of(source.name for source in sources) for _ in reading.carried]
        keys = {ID: Texts.of(source.name for source in sources)} if ID in reading.keys else {}
        batch = Batch([texts, *others, *names], labels, codes, audit, keys=keys).only(is_good)
        if reading.fingerprinted:
            audit.fingerprint = Fingerprint(set(compress(map(_opening, sources, texts.strings()), is_good)))
        return [batch]

    def _texts(self, contents: Texts) -> tuple[Texts, dict[int, str]]:
        """With what is wrong with each bad one."""
        encoding, sizes = self.reading.encoding, np.diff(contents.offsets)
        if self.reading.format is None:
            filled = np.flatnonzero(sizes)
            first_bytes = contents.data[contents.offsets[filled]]
            for row in filled[np.isin(first_bytes, FIRST_BYTES_OF_RECORDS)].tolist():
                _refuse_records(self.sources[row], contents.bytes_at(row))
        is_plain = _kernel.are_clean(contents) & (sizes <= LARGEST_RECORD) & (encoding == "utf-8")
        others, texts, causes = np.flatnonzero(~is_plain), [], {}
        for row in others.tolist():
            try:
                if sizes[row] > LARGEST_RECORD:
                    raise BadRecord(TOO_LARGE)
                texts.append(decoded(contents.bytes_at(row), encoding, encoding))
            except BadRecord as error:
                texts.append("")
                causes[row] = str(error)
        return contents.replaced(others, Texts.of(texts)), causes


def _refuse_records(source: Source, content: bytes) -> None:
    if start := START_OF_RECORDS.match(content):
        raise TermsiftError(
            f"{source.name} seems to hold records, and its suffix does not say so; "
            f"give --format {start.lastgroup}, or --format text if it is one document"
        )


def _opening(source: Source, text: str) -> tuple[str, Opening]:
    """A corpus may hold the same short text under many names, so the name counts too."""
    known_by = ascii((os.path.basename(source.name), source.labels, text)).encode()
    return source.name, Opening.of([known_by], is_document=True)


def content_of(stream: IO[bytes]) -> bytes:
    """At most a byte past the limit."""
    content = stream.read(BLOCK_SIZE)
    return content + stream.read(LARGEST_RECORD + 1 - BLOCK_SIZE) if len(content) == BLOCK_SIZE else content


def in_groups(sources: Iterable[Source]) -> Iterator[list[Source]]:
    return group_sources(sources, LARGE_BLOCK_SIZE, MOST_FILES)


def streams(sources: Iterable[Source], reading: Reading, storage: Storage) -> Iterator[Stream]:
    for group in in_groups(sources):
        yield iter(
            [Documents(group, reading, partial(_contents, storage), sum(each.size or 0 for each in group))]
        )


def _contents(storage: Storage, sources: list[Source]) -> Texts:
    def is_plain(source: Source) -> bool:
        return source.size is not None and source.size <= LARGEST_RECORD and not source.compression

    plain = list(takewhile(is_plain, sources))
    together = storage.at(sources[0].path).read_all(
        [each.path for each in plain], [each.size or 0 for each in plain]
    )
    others = []
    for source in sources[together.size :]:
        with open_source(source, storage) as (stream, _):
            others.append(content_of(stream))
    return Texts.join([together, Texts.of_bytes(others)]) if others else together
