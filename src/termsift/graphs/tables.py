"""Links in rows: Parquet, pandas, Polars or Arrow tables, and Python tuples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Texts, to_numpy
from termsift.errors import TermsiftError
from termsift.graphs.columns import Columns, choose_columns, numbered_names
from termsift.graphs.headers import could_be_header, is_usual_header
from termsift.graphs.links import LinkReading, Links, are_undirected, are_weights, link_weight, node_id
from termsift.reading.audit import RecordError, TooManyBad
from termsift.reading.labels import BadRecord

ROWS = 1 << 16
TUPLES = "links must all be (source, target), or all be (source, target, weight)"


@dataclass(frozen=True)
class LinkRows:
    source: str
    first_row: int
    chosen: Columns
    columns: list[Any]  # those that are used, as Arrow arrays or as lists
    undirected: bool | None

    @property
    def weighted(self) -> bool:
        return self.chosen.weight is not None

    def parse(self) -> list[Links]:
        links = (isinstance(self.columns[0], pa.Array) and self._by_columns()) or self._by_rows()
        if self.chosen.two_kinds and self.first_row == 1:
            self.chosen.require_one_kind(links.sources.strings(), links.targets.strings(), self.source)
        undirected = (
            bool(self.undirected) if self.chosen.direction is None else are_undirected(self._directions())
        )
        return replace(links, findings=self.chosen.findings).with_returns(undirected, self.source)

    def _directions(self) -> Texts:
        column = self.columns[-1]
        if not isinstance(column, pa.Array):
            return Texts.of(map(str, column))
        return Texts.from_arrow(pa.nulls(len(column)) if pa.types.is_nested(column.type) else column)

    def _by_rows(self) -> Links:
        columns = [column.to_pylist() if isinstance(column, pa.Array) else column for column in self.columns]
        rows = []
        for number, (source, target, *rest) in enumerate(zip(*columns, strict=True), self.first_row):
            try:
                rows.append((node_id(source), node_id(target), link_weight(rest[0]) if self.weighted else 1))
            except BadRecord as error:
                raise TooManyBad(RecordError(self.source, 0, number, str(error), "row"), None) from None
        return Links.of(rows, self.weighted)

    def _by_columns(self) -> Links | None:
        ends, weights = self.columns[:2], None
        plain = all(pa.types.is_integer(end.type) or "string" in str(end.type) for end in ends)
        if not plain or any(column.null_count for column in self.columns[: 2 + self.weighted]):
            return None
        try:
            sources, targets = map(Texts.from_arrow, ends)
            for texts in (sources, targets):
                texts.to_arrow().validate(full=True)
                if (texts.data == ord(" ")).any() and pc.utf8_trim(texts.to_arrow(), " ") != texts.to_arrow():
                    return None
            if self.weighted:
                weights = to_numpy(self.columns[2].cast(pa.float64(), safe=False)).astype(float)
        except pa.ArrowException:
            return None
        named = np.diff(sources.offsets).all() and np.diff(targets.offsets).all()
        return (
            Links(sources, targets, weights) if named and (weights is None or are_weights(weights)) else None
        )


def read_link_batches(
    batches: Iterable[pa.RecordBatch], names: list[str], reading: LinkReading, name: str
) -> Iterator[LinkRows]:
    chosen = choose_columns(names, reading, name)
    return rows_of_batches((batch.select(chosen.used) for batch in batches), chosen, reading.both_ways, name)


def rows_of_batches(
    batches: Iterable[pa.RecordBatch], chosen: Columns, undirected: bool | None, name: str, first_row: int = 1
) -> Iterator[LinkRows]:
    """The batches have only the columns that are used."""
    for batch in batches:
        for start in range(0, len(batch), ROWS):
            yield LinkRows(name, first_row + start, chosen, batch.slice(start, ROWS).columns, undirected)
        first_row += len(batch)


def read_link_frame(frame: Any, reading: LinkReading) -> Iterator[LinkRows]:
    """For pandas."""
    if not hasattr(frame, "columns"):
        raise TermsiftError("a single column holds no links; pass a table, such as its reset_index()")
    numbers = all(kind.kind in "biuf" for kind in frame.dtypes)
    if numbers and frame.index.equals(frame.columns) and not any(reading.fields):
        raise TermsiftError(
            "a table whose rows are named as its columns may be a matrix or rows of links; "
            "pass its stack().reset_index() with weight_field=3, or give source_field and target_field"
        )
    if could_be_header([str(name) for name in frame.index.names]):  # as after groupby
        frame = frame.reset_index(allow_duplicates=True)
    chosen = choose_columns(list(map(str, frame.columns)), reading, "the table")
    for start in range(0, len(frame), ROWS):
        series = [frame.iloc[start : start + ROWS, index] for index in chosen.used]
        try:
            columns = [pa.chunked_array(pa.array(column)).combine_chunks() for column in series]
        except (pa.ArrowException, OverflowError, TypeError):  # a pandas column may mix types
            columns = [column.tolist() for column in series]
        yield LinkRows("the table", start + 1, chosen, columns, reading.both_ways)


def read_link_tuples(links: Iterator[Any], reading: LinkReading) -> Iterator[LinkRows]:
    if not (head := list(islice(links, 1))):
        return
    links, first_row, chosen = chain(head, links), 1, None
    while rows := list(islice(links, ROWS)):
        widths = {len(row) if isinstance(row, tuple | list | np.ndarray) else 0 for row in (*head, *rows)}
        if len(widths) > 1 or min(widths) < 2:
            raise TermsiftError(TUPLES)
        chosen = chosen or _columns_of_tuple(head[0], reading)
        columns = list(zip(*rows, strict=True))
        yield LinkRows(
            "the input", first_row, chosen, [columns[index] for index in chosen.used], reading.both_ways
        )
        first_row += len(rows)


def _columns_of_tuple(row: Any, reading: LinkReading) -> Columns:
    fields = list(getattr(row, "_fields", ()))
    if fields[:1] == ["Index"]:  # pandas' itertuples puts the row's number first
        return choose_columns(["", *fields[1:]], reading, "the input")
    named = fields and (could_be_header(fields) or any(reading.fields))
    if len(row) > 3 and not (named or any(reading.fields)):
        raise TermsiftError(TUPLES)
    if all(isinstance(cell, str) for cell in row) and is_usual_header(row) and reading.header is not False:
        raise TermsiftError(
            f"the first link, {row!r:.60}, looks like a header; leave it out, or give header=False"
        )
    names = fields if named else numbered_names(len(row))
    return choose_columns(names, reading, "the input", usual_weight=2 if len(row) == 3 else None)
