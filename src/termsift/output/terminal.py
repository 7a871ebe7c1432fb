"""Results as a table for a person to read."""

from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import strings
from termsift.output.messages import escape
from termsift.reading.labels import naturally_sorted

WIDEST_COLUMN = 60


def write_readable(results: pa.RecordBatchReader, screen: IO[str]) -> None:
    from rich.cells import cell_len

    # A concordance lines up on its matches.
    to_the_right = [
        pa.types.is_integer(each.type) or pa.types.is_floating(each.type) or each.name == "left"
        for each in results.schema
    ]
    rows = [tuple(results.schema.names)]
    for batch in (
        _by_class(results.read_all()).to_batches() if results.schema.names[0] == "class" else results
    ):
        columns = (column.cast(pa.large_string()).to_pylist() for column in batch.columns)
        rows += zip(*([escape(text or "") for text in column] for column in columns), strict=True)
        widths = [min(WIDEST_COLUMN, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
        for row in rows:
            gaps = (" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True))
            cells = (
                gap + text if right else text + gap
                for text, gap, right in zip(row, gaps, to_the_right, strict=True)
            )
            print("  ".join(cells).rstrip(), file=screen)
        rows = []


def _by_class(rows: pa.Table) -> pa.Table:
    classes = rows["class"].cast(pa.large_string())
    places = pc.index_in(classes, strings(naturally_sorted(classes.unique().to_pylist())))
    return rows.take(pc.sort_indices(places)).combine_chunks()
