"""A Parquet file, of which only the wanted row groups and columns are fetched."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from termsift.errors import TermsiftError, cause_of
from termsift.reading.files import Source
from termsift.reading.frames import MOST_ROWS
from termsift.reading.options import BLOCK_SIZE, LARGE_BLOCK_SIZE
from termsift.storage.file_system import Span
from termsift.storage.storage import Storage

REPETITIVE_BYTES = 32  # for each value
HEAD_SIZE = 1 << 16


class RowGroup(NamedTuple):
    number: int
    first_row: int  # from 1


class ParquetSource:
    """`groups` are those that start within the source's span."""

    def __init__(self, source: Source, storage: Storage) -> None:
        if source.size is None or source.compression:
            raise TermsiftError(
                f"{source.name}: Parquet must be a plain file, neither piped nor compressed again"
            )
        self._source = source
        with self.naming_damage():
            self._file = storage.at(source.path).seeking(source.path)
            with self._file.for_arrow() as file:
                self._metadata = pq.read_metadata(file)
        self.names: list[str] = self._metadata.schema.to_arrow_schema().names
        groups = list(map(self._metadata.row_group, range(self._metadata.num_row_groups)))
        # Some writers leave the footer's own total at 0.
        self.rows = sum(group.num_rows for group in groups)
        first_rows = accumulate((group.num_rows for group in groups), initial=1)
        start, end = source.span or (0, self._file.size)
        self.groups = [
            RowGroup(number, first_row)
            for number, (group, first_row) in enumerate(zip(groups, first_rows, strict=False))
            if group.num_rows and start <= min(_span_of(group.column(0))[0], self._file.size - 1) < end
        ]

    def batches(self, group: RowGroup, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """Fetching starts with the call, and decoding with the first batch."""
        facts = self._metadata.row_group(group.number)
        chunks = list(map(facts.column, range(facts.num_columns)))
        wanted = tuple(f"{name}." for name in columns)
        spans = [_span_of(chunk) for chunk in chunks if f"{chunk.path_in_schema}.".startswith(wanted)]
        rows = LARGE_BLOCK_SIZE // 2 * facts.num_rows // max(1, facts.total_byte_size)
        opened = self._file.for_arrow(spans)

        def decoded() -> Iterator[pa.RecordBatch]:
            with self.naming_damage(), opened:
                file = pq.ParquetFile(
                    opened,
                    metadata=self._metadata,
                    buffer_size=BLOCK_SIZE,
                    pre_buffer=False,
                    page_checksum_verification=True,
                    read_dictionary=[chunk.path_in_schema for chunk in chunks if _is_repetitive(chunk)],
                )
                yield from file.iter_batches(
                    max(1, min(MOST_ROWS, rows)), [group.number], columns, use_threads=False
                )

        return decoded()

    def ends(self) -> bytes:
        """Parquet has no first records to show, but its first pages and its footer tell it from other files."""
        with self._file.open() as file:
            head = file.read(HEAD_SIZE)
            file.seek(footer := max(0, self._file.size - self._metadata.serialized_size - 8))
            return head + file.read(self._file.size - footer)

    @contextmanager
    def naming_damage(self) -> Iterator[None]:
        try:
            yield
        except (OSError, pa.ArrowException) as error:
            raise TermsiftError(
                f"{self._source.name} is cut off or is not Parquet ({cause_of(error)}); copy the file again"
            ) from None


def _span_of(chunk: Any) -> Span:
    start = (chunk.has_dictionary_page and chunk.dictionary_page_offset) or chunk.data_page_offset
    return max(0, start), start + chunk.total_compressed_size


def _is_repetitive(chunk: Any) -> bool:
    """Whether its texts may be far longer than its pages, so that it is better read as a dictionary."""
    dictionary = chunk.data_page_offset - chunk.dictionary_page_offset if chunk.has_dictionary_page else 0
    few_bytes = chunk.total_uncompressed_size < REPETITIVE_BYTES * chunk.num_values
    return bool(
        chunk.physical_type == "BYTE_ARRAY" and (few_bytes or 2 * dictionary > chunk.total_compressed_size)
    )
