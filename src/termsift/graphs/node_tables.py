"""Finds the ids, and the names or weights beside them, in a file or a table of nodes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from termsift.errors import TermsiftError, cause_of, listing
from termsift.graphs.cells import BLANKS, NUMBER, cells_of, cells_or_nothing
from termsift.graphs.columns import ROW_NUMBER_NAME, WEIGHT_NAME
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.head import OPENING, is_remark
from termsift.graphs.other_formats import refuse_other_formats
from termsift.reading.files import Source, open_source
from termsift.reading.frames import is_spark_frame
from termsift.reading.labels import BadRecord
from termsift.reading.options import undecodable
from termsift.reading.suffixes import suffix_of
from termsift.storage.storage import Storage
from termsift.storage.uris import public

# Earlier ones win, so that of id and team_id the first is the node's.
ID_NAMES = (
    re.compile(r"#?(id|nodes?|vertex|vertices|(node|vertex)[ _.-]?id)", re.IGNORECASE),
    re.compile(r"(?i:[^\W\d]+[ _.:-]id|(user|page|paper)id)|[^\W\d]*[a-z]I[dD]"),
)
DISPLAY_NAME = re.compile(r"((display|full|user|screen|node)[ _.-]?)?(name|label|title)", re.IGNORECASE)
TOPIC_NAME = re.compile(
    r"(topics?|categor(y|ies)|class|label|group|cluster|subject)([ _.-]?(id|name))?", re.IGNORECASE
)
WHOLE_LINE = "\n"  # as a delimiter


@dataclass(frozen=True)
class NodeTable:
    name: str
    header: list[str] | None
    rows: list[tuple[str, Sequence[Any]]]  # each with its place
    lines: Sequence[str] = ()  # the rows as they were written

    def columns(self, weighted: bool) -> tuple[int, int | None]:
        """The column of ids, and that of their weights or else their names."""
        if self.header is None:
            return 0, 1
        header = self.header
        places = [index for index, name in enumerate(header) if not ROW_NUMBER_NAME.fullmatch(name)]
        named = [index for usual in ID_NAMES for index in places if usual.fullmatch(header[index])]
        usual = WEIGHT_NAME if weighted else DISPLAY_NAME
        beside = [index for index in places if usual.fullmatch(header[index])]
        ids = [*named, *(index for index in range(len(header)) if index not in beside), 0][0]
        others = [index for index in places if index != ids]
        if weighted and not beside:
            others = [index for index in others if not DISPLAY_NAME.fullmatch(header[index])]
            if len(others) > 1:
                raise TermsiftError(
                    f"{self.name}: call the column of weights weight; there are: {listing(header)}"
                )
        return ids, next((index for index in (*beside, *others) if index != ids), None)

    def columns_of_topics(self) -> tuple[int, int, int | None]:
        """Those of the topics, of their nodes, and of any weights."""
        if self.header is None:
            return 0, 1, 2
        free = {index: name for index, name in enumerate(self.header) if not ROW_NUMBER_NAME.fullmatch(name)}

        def claim(*usual: re.Pattern[str]) -> int | None:
            found = [index for each in usual for index, name in free.items() if each.fullmatch(name)]
            found.sort(key=lambda index: free[index].lower() == "id")  # beside another, it numbers the rows
            if found:
                del free[found[0]]
            return next(iter(found), None)

        topic, weight, node = claim(TOPIC_NAME), claim(WEIGHT_NAME), claim(*ID_NAMES)
        if (unnamed := [topic, node].count(None)) and len(free) != unnamed:
            raise TermsiftError(
                f"{self.name}: call two columns topic and node; there are: {listing(self.header)}"
            )
        others = iter(free)
        return next(others) if topic is None else topic, next(others) if node is None else node, weight


def table_of_frame(frame: Any, name: str) -> NodeTable:
    if is_spark_frame(frame):
        header, rows = frame.columns, list(map(tuple, frame.collect()))
    elif hasattr(frame, "iloc"):
        if frame.index.name is not None or frame.index.dtype.kind not in "iu":
            frame = frame.rename_axis(frame.index.name or "node").reset_index(allow_duplicates=True)
        header, rows = frame.columns, list(frame.itertuples(index=False, name=None))
    else:
        table = pa.RecordBatchReader.from_stream(frame).read_all()
        header, rows = (
            table.column_names,
            list(zip(*(column.to_pylist() for column in table.columns), strict=True)),
        )
    return NodeTable(
        name, list(map(str, header)), [(f"{name}, row {number}", row) for number, row in enumerate(rows, 1)]
    )


def table_of_file(
    path: str, graph: GraphInput, weighted: bool, more_names: re.Pattern[str] | None = None
) -> NodeTable:
    """A first row that has one of `more_names` is a header too."""
    with open_source(Source(path, public(path), "edges"), Storage.current()) as (stream, _):
        content = stream.read()
    if suffix_of(path) == ".parquet":
        import pyarrow.parquet as pq

        try:
            return table_of_frame(pq.ParquetFile(pa.BufferReader(content)).read(), path)
        except (OSError, pa.ArrowException) as error:
            raise TermsiftError(f"{path} is not whole Parquet: {cause_of(error)}") from None
    lines = _lines(content, path, graph)
    if not lines:
        return NodeTable(path, None, [])
    texts = list(lines.values())
    refuse_other_formats(texts, path)
    delimiter = _delimiter(path, texts, graph, weighted)
    quoted = all(text.startswith('"') for text in texts[:2])
    rows: list[tuple[str, Sequence[Any]]] = []
    for number, text in lines.items():
        try:
            rows.append((f"{path}, line {number}", _cells(text, delimiter, quoted, -1 if more_names else 1)))
        except BadRecord as error:
            raise TermsiftError(f"{path}, line {number}: {error}") from None
    place, first = rows[0]
    if _is_header(first) or (more_names and any(map(more_names.fullmatch, first))):
        kept = [index for index, (_, row) in enumerate(rows) if row != first]  # joined files repeat it
        return NodeTable(path, list(first), [rows[index] for index in kept], [texts[index] for index in kept])
    if any(ID_NAMES[0].fullmatch(cell) for text in texts[1:5] for cell in re.split(r'[\t,;|"]', text)[:2]):
        raise TermsiftError(f"{place} looks like a title above the header; start it with # and a space")
    return NodeTable(path, None, rows, texts)


def _lines(content: bytes, path: str, graph: GraphInput) -> dict[int, str]:
    """Those that are neither blank nor plainly comments, by their numbers."""
    reading = graph.reading
    try:
        text = content.decode(reading.encoding).removeprefix("\ufeff")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise TermsiftError(f"{path}: {undecodable(reading.encoding)}")
    lines: dict[int, str] = {}
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        line = line.removeprefix("\ufeff")
        skipped = is_remark(line, reading.comment or "", reading)
        if line.strip(' \t,;"') and not skipped and (lines or not OPENING.match(line)):
            lines[number] = line
    return lines


def _is_header(cells: Sequence[str]) -> bool:
    named = any(usual.fullmatch(cell) for usual in ID_NAMES for cell in cells)
    named = named or (len(cells) > 1 and any(map(WEIGHT_NAME.fullmatch, cells)))
    return named and not any(map(NUMBER.fullmatch, cells))


def _cells(line: str, delimiter: str, quoted: bool, most_blanks: int) -> list[str]:
    if delimiter == BLANKS and not quoted:
        return [
            cell[1:-1] if re.fullmatch('"[^"]*"', cell) else cell
            for cell in line.strip().split(None, most_blanks)
        ]
    return cells_of(line, "\t" if delimiter == WHOLE_LINE else delimiter, quoted)


def _delimiter(path: str, lines: list[str], graph: GraphInput, weighted: bool) -> str:
    """One column says nothing of its delimiter, and ids may hold spaces or commas. The links' own is a guide."""
    for delimiter in ("\t", ";", ",", "|", BLANKS):
        names = cells_or_nothing(lines[0], delimiter)
        if len(names) > 1 and _is_header(names) and not _is_header(lines[:1]):
            return delimiter
    if any("\t" in line for line in lines):
        return "\t"
    if _is_header([lines[0].strip(' "')]):
        return "," if suffix_of(path) == ".csv" else WHOLE_LINE
    in_all = [each for each in ";,|" if all(len(cells_or_nothing(line, each)) > 1 for line in lines)]
    if suffix_of(path) == ".csv":
        return next(iter(in_all), max(",;", key="".join(lines).count))
    own = _delimiter_of_links(graph)
    if own and any(own in line.strip() for line in lines) and not (own == BLANKS and in_all):
        return own
    words = [line.split() for line in lines]
    if all(len(each) > 1 and NUMBER.fullmatch(each[-1 if weighted else 0]) for each in words):
        return BLANKS
    return next(iter(in_all), WHOLE_LINE)


def _delimiter_of_links(graph: GraphInput) -> str | None:
    if graph.reading.delimiter:
        return graph.reading.delimiter
    for source in graph.sources:
        if source.size and graph.has_lines(source):
            layout = graph.layout_of(source)
            return layout.delimiter if layout else None
    return None
