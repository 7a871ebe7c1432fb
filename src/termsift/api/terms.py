"""`count` and `score`."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Unpack

import pyarrow as pa

from termsift.analysis import Analyser, read_query
from termsift.api.session import Session, finished
from termsift.config import takes_config
from termsift.counting.totals import Census
from termsift.filesystems import plain_path
from termsift.output.formats import is_folder_of_parts
from termsift.reading.frames import is_spark_frame
from termsift.scoring.question import Question
from termsift.scoring.results import Results
from termsift.settings import CountOptions, Options, PathLike


@takes_config
def count(
    inputs: object,
    output: PathLike | None = None,
    *,
    parts: PathLike | None = None,
    **options: Unpack[CountOptions],
) -> str:
    """Counts a corpus into a table, a folder that `score` reads in its place, and returns its path.

    `inputs` is a path, a glob or `NAME=PATH`, or a list of those; (label, text) pairs; or a pandas, Polars,
    Arrow or Spark table. The options are those of the command line, as in `text_field=["title", "body"]`.
    """
    session = Session(inputs, options, shared=CountOptions)
    output = session.required(output)
    corpus = session.corpus(inputs).fingerprinted()
    session.check_folder(output, corpus)
    if parts is None:
        census = session.engine.count(corpus, session.analyser, output)
    else:
        from termsift.local.resuming import count_keeping_parts

        census, fresh = count_keeping_parts(
            session.local_engine("--parts"), corpus, session.analyser, Path(parts), output
        )
        session.tell(f"counted {fresh:,} of {len(corpus.sources):,} files; the others were in {parts}")
    session.summarise(census, corpus)
    return output


@takes_config
def score(
    inputs: object,
    *,
    measure: str = "chi2",
    top: int | Literal["all"] | None = None,
    direction: str | None = None,
    min_df: float = 1,
    max_df: float | None = None,
    classes: object = None,
    terms: str | Sequence[str] | None = None,
    against: object = None,
    unit: str = "documents",
    stats: bool = False,
    output: PathLike | None = None,
    **options: Unpack[Options],
) -> Any:
    """Returns each class's best terms: class, term, rank, score, n11, n10, n01, n00, direction.

    They are the top 20 positive terms by default, or all of `terms` in both directions.

    `inputs` is a count table, or anything that `count` takes. The result is an Arrow table, or a Spark
    DataFrame if `inputs` is one and there is no `output`. With `output`, the rows are also written there,
    as TSV, CSV, JSON Lines or Parquet by its suffix. If it ends in a slash or is on HDFS, they go only
    there, as parts in a folder, and the result is None.
    """
    rows = {
        "top": top,
        "direction": direction,
        "min_df": min_df,
        "max_df": max_df,
        "classes": classes,
        "terms": terms,
    }
    asked = {"measure": measure, "against": against, "unit": unit, "stats": stats, **rows, **options}
    output = None if output is None else plain_path(output)
    if is_spark_frame(inputs) and output is None:
        return _score_frame(inputs, asked)
    return finished(stream_scores(inputs, output, asked), output)


def stream_scores(
    inputs: object, output: str | None, options: Mapping[str, Any]
) -> pa.RecordBatchReader | None:
    """Writes a folder of parts itself. For any other `output`, it checks it and leaves the writing."""
    session = Session(inputs, options, Question)
    source = session.corpus_or_table(inputs)
    analyser = session.analyser_of(source)
    question = session.question(analyser)
    session.check_results("score", output, source)
    census, groups = session.engine.score(
        source, analyser, question, output if is_folder_of_parts(output) else None
    )
    session.summarise(census, source)
    _explain(session, question, analyser, census)
    if groups is None:
        return None
    filled = (pairs for pairs in groups if len(pairs.rows))
    if (first := next(filled, None)) is None:
        advice = "try a lower --min-df or --direction both" if census.totals.tokens else "check --text-field"
        session.tell(f"no term qualifies; {'the corpus has none of --terms' if question.terms else advice}")
    return Results(census.totals, question, analyser).reader(chain([first] if first else [], filled))


def _score_frame(frame: object, options: Mapping[str, Any]) -> Any:
    session = Session(frame, options, Question)
    corpus = session.corpus(frame)
    engine: Any = session.engine
    question = session.question(session.analyser)
    census, result = engine.score_frame(corpus, session.analyser, question)
    session.summarise(census, corpus)
    _explain(session, question, session.analyser, census)
    return result


def _explain(session: Session, question: Question, analyser: Analyser, census: Census) -> None:
    if question.terms is not None:
        session.tell(*read_query(session.given(Question)["terms"], analyser).notes)
    if question.against and census.totals.several_classes:
        session.tell(f"a document that is in {question.against[0]!r} and another class counts on both sides")
