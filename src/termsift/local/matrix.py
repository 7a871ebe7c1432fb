"""The document-term matrix of a vocabulary, with rows in the order of the input."""

import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import PurePath
from typing import IO, Any

import numpy as np

from termsift.arrays import Array, starts_of
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.local.workers import Shared, run_together
from termsift.output.atomic import is_stream
from termsift.reading.corpus import Corpus
from termsift.reading.labels import Labels
from termsift.vocabulary import RowCounter, Vocabulary


@dataclass(frozen=True)
class Matrix:
    """`labels` has each row's classes, or None for a record without a label."""

    terms: list[str]
    labels: list[Labels]
    data: Array
    indices: Array
    indptr: Array

    @property
    def classes(self) -> list[str]:
        return sorted({label for labels in self.labels for label in labels or ()})

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_matrix

        return csr_matrix((self.data, self.indices, self.indptr), (len(self.labels), len(self.terms)))

    def labelled(self) -> tuple[Any, list[Labels]]:
        """The counts and labels of the rows that have any."""
        rows = [row for row, labels in enumerate(self.labels) if labels is not None]
        return self.to_scipy()[rows], [self.labels[row] for row in rows]

    def _class_numbers(self) -> list[list[int]]:
        number = {name: index for index, name in enumerate(self.classes)}
        return [[number[label] for label in labels or ()] for labels in self.labels]

    def write_npz(self, file: IO[bytes]) -> None:
        """What `scipy.sparse.load_npz` reads, and beside it the terms and labels."""
        numbers = self._class_numbers()
        np.savez_compressed(
            file,
            format=b"csr",
            shape=(len(self.labels), len(self.terms)),
            data=self.data,
            indices=self.indices,
            indptr=self.indptr,
            terms=np.array(self.terms, str),
            classes=np.array(self.classes, str),
            label_indices=np.array(list(chain.from_iterable(numbers)), np.int32),
            label_indptr=starts_of(list(map(len, numbers))),
        )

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
        for start, end in pairwise(self.indptr.tolist()):
            cells = map("{}:{}".format, (self.indices[start:end] + 1).tolist(), self.data[start:end].tolist())
            yield " ".join(cells) or "1:0"  # a blank line would not be a row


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


def build_matrix(corpus: Corpus, vocabulary: Vocabulary, workers: int) -> tuple[Matrix, Census]:
    chunks = Shared(enumerate(chain.from_iterable(corpus.streams())))
    census, lock = Census(), threading.Lock()
    blocks: dict[tuple[int, int], tuple[list[Labels], Array, Array, Array]] = {}

    def work(stop: threading.Event) -> None:
        counter = RowCounter(vocabulary)
        for number, chunk in chunks:
            for part, batch in enumerate(chunk.parse()):
                left_out = ~counter.wanted(batch, corpus.reading)
                with lock:
                    census.audit.add(batch.audit)
                    census.audit.check_records(corpus.reading)
                    census.totals.filtered += int(left_out.sum())
                if len((batch := batch.only(~left_out)).label_codes):
                    blocks[number, part] = (
                        [batch.labels[code] for code in batch.label_codes.tolist()],
                        *counter.rows(batch.fields),
                    )
            if stop.is_set():
                return

    work(threading.Event()) if corpus.bound_to_thread else run_together(work, workers)
    census.audit.check(corpus.reading)
    if not blocks:
        raise TermsiftError("the input has no documents")
    labels, data, indices, starts = zip(*(blocks[place] for place in sorted(blocks)), strict=True)
    indptr = starts_of(np.concatenate(list(map(np.diff, starts))))
    return Matrix(
        vocabulary.terms, list(chain(*labels)), np.concatenate(data), np.concatenate(indices), indptr
    ), census
