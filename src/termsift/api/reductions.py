"""`reduce`."""

from typing import Unpack

import pyarrow as pa

from termsift.api.session import Session
from termsift.api.sources import table_and_documents
from termsift.config import takes_config
from termsift.errors import TermsiftError, needing_extra
from termsift.filesystems import plain_path
from termsift.local.engine import LocalEngine, require_local
from termsift.local.selecting import spellings_of
from termsift.output.formats import write_results
from termsift.settings import Options, PathLike


@takes_config
def reduce(
    inputs: object,
    *,
    method: str | None = None,
    top: int = 100,
    shortlist: int | None = None,
    time_limit: float = 60,
    measure: str = "chi2",
    across: str = "max",
    min_df: float = 1,
    max_df: float | None = None,
    output: PathLike | None = None,
    **options: Unpack[Options],
) -> pa.Table:
    """Reduces the terms to `top` features by svd, cluster, forward or backward, and returns a row for each term.

    It starts from the `shortlist` best terms by `measure`. `matrix` applies the result to any documents.
    """
    with needing_extra("learn", "reduce"):
        from termsift.features.reducing import METHODS, Reducing, reduce_terms
    if method is None:
        raise TermsiftError(f"choose a --method: {', '.join(METHODS)}")
    reducing = Reducing(method, top, shortlist, time_limit, measure, across, min_df, max_df)
    session, output = Session(inputs, options), None if output is None else plain_path(output)
    source = session.corpus_or_table(inputs)
    require_local([output or ""])
    session.check_results("reduce", output, source)
    engine = LocalEngine(session.running)
    needed_by = None if method == "cluster" else method
    with table_and_documents(session, engine, source, needed_by) as (table, documents):
        reduction = reduce_terms(engine, table, documents, reducing)
        results = reduction.table()
        if table.header.analyser.stem:
            results = results.append_column("spelling", spellings_of(engine, table, reduction.vocabulary))
    if output is not None:
        write_results(results.to_reader(), output, session.running.overwrite)
    session.tell(*reduction.notes)
    return results
