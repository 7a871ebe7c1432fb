"""HTML for a notebook to show. Users' text is always escaped."""

from collections.abc import Mapping, Sequence
from html import escape

import pyarrow as pa

from termsift.analysis.characters import readable
from termsift.reading.labels import largest_classes

MOST_CLASSES, FIRST_TERMS = 30, 8


def classes_as_html(
    title: str, sizes: Mapping[str, int], heading: str, terms: Mapping[str, Sequence[str]]
) -> str:
    """The `shown_classes`, each with its documents and any terms."""

    def cell(text: str, tag: str = "td", side: str = "left") -> str:
        # Notebooks read what stands between dollar signs as a formula, unless it is in two elements.
        return f'<{tag} style="text-align: {side}">{escape(text).replace("$", "<span>$</span>")}</{tag}>'

    rows = [cell("class", "th") + cell("documents", "th", "right") + (cell(heading, "th") if terms else "")]
    for name in shown_classes(sizes):
        own = cell(", ".join(terms.get(name, ()))) if terms else ""
        rows.append(cell(name) + cell(f"{sizes[name]:,}", side="right") + own)
    more = f"<p>These are the {MOST_CLASSES} largest classes.</p>" if len(sizes) > MOST_CLASSES else ""
    return f"{cell(title, 'p')}<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>{more}"


def shown_classes(sizes: Mapping[str, int]) -> list[str]:
    return largest_classes(sizes, MOST_CLASSES)


def terms_by_class(rows: pa.Table) -> dict[str, list[str]]:
    terms: dict[str, list[str]] = {}
    for row in rows.to_pylist():
        terms.setdefault(row["class"], []).append(readable(row.get("spelling", row["term"])))
    return terms


def page_as_html(page: bytes) -> str:
    """The frame keeps the page's script from the notebook, and the notebook's style from the page."""
    quoted = page.decode().replace("&", "&amp;").replace("'", "&#39;")  # its data is full of double quotes
    return (
        '<iframe title="termsift report" sandbox="allow-scripts" style="width: 100%; height: 860px; border: 0" '
        f"srcdoc='{quoted}'></iframe>"
    )
