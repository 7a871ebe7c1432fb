"""Edge lists and adjacency lists. The kernel takes the plain lines, and Python all the others."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import IO, Any, TypeVar

from termsift import _kernel
from termsift.arrays import Texts
from termsift.graphs.cells import LINE, cells_of, cells_or_nothing, is_comment, ragged
from termsift.graphs.declarations import mentions_direction, says_undirected
from termsift.graphs.detection import find_layout
from termsift.graphs.findings import Findings
from termsift.graphs.head import LONGEST_LINE
from termsift.graphs.layout import HASHTAG_OR_COMMENT, Layout, could_be_link
from termsift.graphs.links import LinkReading, Links, are_undirected, are_weights, link_weight
from termsift.graphs.numbered import NumberedLinks
from termsift.graphs.spellings import MISSING, has_missing
from termsift.reading.audit import RecordError, TooManyBad
from termsift.reading.files import Source, line_blocks, with_line_feeds
from termsift.reading.labels import BadRecord
from termsift.reading.options import TOO_LARGE, undecodable
from termsift.reading.ranges import Lines

REMARK_AMONG_HASHTAGS = re.compile(rb"(?m)^[ \t]*#+(?:[ \t][^\r\n]*|(?=\r|$))")

Parsed = TypeVar("Parsed")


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
        sources, targets, weights, nodes, comments, declined = self._scan(layout.source, layout.target)
        if comments:
            self._check_comments()
        found = Links.of([], False, findings=Findings(comments))
        plain = Links(
            Texts(*sources), Texts(*targets), None if layout.weight is None else weights, Texts(*nodes)
        )
        if layout.quoted or layout.decimal_comma or not are_weights(weights) or self._lacks_ids(plain):
            return [found, *self._parse(self._lines())]
        # The kernel gives two columns, and takes the same lines whichever they are.
        directions = (
            None if layout.direction is None else Texts(*self._scan(layout.direction, layout.target)[0])
        )
        others = ((line, self.block[start:end]) for line, start, end in declined.reshape(-1, 3).tolist())
        return [found, *self._as_declared(plain, directions), *(self._parse(others) if len(declined) else ())]

    def numbered(self) -> list[NumberedLinks]:
        """The same links. Where all lines are two bare ids, no id is copied as text."""
        layout, block = self.layout, self.block
        if layout.is_plain and layout.numeric:
            if runs := _kernel.scan_numbered_links(block, layout.delimiter):
                return [NumberedLinks(*runs)]
        elif layout.is_plain and (
            found := _kernel.scan_named_links(block, layout.delimiter, layout.comment or "\0")
        ):
            return [NumberedLinks(*found[0], Texts(*found[1]))]
        return list(map(NumberedLinks.of, self.parse()))

    def parse_plainly(self) -> Links:
        """Parses the lines without the kernel. The tests hold `parse` to this."""
        if self.layout.comment.encode() in self.block:
            self._check_comments()
        return Links.join(self._parse(self._lines()))

    def _scan(self, source: int, target: int) -> tuple[Any, ...]:
        layout = self.layout
        weight = layout.width if layout.weight is None else layout.weight
        comment = layout.comment or "\0"
        return _kernel.scan_links(self.block, layout.delimiter, comment, layout.width, source, target, weight)

    def _lacks_ids(self, links: Links) -> bool:
        lettered = self.layout.numeric and (b"n" in self.block or b"N" in self.block)
        return lettered and (has_missing(links.sources) or has_missing(links.targets))

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        lines = enumerate(self.block.split(b"\n"))
        return ((number, part) for number, line in lines for part in line.split(b"\r"))

    def _as_declared(self, links: Links, directions: Texts | None) -> list[Links]:
        if self.layout.bipartite:
            links = links.with_sides()
        both_ways = self.layout.undirected or (directions is not None and are_undirected(directions))
        return links.with_returns(both_ways, self.source)

    def _check_comments(self) -> None:
        """A comment far down may be a link from a hashtag, or the top of another file that was joined on."""
        layout, reading = self.layout, self.reading
        for match in re.finditer(
            rb"(?<![^\r\n])[ \t]*%s[^\r\n]*" % re.escape(layout.comment.encode()), self.block
        ):
            comment = match[0].decode(errors="replace")
            if comment.encode() != match[0]:
                continue  # the parser names its encoding
            if reading.comment is None and could_be_link(comment, layout):
                cause = HASHTAG_OR_COMMENT
            elif (
                reading.both_ways is None
                and mentions_direction(comment)
                and says_undirected(comment) is (not layout.undirected)
            ):
                cause = "the comment changes the direction of links; give --directed or --undirected"
            else:
                continue
            raise self._refusal(self.block.count(b"\n", 0, match.start()), cause)

    def _parse(self, lines: Iterable[tuple[int, bytes]]) -> list[Links]:
        layout = self.layout
        links: list[tuple[str, str, float]] = []
        nodes, directions = [], []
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
                    weight = 1 if layout.weight is None else self._weight(cells[layout.weight])
                    links.append((cells[layout.source], cells[layout.target], weight))
                    if layout.direction is not None:
                        directions.append(cells[layout.direction])
                if not cells[layout.source] or (layout.width and not cells[layout.target]):
                    raise BadRecord("a node's id is empty")
                for end in (layout.source, layout.target) if layout.numeric and layout.width else ():
                    if cells[end] in MISSING:
                        raise BadRecord(f"a node's id is missing: {cells[end]!r} stands among numbers")
            except BadRecord as error:
                raise self._refusal(number, str(error)) from None
        parsed = Links.of(links, layout.weight is not None, nodes)
        return self._as_declared(parsed, None if layout.direction is None else Texts.of(directions))

    def _weight(self, cell: str) -> float:
        if not self.layout.decimal_comma:
            return link_weight(cell)
        if "." in cell:
            raise BadRecord(
                f"the weight {cell!r} has a point, and others have a decimal comma; write all alike"
            )
        return link_weight(cell.replace(",", "."))

    def _cells(self, line: bytes) -> list[str]:
        try:
            text = line.removeprefix(codecs.BOM_UTF8).decode()
        except UnicodeDecodeError:
            raise BadRecord(undecodable(self.reading.encoding)) from None
        layout = self.layout
        if is_comment(text, layout.comment):
            return []
        if layout.width and len(text) > LONGEST_LINE:  # millions of cells would take gigabytes
            first = cells_or_nothing(text[:LONGEST_LINE], layout.delimiter, layout.quoted)
            if any(first[layout.width :]):
                raise BadRecord(ragged(len(first), layout.width).replace("has", "has at least", 1))
        cells = cells_of(text, layout.delimiter, layout.quoted)
        return cells if any(cells) else []

    def _refusal(self, line: int, cause: str) -> TooManyBad:
        return TooManyBad(RecordError(self.source, self.after_byte, self.first_line + line, cause), None)


@dataclass(frozen=True)
class LinkRange:
    """The lines of a large file that start within some bytes. A worker reads them by itself."""

    start: int
    end: int
    lines: Lines
    model: LinkLines

    def numbered(self) -> list[NumberedLinks]:
        return self._read(LinkLines.numbered)

    def parse(self) -> list[Links]:
        return self._read(LinkLines.parse)

    def _read(self, parse: Callable[[LinkLines], list[Parsed]]) -> list[Parsed]:
        model = self.model
        first, block, is_too_large = self.lines.within(self.start, self.end)
        chunk = replace(model, first_line=1, block=_plain(block, model.layout, model.reading))
        try:
            parsed = parse(chunk)
            if is_too_large:
                raise chunk._refusal(block.count(b"\n"), TOO_LARGE)
        except TooManyBad as error:
            number = self.lines.lines_before(first) + error.problem.number
            raise TooManyBad(error.problem._replace(number=number), None) from None
        return parsed


def read_link_lines(
    stream: IO[bytes], source: Source, reading: LinkReading, start: int = 0
) -> Iterator[LinkLines | Links]:
    """`stream` holds the whole source, or the lines of a split, whose source then has its layout."""
    blocks = _blocks(stream, source, reading, start)
    layout: Layout | None = source.layout
    if layout is None:
        head = b""
        for _, block in blocks:
            head += block
            if layout := find_layout(head, reading, source.name):
                break
        blocks = chain([(1, head)], blocks)
    if layout is None:
        return
    if start == 0:
        yield Links.numbered(range(1, layout.numbered_nodes + 1), layout.findings)
    # A split has the lines that start after its first byte.
    above = sum(offset > start or start == 0 for offset in layout.preamble)
    for line, block in blocks:
        if skipped := [match.end() for match in islice(LINE.finditer(block), above) if match[0]]:
            above -= len(skipped)
            line, block = line + block.count(b"\n", 0, skipped[-1]), block[skipped[-1] :]
        yield LinkLines(reading, layout, source.name, start, line, _plain(block, layout, reading))


def _blocks(
    stream: IO[bytes], source: Source, reading: LinkReading, start: int
) -> Iterator[tuple[int, bytes]]:
    for line, block in line_blocks(stream, reading.encoding):
        if block is None:
            raise TooManyBad(RecordError(source.name, start, line, TOO_LARGE), None)
        yield line, with_line_feeds(block) if line == 1 else block


def _plain(block: bytes, layout: Layout, reading: LinkReading) -> bytes:
    """The same lines in the form that the kernel reads."""
    if layout.header and layout.header in block:
        block = re.sub(rb"(?<![^\r\n])(\xef\xbb\xbf)?%s(?![^\r\n])" % re.escape(layout.header), b"", block)
    if not layout.comment and reading.comment is None and re.search(rb"#\s", block):
        block = REMARK_AMONG_HASHTAGS.sub(b"", block)
    if layout.punctuated:
        block = block.translate(bytes.maketrans(b":,;[]", b"     "))
    if layout.attributes:
        if layout.weight is not None:
            key = re.escape(repr(reading.fields[2] or "weight").encode())
            block = re.sub(rb"\{[^\r\n]*?%s: (?:np\.\w+\()?([^,})\r\n]*)[^\r\n]*" % key, rb"\1", block)
        elif not reading.drops_weights:
            # The first lines had no weights. A dict that has one stays, and its line is refused.
            return re.sub(rb"\{(?![^\r\n]*'weight':)[^\r\n]*", b"1", block)
        block = re.sub(rb"\{[^\r\n]*", b"1", block)  # NetworkX's weight for a link without one
    return block
