"""The count table on disk. docs/tables.md describes the format."""

import json
import zlib
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis import Analyser
from termsift.arrays import Texts, scalar, starts_of, strings, take, to_arrow, to_numpy, whole
from termsift.counting.counts import Counts
from termsift.counting.table import Header, Table
from termsift.counting.totals import Totals
from termsift.errors import TermsiftError, cause_of
from termsift.filesystems import TABLE_MARKER, Files

FORMAT_VERSION = 1
STAMP = b"termsift.part"
NUMBERS = ("documents", "occurrences", "corpus_documents", "corpus_occurrences")


def part_name(index: int) -> str:
    return f"part-{index:05}.parquet"


@dataclass(frozen=True)
class TableLayout:
    """What the marker says. Each part is stamped with it, so a part from another table is noticed."""

    header: Header
    parts: int

    @cached_property
    def marker(self) -> bytes:
        marker = {
            "format_version": FORMAT_VERSION,
            "analyser": asdict(self.header.analyser),
            "counted": self.header.counted,
            "totals": self.header.totals.to_json(),
            "parts": self.parts,
        }
        return json.dumps(marker, indent=1).encode() + b"\n"

    @classmethod
    def parse(cls, text: bytes, name: str) -> "TableLayout":
        try:
            marker = json.loads(text)
            if marker["format_version"] > FORMAT_VERSION:
                raise TermsiftError(
                    f"{name} has table format {marker['format_version']}, and this termsift reads up to "
                    f"{FORMAT_VERSION}; upgrade termsift"
                )
            header = Header(
                Analyser(**marker["analyser"]), marker["counted"], Totals.from_json(marker["totals"])
            )
            return cls(header, int(marker["parts"]))
        except (ValueError, KeyError, TypeError) as error:
            raise _damaged(name, TABLE_MARKER, error) from None

    @cached_property
    def _totals_checksum(self) -> int:
        return zlib.crc32(json.dumps(self.header.totals.to_json()).encode())

    def _stamp(self, index: int) -> bytes:
        return f"{index}/{self.parts} {self._totals_checksum:08x}".encode()

    def write_part(self, index: int, counts: Counts, folder: Path) -> None:
        _write_part(counts, folder / part_name(index), self._stamp(index))

    def write_marker(self, folder: Path) -> None:
        (folder / TABLE_MARKER).write_bytes(self.marker)

    def read_part(self, index: int, path: str, table_name: str) -> Counts:
        try:
            return _read_part(path, self.header.totals.classes, self._stamp(index))
        except (OSError, ValueError, KeyError, pa.ArrowException) as error:
            raise _damaged(table_name, part_name(index), error) from None


@dataclass(frozen=True)
class StoredTable:
    """A table on local disk, or wherever `files` reaches."""

    folder: str
    layout: TableLayout
    files: Files

    @classmethod
    def open(cls, folder: str, files: Files) -> "StoredTable":
        with files.fetched(f"{folder}/{TABLE_MARKER}") as path:
            return cls(folder, TableLayout.parse(Path(path).read_bytes(), folder), files)

    def part(self, index: int) -> Counts:
        with self.files.fetched(f"{self.folder}/{part_name(index)}") as path:
            return self.layout.read_part(index, path, self.folder)

    def table(self) -> Table:
        return Table(self.layout.header, [partial(self.part, index) for index in range(self.layout.parts)])


def _write_part(counts: Counts, path: Path, stamp: bytes) -> None:
    """Writes rows in order of term and class. The classes must be in order."""
    import pyarrow.parquet as pq  # late, as a short run need not wait for it

    terms = counts.terms.to_arrow()
    # A term that is only in documents of no class gets one row, with a null class.
    classless = np.flatnonzero(np.bincount(counts.cells[:, 0].astype(np.int64), minlength=len(terms)) == 0)
    cells = np.zeros((len(counts.cells) + len(classless), 3), np.int64)
    cells[: len(counts.cells)] = counts.cells
    cells[len(counts.cells) :, 0] = classless
    class_of = np.append(counts.cell_classes, np.full(len(classless), len(counts.classes)))
    names = pa.concat_arrays([strings(counts.classes), pa.nulls(1, pa.large_string())])

    rank = to_numpy(pc.rank(terms)).astype(np.int64)
    order = np.argsort(rank[cells[:, 0]] * len(names) + class_of)
    term, documents, occurrences = cells[order].T
    numbers = (documents, occurrences, *counts.corpus.astype(np.int64)[term].T)
    rows = pa.Table.from_arrays(
        [take(terms, term), take(names, class_of[order]), *map(to_arrow, numbers)],
        ["term", "class", *NUMBERS],
    )
    with pq.ParquetWriter(
        path, rows.schema, compression="zstd", write_page_checksum=True, store_schema=False
    ) as writer:
        writer.write_table(rows)
        writer.add_key_value_metadata({STAMP: stamp})


def _read_part(source: str, classes: list[str], stamp: bytes) -> Counts:
    import pyarrow.parquet as pq

    with pq.ParquetFile(source, read_dictionary=["term", "class"], page_checksum_verification=True) as file:
        if (file.metadata.metadata or {}).get(STAMP) != stamp:
            raise ValueError("it is not this table's part")
        rows = file.read(use_threads=False).unify_dictionaries()
    terms, labels = whole(rows["term"]), whole(rows["class"])
    term = to_numpy(terms.indices)
    documents, occurrences, *in_corpus = (to_numpy(rows[name]) for name in NUMBERS)
    width = np.uint32 if in_corpus[1].max(initial=0) < 2**32 else np.uint64
    corpus = np.zeros((len(terms.dictionary), 2), width)
    corpus[term, 0], corpus[term, 1] = in_corpus

    places = pc.index_in(labels.dictionary.cast(pa.large_string()), strings(classes))
    if places.null_count:
        raise ValueError(f"it has a class that {TABLE_MARKER} lacks")
    class_of = to_numpy(places.take(labels.indices).fill_null(scalar(str(len(classes))).cast(pa.int32())))
    # NumPy sorts 16-bit keys by radix. Rows without a class sort last, and are cut off.
    order = np.argsort(class_of.astype(np.min_scalar_type(len(classes))), kind="stable")
    starts = starts_of(np.bincount(class_of, minlength=len(classes))[: len(classes)])
    cells = np.empty((starts[-1], 3), width)
    for column, values in enumerate((term, documents, occurrences)):
        cells[:, column] = values[order[: len(cells)]]
    return Counts(Texts.from_arrow(terms.dictionary), corpus, classes, starts, cells)


def _damaged(table: str, file: str, error: Exception) -> TermsiftError:
    return TermsiftError(f"the table {table} is damaged ({file}: {cause_of(error)}); copy or count it again")
