"""Draws the rates of rising and falling terms over time."""

from collections.abc import Mapping
from pathlib import Path

from termsift.arrays import Array
from termsift.reading.periods import Timeline

MOST_TICKS = 7


def plot_rates(
    panels: Mapping[str, Mapping[str, Array]],
    timeline: Timeline,
    baseline: range | None,
    path: Path,
    format: str,
) -> None:
    """`panels` has, for each direction, some terms with their share of each period's documents."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    places, step = timeline.places, -(-len(timeline.places) // MOST_TICKS)
    # Terms stay text: no dollar sign starts a formula, and in SVG the viewer's fonts show every script.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure((9, 3.4 * len(panels)), layout="constrained")
        for axes, (direction, rates) in zip(
            figure.subplots(len(panels), 1, squeeze=False)[:, 0], panels.items(), strict=True
        ):
            marker = "o" if len(places) <= 40 else None
            lines = [axes.plot(places, own, marker=marker, markersize=3)[0] for own in rates.values()]
            names = list(rates)
            if baseline:
                lines.append(axes.axvspan(places[baseline[0]], places[baseline[-1]], color="0.9", zorder=0))
                names.append("(baseline)")
            axes.set(title=direction, ylabel="documents with the term", ylim=(0, None))
            axes.set_xticks(places[::step], timeline.names[::step])
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.grid(alpha=0.3)
            axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        figure.savefig(path, format=format, metadata={"Title": "termsift trend"})
