"""Brings any input to this machine: as a count table and, where that can be, as documents to read again."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pyarrow as pa

from termsift.api.session import Input, Session
from termsift.counting.storage import StoredTable
from termsift.counting.table import Table
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.filesystems import is_remote
from termsift.local.engine import LocalEngine
from termsift.local.matrix import Matrix, build_matrix
from termsift.reading.corpus import Corpus
from termsift.reading.fingerprints import Fingerprint
from termsift.reading.frames import is_spark_frame
from termsift.vocabulary import Vocabulary


@contextmanager
def on_this_machine(session: Session, engine: LocalEngine, source: Input) -> Iterator[Table]:
    """A cluster counts, and its table comes here."""
    if isinstance(source, StoredTable) or session.running.engine == "local":
        table, audit = engine.table_of(source, session.analyser_of(source))
        session.summarise(Census(table.header.totals, audit), source)
        yield table
        return
    with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
        session.summarise(session.engine.count(source, session.analyser, f"{folder}/table"), source)
        yield StoredTable.open(f"{folder}/table", engine.files).table()


@contextmanager
def table_and_documents(
    session: Session, engine: LocalEngine, source: Input, needed_by: str | None
) -> Iterator[tuple[Table, Callable[[Vocabulary], Any] | None]]:
    """The function, if there is one, gives the labelled documents' counts of a vocabulary, and their labels."""
    corpus = rereadable(source)
    corpus = corpus and corpus.fingerprinted()
    if needed_by and not corpus:
        raise TermsiftError(
            f"{needed_by} needs the documents, as local files or Python objects; "
            "a table, a pipe or input on a cluster serves only Naive Bayes and clusters of terms"
        )

    def documents(vocabulary: Vocabulary) -> Any:
        assert corpus
        return read_again(corpus, table, vocabulary, engine).labelled()

    with on_this_machine(session, engine, corpus or source) as table:
        yield table, documents if corpus else None


def read_again(corpus: Corpus, table: Table, vocabulary: Vocabulary, engine: LocalEngine) -> Matrix:
    """The second pass over a fingerprinted corpus, of which `table` was the first."""
    matrix, census = build_matrix(corpus, vocabulary, engine.workers)
    if (census.audit.fingerprint or Fingerprint()).checksum != table.header.totals.checksum:
        raise TermsiftError(
            "the input changed between the two passes over it; run again on a copy that stays as it is"
        )
    return matrix


def rereadable(source: Input) -> Corpus | None:
    """The corpus in a form that this machine can read twice, if it has one."""
    if isinstance(source, StoredTable) or is_spark_frame(source.records):
        return None
    if any(each.size is None or is_remote(each.path) for each in source.sources):
        return None
    if isinstance(source.records, pa.RecordBatchReader):
        return replace(source, records=source.records.read_all())
    if source.bound_to_thread and source.records is not None:
        return replace(source, records=list(source.records))
    return source
