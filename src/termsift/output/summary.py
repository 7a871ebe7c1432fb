"""The few lines that say what was read."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from termsift.analysis import Analyser
from termsift.analysis.characters import normalise
from termsift.errors import counted, listing
from termsift.reading.audit import Audit
from termsift.reading.regrouping import Regrouping
from termsift.table.strata import Strata
from termsift.table.totals import Totals

ENOUGH_DOCUMENTS = 30  # for a share or a mean to be worth a word
MANY_COPIES, MUCH_LONGER = 0.1, 2
SPLIT = re.compile(r"(?<![a-z])(train(ing)?|test|dev|val(id(ation)?)?)$", re.IGNORECASE)
REGROUPING = {
    "copies": "left out as copies",
    "repeated_words": "words left out as passages that recur",
    "grouped": "more records joined their groups",
    "no_group": "without a group, which count singly",
}


def reading_notes(audit: Audit) -> list[str]:
    lines = [f"skipped {problem}" for problem in audit.problems]
    if audit.bad > len(audit.problems):
        lines.append(f"skipped {counted(audit.bad - len(audit.problems), 'more bad record')}")
    if audit.undecodable:
        lines.append(f"skipped {counted(audit.undecodable, 'page')} that could not be decoded")
    if audit.unmatched > 0:
        lines.append(f"no record was found for {counted(audit.unmatched.bit_count(), 'id')} of --labels")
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


def splits_as_classes(totals: Totals) -> list[str]:
    """A corpus often comes as a folder for training and one for testing, with its classes one level down."""
    if 1 < len(totals.class_documents) <= 3 and all(map(SPLIT.search, totals.classes)):
        return [
            f"the classes are {listing(totals.classes)}; if those are folders of classes, name one as the input"
        ]
    return []


def idle_rules(rules: Sequence[str], classes: Collection[str]) -> list[str]:
    names = dict.fromkeys(rule.name for rule in Regrouping(rules).rules)
    return [f"--regroup gives the class {name!r} no document" for name in names if name not in classes]


def cautions(totals: Totals, copies: int, options: Mapping[str, Any], of_lengths: bool = True) -> list[str]:
    """What may make the best terms mislead. `copies` is how many documents repeat another."""
    return _many_copies(totals, copies, options) + (_unequal_lengths(totals) if of_lengths else [])


def _many_copies(totals: Totals, copies: int, options: Mapping[str, Any]) -> list[str]:
    share = (copies - totals.no_text) / max(1, totals.documents)
    if (
        share < MANY_COPIES
        or totals.documents < ENOUGH_DOCUMENTS
        or options.get("dedupe")
        or options.get("group")
    ):
        return []
    return [
        f"about {share:.0%} of the documents are copies of others; --dedupe documents counts each text once"
    ]


def _unequal_lengths(totals: Totals) -> list[str]:
    """A long document has more of every word, so the longer side seems to own the common ones."""
    ratios = {
        name: totals.class_tokens[name] / size / (others / (totals.documents - size))
        for name, size in totals.class_documents.items()
        if min(size, totals.documents - size) >= ENOUGH_DOCUMENTS
        and 0 < (others := totals.tokens - totals.class_tokens[name]) < totals.tokens
    }
    unequal = sorted(name for name, ratio in ratios.items() if max(ratio, 1 / ratio) >= MUCH_LONGER)
    if not unequal:
        return []
    name = max(unequal, key=ratios.__getitem__)
    if ratios[name] > 1:
        fact = f"{ratios[name]:.1f} times as long as the others, so common words will seem to be for it"
    else:
        name = min(unequal, key=ratios.__getitem__)
        fact = f"{1 / ratios[name]:.1f} times shorter than the others, so common words will seem to be against it"
    return [f"the documents of {name!r} are {fact}; scores by --unit occurrences allow for that"]


def strata_note(strata: Strata) -> str:
    idle = int(np.count_nonzero(~strata.is_mixed))
    size = f"{len(strata.sizes):,} {'stratum' if len(strata.sizes) == 1 else 'strata'}"
    return f"compared within {size}" + (f", leaving out {idle:,} with only one class" if idle else "")


def describe(totals: Totals, analyser: Analyser, options: dict[str, Any]) -> str:
    """`options` are those that the corpus was read with."""
    notes = {
        "in several classes": totals.several_classes,
        "in no class": totals.no_class,
        "without text": totals.no_text,
        **{words: getattr(totals, name) for name, words in REGROUPING.items()},
        **totals.left_out(options),
    }
    sizes = {"document": totals.documents, "class": len(totals.class_documents), analyser.unit: totals.tokens}
    overview = ", ".join(counted(number, noun) for noun, number in sizes.items())
    return with_numbers(overview, notes)


def regrouping_notes(audit: Audit) -> dict[str, int]:
    """For a command that has no totals."""
    return {words: audit.tallies[name] for name, words in REGROUPING.items()}


def with_numbers(overview: str, notes: Mapping[str, int]) -> str:
    return "; ".join([overview, *(f"{number:,} {note}" for note, number in notes.items() if number)])
