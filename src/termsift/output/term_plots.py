"""Draws each class's top terms as bars."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from termsift.analysis.characters import readable
from termsift.arrays import to_arrow, to_numpy
from termsift.options.choices import MEASURE_TITLES
from termsift.output.messages import escape
from termsift.reading.labels import largest_classes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CLASSES, MOST_BARS, LONGEST_NAME = 24, 25, 32
FOR, AGAINST = "#1663b8", "#c8561a"
PANEL_WIDTH, BAR_HEIGHT, PANEL_MARGIN = 4.4, 0.23, 1.15  # in inches


class TopTerms:
    """Keeps the rows that will be drawn, while all the rows stream past."""

    def __init__(self, class_sizes: Mapping[str, int]) -> None:
        self._sizes = class_sizes
        self._rows: dict[str, list[dict[str, Any]]] = {}

    def watching(self, rows: pa.RecordBatchReader) -> pa.RecordBatchReader:
        def batches() -> Iterator[pa.RecordBatch]:
            for batch in rows:
                for row in batch.take(
                    to_arrow((to_numpy(batch["rank"]) <= MOST_BARS).nonzero()[0])
                ).to_pylist():
                    self._rows.setdefault(row["class"], []).append(row)
                yield batch

        return pa.RecordBatchReader.from_batches(rows.schema, batches())

    @property
    def classes(self) -> int:
        return len(self._rows)

    def draw(self, figure: "Figure", measure: str, unit: str) -> None:
        """A panel for each of the largest classes. Each has its own scale, as scores grow with a class's size."""
        names = largest_classes({name: self._sizes[name] for name in self._rows}, MOST_CLASSES)
        across = len(names) if len(names) <= 3 else min(4, math.ceil(math.sqrt(len(names))))
        down, bars = math.ceil(len(names) / across), max(len(self._rows[name]) for name in names)
        figure.set_size_inches(PANEL_WIDTH * across, (PANEL_MARGIN + BAR_HEIGHT * bars) * down)
        title = MEASURE_TITLES[measure]
        figure.supxlabel("Beside each bar: its term's count in the class", color="0.35", fontsize=8)
        for place, name in enumerate(names, 1):
            axes, rows = figure.add_subplot(down, across, place), self._rows[name]
            lengths = [-abs(row["score"]) if _is_against(row, measure) else abs(row["score"]) for row in rows]
            colours = [AGAINST if length < 0 else FOR for length in lengths]
            # A high score may rest on few documents, so each bar says how many.
            drawn = axes.barh(range(len(rows)), lengths, color=colours)
            axes.bar_label(drawn, [f"{row['n11']:,}" for row in rows], padding=3, color="0.35", fontsize=8)
            axes.set_xmargin(0.14)
            axes.set_yticks(
                range(len(rows)), [_shortened(readable(row.get("spelling", row["term"]))) for row in rows]
            )
            axes.set(
                ylim=(bars - 0.4, -0.6), xlabel=f"against ← {title} → for" if min(lengths) < 0 else title
            )
            axes.set_title(f"{_shortened(name)}\n{rows[0]['n11'] + rows[0]['n01']:,} {unit}", loc="left")
            axes.xaxis.set_major_formatter(lambda value, _: f"{abs(value):,g}")
            axes.locator_params(axis="x", nbins=4)
            axes.tick_params(axis="y", length=0)
            axes.spines[["top", "right", "left"]].set_visible(False)


def _is_against(row: Mapping[str, Any], measure: str) -> bool:
    """The two plain counts ignore direction."""
    return row["direction"] == "negative" and measure not in ("df", "cf")


def _shortened(text: str) -> str:
    return escape(text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…")
