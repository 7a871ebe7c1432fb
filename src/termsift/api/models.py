"""`train` and `predict`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import pyarrow as pa

from termsift.analysis import Analysing
from termsift.api.session import Session, finished
from termsift.api.sources import table_and_documents
from termsift.config import takes_config
from termsift.errors import TermsiftError, needing_extra, require_whole
from termsift.filesystems import plain_path
from termsift.local.engine import LocalEngine, require_local
from termsift.output.atomic import check_output, new_file
from termsift.output.formats import is_folder_of_parts, write_results
from termsift.output.summary import counted, reading_notes
from termsift.reading.audit import Audit
from termsift.reading.corpus import find_corpus, paths_or_records
from termsift.reading.frames import is_spark_frame
from termsift.settings import Options, PathLike

if TYPE_CHECKING:
    from termsift.models.model import Model

# How a model's own corpus was read is the default for others. Its filters are not.
INHERITED = ("text_field", "label_field", "label_from", "label_separator", "label_pattern", "label_bins")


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
        from termsift.models.model import is_model
        from termsift.models.options import Training
        from termsift.models.training import Trainer
    terms = measure, top, across, min_df, max_df, per_class, reduce, shortlist, time_limit
    training = Training(model, *terms, weighting, neighbours, cost)
    session = Session(inputs, options)
    engine, source = LocalEngine(session.running), session.corpus_or_table(inputs)
    if output is not None:
        require_local([output := plain_path(output)])
        check_output(output, session.paths(source))
        if os.path.exists(output) and not (session.running.overwrite and is_model(output)):
            raise TermsiftError(
                f"{output} exists; "
                + ("give --overwrite to replace it" if is_model(output) else "choose another name")
            )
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
    size = counted(len(trained.idf), "feature" if trained.projection else "term")
    session.tell(f"{trained.name} over {size}; documents get {kind}")
    return trained


def session_for(
    model: "Model | PathLike", inputs: object, options: Mapping[str, Any], inherited: Sequence[str]
) -> tuple["Model", Session]:
    with needing_extra("learn", "a model"):
        from termsift.models.model import Model
    loaded = model if isinstance(model, Model) else Model.load(os.fspath(model))
    given = {name: value for name, value in options.items() if value is not None}
    defaults = {
        name: loaded.reading[name] for name in inherited if loaded.reading.get(name, "mixed") != "mixed"
    }
    session = Session(inputs, defaults | given)
    if session.given(Analysing):
        raise TermsiftError("a model carries its own analyser; leave out the analysing options")
    if len(loaded.vocabulary.analyser.fields) not in (0, len(session.reading.text_field)):
        raise TermsiftError(
            f"the model tells {len(loaded.vocabulary.analyser.fields)} text fields apart; name as many"
        )
    return loaded, session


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
    corpus = find_corpus(*paths_or_records(inputs), reading, session.engine.files)
    session.check_results(output, corpus)
    if session.running.engine == "spark":
        from termsift.spark_jobs.predict import predict_on_spark

        return predict_on_spark(session.running, loaded, corpus, ranked, output)
    engine = session.local_engine("predict, unless on Spark,")
    require_local([output or "", *session.paths(corpus)])

    def batches() -> Iterator[pa.RecordBatch]:
        predictor, audit, documents = Predictor(loaded, reading), Audit(), 0
        for scored in predictor.stream(corpus, engine.workers, audit):
            yield predictor.rows(scored, documents + 1, ranked)
            documents += len(scored.labels)
        session.tell(
            *reading_notes(audit, corpus.passed_over), f"{counted(documents, 'document')} classified"
        )

    results = pa.RecordBatchReader.from_batches(SCHEMA, batches())
    if output is None or not is_folder_of_parts(output):
        return results
    write_results(results, output, session.running.overwrite)
    return None
