"""The few lines that say what was read."""

from typing import Any

from termsift.analysis import Analyser
from termsift.analysis.characters import normalise
from termsift.errors import counted
from termsift.reading.audit import Audit
from termsift.table.totals import Totals


def reading_notes(audit: Audit) -> list[str]:
    lines = [f"skipped {problem}" for problem in audit.problems]
    if audit.bad > len(audit.problems):
        lines.append(f"skipped {counted(audit.bad - len(audit.problems), 'more bad record')}")
    if audit.undecodable:
        lines.append(f"skipped {counted(audit.undecodable, 'page')} that could not be decoded")
    return sorted(audit.notes) + lines + audit.idle_conditions()


def look_alikes(totals: Totals) -> list[str]:
    """Letter case tells classes apart, which is more often a slip in the data than a wish."""
    first_of: dict[str, str] = {}
    for name in totals.classes:
        if (other := first_of.setdefault(normalise(name).rstrip("."), name)) != name:
            return [
                f"the classes {other!r} and {name!r} are counted apart, though they differ only in case or form"
            ]
    return []


def describe(totals: Totals, analyser: Analyser, options: dict[str, Any]) -> str:
    """`options` are those that the corpus was read with."""
    notes = {
        "in several classes": totals.several_classes,
        "in no class": totals.no_class,
        "without text": totals.no_text,
        **totals.left_out(options),
    }
    sizes = {"document": totals.documents, "class": len(totals.class_documents), analyser.unit: totals.tokens}
    overview = ", ".join(counted(number, noun) for noun, number in sizes.items())
    return "; ".join([overview, *(f"{number:,} {note}" for note, number in notes.items() if number)])
