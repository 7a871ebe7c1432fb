"""The document-term matrix of a vocabulary, with rows in the order of the input."""

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import PurePath
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis.encoder import WordCounter
from termsift.analysis.vocabulary import RowCounter, Vocabulary
from termsift.arrays import Array, scalar, starts_of, to_arrow
from termsift.errors import TermsiftError, counted
from termsift.limits import usable_cores
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.labels import Labels
from termsift.reading.options import Reading
from termsift.reading.scan import Scan
from termsift.storage.disk import is_stream

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

ROWS_AT_ONCE = 1 << 13

Rows = tuple[list[Labels], Array, Array, Array]  # with their labels, as `RowCounter` gives them


@dataclass(frozen=True)
class Matrix:
    """`labels` has each row's classes, or None for a record without a label."""

    terms: list[str]
    labels: list[Labels]
    data: Array
    indices: Array
    indptr: Array

    def __repr__(self) -> str:
        return f"<Matrix of {self.summary}>"

    @property
    def summary(self) -> str:
        return f"{counted(len(self.labels), 'row')}, {counted(len(self.terms), 'column')}, {len(self.data):,} values"

    @property
    def classes(self) -> list[str]:
        return sorted({label for labels in set(self.labels) for label in labels or ()})

    def to_scipy(self) -> "csr_matrix":
        from scipy.sparse import csr_matrix

        return csr_matrix((self.data, self.indices, self.indptr), (len(self.labels), len(self.terms)))

    def labelled(self) -> tuple[Any, list[Labels]]:
        """The counts and labels of the rows that have any."""
        rows = [row for row, labels in enumerate(self.labels) if labels is not None]
        counts = self.to_scipy()
        return counts if len(rows) == len(self.labels) else counts[rows], [self.labels[row] for row in rows]

    def _class_numbers(self) -> list[list[int]]:
        number = {name: index for index, name in enumerate(self.classes)}
        numbers = {labels: [number[label] for label in labels or ()] for labels in set(self.labels)}
        return [numbers[labels] for labels in self.labels]

    def write_npz(self, file: IO[bytes]) -> None:
        """What `scipy.sparse.load_npz` reads, and beside it the terms and labels."""
        numbers = self._class_numbers()
        arrays = {
            "format": np.array(b"csr"),
            "shape": np.array([len(self.labels), len(self.terms)]),
            "data": self.data,
            "indices": self.indices,
            "indptr": self.indptr,
            "terms": np.array(self.terms, str),
            "classes": np.array(self.classes, str),
            "label_indices": np.array(list(chain.from_iterable(numbers)), np.int32),
            "label_indptr": starts_of(list(map(len, numbers))),
        }
        # As `np.savez_compressed`, whose level of compression takes longer than all the counting.
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)

    def write_svmlight(self, file: IO[bytes]) -> None:
        file.write(
            f"# columns count from 1; labels index these classes from 0: {json.dumps(self.classes)}\n".encode()
        )
        for numbers, cells in zip(self._class_numbers(), self._spelled_rows(), strict=True):
            file.write(f"{','.join(map(str, numbers))} {cells}\n".encode())

    def write_libsvm(self, file: IO[bytes]) -> None:
        """LIBSVM's programs take no comment, and exactly one label to a row. A row without a class gets -1."""
        labels = self._class_numbers()
        if any(len(numbers) > 1 for numbers in labels):
            raise TermsiftError(
                "LIBSVM takes one class to a document, and some have several; write .svmlight or .npz"
            )
        for numbers, cells in zip(labels, self._spelled_rows(), strict=True):
            file.write(f"{numbers[0] if numbers else -1}\t{cells}\n".encode())

    def _spelled_rows(self) -> Iterator[str]:
        for first in range(0, len(self.labels), ROWS_AT_ONCE):
            starts = self.indptr[first : first + ROWS_AT_ONCE + 1]
            own = slice(starts[0], starts[-1])
            numbers = (
                to_arrow(each).cast(pa.large_string()) for each in (self.indices[own] + 1, self.data[own])
            )
            cells = pc.binary_join_element_wise(*numbers, scalar(":"))
            rows = pc.binary_join(
                pa.LargeListArray.from_arrays(to_arrow(starts - starts[0]), cells), scalar(" ")
            )
            yield from (row or "1:0" for row in rows.to_pylist())  # a blank line would not be a row


def matrix_writer(output: str) -> Callable[[Matrix, IO[bytes]], None]:
    writers = {
        ".npz": Matrix.write_npz,
        ".svmlight": Matrix.write_svmlight,
        ".svm": Matrix.write_svmlight,
        ".libsvm": Matrix.write_libsvm,
    }
    suffix = PurePath(output).suffix.lower() or (".svmlight" if is_stream(output) else "")
    if suffix not in writers:
        raise TermsiftError(f"{output}: the suffix must tell the format, .npz, .svmlight or .libsvm")
    return writers[suffix]


def build_matrix(corpus: Corpus, vocabulary: Vocabulary, workers: int) -> tuple[Matrix, Audit]:
    scan, counter = Scan(corpus.reading, WordCounter(vocabulary.analyser)), RowCounter(vocabulary)
    blocks = [block for _, block in scan.in_order(corpus, partial(rows_of, counter), workers)]
    return stacked(blocks, vocabulary, scan.audit), scan.audit


def counts_of(texts: Iterable[object], vocabulary: Vocabulary, workers: int | None = None) -> Any:
    corpus = Corpus(Reading(every_record=True), records=[("", text) for text in texts])
    return build_matrix(corpus, vocabulary, workers or usable_cores())[0].to_scipy()


def rows_of(counter: RowCounter, batch: Batch) -> Rows:
    return batch.labels_by_document(), *counter.rows(batch.fields, batch.layout)


def stacked(blocks: list[Rows], vocabulary: Vocabulary, audit: Audit) -> Matrix:
    if not blocks:
        raise TermsiftError("; ".join(["the input has no documents", *audit.idle_conditions()]))
    labels, data, indices, starts = zip(*blocks, strict=True)
    indptr = starts_of(np.concatenate(list(map(np.diff, starts))))
    return Matrix(
        vocabulary.terms, list(chain(*labels)), np.concatenate(data), np.concatenate(indices), indptr
    )
