"""What all plots share: their file, their fonts, and text that stays text."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePath
from typing import TYPE_CHECKING

from termsift.errors import needing_extra
from termsift.output.messages import tell
from termsift.storage.storage import Storage

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
# Matplotlib's own font lacks Chinese, Japanese, Korean, Thai and the Indic scripts. Systems bring some of the others.
FONTS = (
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Noto Sans Thai",
    "Noto Sans Devanagari",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
)


def require_matplotlib() -> None:
    with needing_extra("learn", "--plot"):
        import matplotlib  # noqa: F401


@contextmanager
def drawing(path: str, command: str, storage: Storage) -> Iterator["Figure"]:
    """Saves the figure at the end, with the command's name in it, so that a later run knows it for its own."""
    from matplotlib import font_manager, rc_context
    from matplotlib.figure import Figure

    # Matplotlib lists the fonts once, and would miss one that was installed since. It logs each weight that one lacks.
    for file in set(font_manager.findSystemFonts()) - {
        font.fname for font in font_manager.fontManager.ttflist
    }:
        with suppress(OSError, RuntimeError, NotImplementedError):
            font_manager.fontManager.addfont(file)
    logging.getLogger(font_manager.__name__).setLevel(logging.ERROR)
    installed, format = set(font_manager.get_font_names()), PurePath(path).suffix[1:].lower()
    # No dollar sign starts a formula, and in SVG the viewer's fonts show every script.
    settings = {"text.parse_math": False, "svg.fonttype": "none", "savefig.dpi": 150}
    settings["font.family"] = [*(name for name in FONTS if name in installed), "sans-serif"]
    with rc_context(settings), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        yield (figure := Figure(layout="constrained"))
        with storage.publish(path) as draft:
            figure.savefig(draft.file(), format=format, metadata={"Title": f"termsift {command}"})
    if format != "svg" and any(str(each.message).startswith("Glyph") for each in caught):
        tell(f"no font here has all the letters of {path}; write an .svg file, or install the Noto fonts")
