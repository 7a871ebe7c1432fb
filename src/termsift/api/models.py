"""`train` and `predict`."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import pyarrow as pa

from termsift.api.inheriting import INHERITED, session_for
from termsift.api.session import Session, finished
from termsift.api.sources import table_and_documents
from termsift.config import takes_config
from termsift.errors import TermsiftError, counted, needing_extra, require_whole
from termsift.filesystems import plain_path
from termsift.local.engine import LocalEngine, require_local
from termsift.output.atomic import check_output, is_stream, new_file
from termsift.output.formats import is_folder_of_parts, write_results
from termsift.output.replacing import is_result_of
from termsift.output.summary import reading_notes
from termsift.reading.audit import Audit
from termsift.reading.frames import is_spark_frame
from termsift.settings import Options, PathLike

if TYPE_CHECKING:
    from termsift.models.model import Model


@takes_config
def train(
    inputs: object,
    output: PathLike | None = None,
    *,
    model: str = "svm",
    measure: str = "chi2",
    top: int | None = None,
    across: str = "max",
    min_df: float = 1,
    max_df: float | None = None,
    per_class: bool = False,
    reduce: str | None = None,
    shortlist: int | None = None,
    time_limit: float = 60,
    weighting: str | None = None,
    neighbours: int = 30,
    cost: str | Sequence[float] | None = None,
    **options: Unpack[Options],
) -> "Model":
    """Trains a classifier on the `top` terms, or on all, and returns it. With `output` it is saved too.

    With `reduce`, it trains on the `top` features that `termsift.reduce` makes by that method.
    """
    with needing_extra("learn", "train"):
        import sklearn  # noqa: F401

        from termsift.features.reducing import reduce_terms
        from termsift.models.options import Training
        from termsift.models.training import Trainer
    terms = measure, top, across, min_df, max_df, per_class, reduce, shortlist, time_limit
    training = Training(model, *terms, weighting, neighbours, cost)
    session = Session(inputs, options)
    engine, source = LocalEngine(session.running), session.corpus_or_table(inputs)
    if output is not None:
        require_local([output := plain_path(output)])
        check_output(output, session.paths(source))
        if os.path.exists(output) and not is_stream(output):
            if not is_result_of("train", output):
                raise TermsiftError(f"{output} exists; choose another name")
            if not session.running.overwrite:
                raise TermsiftError(f"{output} exists; give --overwrite to replace it")
    needed_by = None if training.from_table else model + f" with {training.reduce}" * bool(training.reduce)
    with table_and_documents(session, engine, source, needed_by) as (table, documents):
        trainer, reduction = Trainer(engine, table, documents, training), None
        if training.reducing:
            reduction = reduce_terms(engine, table, documents, training.reducing)
            session.tell(*reduction.notes)
        trained = trainer.train(reduction)
    if output is not None:
        with new_file(output) as draft, open(draft, "wb") as file:
            trained.save(file)
    kind = "one class each" if trained.thresholds is None else "any number of classes each"
    if trained.thresholds is not None and documents is None:
        kind += ", by Bayes' rule, since tuning thresholds needs the documents"
    size = counted(len(trained.idf), "feature" if trained.projection else "term")
    session.tell(f"{trained.name} over {size}; documents get {kind}")
    return trained


@takes_config
def predict(
    model: "Model | PathLike",
    inputs: object,
    *,
    id_field: str | None = None,
    ranked: int | None = None,
    output: PathLike | None = None,
    **options: Unpack[Options],
) -> Any:
    """Returns id, class, rank, score: a row for each class that a document gets, or for its best `ranked`.

    The id is `id_field`, or the document's number from 1. The result and `output` are as for `score`.
    """
    output = None if output is None else plain_path(output)
    results = stream_predictions(model, inputs, output, id_field=id_field, ranked=ranked, **options)
    return results if is_spark_frame(results) else finished(results, output)


def stream_predictions(
    model: "Model | PathLike",
    inputs: object,
    output: str | None,
    id_field: str | None = None,
    ranked: int | None = None,
    **options: Any,
) -> pa.RecordBatchReader | None:
    loaded, session = session_for(model, inputs, options, INHERITED[:1])
    from termsift.models.predicting import SCHEMA, Predictor, carrying

    if ranked is not None:
        require_whole("--ranked", ranked, 1)
    reading = carrying(session.reading, [] if id_field is None else [str(id_field)])
    corpus = session.corpus(inputs, reading)
    session.check_results("predict", output, corpus)
    if session.running.engine == "spark":
        from termsift.spark_jobs.predict import predict_on_spark

        return predict_on_spark(session.running, loaded, corpus, ranked, output)
    engine = session.local_engine("predict, unless on Spark,")
    require_local([output or "", *session.paths(corpus)])

    def batches() -> Iterator[pa.RecordBatch]:
        predictor, audit, documents = Predictor(loaded, reading), Audit(), 0
        for scored in predictor.stream(corpus, engine.workers, audit):
            yield predictor.rows(scored, ranked)
            documents += len(scored.labels)
        session.tell(*reading_notes(audit), f"{counted(documents, 'document')} classified")

    results = pa.RecordBatchReader.from_batches(SCHEMA, batches())
    if output is None or not is_folder_of_parts(output):
        return results
    write_results(results, output, session.running.overwrite)
    return None
