"""The rows of a sweep as curves, which are drawn in a file or in a report."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METRICS = ("micro_f1", "macro_f1", "accuracy", "precision_11pt")
ONE_POINT = 0.01

Rows = Sequence[Mapping[str, Any]]
Curves = dict[str, list[tuple[float, float]]]


def _varies(rows: Rows, column: str) -> bool:
    return len({row[column] for row in rows}) > 1


def _way(row: Mapping[str, Any], by_measure: bool) -> str:
    """How the features were chosen."""
    if row["reduce"] == "none":
        return str(row["measure"])
    return f"{row['reduce']} from {row['measure']}" if by_measure else str(row["reduce"])


def curves_of(rows: Rows, metric: str) -> tuple[str, dict[str, Curves]]:
    """The column that runs across, which is the share if only that varies, and each model's curves."""
    shares, tops, measures = (_varies(rows, column) for column in ("share", "top", "measure"))
    across = "share" if shares and not tops else "features"
    models: dict[str, Curves] = {}
    for row in rows:
        name = _way(row, measures) + (f", {row['share']:.0%} of the data" if shares and tops else "")
        models.setdefault(str(row["model"]), {}).setdefault(name, []).append((row[across], row[metric]))
    return across, {
        model: {name: sorted(points) for name, points in curves.items()} for model, curves in models.items()
    }


def smallest_near_best(rows: Rows, metric: str) -> str:
    largest = max(row["share"] for row in rows)
    rows = [row for row in rows if row["share"] == largest]
    best = max(row[metric] for row in rows)
    near = (row for row in rows if row[metric] >= best - ONE_POINT)
    row = min(near, key=lambda row: (row["features"], -row[metric]))
    size = f"{row['features']:,} {'terms' if row['features'] == row['terms'] else 'features'}"
    way = "every term" if row["top"] == "all" else _way(row, _varies(rows, "measure"))
    return (
        f"the smallest model within a point of the best {metric} ({best:.3f}) has {size}: "
        f"{row['model']} by {way}, at {row[metric]:.3f}"
    )


def plot(figure: "Figure", rows: Rows, metric: str) -> None:
    """A panel for each model."""
    across, models = curves_of(rows, metric)
    figure.set_size_inches(4.5 * len(models), 3.6)
    panels = figure.subplots(1, len(models), sharey=True, squeeze=False)[0]
    colours: dict[str, str] = {}
    for axes, (model, curves) in zip(panels, models.items(), strict=True):
        for name, points in curves.items():
            colour = colours.setdefault(name, f"C{len(colours)}")
            axes.plot(*zip(*points, strict=True), marker="o", markersize=3, label=name, color=colour)
        axes.set(title=model, xlabel=across, ylabel=metric, xscale="linear" if across == "share" else "log")
        # A logarithmic axis would spell its powers as formulas.
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:,g}")
        axes.tick_params(which="minor", labelbottom=False)
        axes.grid(alpha=0.3)
        axes.legend()
