"""`train` and `predict`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack, overload

import numpy as np
import pyarrow as pa

from termsift.api.inheriting import INHERITED, inherit, loaded
from termsift.api.session import Session
from termsift.api.sources import table_and_documents
from termsift.errors import TermsiftError, counted, needing_extra
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import PredictOptions, TrainOptions
from termsift.output.summary import reading_notes, regrouping_notes, with_numbers
from termsift.reading.corpus import Corpus
from termsift.reading.frames import is_spark_frame

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from termsift.learning.models.model import Model
    from termsift.learning.models.predicting import Predictor


@command
def train(inputs: object = None, output: PathLike | None = None, **options: Unpack[TrainOptions]) -> "Model":
    """Trains a classifier on the `top` terms, or on all, and returns it. With `output` it is saved too.

    >>> termsift.train([("cats", "it purrs"), ("dogs", "it barks")], model="multinomial-nb", quiet=True)
    <Model multinomial-nb over 3 terms; classes 'cats', 'dogs'>

    With `reduce`, it trains on the `top` features that `termsift.reduce` makes by that method.
    """
    with needing_extra("learn", "train"):
        from termsift.learning.features.reducing import reduce_terms
        from termsift.learning.models.options import Training
        from termsift.learning.models.training import Trainer
    with Session("train", inputs, output, options) as session:
        training, source = session.build(Training), session.corpus_or_table(session.with_listed(inputs))
        session.check_file(session.output, source)
        table, documents = table_and_documents(
            session,
            source,
            None if training.from_table else "--calibrate" if training.calibrate else training.title,
        )
        trainer, reduction = Trainer(session.engine, table, documents, training), None
        if training.reducing:
            reduction = reduce_terms(session.engine, table, documents, training.reducing)
            session.tell(*reduction.notes)
        model = trainer.train(reduction)
        if session.output is not None:
            model.save(session.output, overwrite=session.execution.overwrite)
        kind = "one class each" if model.thresholds is None else "any number of classes each"
        if model.thresholds is not None and documents is None:
            kind += ", by Bayes' rule, since tuning thresholds needs the documents"
        session.tell(f"{model.summary}; documents get {kind}")
        return model


@overload
def predict(
    model: "Model | PathLike", inputs: "DataFrame", *, output: None = None, **options: Unpack[PredictOptions]
) -> "DataFrame": ...
@overload
def predict(
    model: "Model | PathLike",
    inputs: object = None,
    *,
    output: None = None,
    **options: Unpack[PredictOptions],
) -> pa.Table: ...
@overload
def predict(
    model: "Model | PathLike", inputs: object = None, *, output: PathLike, **options: Unpack[PredictOptions]
) -> pa.Table | None: ...
@command
def predict(
    model: "Model | PathLike",
    inputs: object = None,
    *,
    output: PathLike | None = None,
    **options: Unpack[PredictOptions],
) -> "pa.Table | DataFrame | None":
    """Returns id, class, rank, score: a row for each class that a document gets, or for its best `ranked`.

    >>> model = termsift.train([("cats", "it purrs"), ("dogs", "it barks")], quiet=True)
    >>> termsift.predict(model, [(None, "he barks")], quiet=True)["class"].to_pylist()
    ['dogs']

    The id is `id_field`, or the `group`, or the document's number from 1. The result and `output` are as for `score`.
    """
    with Session("predict", inputs, output, options) as session:
        model, inputs = loaded(model), session.with_listed(inputs)
        from termsift.learning.models.predicting import Columns, Predictor, carrying

        inherit(session, model, inputs, options, INHERITED[:1])
        reading = replace(session.reading, unlabelled=True, side_labels=None)
        corpus = session.corpus(inputs, carrying(reading, session["id_field"] or session["group"]))
        session.check_results(corpus)
        session.refuse_clusters("predict", but_spark=True)
        if not corpus.reading.carried and (session.is_on_spark or corpus.reading.dedupe):
            raise TermsiftError(
                f"rows have no order {'on Spark' if session.is_on_spark else 'after --dedupe'}; "
                "name the field that tells documents apart with --id-field"
            )
        columns = Columns(session["ranked"], bool(session["probabilities"]), session["explain"])
        if columns.probabilities:
            model.probabilities(np.zeros((1, len(model.classes))))  # so that its error comes before any work
        if columns.explain and not model.is_linear:
            raise TermsiftError(f"--explain needs a linear model, and {model.name} is none")
        corpus = session.prepared(corpus, model.vocabulary.analyser)
        if not session.is_on_spark:
            rows = _predictions(session, Predictor(model, corpus.reading, columns), corpus)
            return session.deliver(pa.RecordBatchReader.from_batches(columns.schema, rows))

        from termsift.spark_jobs import predict as on_spark

        if is_spark_frame(inputs) and session.output is None:
            return on_spark.predict_frame(session.spark.run, model, corpus, columns)
        audit, batches = on_spark.predict(session.spark.run, model, corpus, columns, session.parts_folder)
        session.tell(*reading_notes(audit))
        return (
            None
            if session.parts_folder
            else session.deliver(pa.RecordBatchReader.from_batches(columns.schema, batches))
        )


def _predictions(session: Session, predictor: "Predictor", corpus: Corpus) -> Iterator[pa.RecordBatch]:
    documents = 0
    for count, rows in predictor.stream(
        corpus, session.local.workers, lambda piece: (len(piece.labels), predictor.rows(piece))
    ):
        yield rows
        documents += count
    session.record.figures["documents"] = documents
    audit = predictor.scan.audit
    session.tell(
        *reading_notes(audit),
        with_numbers(f"{counted(documents, 'document')} classified", regrouping_notes(audit)),
    )
