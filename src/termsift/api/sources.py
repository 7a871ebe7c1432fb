"""Gives any input as a count table and, where that can be, as documents that this machine reads again."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pyarrow as pa

from termsift.analysis.vocabulary import Vocabulary
from termsift.api.session import Input, Session
from termsift.errors import TermsiftError
from termsift.learning.matrix import Matrix, build_matrix
from termsift.reading.corpus import Corpus
from termsift.reading.fingerprints import Fingerprint
from termsift.reading.frames import is_spark_frame
from termsift.reading.grouping import weight
from termsift.table.table import Table

LARGEST_REREAD = 1 << 30


def table_of(session: Session, source: Input) -> Table:
    """What a cluster counts stays there."""
    table, corpus_stats = session.engine.table_of(session.for_counting(source), session.analyser_of(source))
    session.summarise(corpus_stats, source)
    return table


def table_and_documents(
    session: Session, source: Input, needed_by: str | None
) -> tuple[Table, Callable[[Vocabulary], Any] | None]:
    """The function, if there is one, gives the labelled documents' counts of a vocabulary, and their labels."""
    if corpus := rereadable(session, source):
        twice = corpus.fingerprinted()
        table = table_of(session, twice)
        return table, lambda vocabulary: read_again(session, twice, table, vocabulary).labelled()
    if needed_by:
        raise TermsiftError(
            f"{needed_by} needs the documents, as files that this machine reads or as Python objects; "
            "a table, a pipe or input that stays on a cluster serves only Naive Bayes and clusters of terms"
        )
    return table_of(session, source), None


def read_again(session: Session, corpus: Corpus, table: Table, vocabulary: Vocabulary) -> Matrix:
    """The second pass over a fingerprinted corpus, of which `table` was the first."""
    matrix, audit = build_matrix(corpus, vocabulary, session.local.workers)
    if (audit.fingerprint or Fingerprint()).checksum != table.header.totals.checksum:
        raise TermsiftError(
            "the input changed between the two passes over it; run again on a copy that stays as it is"
        )
    return matrix


def rereadable(session: Session, source: Input) -> Corpus | None:
    """The corpus in a form that this machine can read twice, if it has one."""
    if (
        not isinstance(source, Corpus)
        or is_spark_frame(source.records)
        or any(each.size is None for each in source.sources)
    ):
        return None
    # What a cluster counts may be far too much to bring here.
    remote = sum(weight(each) for each in source.sources if not session.storage.at(each.path).is_local)
    if session.execution.engine != "local" and remote > LARGEST_REREAD:
        return None
    if isinstance(source.records, pa.RecordBatchReader):
        source = replace(source, records=source.records.read_all())
    elif source.bound_to_thread and source.records is not None:
        source = replace(source, records=list(source.records))
    return session.prepared(source)
