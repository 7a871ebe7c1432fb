"""Links in Parquet, in pandas, Polars or Arrow tables, in SciPy matrices and in Python tuples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Texts, to_arrow, to_numpy
from termsift.errors import TermsiftError
from termsift.graphs.columns import choose_columns
from termsift.graphs.links import LinkReading, Links, are_weights, weight_of
from termsift.reading.audit import Problem, TooManyBad
from termsift.reading.labels import BadRecord, as_text, is_missing

ROWS = 1 << 16


@dataclass(frozen=True)
class LinkRows:
    """Columns of sources, targets and perhaps weights, as Arrow arrays or as lists."""

    source: str
    first_row: int
    columns: list[Any]

    def parse(self) -> list[Links]:
        if isinstance(self.columns[0], pa.Array) and (links := self._by_columns()):
            return [links]
        columns = [column.to_pylist() if isinstance(column, pa.Array) else column for column in self.columns]
        rows = []
        for number, (source, target, *weight) in enumerate(zip(*columns, strict=True), self.first_row):
            try:
                rows.append((node_id(source), node_id(target), weight_of(weight[0]) if weight else 1))
            except BadRecord as error:
                raise TooManyBad(Problem(self.source, 0, number, str(error), "row"), None) from None
        return [Links.of(rows, len(columns) > 2)]

    def _by_columns(self) -> Links | None:
        ends, weights = self.columns[:2], None
        plain = all(pa.types.is_integer(end.type) or "string" in str(end.type) for end in ends)
        if not plain or any(column.null_count for column in self.columns):
            return None
        try:
            sources, targets = map(Texts.from_arrow, ends)
            for texts in (sources, targets):
                texts.to_arrow().validate(full=True)
                if (texts.data == ord(" ")).any() and pc.utf8_trim(texts.to_arrow(), " ") != texts.to_arrow():
                    return None
            if len(self.columns) > 2:
                weights = to_numpy(self.columns[2].cast(pa.float64(), safe=False)).astype(float)
        except pa.ArrowException:
            return None
        named = np.diff(sources.offsets).all() and np.diff(targets.offsets).all()
        return (
            Links(sources, targets, weights) if named and (weights is None or are_weights(weights)) else None
        )


def node_id(value: object) -> str:
    if is_missing(value) or not (text := as_text(value).strip(" ")):
        raise BadRecord("a node's id is empty")
    return text


def read_link_batches(
    batches: Iterable[pa.RecordBatch], reading: LinkReading, name: str
) -> Iterator[LinkRows]:
    first_row = 1
    for batch in batches:
        chosen = [index for index in choose_columns(batch.schema.names, reading, name) if index is not None]
        for start in range(0, len(batch), ROWS):
            yield LinkRows(
                name, first_row + start, [batch.column(index).slice(start, ROWS) for index in chosen]
            )
        first_row += len(batch)


def read_link_objects(data: Any, reading: LinkReading) -> Iterator[LinkRows | Links]:
    if hasattr(data, "tocoo"):
        yield from _read_matrix(data)
    elif isinstance(data, np.ndarray) and data.shape == (len(data), len(data)):
        raise TermsiftError(
            "a square array may be a matrix or rows of links; pass a SciPy sparse matrix, or its tolist()"
        )
    elif hasattr(data, "iloc"):
        chosen = [
            index
            for index in choose_columns(list(map(str, data.columns)), reading, "the table")
            if index is not None
        ]
        for start in range(0, len(data), ROWS):
            columns = [data.iloc[start : start + ROWS, index] for index in chosen]
            try:
                yield LinkRows(
                    "the table",
                    start + 1,
                    [pa.chunked_array(pa.array(column)).combine_chunks() for column in columns],
                )
            except (pa.ArrowException, OverflowError, TypeError):  # a pandas column may mix types
                yield LinkRows("the table", start + 1, [column.tolist() for column in columns])
    elif hasattr(data, "__arrow_c_stream__"):
        yield from read_link_batches(pa.RecordBatchReader.from_stream(data), reading, "the table")
    else:
        yield from _read_tuples(iter(data))


def _read_tuples(links: Iterator[Any]) -> Iterator[LinkRows]:
    first_row, widths = 1, set()
    while rows := list(islice(links, ROWS)):
        widths |= {len(row) if isinstance(row, tuple | list | np.ndarray) else 0 for row in rows}
        if widths not in ({2}, {3}):
            raise TermsiftError("links must all be (source, target), or all be (source, target, weight)")
        yield LinkRows("the input", first_row, list(zip(*rows, strict=True)))
        first_row += len(rows)


def _read_matrix(matrix: Any) -> Iterator[LinkRows | Links]:
    """Entry (i, j) is the weight of the link from node i to node j."""
    if matrix.shape[0] != matrix.shape[-1]:
        raise TermsiftError(f"the matrix must be square, not {matrix.shape}")
    nothing = Texts.of([])
    yield Links(nothing, nothing, np.zeros(0), Texts.from_arrow(to_arrow(np.arange(matrix.shape[0]))))
    entries = matrix.tocoo()
    for start in range(0, entries.nnz, ROWS):
        columns = (entries.row, entries.col, entries.data)
        sources, targets, weights = (column[start : start + ROWS] for column in columns)
        yield LinkRows(
            "the matrix's entries", start + 1, list(map(to_arrow, (sources, targets, weights.astype(float))))
        )
