"""Draws the rates of rising and falling terms over time."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from termsift.arrays import Array
from termsift.reading.periods import Timeline

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_TICKS = 7


def plot_rates(
    figure: "Figure",
    panels: Mapping[str, Mapping[str, Array]],
    timeline: Timeline,
    baseline: tuple[float, float] | None,
) -> None:
    """`panels` has, for each direction, some terms with their share of each period's documents."""
    from matplotlib.ticker import PercentFormatter

    places, step = timeline.places, -(-len(timeline.places) // MOST_TICKS)
    figure.set_size_inches(9, 3.4 * len(panels))
    for place, (direction, rates) in enumerate(panels.items(), 1):
        axes, marker = figure.add_subplot(len(panels), 1, place), "o" if len(places) <= 40 else None
        lines: list[Any] = [axes.plot(places, own, marker=marker, markersize=3)[0] for own in rates.values()]
        names = list(rates)
        if baseline:
            lines.append(axes.axvspan(*baseline, color="0.9", zorder=0))
            names.append("(baseline)")
        axes.set(title=direction, ylabel="documents with the term", ylim=(0, None))
        axes.set_xticks(places[::step], timeline.names[::step])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
        axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
