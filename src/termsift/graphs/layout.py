"""How a file of links is laid out, which is all that a task needs to read any part of it."""

from dataclasses import dataclass, field

from termsift.graphs.cells import (
    HASHTAG,
    NUMBER,
    cells_or_nothing,
)
from termsift.graphs.findings import Findings
from termsift.graphs.headers import could_be_header

HASHTAG_OR_COMMENT = (
    "the line starts with # but has the form of a link; give --comment '' if it is one, or else --comment '#'"
)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int = 0  # 0 for an adjacency list
    source: int = 0
    target: int = 1
    weight: int | None = None
    direction: int | None = None
    comment: str = "#"
    preamble: tuple[int, ...] = ()  # the byte at which each line above the first link starts
    header: bytes = b""  # its line, which files that were joined repeat
    # Between tabs or spaces a quote is part of an id, unless the first lines show otherwise.
    quoted: bool = False
    punctuated: bool = False  # numbers with any of :,;[] between them, as in `1: 2, 3`
    attributes: bool = False  # each line ends in a dict, as NetworkX writes them
    decimal_comma: bool = False
    numeric: bool = False  # the first ids are all numbers
    undirected: bool = False
    bipartite: bool = False
    numbered_nodes: int = 0  # nodes 1 to this exist, with links or without
    findings: Findings = field(default_factory=Findings)

    @property
    def is_plain(self) -> bool:
        """Whether a line is a source and then its target, and one link."""
        has_two_ids = (self.width, self.source, self.target) == (2, 0, 1) and not self.quoted
        return has_two_ids and not (self.undirected or self.bipartite)


def could_be_link(comment: str, layout: Layout) -> bool:
    """Whether a line that starts with # may be a link from a hashtag."""
    if not HASHTAG.match(comment):
        return False
    cells = cells_or_nothing(comment.strip()[1:], layout.delimiter, layout.quoted)
    if not cells or could_be_header(cells) or (layout.width and len(cells) != layout.width):
        return False
    if layout.weight is not None and not NUMBER.fullmatch(cells[layout.weight]):
        return False
    # Among numbers, `#1 2` is a link that was struck out and `#two words` is a remark.
    return not layout.numeric or (
        not NUMBER.fullmatch(cells[0]) and len(cells) > 1 and bool(NUMBER.fullmatch(cells[1]))
    )
