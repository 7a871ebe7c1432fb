"""`reduce` and `matrix`."""

from dataclasses import replace
from typing import Unpack, get_args

import numpy as np
import pyarrow as pa

from termsift.api.session import Session
from termsift.api.sources import table_and_documents
from termsift.errors import TermsiftError, listing, needing_extra
from termsift.learning.matrix import Matrix, build_matrix, matrix_writer
from termsift.learning.vocabularies import vocabulary_of
from termsift.mapreduce.selecting import spellings_of
from termsift.options.choices import Method
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import MatrixOptions, ReduceOptions
from termsift.output.summary import reading_notes, regrouping_notes


@command
def reduce(
    inputs: object = None, *, output: PathLike | None = None, **options: Unpack[ReduceOptions]
) -> pa.Table:
    """Reduces the terms to `top` features by svd, cluster, forward or backward, and returns a row for each term.

    >>> pairs = [("cats", "purr meow"), ("dogs", "bark growl")]
    >>> termsift.reduce(pairs, method="cluster", top=2, quiet=True).column_names
    ['term', 'cluster', 'documents', 'class', 'share']

    It starts from the `shortlist` best terms by `measure`. `matrix` applies the result to any documents.
    """
    with needing_extra("learn", "reduce"):
        from termsift.learning.features.reducing import Reducing, reduce_terms
    if "method" not in options:
        raise TermsiftError(f"choose a --method: {', '.join(get_args(Method))}")
    with Session("reduce", inputs, output, options) as session:
        reducing, source = session.build(Reducing), session.corpus_or_table(session.with_listed(inputs))
        session.check_results(source)
        needed_by = None if reducing.method == "cluster" else reducing.method
        table, documents = table_and_documents(session, source, needed_by)
        reduction = reduce_terms(session.engine, table, documents, reducing)
        results = reduction.table()
        if table.header.analyser.stem:
            results = results.append_column(
                "spelling", spellings_of(session.engine, table, reduction.vocabulary)
            )
        session.written(results)
        session.tell(*reduction.notes)
        return results


@command
def matrix(
    inputs: object = None, *, output: PathLike | None = None, **options: Unpack[MatrixOptions]
) -> Matrix:
    """Counts a vocabulary's terms in each document. The result has `to_scipy()`, `terms` and `labels`.

    >>> termsift.matrix([("cats", "purr purr"), ("dogs", "bark")], vocabulary=["bark", "purr"], quiet=True)
    <Matrix of 2 rows, 2 columns, 2 values>

    `vocabulary` is a result of `select`, a file of it, or terms. Records without a label keep their rows.
    With a `reduction` instead, a result of `reduce` or its Parquet file, the columns are its features.
    """
    with Session("matrix", inputs, output, options) as session:
        session.refuse_clusters("matrix", but_spark=True)
        if ("vocabulary" in options) == ("reduction" in options):
            raise TermsiftError(
                "give either --vocabulary, such as a file that `termsift select` wrote, or --reduction"
            )
        terms, projection = options.get("vocabulary"), None
        if "reduction" in options:
            with needing_extra("learn", "--reduction"):
                from termsift.learning.features.reduction import saved_reduction
            terms, projection = saved_reduction(options["reduction"])
        vocabulary = vocabulary_of(terms, session)
        text_fields = vocabulary.analyser.fields or session.reading.text_field
        corpus = session.corpus(
            session.with_listed(inputs), replace(session.reading, every_record=True, text_field=text_fields)
        )
        write = None if session.output is None else matrix_writer(session.output)
        session.check_file(session.output, corpus)
        corpus = session.prepared(corpus, vocabulary.analyser)

        if session.is_on_spark:
            from termsift.spark_jobs import matrix as on_spark

            result, audit = on_spark.build_matrix(session.spark.run, corpus, vocabulary)
        else:
            result, audit = build_matrix(corpus, vocabulary, session.local.workers)
        session.record.figures["documents"] = len(result.labels)
        unseen = len(vocabulary) - len(np.unique(result.indices))
        if projection:
            reduced = projection.of_documents(result.to_scipy())
            result = Matrix(projection.names, result.labels, reduced.data, reduced.indices, reduced.indptr)
        if session.output and write:
            with session.storage.publish(session.output) as draft, open(draft.file(), "wb") as file:
                write(result, file)
        left_out = {
            "of the terms are in no document": unseen,
            "filtered out": audit.filtered,
            **regrouping_notes(audit),
        }
        notes = [f"{number:,} {note}" for note, number in left_out.items() if number]
        if write is Matrix.write_libsvm:
            notes.append(f"labels count from 0 in the order {listing(result.classes)}")
        session.tell(*reading_notes(audit), "; ".join([result.summary, *notes]))
        return result
