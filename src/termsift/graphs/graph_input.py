"""Turns anything that a user may pass as a graph into streams of chunks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import IO, Any

from termsift.graphs.columns import choose_columns
from termsift.graphs.detection import find_layout
from termsift.graphs.layout import Layout
from termsift.graphs.links import LinkReading, Links
from termsift.graphs.objects import is_graph_object, read_link_objects
from termsift.graphs.tables import LinkRows, rows_of_batches
from termsift.graphs.text import LinkLines, read_link_lines
from termsift.reading.corpus import paths_or_records
from termsift.reading.files import Source, expect, has_plain_lines, line_blocks, open_source
from termsift.reading.sources import SourceFinder
from termsift.reading.suffixes import suffix_of
from termsift.storage.storage import Storage

LinkChunk = LinkLines | LinkRows | Links


def parsed(chunk: LinkChunk) -> list[Links]:
    return [chunk] if isinstance(chunk, Links) else chunk.parse()


@dataclass(frozen=True)
class GraphInput:
    """Files, or links in memory."""

    reading: LinkReading
    sources: Sequence[Source] = ()
    records: Any = None
    storage: Storage = field(default_factory=Storage)

    @classmethod
    def find(cls, inputs: object, reading: LinkReading, storage: Storage) -> "GraphInput":
        paths, records = ([], inputs) if is_graph_object(inputs) else paths_or_records(inputs)
        sources = [
            replace(
                source,
                format=reading.format or ("parquet" if suffix_of(source.name) == ".parquet" else "edges"),
            )
            for source in SourceFinder("edges", storage).find(paths)
        ]
        return cls(reading, sources, records, storage)

    @property
    def needs_driver(self) -> bool:
        return self.records is not None

    def splittable(self, source: Source) -> Source | None:
        """The source with its layout, since only its first split sees its first lines."""
        if source.format == "parquet" or not has_plain_lines(source, self.reading.encoding):
            return None
        layout = self.layout_of(source)
        return replace(source, layout=layout) if layout else None

    def layout_of(self, source: Source) -> Layout | None:
        with self.storage.at(source.path).reading(source.path) as stream:
            _, head = next(line_blocks(stream, self.reading.encoding), (1, None))
        return find_layout(head, self.reading, source.name) if head else None

    def streams(self) -> Iterator[Iterator[LinkChunk]]:
        if self.records is not None:
            yield read_link_objects(self.records, self.reading)
        expect(self.sources, self.storage)
        yield from map(self._chunks, self.sources)

    def batches(self, sources: Sequence[Source] | None = None) -> Iterator[Links]:
        streams = (self if sources is None else replace(self, sources=sources, records=None)).streams()
        return chain.from_iterable(map(parsed, chain.from_iterable(streams)))

    def split_batches(self, stream: IO[bytes], source: Source, start: int) -> Iterator[Links]:
        return chain.from_iterable(map(parsed, read_link_lines(stream, source, self.reading, start)))

    def _chunks(self, source: Source) -> Iterator[LinkChunk]:
        if source.format != "parquet":
            with open_source(source, self.storage) as (stream, _):
                yield from read_link_lines(stream, source, self.reading)
            return
        from termsift.reading.row_groups import ParquetSource

        file = ParquetSource(source, self.storage)
        chosen = choose_columns(file.names, self.reading, source.name)
        names = [file.names[index] for index in chosen.used]
        for group in file.groups:
            batches = (batch.select(names) for batch in file.batches(group, list(dict.fromkeys(names))))
            yield from rows_of_batches(batches, chosen, self.reading.both_ways, source.name, group.first_row)
