"""The terms that rise and fall, as the page shows them."""

from typing import Any

from termsift.mapreduce.engine import PartRunner
from termsift.mapreduce.questions import best_trends, strongest_trends
from termsift.reporting.rankings import SHOWN_DIGITS, shown_as
from termsift.scoring.measures import round_significant
from termsift.scoring.trends import Trend, Trending
from termsift.table.table import Table

MOST_TRENDS = 20  # in each direction


def trends_of(
    engine: PartRunner, table: Table, trend: Trend, asked: Trending
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Also gives the rows that are shown."""
    analyser, timeline = table.header.analyser, trend.timeline.only(trend.large_periods)
    rows = trend.results(best_trends(engine, table, trend, asked), analyser)
    strongest = strongest_trends(engine, table, trend, rows, MOST_TRENDS)
    shown: dict[str, Any] = {
        "periods": timeline.names,
        "places": timeline.places,
        "leftOut": len(trend.sizes) - len(timeline.names),
        "baseline": trend.baseline_places,
    }
    for direction in ("rising", "falling"):
        shown[direction] = [
            {
                "term": row["term"],
                "spelling": shown_as(row["term"], row.get("spelling", ""), analyser),
                "score": row["score"],
                "period": row.get("period"),
                "rates": round_significant(rates, SHOWN_DIGITS).tolist(),
            }
            for row, rates in strongest.get(direction, [])
        ]
    return shown, [row for own in strongest.values() for row, _ in own]
