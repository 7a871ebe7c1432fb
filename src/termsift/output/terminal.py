"""Results as a table for a person to read."""

from typing import IO

import pyarrow as pa

from termsift.output.messages import escape

WIDEST_COLUMN = 40


def write_readable(results: pa.RecordBatchReader, screen: IO[str]) -> None:
    from rich.cells import cell_len

    numeric = [pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in results.schema.types]
    rows = [tuple(results.schema.names)]
    for batch in results:
        columns = (column.cast(pa.large_string()).to_pylist() for column in batch.columns)
        rows += zip(*([escape(text or "") for text in column] for column in columns), strict=True)
        widths = [min(WIDEST_COLUMN, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
        for row in rows:
            gaps = (" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True))
            cells = (
                gap + text if right else text + gap
                for text, gap, right in zip(row, gaps, numeric, strict=True)
            )
            print("  ".join(cells).rstrip(), file=screen)
        rows = []
