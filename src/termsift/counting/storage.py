"""The count table on disk. docs/tables.md describes the format."""

import json
import os
from dataclasses import asdict
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis import Analyser
from termsift.arrays import Texts, scalar, starts_of, strings, take, to_arrow, to_numpy, whole
from termsift.counting.counts import Counts
from termsift.counting.table import Header, Table
from termsift.counting.totals import Totals
from termsift.errors import TermsiftError, cause_of
from termsift.reading.sources import TABLE_MARKER

FORMAT_VERSION = 1
NUMBERS = ("documents", "occurrences", "corpus_documents", "corpus_occurrences")


def part_name(index: int) -> str:
    return f"part-{index:05}.parquet"


def write_part(counts: Counts, destination: str | IO[bytes]) -> int:
    """Writes rows in order of term and class, and returns how many. The classes must be in order."""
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
    pq.write_table(rows, destination, compression="zstd", write_page_checksum=True, store_schema=False)
    return len(rows)


def read_part(source: str | pa.NativeFile, classes: list[str], expected_rows: int) -> Counts:
    import pyarrow.parquet as pq

    with pq.ParquetFile(source, read_dictionary=["term", "class"], page_checksum_verification=True) as file:
        rows = file.read(use_threads=False).unify_dictionaries()
    if len(rows) != expected_rows:
        raise ValueError(f"it has {len(rows):,} rows, not {expected_rows:,}")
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


def marker_text(header: Header, part_rows: list[int]) -> str:
    marker = {
        "format_version": FORMAT_VERSION,
        "analyser": asdict(header.analyser),
        "counted": header.counted,
        "totals": header.totals.to_json(),
        "part_rows": part_rows,
    }
    return json.dumps(marker, indent=1) + "\n"


def parse_marker(text: bytes, name: str) -> tuple[Header, list[int]]:
    try:
        marker = json.loads(text)
        if marker["format_version"] > FORMAT_VERSION:
            raise TermsiftError(
                f"{name} has table format {marker['format_version']}, and this termsift reads up to "
                f"{FORMAT_VERSION}; upgrade termsift"
            )
        header = Header(Analyser(**marker["analyser"]), marker["counted"], Totals.from_json(marker["totals"]))
        return header, [int(rows) for rows in marker["part_rows"]]
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(name, TABLE_MARKER, error) from None


def damaged(table: str, file: str, error: Exception) -> TermsiftError:
    return TermsiftError(f"the table {table} is damaged ({file}: {cause_of(error)}); copy or count it again")


def open_table(folder: str) -> Table:
    with open(os.path.join(folder, TABLE_MARKER), "rb") as file:
        header, part_rows = parse_marker(file.read(), folder)
    classes = header.totals.classes

    def load(index: int) -> Counts:
        try:
            return read_part(os.path.join(folder, part_name(index)), classes, part_rows[index])
        except (OSError, ValueError, KeyError, pa.ArrowException) as error:
            raise damaged(folder, part_name(index), error) from None

    return Table(header, [partial(load, index) for index in range(len(part_rows))])
