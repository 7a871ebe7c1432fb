"""`count` and `score`."""

from collections.abc import Mapping
from typing import Any, Literal, Unpack

import pyarrow as pa

from termsift.api.session import Session, finished
from termsift.filesystems import plain_path
from termsift.output.formats import is_folder_of_parts
from termsift.reading.frames import is_spark_frame
from termsift.scoring.question import Question
from termsift.settings import Options, PathLike


def count(inputs: object, output: PathLike, **options: Unpack[Options]) -> str:
    """Counts a corpus into a table, a folder that `score` reads in its place, and returns its path.

    `inputs` is a path, a glob or `NAME=PATH`, or a list of those; (label, text) pairs; or a pandas,
    Polars or Arrow table. The options are those of the command line, as in `text_field=["title", "body"]`.
    """
    session = Session(inputs, options)
    output = plain_path(output)
    corpus = session.corpus(inputs)
    session.check_folder(output, corpus)
    session.summarise(session.engine.count(corpus, session.analyser, output), corpus)
    return output


def score(
    inputs: object,
    *,
    measure: str = "chi2",
    top: int | Literal["all"] = 20,
    direction: str = "positive",
    min_df: int = 1,
    output: PathLike | None = None,
    **options: Unpack[Options],
) -> Any:
    """Returns each class's best terms: class, term, rank, score, n11, n10, n01, n00, direction.

    The result is an Arrow table, or a Spark DataFrame if `inputs` is one and there is no `output`.

    `inputs` is a count table, or anything that `count` takes. With `output`, the rows are also written
    there, as TSV, CSV, JSON Lines or Parquet by its suffix. If it ends in a slash or is on HDFS, they go
    only there, as parts in a folder, and the result is None.
    """
    question = {"measure": measure, "top": top, "direction": direction, "min_df": min_df}
    output = None if output is None else plain_path(output)
    if is_spark_frame(inputs) and output is None:
        return _score_frame(inputs, {**question, **options})
    return finished(stream_scores(inputs, output, {**question, **options}), output)


def stream_scores(
    inputs: object, output: str | None, options: Mapping[str, Any]
) -> pa.RecordBatchReader | None:
    """Writes a folder of parts itself. For any other `output`, it checks it and leaves the writing."""
    session = Session(inputs, options, Question)
    question = session.build(Question)
    source = session.corpus_or_table(inputs)
    session.check_results(output, source)
    folder = output if is_folder_of_parts(output) else None
    census, pairs = session.engine.score(source, session.analyser, question, folder)
    session.summarise(census, source)
    if pairs is not None and len(pairs.rows) == 0:
        advice = "try a lower --min-df or --direction both" if census.totals.tokens else "check --text-field"
        session.tell(f"no term qualifies; {advice}")
    return pairs and pairs.reader(census.totals)


def _score_frame(frame: object, options: Mapping[str, Any]) -> Any:
    session = Session(frame, options, Question)
    corpus = session.corpus(frame)
    engine: Any = session.engine
    census, result = engine.score_frame(corpus, session.analyser, session.build(Question))
    session.summarise(census, corpus)
    return result
