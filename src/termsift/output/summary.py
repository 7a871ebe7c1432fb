"""The few lines that say what was read."""

from termsift.analysis.characters import normalise
from termsift.counting.totals import Totals
from termsift.errors import listing
from termsift.reading.audit import Audit


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def reading_notes(audit: Audit, passed_over: list[str]) -> list[str]:
    lines = [f"skipped {problem}" for problem in audit.problems]
    if audit.bad > len(audit.problems):
        lines.append(f"skipped {counted(audit.bad - len(audit.problems), 'more bad record')}")
    if passed_over:
        lines.append(
            f"passed over {counted(len(passed_over), 'file')} in no class folder: {listing(passed_over, 3)}"
        )
    return lines


def look_alikes(totals: Totals) -> list[str]:
    """Letter case tells classes apart, which is more often a slip in the data than a wish."""
    first_of: dict[str, str] = {}
    for name in totals.classes:
        if (other := first_of.setdefault(normalise(name).rstrip("."), name)) != name:
            return [
                f"the classes {other!r} and {name!r} are counted apart, though they differ only in case or form"
            ]
    return []


def describe(totals: Totals) -> str:
    notes = {
        "in several classes": totals.several_classes,
        "in no class": totals.no_class,
        "without text": totals.no_text,
        "left out for lack of a label": totals.no_label,
        "filtered out": totals.filtered,
        "skipped as bad": totals.bad,
    }
    sizes = {"document": totals.documents, "class": len(totals.class_documents), "token": totals.tokens}
    overview = ", ".join(counted(number, noun) for noun, number in sizes.items())
    return "; ".join([overview, *(f"{number:,} {note}" for note, number in notes.items() if number)])
