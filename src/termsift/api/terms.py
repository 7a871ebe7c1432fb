"""`count` and `score`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Unpack

import pyarrow as pa

from termsift.analysis import Analyser
from termsift.api.options import Options, PathLike, Settings, flag
from termsift.counting.storage import open_table
from termsift.counting.table import Table
from termsift.errors import TermsiftError
from termsift.local.engine import LocalEngine
from termsift.output.atomic import check_folder, check_output
from termsift.output.formats import check_results, write_results
from termsift.output.messages import tell
from termsift.output.summary import describe, reading_notes
from termsift.reading.corpus import find_corpus, paths_or_records
from termsift.reading.options import Reading
from termsift.reading.sources import is_table
from termsift.scoring.pairs import SCHEMA
from termsift.scoring.question import Question


def count(inputs: object, output: PathLike, **options: Unpack[Options]) -> Path:
    """Counts a corpus into a table, a folder that `score` reads in its place, and returns its path.

    `inputs` is a path, a glob or `NAME=PATH`, or a list of those; (label, text) pairs; or a pandas,
    Polars or Arrow table. The options are those of the command line, as in `text_field=["title", "body"]`.
    """
    settings = Settings(options)
    running = settings.running
    output = os.fspath(output)
    engine = LocalEngine(running.workers, running.quiet)
    corpus = find_corpus(*paths_or_records(inputs), settings.reading)
    check_output(output, (source.path for source in corpus.sources))
    check_folder(output, running.overwrite)
    table, audit = engine.count(corpus, settings.analyser)
    engine.save(table, output, running.overwrite)
    _summarise([*reading_notes(audit, corpus.passed_over), describe(table.header.totals)], settings)
    return Path(output)


def score(
    inputs: object,
    *,
    measure: str = "chi2",
    top: int | Literal["all"] = 20,
    direction: str = "positive",
    min_df: int = 1,
    output: PathLike | None = None,
    **options: Unpack[Options],
) -> pa.Table:
    """Returns each class's best terms: class, term, rank, score, n11, n10, n01, n00, direction.

    `inputs` is a count table, or anything that `count` takes. With `output`, the rows are also written
    there, as TSV, CSV, JSON Lines or Parquet by its suffix.
    """
    question = {"measure": measure, "top": top, "direction": direction, "min_df": min_df}
    output = None if output is None else os.fspath(output)
    results = stream_scores(inputs, output, {**question, **options}).read_all()
    if output is not None:
        write_results(results.to_reader(), output)
    return results


def stream_scores(inputs: object, output: str | None, options: Mapping[str, Any]) -> pa.RecordBatchReader:
    """Checks that `output` can be written, and leaves the writing to the caller."""
    settings = Settings(options, Question)
    question = settings.build(Question)
    engine = LocalEngine(settings.running.workers, settings.running.quiet)
    paths, records = paths_or_records(inputs)
    notes = []
    if len(paths) == 1 and is_table(paths[0]):
        check_results(output, paths)
        table = _stored_table(paths[0], settings)
    else:
        corpus = find_corpus(paths, records, settings.reading)
        check_results(output, [source.path for source in corpus.sources])
        table, audit = engine.count(corpus, settings.analyser)
        notes = reading_notes(audit, corpus.passed_over)
    totals = table.header.totals
    pairs = engine.score(table, question)
    notes.append(describe(totals))
    if len(pairs.rows) == 0:
        notes.append(
            "no term qualifies; "
            + ("try a lower --min-df or --direction both" if totals.tokens else "check --text-field")
        )
    _summarise(notes, settings)
    return pa.RecordBatchReader.from_batches(SCHEMA, pairs.batches(totals))


def _stored_table(path: str, settings: Settings) -> Table:
    for name in settings.given(Reading) | settings.given(Analyser):
        raise TermsiftError(
            f"{path} is already counted, so {flag(name)} has no effect; give it to `termsift count`"
        )
    return open_table(path)


def _summarise(lines: list[str], settings: Settings) -> None:
    if not settings.running.quiet:
        for line in lines:
            tell(line)
