"""Edge lists and adjacency lists. The kernel takes the plain lines, and Python all the others."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import IO

from termsift import _kernel
from termsift.arrays import Texts
from termsift.graphs.layout import Layout, cells_of, find_layout, is_comment, ragged
from termsift.graphs.links import LinkReading, Links, are_weights, weight_of
from termsift.reading.audit import Problem, TooManyBad
from termsift.reading.files import Source, line_blocks
from termsift.reading.labels import BadRecord
from termsift.reading.options import TOO_LARGE, undecodable


@dataclass(frozen=True)
class LinkLines:
    reading: LinkReading
    layout: Layout
    source: str
    after_byte: int
    first_line: int
    block: bytes

    def parse(self) -> list[Links]:
        layout = self.layout
        weighted = layout.weight is not None
        columns = (
            layout.width,
            layout.source,
            layout.target,
            layout.width if layout.weight is None else layout.weight,
        )
        sources, targets, weights, nodes, comments, declined = _kernel.scan_links(
            self.block, layout.delimiter, self.reading.comment or "\0", *columns
        )
        if layout.quoted or not are_weights(weights):
            return [replace(self.parse_plainly(), comments=comments)]
        plain = Links(
            Texts(*sources), Texts(*targets), weights if weighted else None, Texts(*nodes), comments
        )
        places = declined.reshape(-1, 3).tolist()
        return (
            [plain, self._parse((line, self.block[start:end]) for line, start, end in places)]
            if places
            else [plain]
        )

    def parse_plainly(self) -> Links:
        """Parses the lines without the kernel."""
        lines = enumerate(self.block.split(b"\n"))
        return self._parse((number, part) for number, line in lines for part in line.split(b"\r"))

    def _parse(self, lines: Iterable[tuple[int, bytes]]) -> Links:
        layout = self.layout
        links: list[tuple[str, str, float]] = []
        nodes = []
        for number, line in lines:
            try:
                if not (cells := self._cells(line)):
                    continue
                if layout.width == 0:
                    nodes.append(cells[0])
                    links += [(cells[0], target, 1) for target in cells[1:] if target]
                elif len(cells) < layout.width or any(cells[layout.width :]):
                    raise BadRecord(ragged(len(cells), layout.width))
                else:
                    weight = 1 if layout.weight is None else weight_of(cells[layout.weight])
                    links.append((cells[layout.source], cells[layout.target], weight))
                if not cells[layout.source] or (layout.width and not cells[layout.target]):
                    raise BadRecord("a node's id is empty")
            except BadRecord as error:
                raise TooManyBad(
                    Problem(self.source, self.after_byte, self.first_line + number, str(error)), None
                ) from None
        return Links.of(links, layout.weight is not None, nodes)

    def _cells(self, line: bytes) -> list[str]:
        try:
            text = line.removeprefix(codecs.BOM_UTF8).decode()
        except UnicodeDecodeError:
            raise BadRecord(undecodable(self.reading.encoding)) from None
        cells = (
            []
            if is_comment(text, self.reading.comment)
            else cells_of(text, self.layout.delimiter, self.layout.quoted)
        )
        return cells if any(cells) else []


def read_link_lines(
    stream: IO[bytes], source: Source, reading: LinkReading, start: int = 0
) -> Iterator[LinkLines | Links]:
    """`stream` holds the whole source, or the lines of a split, whose source then has its layout."""
    layout = source.layout if start else None
    for line, block in line_blocks(stream, reading.encoding):
        if block is None:
            raise TooManyBad(Problem(source.name, start, line, TOO_LARGE), None)
        if layout is None:
            if (found := find_layout(block, reading, source.name)) is None:
                continue
            layout = source.layout or found
            line, block = line + block.count(b"\n", 0, found.preamble), block[found.preamble :]
            if found.header:
                yield replace(Links.of([], False), comments=1)
        if layout.header and layout.header in block:
            block = re.sub(rb"(?m)^(\xef\xbb\xbf)?%s\r?$" % re.escape(layout.header), b"", block)
        if layout.punctuated:
            block = block.translate(bytes.maketrans(b":,;[]", b"     "))
        yield LinkLines(reading, layout, source.name, start, line, block)


def small_table(content: str, delimiter: str, comment: str) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows of a list of nodes, which has one or two columns."""
    for number, line in enumerate(re.split(r"\r\n|\r|\n", content.removeprefix("\ufeff")), 1):
        if not is_comment(line, comment):
            cells = line.split(None, 1) if delimiter == " " else cells_of(line, delimiter)
            if any(cells):
                yield number, [cell.strip() for cell in cells]
