"""Turns anything that a user may pass as a graph into streams of chunks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import IO, Any, Protocol, cast

from termsift.errors import TermsiftError, needing_extra
from termsift.graphs.columns import choose_columns
from termsift.graphs.detection import find_layout
from termsift.graphs.layout import Layout
from termsift.graphs.links import LinkReading, Links
from termsift.graphs.numbered import NumberedLinks
from termsift.graphs.objects import is_graph_object, read_link_objects
from termsift.graphs.tables import rows_of_batches
from termsift.graphs.text import LinkLines, LinkRange, read_link_lines
from termsift.reading.corpus import paths_or_records
from termsift.reading.files import Source, expect, has_plain_lines, line_blocks, open_source
from termsift.reading.formats import streams_of
from termsift.reading.options import BLOCK_SIZE, Reading
from termsift.reading.ranges import Lines, ranges_of
from termsift.reading.sources import SourceFinder
from termsift.reading.suffixes import suffix_of
from termsift.storage.storage import Storage

FORMAT_OF_SUFFIX = {".parquet": "parquet", ".warc": "warc", ".wat": "warc"}
# As Common Crawl names the folder or the file of a graph's nodes, beside that of its edges.
VERTICES = re.compile(r"(?<![^\W_])vertices(/[^/]*|\.[\w.]+)$")


class ParsedLater(Protocol):
    def parse(self) -> list[Links]: ...


LinkChunk = ParsedLater | Links


def parsed(chunk: LinkChunk) -> list[Links]:
    return [chunk] if isinstance(chunk, Links) else chunk.parse()


def as_numbers(chunk: LinkChunk) -> list[NumberedLinks]:
    if isinstance(chunk, LinkLines | LinkRange):
        return chunk.numbered()
    return list(map(NumberedLinks.of, parsed(chunk)))


@dataclass(frozen=True)
class GraphInput:
    """Files, or links in memory."""

    reading: LinkReading
    sources: Sequence[Source] = ()
    records: Any = None
    storage: Storage = field(default_factory=Storage)
    vertices: Sequence[Source] = ()  # the lists of nodes that lay among the input

    @classmethod
    def find(cls, inputs: object, reading: LinkReading, storage: Storage) -> "GraphInput":
        paths, records = ([], inputs) if is_graph_object(inputs) else paths_or_records(inputs)
        found = SourceFinder("edges", storage).find(paths)
        vertices = [each for each in found if _lists_vertices(each, found)]
        sources = [replace(each, format=_format_of(each, reading)) for each in found if each not in vertices]
        if reading.by and {each.format for each in sources} != {"warc"}:
            raise TermsiftError("--by is for a crawl; give files of WARC or WAT, or --format warc")
        return cls(reading, sources, records, storage, vertices)

    @property
    def needs_driver(self) -> bool:
        return self.records is not None

    def node_for(self, listed: str) -> str:
        """In a crawl, a URL or a host that the user lists is spelled as the links' are."""
        if not self._is_crawl:
            return listed
        with needing_extra("web", "reading a crawl"):
            from termsift.graphs.crawls import listed_node
        return listed_node(listed, self.reading.by == "host")

    @cached_property
    def _is_crawl(self) -> bool:
        return {each.format for each in self.sources} == {"warc"}

    def splittable(self, source: Source) -> Source | None:
        """The source with its layout, since only its first split sees its first lines."""
        if not self.has_lines(source):
            return None
        layout = self.layout_of(source)
        return replace(source, layout=layout) if layout else None

    def has_lines(self, source: Source) -> bool:
        """Whether they can be read from any place in it."""
        return source.format not in ("parquet", "warc") and has_plain_lines(source, self.reading.encoding)

    def layout_of(self, source: Source) -> Layout | None:
        with self.storage.at(source.path).reading(source.path) as stream:
            _, head = next(line_blocks(stream, self.reading.encoding), (1, None))
        return find_layout(head, self.reading, source.name) if head else None

    def streams(self) -> Iterator[Iterator[LinkChunk]]:
        if self.records is not None:
            yield read_link_objects(self.records, self.reading)
        expect(self.sources, self.storage)
        readers = {"parquet": self._rows, "warc": self._pages}
        yield from (readers.get(source.format, self._lines)(source) for source in self.sources)

    def batches(self, sources: Sequence[Source] | None = None) -> Iterator[Links]:
        streams = (self if sources is None else replace(self, sources=sources, records=None)).streams()
        return chain.from_iterable(map(parsed, chain.from_iterable(streams)))

    def split_batches(self, stream: IO[bytes], source: Source, start: int) -> Iterator[Links]:
        return chain.from_iterable(map(parsed, read_link_lines(stream, source, self.reading, start)))

    def _lines(self, source: Source) -> Iterator[LinkChunk]:
        is_divisible = (
            self.reading.encoding == "utf-8" and not source.compression and (source.size or 0) > BLOCK_SIZE
        )
        with open_source(source, self.storage) as (stream, position):
            for chunk in read_link_lines(stream, source, self.reading):
                yield chunk
                is_past_head = is_divisible and isinstance(chunk, LinkLines) and chunk.block.strip()
                if is_past_head and (file := self.storage.at(source.path).random_access(source.path)):
                    lines, ranges = Lines(source, file), ranges_of(position(), file.size(), BLOCK_SIZE)
                    yield from (LinkRange(start, end, lines, cast(LinkLines, chunk)) for start, end in ranges)
                    return

    def _pages(self, source: Source) -> Iterator[LinkChunk]:
        with needing_extra("web", "reading a crawl"):
            from termsift.graphs.crawls import CrawledPages
        reading = Reading(encoding=self.reading.encoding, text_field=("text", "url"), as_sent=True)
        for stream in streams_of("warc", [replace(source, labels=("page",))], reading, self.storage):
            yield from (CrawledPages(chunk, self.reading, source.name) for chunk in stream)

    def _rows(self, source: Source) -> Iterator[LinkChunk]:
        from termsift.reading.row_groups import ParquetSource

        file = ParquetSource(source, self.storage)
        chosen = choose_columns(file.names, self.reading, source.name)
        names = [file.names[index] for index in chosen.used]
        for group in file.groups:
            batches = (batch.select(names) for batch in file.batches(group, list(dict.fromkeys(names))))
            yield from rows_of_batches(batches, chosen, self.reading.both_ways, source.name, group.first_row)


def _lists_vertices(source: Source, beside: Sequence[Source]) -> bool:
    if not (found := VERTICES.search(source.name)):
        return False
    edges = source.name[: found.start()] + "edges" + found[1][0]
    return any(each.name.startswith(edges) for each in beside)


def _format_of(source: Source, reading: LinkReading) -> str:
    if suffix_of(source.name) == ".wet" and not reading.format:
        raise TermsiftError(
            f"{source.name} has the text of pages without their links; give the crawl's WARC or WAT"
        )
    return reading.format or FORMAT_OF_SUFFIX.get(suffix_of(source.name), "edges")
