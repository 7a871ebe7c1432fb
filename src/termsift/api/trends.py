"""`trend`."""

from dataclasses import replace
from typing import Unpack

import pyarrow as pa

from termsift.analysis import read_query
from termsift.api.hiding import hidden_terms
from termsift.api.session import Input, Session
from termsift.api.sources import table_of
from termsift.errors import counted
from termsift.mapreduce.questions import best_trends, strongest_trends
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import TrendOptions
from termsift.output.drawing import drawing
from termsift.output.trend_plots import plot_rates
from termsift.reading.corpus import Corpus
from termsift.reading.periods import Periods, Timeline
from termsift.scoring.baselines import Projection
from termsift.scoring.trends import Trend, Trending
from termsift.table.table import Table

MOST_PLOTTED = 8  # in each direction


@command
def trend(
    inputs: object = None, *, output: PathLike | None = None, **options: Unpack[TrendOptions]
) -> pa.Table:
    """Returns the terms that rise and fall most, where labels are dates or numbers: term, rank, score, direction.

    >>> years = [(2021, "fax"), (2022, "fax and chat"), (2023, "chat")]
    >>> termsift.trend(years, top=1, quiet=True).select(["term", "direction"]).to_pylist()
    [{'term': 'chat', 'direction': 'rising'}, {'term': 'fax', 'direction': 'falling'}]

    With a `baseline`, each later period has its own rows, with the documents that were observed and expected.
    """
    with Session("trend", inputs, output, options) as session:
        source = by_periods(session, session.corpus_or_table(session.with_listed(inputs)))
        analyser = session.analyser_of(source)
        query = None if session["terms"] is None else read_query(session["terms"], analyser)
        asked = Trending(
            session["top"],
            session["min_df"],
            session["max_df"],
            query and query.terms,
            hidden_terms(session, analyser),
        )
        session.check_results(source)
        plot = session.checked_plot(source)

        table = table_of(session, source)
        scorer = scorer_of(session, table, asked)
        rows = session.written(scorer.results(best_trends(session.engine, table, scorer, asked), analyser))
        names = scorer.timeline.names
        span = f"{counted(len(names), scorer.timeline.unit or 'value')} from {names[0]} to {names[-1]}"
        session.tell(*(query.notes if query else ()), span if len(rows) else f"{span}; no term qualifies")
        if plot is not None and len(rows):
            panels = {
                direction: {row.get("spelling", row["term"]): rates for row, rates in own}
                for direction, own in strongest_trends(
                    session.engine, table, scorer, rows, MOST_PLOTTED
                ).items()
            }
            with drawing(plot, "trend", session.storage) as figure:
                plot_rates(figure, panels, scorer.timeline.only(scorer.large_periods), scorer.baseline_places)
        return rows


def by_periods(session: Session, source: Input) -> Input:
    if not isinstance(source, Corpus):
        return source
    # Copies and groups are found by their labels, so those must be final by then.
    periods = Periods(session["per"], decides_later=source.reading.is_literal)
    return replace(source, reading=replace(source.reading, periods=periods))


def scorer_of(session: Session, table: Table, asked: Trending) -> Trend:
    totals = table.header.totals
    timeline = Timeline.of(totals.classes, session["per"])
    if session["baseline"] is None:
        trend = Trend(totals, timeline, asked)
    else:
        trend = Projection(totals, timeline, asked, str(session["baseline"]))
    if small := len(timeline.names) - len(trend.large_periods):
        smallest = int(trend.sizes.argmin())
        session.tell(
            f"very few documents fall in {counted(small, 'period')}, such as {timeline.names[smallest]} with "
            f"{trend.sizes[smallest]}, and their terms may seem to be trends; --where or --min-df can leave them out"
        )
    return trend
