"""`score` and `select`."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Unpack, overload

import pyarrow as pa

from termsift.analysis import Analyser, read_query
from termsift.analysis.vocabulary import with_analyser
from termsift.api.hiding import hidden_terms
from termsift.api.session import Input, Session
from termsift.api.sources import table_of
from termsift.errors import TermsiftError, counted
from termsift.mapreduce.questions import folded_phrases, with_q_values
from termsift.mapreduce.selecting import select_terms
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import ScoreOptions, SelectOptions
from termsift.output.drawing import drawing
from termsift.output.term_plots import MOST_CLASSES, TopTerms
from termsift.reading.frames import is_spark_frame
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.results import Results
from termsift.scoring.selection import Selection
from termsift.table.strata import pooled
from termsift.table.totals import CorpusStats, Totals

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


@overload
def score(inputs: "DataFrame", *, output: None = None, **options: Unpack[ScoreOptions]) -> "DataFrame": ...
@overload
def score(inputs: object = None, *, output: None = None, **options: Unpack[ScoreOptions]) -> pa.Table: ...
@overload
def score(inputs: object = None, *, output: PathLike, **options: Unpack[ScoreOptions]) -> pa.Table | None: ...
@command
def score(
    inputs: object = None, *, output: PathLike | None = None, **options: Unpack[ScoreOptions]
) -> "pa.Table | DataFrame | None":
    """Returns each class's best terms: class, term, rank, score, n11, n10, n01, n00, direction.

    >>> pairs = [("cats", "it purrs"), ("dogs", "it barks")]
    >>> termsift.score(pairs, measure="mi", top=1, quiet=True).select(["class", "term", "score"]).to_pylist()
    [{'class': 'cats', 'term': 'purrs', 'score': 1.0}, {'class': 'dogs', 'term': 'barks', 'score': 1.0}]

    They are the top 20 positive terms by default, or all of `terms` in both directions.

    `inputs` is a count table, or anything that `count` takes. The result is an Arrow table, or a Spark
    DataFrame if `inputs` is one and there is no `output`. With `output`, the rows are also written there,
    as TSV, CSV, JSON Lines or Parquet by its suffix. If it ends in a slash or is on HDFS, they go only
    there, as parts in a folder, and the result is None.
    """
    with Session("score", inputs, output, options) as session:
        source = session.corpus_or_table(session.with_listed(inputs))
        analyser = session.analyser_of(source)
        scoring = session.scoring(analyser, hidden_terms(session, analyser))
        session.check_results(source)
        plot = session.checked_plot(source)
        to_score, corpus_stats = session.for_counting(source), None
        if scoring.needs_q or scoring.within is not None:
            to_score, corpus_stats = session.engine.table_of(to_score, analyser)
            scoring = with_q_values(session.engine, to_score, scoring) if scoring.needs_q else scoring

        as_frame = is_spark_frame(inputs) and session.output is None
        groups: Iterable[ScoredPairs] | None = None
        frame = None
        if analyser.phrases and scoring.terms is None:
            scored, rank = session.engine.ranker(to_score, analyser, scoring)
            groups = [folded_phrases(rank, scored.totals, scoring, analyser)]
        elif as_frame and plot is None:
            scored, frame = session.spark.score_frame(to_score, analyser, scoring)
        else:
            folder = session.parts_folder if plot is None else None  # a plot needs the rows here
            scored, groups = session.engine.score(to_score, analyser, scoring, folder)
        _explain(session, source, scoring, corpus_stats or scored)
        if groups is None:
            return frame
        rows = _rows(session, groups, scored.totals, scoring, analyser)
        top_terms = TopTerms((pooled(scored.totals) if scoring.within else scored.totals).class_documents)
        rows = rows if plot is None else top_terms.watching(rows)
        result = session.spark.from_arrow(rows.read_all()) if as_frame else session.deliver(rows)
        if plot is not None and top_terms.classes:
            with drawing(plot, "score", session.storage) as figure:
                top_terms.draw(
                    figure, scoring.measure, "tokens" if scoring.unit == "occurrences" else "documents"
                )
            if top_terms.classes > MOST_CLASSES:
                session.tell(f"the plot has the {MOST_CLASSES} largest classes; choose others with --class")
        return result


def _rows(
    session: Session, groups: Iterable[ScoredPairs], totals: Totals, scoring: Scoring, analyser: Analyser
) -> pa.RecordBatchReader:
    """Says why, if there are none."""
    filled = (pairs for pairs in groups if len(pairs.rows))
    if (first := next(filled, None)) is None:
        if not totals.tokens:
            why = "check --text-field"
        elif scoring.max_q is not None:
            why = "none differs by more than chance allows at that --max-q"
        elif scoring.terms:
            why = "the corpus has none of --terms" + (" that is not hidden" if scoring.hide else "")
        else:
            why = "try a lower --min-df or --direction both"
        session.tell(f"no term qualifies; {why}")
    return Results(totals, scoring, analyser).reader(chain([first] if first else [], filled))


def _explain(session: Session, source: Input, scoring: Scoring, corpus_stats: CorpusStats) -> None:
    session.summarise(corpus_stats, source)
    if scoring.terms is not None:
        session.tell(*read_query(session["terms"], session.analyser_of(source)).notes)
    if scoring.against and corpus_stats.totals.several_classes:
        session.tell(f"a document that is in {scoring.against[0]!r} and another class counts on both sides")


@command
def select(
    inputs: object = None, *, output: PathLike | None = None, **options: Unpack[SelectOptions]
) -> pa.Table:
    """Returns one vocabulary of `top` terms for all classes: term, score. It carries its analyser.

    >>> termsift.select([("cats", "it purrs"), ("dogs", "it barks")], top=2, quiet=True)["term"].to_pylist()
    ['barks', 'purrs']
    """
    if "top" not in options:
        raise TermsiftError("give --top, the size of the vocabulary")
    with Session("select", inputs, output, options) as session:
        source = session.corpus_or_table(session.with_listed(inputs))
        selection = replace(session.build(Selection), hide=hidden_terms(session, session.analyser_of(source)))
        session.check_results(source)
        table = table_of(session, source)
        chosen = with_analyser(select_terms(session.engine, table, selection), table.header.analyser)
        if len(chosen) < options["top"]:
            session.tell(f"only {counted(len(chosen), 'term')} qualified")
        return session.written(chosen)
