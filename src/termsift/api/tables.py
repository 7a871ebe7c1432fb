"""`merge`, `select` and `matrix`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from termsift.api.session import Session
from termsift.api.sources import on_this_machine
from termsift.config import takes_config
from termsift.counting.storage import StoredTable
from termsift.errors import TermsiftError, counted, listing, needing_extra
from termsift.filesystems import plain_path
from termsift.local.engine import LocalEngine, require_local
from termsift.local.matrix import Matrix, build_matrix, matrix_writer
from termsift.local.selecting import select_terms
from termsift.output.atomic import new_file
from termsift.output.formats import write_results
from termsift.output.summary import describe, reading_notes
from termsift.scoring.selection import Selection
from termsift.settings import Options, PathLike, RunningOptions
from termsift.vocabulary import with_analyser
from termsift.vocabulary_files import vocabulary_of

Paths = PathLike | Sequence[PathLike]


@takes_config
def merge(
    tables: Paths,
    output: PathLike | None = None,
    *,
    minus: Paths = (),
    allow_overlap: bool = False,
    **options: Unpack[RunningOptions],
) -> str:
    """Adds up count tables, less those in `minus`, and returns the path of the new one.

    It refuses tables that seem to hold the same documents, unless `allow_overlap`.
    """
    from termsift.counting.headers import merge_notes
    from termsift.local.merging import merged

    session = Session(None, options, shared=RunningOptions)
    engine, output = session.local_engine("merge"), session.required(output)
    plus, less = (_stored_tables(session, paths) for paths in (tables, minus))
    if not plus:
        raise TermsiftError("name at least one table to merge")
    require_local([output])
    session.check_folder(output, *plus, *less)
    table = merged(engine, plus, less, allow_overlap)
    engine.save(table, output)
    header = table.header
    session.tell(*merge_notes(plus), describe(header.totals, header.analyser, header.counted))
    return output


def _stored_tables(session: Session, paths: Paths) -> list[StoredTable]:
    files, tables = session.engine.files, []
    for pattern in map(plain_path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        for path in [entry.path for entry in files.matching(pattern)] or [pattern]:
            if not files.is_table(path):
                raise TermsiftError(f"{path} is not a count table; make one with `termsift count`")
            tables.append(StoredTable.open(path, files))
    return tables


@takes_config
def select(
    inputs: object,
    *,
    top: int | None = None,
    measure: str = "chi2",
    across: str = "max",
    min_df: float = 1,
    max_df: float | None = None,
    output: PathLike | None = None,
    **options: Unpack[Options],
) -> pa.Table:
    """Returns one vocabulary of `top` terms for all classes: term, score. It carries its analyser."""
    selection = Selection(top, measure, across, min_df, max_df)
    session, output = Session(inputs, options), None if output is None else plain_path(output)
    source = session.corpus_or_table(inputs)
    require_local([output or ""])
    session.check_results("select", output, source)
    engine = LocalEngine(session.running)
    with on_this_machine(session, engine, source) as table:
        chosen = with_analyser(select_terms(engine, table, selection), table.header.analyser)
    if top and len(chosen) < top:
        session.tell(f"only {counted(len(chosen), 'term')} qualified")
    if output is not None:
        write_results(chosen.to_reader(), output, session.running.overwrite)
    return chosen


@takes_config
def matrix(
    inputs: object,
    *,
    vocabulary: Any = None,
    reduction: Any = None,
    output: PathLike | None = None,
    **options: Unpack[Options],
) -> Matrix:
    """Counts a vocabulary's terms in each document. The result has `to_scipy()`, `terms` and `labels`.

    `vocabulary` is a result of `select`, a file of it, or terms. Records without a label keep their rows.
    With a `reduction` instead, a result of `reduce` or its Parquet file, the columns are its features.
    """
    session = Session(inputs, options)
    engine = session.local_engine("matrix")
    if (vocabulary is None) == (reduction is None):
        raise TermsiftError(
            "give either --vocabulary, such as a file that `termsift select` wrote, or --reduction"
        )
    projection = None
    if reduction is not None:
        with needing_extra("learn", "--reduction"):
            from termsift.features.reduction import saved_reduction
        vocabulary, projection = saved_reduction(reduction)
    chosen = vocabulary_of(vocabulary, options)
    reading = replace(
        session.reading, every_record=True, text_field=chosen.analyser.fields or session.reading.text_field
    )
    corpus = session.corpus(inputs, reading)
    require_local(source.path for source in corpus.sources)
    if output is not None:
        write = matrix_writer(output := plain_path(output))
        session.check_file("matrix", output, corpus)

    result, census = build_matrix(corpus, chosen, engine.workers)
    unseen = len(chosen) - len(np.unique(result.indices))
    if projection:
        reduced = projection.of_documents(result.to_scipy())
        result = Matrix(projection.names, result.labels, reduced.data, reduced.indices, reduced.indptr)
    if output is not None:
        with new_file(output) as draft, open(draft, "wb") as file:
            write(result, file)
    size = f"{counted(len(result.labels), 'row')}, {counted(len(result.terms), 'column')}, {len(result.data):,} values"
    left_out = {"of the terms are in no document": unseen, "filtered out": census.totals.filtered}
    notes = [f"{number:,} {note}" for note, number in left_out.items() if number]
    if output is not None and write is Matrix.write_libsvm:
        notes.append(f"labels count from 0 in the order {listing(result.classes)}")
    session.tell(*reading_notes(census.audit), "; ".join([size, *notes]))
    return result
