"""The first lines of a file of links, sorted into comments and rows."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from termsift.graphs.cells import HASHTAG, LINE, best_delimiter, cells_or_nothing, is_comment
from termsift.graphs.declarations import KONECT, MATRIX_MARKET
from termsift.graphs.headers import could_be_header
from termsift.graphs.links import LinkReading

SAMPLE_LINES = 1000
LONGEST_LINE = 1 << 20  # the rest of a longer one is not looked at
# Above the first row, a percent sign starts a comment unless it may start an id, as in %C3%85land.
OPENING = re.compile(r'%(?![0-9A-Fa-f]{2})|"?sep=."?$')


class Line(NamedTuple):
    number: int  # from 1
    start: int  # in bytes
    text: str


@dataclass(frozen=True)
class Head:
    block: bytes
    lines: list[Line]
    rows: list[Line]  # neither blank nor comments
    comment: str  # what starts one; empty if nothing does
    complete: bool  # the lines are all that was given

    @classmethod
    def of(cls, block: bytes, reading: LinkReading) -> "Head":
        lines: list[Line] = []
        filled = 0
        for number, match in enumerate(LINE.finditer(block), 1):
            if not match[0] or filled == SAMPLE_LINES:
                break
            text = match[1][:LONGEST_LINE].decode(errors="replace").removeprefix("\ufeff")
            lines.append(Line(number, match.start(), text))
            filled += bool(text.strip(" \t,;")) and not text.startswith(("# ", "% "))
        texts = [line for line in lines if line.text.strip(' \t,;"')]
        comment = _comment_of([line.text for line in texts], reading)
        opening = list(takewhile(lambda line: _is_opening(line.text, comment, reading), texts))
        rows = [line for line in texts[len(opening) :] if not is_remark(line.text, comment, reading)]
        return cls(block, lines, rows, comment, filled < SAMPLE_LINES)

    def above(self, row: int) -> list[Line]:
        """All lines before that one of the rows."""
        return self.lines[: self.rows[row].number - 1] if row < len(self.rows) else self.lines

    def recurs(self, cell: str, delimiter: str) -> bool:
        """Whether a cell of the first row is also one on a line unlike it, even beyond the sample."""
        others = self.block.replace(self.rows[0].text.encode(), b"")[self.rows[0].start :]
        edge = f'[\\n\\r"{re.escape(delimiter)}]'
        return bool(cell and re.search(f"{edge}{re.escape(cell)}{edge}".encode(), others))

    @property
    def comments(self) -> list[str]:
        """Those above the first row."""
        return [line.text.strip() for line in self.above(0) if line.text.strip(" \t,;")]


def is_remark(line: str, comment: str, reading: LinkReading) -> bool:
    """Among hashtags, a # that starts no tag still starts a comment."""
    if not comment and reading.comment is None:
        return is_comment(line, "#") and not HASHTAG.match(line)
    return is_comment(line, comment)


def _is_opening(line: str, comment: str, reading: LinkReading) -> bool:
    return (
        bool(OPENING.match(line)) or is_remark(line, comment, reading) or _is_commented_header(line, reading)
    )


def _is_commented_header(line: str, reading: LinkReading) -> bool:
    return reading.comment is None and line[0] == "#" and could_be_header(re.split(r"[\s,;|]+", line[1:]))


def _comment_of(lines: list[str], reading: LinkReading) -> str:
    if reading.comment is not None:
        return reading.comment
    if lines and (KONECT.fullmatch(lines[0]) or MATRIX_MARKET.match(lines[0])):
        return "%"
    if not any("#" in line for line in lines):
        return "#"
    if not (candidates := [line for line in lines if not _is_opening(line, "", reading)]):
        return "#"
    plain = [line for line in candidates if not HASHTAG.match(line)]
    delimiter = reading.delimiter or best_delimiter(plain or candidates)
    targets = (cell for line in candidates for cell in cells_or_nothing(line, delimiter)[1:2])
    # Where links lead to hashtags, they also start from them.
    return "" if any(map(HASHTAG.match, targets)) else "#"
