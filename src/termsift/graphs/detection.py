"""Tells from its first lines what kind of file of links this is, and how it is laid out."""

import re
from dataclasses import replace

from termsift.errors import TermsiftError
from termsift.graphs.cells import (
    BLANKS,
    DELIMITERS,
    HASHTAG,
    best_delimiter,
    cells_or_nothing,
)
from termsift.graphs.columns import choose_columns, numbered_names
from termsift.graphs.declarations import Declaration, read_declaration
from termsift.graphs.edge_lists import edge_list_layout
from termsift.graphs.findings import Findings
from termsift.graphs.head import Head
from termsift.graphs.layout import HASHTAG_OR_COMMENT, Layout, could_be_link
from termsift.graphs.links import LinkReading
from termsift.graphs.other_formats import refuse_other_formats, refuse_other_tables

NETWORKX_LINE = re.compile(r"[^{]*[^{]([ \t,;|])\{('.*)?\}\s*")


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
    elif all(NETWORKX_LINE.fullmatch(row.text) for row in head.rows):
        layout, titles = _networkx([row.text for row in head.rows], reading, name), 0
    else:
        layout = edge_list_layout(head, reading, declared, name)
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


def _refuse_hashtags(head: Head, reading: LinkReading, name: str) -> None:
    tagged = [line for line in head.lines if HASHTAG.match(line.text)] if reading.comment is None else []
    for line in tagged:
        delimiter = best_delimiter([line.text])
        if could_be_link(line.text, Layout(delimiter, max(2, len(cells_or_nothing(line.text, delimiter))))):
            raise TermsiftError(f"{name}, line {line.number}: {HASHTAG_OR_COMMENT}")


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
    sizes = head.rows[0]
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
