"""The count table on disk. docs/tables.md describes the format."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis import Analyser
from termsift.arrays import Texts, scalar, starts_of, strings, take, to_arrow, to_numpy, whole
from termsift.errors import TermsiftError, cause_of
from termsift.storage.file_system import Entry
from termsift.storage.listings import name_of
from termsift.storage.names import INPUTS_FILE, TABLE_MARKER
from termsift.storage.storage import Storage
from termsift.table.counts import Counts
from termsift.table.inputs import Inputs
from termsift.table.spellings import spellings_of, summed
from termsift.table.table import Header
from termsift.table.totals import Totals

FORMAT_VERSION = 2
STAMP = b"termsift.part"
NUMBERS = ("documents", "occurrences", "corpus_documents", "corpus_occurrences")


NO_SPELLINGS = spellings_of(Texts.of([]), Texts.of([]), np.zeros(0, np.int64))


def spellings_name(index: int) -> str:
    """Parquet too, under a name that pandas and a glob for the parts pass over."""
    return f"_spellings-{index:05}.pq"


def part_name(index: int) -> str:
    return f"part-{index:05}.parquet"


class DamagedTable(TermsiftError):
    def __init__(self, folder: str, file: str, cause: str) -> None:
        super().__init__(folder, file, cause)
        self.folder = folder

    def __str__(self) -> str:
        return "the table {} is damaged ({}: {}); copy or count it again".format(*self.args)


@dataclass(frozen=True)
class TableLayout:
    """What the marker says. Each file is stamped with it, so one from another table is noticed."""

    header: Header
    parts: int
    version: int = FORMAT_VERSION
    stored_checksum: str | None = None

    @cached_property
    def marker(self) -> bytes:
        marker = {
            "format_version": FORMAT_VERSION,
            "analyser": self.header.analyser.to_json(),
            "counted": self.header.counted,
            "totals": self.header.totals.to_json(),
            "copies": self.header.copies,
            "parts": self.parts,
        }
        return json.dumps(marker, indent=1).encode() + b"\n"

    @classmethod
    def parse(cls, text: bytes, name: str) -> "TableLayout":
        try:
            marker = json.loads(text)
            if (version := marker["format_version"]) > FORMAT_VERSION:
                raise TermsiftError(
                    f"{name} has table format {version}, and this termsift reads up to "
                    f"{FORMAT_VERSION}; upgrade termsift"
                )
            header = Header(
                Analyser.from_json(marker["analyser"]),
                marker["counted"],
                Totals.from_json(marker["totals"]),
                Inputs.of_format_1(marker["inputs"] if version == 1 else []),
                int(marker.get("copies", 0)),
            )
            return cls(header, int(marker["parts"]), version, _checksum(marker))
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedTable(name, TABLE_MARKER, cause_of(error)) from None

    @cached_property
    def checksum(self) -> str:
        return self.stored_checksum or _checksum(json.loads(self.marker))

    def stamp(self, index: int) -> bytes:
        return f"{index}/{self.parts} {self.checksum}".encode()

    def write_part(self, index: int, counts: Counts, folder: Path) -> None:
        _write_part(counts, folder / part_name(index), self.stamp(index))
        if self.header.analyser.stem:
            spellings = NO_SPELLINGS if counts.spellings is None else summed(counts.spellings)
            order = pc.sort_indices(spellings, [("term", "ascending"), ("spelling", "ascending")])
            _write_rows(spellings.take(order), folder / spellings_name(index), self.stamp(index))

    def write_marker(self, folder: Path) -> None:
        inputs = {"stamp": self.checksum, **self.header.inputs.to_json()}
        (folder / INPUTS_FILE).write_text(json.dumps(inputs, separators=(",", ":")) + "\n")
        (folder / TABLE_MARKER).write_bytes(self.marker)


@dataclass(frozen=True)
class StoredTable:
    """A table on local disk, or wherever `storage` reaches."""

    folder: str
    layout: TableLayout
    storage: Storage
    _sizes: dict[str, int] = field(default_factory=dict)  # of its files by name, once they are listed

    @classmethod
    def open(cls, folder: str, storage: Storage) -> "StoredTable":
        return cls(folder, TableLayout.parse(storage.read_bytes(f"{folder}/{TABLE_MARKER}"), folder), storage)

    @property
    def size(self) -> int:
        """Of its files, in bytes."""
        return sum(self._listed().values())

    def expect(self, buckets: range) -> None:
        if not self.storage.at(self.folder).is_local:
            sizes = self._listed()
            names = (name for index in buckets for name in (part_name(index), spellings_name(index)))
            self.storage.expect(
                Entry(f"{self.folder}/{name}", False, sizes[name]) for name in names if name in sizes
            )

    def _listed(self) -> dict[str, int]:
        if not self._sizes:
            files = self.storage.at(self.folder).files_in(self.folder)
            self._sizes.update({name_of(entry): entry.size or 0 for entry in files})
        return self._sizes

    def inputs(self) -> Inputs:
        """They grow with the number of files and only a merge needs them, so they lie apart from the marker."""
        if self.layout.version == 1:
            return self.layout.header.inputs
        try:
            with self.storage.at(self.folder).reading(f"{self.folder}/{INPUTS_FILE}") as file:
                stored = json.load(file)
            if stored["stamp"] != self.layout.checksum:
                raise ValueError("it is not this table's")
            return Inputs.from_json(stored)
        except (OSError, ValueError, LookupError, TypeError, OverflowError) as error:
            raise DamagedTable(self.folder, INPUTS_FILE, cause_of(error)) from None

    def part(self, index: int) -> Counts:
        header, name = self.layout.header, part_name(index)
        try:
            counts = _as_counts(self._rows(name, index, ["term", "class"]), header.totals.classes)
            if header.analyser.stem:
                name = spellings_name(index)
                spellings = self._rows(name, index, []).cast(NO_SPELLINGS.schema)
                return replace(counts, spellings=spellings)
        except (OSError, ValueError, KeyError, pa.ArrowException) as error:
            raise DamagedTable(self.folder, name, cause_of(error)) from None
        return counts

    def _rows(self, name: str, index: int, dictionaries: list[str]) -> pa.Table:
        import pyarrow.parquet as pq

        content = pa.BufferReader(self.storage.read_bytes(f"{self.folder}/{name}"))
        with pq.ParquetFile(content, read_dictionary=dictionaries, page_checksum_verification=True) as file:
            if (file.metadata.metadata or {}).get(STAMP) != self.layout.stamp(index):
                raise ValueError("it is not this table's part")
            return file.read(use_threads=False).unify_dictionaries()

    @property
    def header(self) -> Header:
        return self.layout.header

    @property
    def parts(self) -> list[Callable[[], Counts]]:
        return [partial(self.part, index) for index in range(self.layout.parts)]

    @property
    def name(self) -> str:
        return self.folder

    @property
    def identity(self) -> object:
        return self.storage.identities([self.folder])[self.folder]


def _checksum(marker: dict[str, Any]) -> str:
    stamped = marker["totals"] if marker["format_version"] == 1 else [marker["analyser"], marker["totals"]]
    return f"{zlib.crc32(json.dumps(stamped).encode()):08x}"


def _write_part(counts: Counts, path: Path, stamp: bytes) -> None:
    """Writes rows in order of term and class. The classes must be in order."""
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
    _write_rows(rows, path, stamp)


def _write_rows(rows: pa.Table, path: Path, stamp: bytes) -> None:
    import pyarrow.parquet as pq  # late, as a short run need not wait for it

    with pq.ParquetWriter(
        path, rows.schema, compression="zstd", write_page_checksum=True, store_schema=False
    ) as writer:
        writer.write_table(rows)
        writer.add_key_value_metadata({STAMP: stamp})


def _as_counts(rows: pa.Table, classes: list[str]) -> Counts:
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
