"""Finds the delimiter, header, columns and direction of a list of links from its first lines."""

import re
from dataclasses import dataclass, field, replace

from termsift.errors import TermsiftError
from termsift.graphs.cells import (
    BLANKS,
    DELIMITERS,
    HASHTAG,
    NUMBER,
    best_delimiter,
    cells_or_nothing,
    ragged,
)
from termsift.graphs.columns import choose_columns, numbered_names
from termsift.graphs.declarations import Declaration, read_declaration
from termsift.graphs.findings import Findings
from termsift.graphs.head import Head, Line
from termsift.graphs.headers import could_be_header, has_header, is_usual_header
from termsift.graphs.links import LinkReading
from termsift.graphs.other_formats import refuse_other_formats, refuse_other_tables

NETWORKX_LINE = re.compile(r"[^{]*[^{]([ \t,;|])\{('.*)?\}\s*")
DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(\d\d?|\d{4,})")  # 1,500 might be a thousand and a half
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
    quoted: bool = (
        False  # between tabs or spaces a quote is part of an id, unless the first lines show otherwise
    )
    punctuated: bool = False  # numbers with any of :,;[] between them, as in `1: 2, 3`
    attributes: bool = False  # each line ends in a dict, as NetworkX writes them
    decimal_comma: bool = False
    numeric: bool = False  # the first ids are all numbers
    undirected: bool = False
    bipartite: bool = False
    numbered_nodes: int = 0  # nodes 1 to this exist, with links or without
    findings: Findings = field(default_factory=Findings)


def find_layout(block: bytes, reading: LinkReading, name: str) -> Layout | None:
    """`block` is whole lines in UTF-8. Gives None if none of them is more than a comment."""
    head = Head.of(block, reading)
    if not head.rows:
        _refuse_hashtags(head, reading, name)
        return None
    declared = read_declaration(head.comments, name)
    refuse_other_formats([row.text for row in head.rows], name)
    if reading.format != "edges" and not declared.format:
        lines = (line.text for line in head.lines[head.rows[0].number - 1 :])
        refuse_other_tables([line for line in lines if not line.startswith("%")], head.complete, name)

    if declared.format == "matrix":
        layout, titles = _matrix_market(head, reading, declared, name), 1
    elif reading.format == "adjacency":
        titles = int(bool(reading.header))
        layout = _adjacency([row.text for row in head.rows[titles:]], reading, name)
    else:
        layout = _edges(head, reading, declared, name)
        titles = int(bool(layout.header))

    undirected = declared.undirected if reading.both_ways is None else reading.both_ways
    if undirected is None:
        raise TermsiftError(
            f"{name}: its comments leave in doubt whether links have a direction; give --directed or --undirected"
        )
    preamble = head.above(titles)
    for line in preamble:
        if reading.comment is None and could_be_link(line.text, layout) and line is not head.rows[0]:
            raise TermsiftError(f"{name}, line {line.number}: {HASHTAG_OR_COMMENT}")
    return replace(
        layout,
        comment=head.comment,
        preamble=tuple(line.start for line in preamble),
        undirected=undirected,
        bipartite=declared.bipartite,
        findings=replace(layout.findings, comments=len(head.comments) + titles),
    )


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


def _refuse_hashtags(head: Head, reading: LinkReading, name: str) -> None:
    tagged = [line for line in head.lines if HASHTAG.match(line.text)] if reading.comment is None else []
    for line in tagged:
        delimiter = best_delimiter([line.text])
        if could_be_link(line.text, Layout(delimiter, max(2, len(cells_or_nothing(line.text, delimiter))))):
            raise TermsiftError(f"{name}, line {line.number}: {HASHTAG_OR_COMMENT}")


def _edges(head: Head, reading: LinkReading, declared: Declaration, name: str) -> Layout:
    texts = [row.text for row in head.rows]
    if all(map(NETWORKX_LINE.fullmatch, texts)):
        return _networkx(texts, reading, name)
    quoted = any(re.match(r'"[^"]*"[ \t]+"[^"]*"', text) for text in texts[:2])
    delimiter = reading.delimiter or best_delimiter(texts, quoted)
    first, *rest = rows = [cells_or_nothing(text, delimiter, quoted) for text in texts]
    place = f"{name}, line {head.rows[0].number}"
    if reading.header is not False and not is_usual_header(first) and any(map(is_usual_header, rest[:5])):
        raise TermsiftError(
            f"{place} looks like a title above the header; start it with #, or give --no-header"
        )
    if len(first) < 2:
        raise TermsiftError(f"{place}: {ragged(len(first), 2)}")

    names = None if reading.header is False else _names_in_comment(head.comments, delimiter, len(first))
    header = reading.header
    if header is None and (names or declared.format):
        header = is_usual_header(first)
    elif header is None:
        by_name = any(field and not field.isdecimal() for field in reading.fields)
        header = by_name or has_header(first, rest, head.complete)
    if header is None:
        raise TermsiftError(
            f"{place}: {texts[0]!r:.60} could be a header or a link; give --header or --no-header"
        )
    names = first if header else names
    chosen = choose_columns(names or numbered_names(len(first)), reading, name, declared.weight)
    explained = names or declared.format or any(reading.fields) or reading.weight_field is not None
    if not (explained or _extras_are_no_nodes(rows)):
        raise TermsiftError(
            f"{place}: the line has {len(first)} fields; give --weight-field 3 if the third is a weight, "
            "--weight-field none if only the first two are nodes, or --format adjacency if all are"
        )
    links = [row for row in rows[header:] if len(row) >= len(first) and not (header and row == first)]
    ids = {row[end] for row in links for end in (chosen.source, chosen.target)}
    weights = [] if chosen.weight is None else [row[chosen.weight] for row in links]
    if twins := sorted(each for each in ids if re.fullmatch(r"\d+\.0", each) and each[:-2] in ids):
        raise TermsiftError(
            f"{name} has both the ids {twins[0][:-2]} and {twins[0]}; write ids as whole numbers, or as words"
        )
    return Layout(
        delimiter,
        len(first),
        chosen.source,
        chosen.target,
        chosen.weight,
        chosen.direction,
        header=texts[0].encode() if header else b"",
        quoted=quoted,
        decimal_comma=any(map(DECIMAL_COMMA.fullmatch, weights)),
        numeric=all(map(NUMBER.fullmatch, ids)),
        findings=chosen.findings,
    )


def _names_in_comment(comments: list[str], delimiter: str, width: int) -> list[str] | None:
    """SNAP and NumPy write the header as a comment."""
    for comment in reversed(comments):
        for parting in (delimiter, BLANKS, ","):
            names = cells_or_nothing(comment.lstrip("#% "), parting)
            if len(names) == width and could_be_header(names):
                return names
    return None


def _networkx(texts: list[str], reading: LinkReading, name: str) -> Layout:
    """The lines are read as if each dict were its weight."""
    delimiter = reading.delimiter or texts[0].partition("{")[0][-1]
    wanted = reading.fields[2] or "weight"
    weighted = not reading.drops_weights and any(f"{wanted!r}:" in text for text in texts)
    if any(reading.fields[:2]) or (reading.fields[2] and not weighted):
        raise TermsiftError(
            f"{name} is an edge list of NetworkX; give no field but --weight-field, with a key of its dicts"
        )
    findings = Findings(weighted=name) if weighted else Findings(unweighted=name)
    return Layout(delimiter, 3, weight=2 if weighted else None, attributes=True, findings=findings)


def _matrix_market(head: Head, reading: LinkReading, declared: Declaration, name: str) -> Layout:
    sizes: Line = head.rows[0]
    if not (shape := re.fullmatch(r"\s*(\d{1,10})\s+\1\s+\d+\s*", sizes.text)):
        raise TermsiftError(
            f"{name}, line {sizes.number}: a graph's Matrix Market file has as many rows as columns, "
            f"and then the number of entries; not {sizes.text!r:.60}"
        )
    width = 2 if declared.weight is None else 3
    chosen = choose_columns(numbered_names(width), reading, name, declared.weight)
    return Layout(
        BLANKS,
        width,
        chosen.source,
        chosen.target,
        chosen.weight,
        numeric=True,
        numbered_nodes=int(shape[1]),
        findings=chosen.findings,
    )


def _adjacency(lines: list[str], reading: LinkReading, name: str) -> Layout:
    numeric = all(re.fullmatch(r"[\d\s:,;\[\]]+", line) for line in lines)
    if any(map(NETWORKX_LINE.fullmatch, lines)):
        raise TermsiftError(f"{name} is an edge list of NetworkX; leave out --format adjacency")
    if reading.delimiter:
        return Layout(reading.delimiter, numeric=numeric)
    if numeric:
        return Layout(BLANKS, punctuated=True, numeric=True)
    if any("\t" in line for line in lines):
        # A tab after the node, and spaces between its targets, is a common form.
        delimiter = "\t" if any(" " in line.partition("\t")[0].strip() for line in lines) else BLANKS
    else:
        delimiter = max(
            DELIMITERS, key=lambda each: sum(len(cells_or_nothing(line, each)) > 1 for line in lines)
        )
    rows = [cells_or_nothing(line, delimiter) for line in lines]
    in_one_field = max(map(len, rows)) == 2 and any("," in cell for row in rows for cell in row[1:])
    arrows = all(row[1:2] in (["->"], ["--"], ["=>"], [":"]) for row in rows)
    if in_one_field or arrows or all(": " in f"{row[0]} " for row in rows if row):
        raise TermsiftError(
            f"{name}: a node and its targets must all be parted alike; if they are, name the --delimiter"
        )
    return Layout(delimiter)


def _extras_are_no_nodes(rows: list[list[str]]) -> bool:
    """Whether the columns after the second are plainly numbers of another kind than the ids."""
    extras = [cell for row in rows for cell in row[2:]]
    whole_ids = any(cell.isdecimal() for row in rows for cell in row[:2])
    if len(rows[0]) == 2:
        return True
    return all(map(NUMBER.fullmatch, extras)) and not (whole_ids and all(map(str.isdecimal, extras)))
