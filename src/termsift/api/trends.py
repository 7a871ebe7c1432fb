"""`trend`."""

from dataclasses import replace
from pathlib import PurePath
from typing import Unpack

import numpy as np
import pyarrow as pa

from termsift.analysis import read_query
from termsift.analysis.vocabulary import Vocabulary
from termsift.api.session import Session
from termsift.api.sources import table_of
from termsift.arrays import Array, Texts
from termsift.errors import counted, needing_extra
from termsift.mapreduce.questions import best_trends
from termsift.mapreduce.selecting import counts_within
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import TrendOptions
from termsift.output.trend_plots import plot_rates
from termsift.reading.corpus import Corpus
from termsift.reading.periods import Periods, Timeline
from termsift.scoring.baselines import Projection
from termsift.scoring.trends import Trend, Trending
from termsift.storage.uris import plain_path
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
        source, plot = session.corpus_or_table(session.with_listed(inputs)), session["plot"]
        if isinstance(source, Corpus):
            # Copies and groups are found by their labels, so those must be final by then.
            periods = Periods(session["per"], decides_later=source.reading.is_literal)
            source = replace(source, reading=replace(source.reading, periods=periods))
        session.check_results(source)
        if plot is not None:
            with needing_extra("learn", "--plot"):
                import matplotlib  # noqa: F401
            session.check_plot(plot := plain_path(plot), source)

        table = table_of(session, source)
        analyser, totals = table.header.analyser, table.header.totals
        query = None if session["terms"] is None else read_query(session["terms"], analyser)
        asked = Trending(session["top"], session["min_df"], session["max_df"], query and query.terms)
        timeline = Timeline.of(totals.classes, session["per"])
        scorer = (
            Trend(totals, timeline, asked)
            if session["baseline"] is None
            else Projection(totals, timeline, asked, str(session["baseline"]))
        )
        rows = session.written(scorer.results(best_trends(session.engine, table, scorer, asked), analyser))
        names = timeline.names
        span = f"{counted(len(names), timeline.unit or 'value')} from {names[0]} to {names[-1]}"
        session.tell(*(query.notes if query else ()), span if len(rows) else f"{span}; no term qualifies")
        if plot is not None and len(rows):
            with session.storage.publish(plot) as draft:
                baseline = scorer.baseline if isinstance(scorer, Projection) else None
                panels = _rates(session, table, scorer, rows)
                plot_rates(panels, timeline, baseline, draft.file(), PurePath(plot).suffix[1:].lower())
        return rows


def _rates(session: Session, table: Table, scorer: Trend, rows: pa.Table) -> dict[str, dict[str, Array]]:
    """Of the strongest terms in each direction, under the names that they are shown by."""
    strongest: dict[str, dict[str, str]] = {
        direction: {} for direction in rows["direction"].unique().to_pylist()
    }
    for row in rows.sort_by([("score", "descending")]).to_pylist():
        if len(own := strongest[row["direction"]]) < MOST_PLOTTED:
            own[row["term"]] = row.get("spelling", row["term"])
    terms = list(dict.fromkeys(term for own in strongest.values() for term in own))
    _, cells = counts_within(session.engine, table, Vocabulary(Texts.of(terms), table.header.analyser))
    documents = np.zeros((len(terms), len(scorer.sizes) + 1))
    np.add.at(documents, (cells[:, 0], scorer.period_of[cells[:, 1]]), cells[:, 2])
    rates = dict(zip(terms, documents[:, :-1] / scorer.sizes, strict=True))
    return {
        direction: {shown: rates[term] for term, shown in own.items()} for direction, own in strongest.items()
    }
