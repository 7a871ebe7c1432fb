"""What a count table knows of the corpus as a whole."""

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from termsift.arrays import Array
from termsift.errors import TermsiftError
from termsift.reading.audit import Audit, RecordError
from termsift.reading.batch import Batch
from termsift.reading.fingerprints import Fingerprint, Sample
from termsift.reading.options import Reading

NEARLY_ALL = 0.95
MOST_PERIODS = 100_000  # that may have a document each, as the days of a diary do
TALLIES = ("no_stratum", "copies", "grouped", "no_group", "repeated_words")  # as an audit has them


@dataclass
class Totals:
    documents: int = 0
    tokens: int = 0
    no_class: int = 0
    several_classes: int = 0
    no_text: int = 0
    no_label: int = 0  # this and the next three are not among the documents
    filtered: int = 0
    bad: int = 0
    undecodable: int = 0
    no_stratum: int = 0  # nor are these two
    copies: int = 0
    grouped: int = 0  # records that joined an earlier one of their group
    no_group: int = 0  # records that are a document each, for lack of a group
    repeated_words: int = 0  # left out by --dedupe passages
    checksum: int = 0  # of the records that count
    class_documents: Counter[str] = field(default_factory=Counter)
    class_tokens: Counter[str] = field(default_factory=Counter)

    @property
    def classes(self) -> list[str]:
        return sorted(self.class_documents)

    def add(self, other: "Totals") -> None:
        for name, value in vars(other).items():
            if isinstance(value, Counter):
                getattr(self, name).update(value)
            else:
                setattr(self, name, getattr(self, name) + value)

    def note_left_out(self, audit: Audit) -> None:
        """Takes over what a finished scan found beside the documents."""
        self.no_label, self.filtered = audit.unlabelled, audit.filtered
        self.bad, self.undecodable = audit.bad, audit.undecodable
        for name in TALLIES:
            setattr(self, name, audit.tallies[name])
        self.checksum = audit.fingerprint.checksum if audit.fingerprint else 0

    def left_out(self, counted: dict[str, Any]) -> dict[str, int]:
        """The records that are no documents, by their fate. `counted` has the options that they were read with."""
        unlabelled = "left out for lack of a label"
        if counted.get("labels"):
            unlabelled = "left out as --labels gives them no class"
        elif counted.get("label_bins"):
            unlabelled = "left out as in no bin"
        elif counted.get("label_pattern"):
            unlabelled = "left out as no label matches the pattern"
        return {
            unlabelled: self.no_label,
            "left out for lack of a stratum": self.no_stratum,
            "filtered out": self.filtered,
            "skipped as bad": self.bad,
            "skipped as undecodable": self.undecodable,
        }

    def require_classes(self, reading: Reading, least_documents: int = 100) -> None:
        """Labels that are nearly all distinct are ids or texts."""
        classes = len(self.class_documents)
        if (
            reading.many_classes
            or (reading.periods and classes <= MOST_PERIODS)
            or reading.label_from in ("file", "folder")
            or self.several_classes > self.documents // 2
        ):
            return
        if self.documents >= least_documents and classes > NEARLY_ALL * self.documents:
            if reading.within:
                raise TermsiftError(
                    f"nearly every document is alone in its class and its value of {reading.within!r}, which leaves "
                    "nothing to compare; choose a coarser field for --within, or give --many-classes"
                )
            raise TermsiftError(
                f"nearly every document has a label of its own, so {reading.label_field!r} looks like the wrong field; "
                "choose another with --label-field, or give --many-classes"
            )

    def add_batch(self, batch: Batch, lengths: Array) -> None:
        """`batch` has only documents that count, and `lengths` the number of tokens of each."""

        def by_labels(weights: Array | None) -> list[int]:
            sums: list[int] = np.bincount(batch.label_codes, weights, len(batch.labels)).astype(int).tolist()
            return sums

        textless = batch.sizes == 0
        columns = zip(batch.labels, by_labels(None), by_labels(lengths), by_labels(textless), strict=True)
        for labels, documents, tokens, empty in columns:
            labels = labels or ()
            self.documents += documents
            self.tokens += tokens
            self.no_text += empty
            self.no_class += 0 if labels else documents
            self.several_classes += documents if len(labels) > 1 else 0
            for label in labels:
                self.class_documents[label] += documents
                self.class_tokens[label] += tokens

    def to_json(self) -> dict[str, Any]:
        return {
            name: dict(sorted(value.items())) if isinstance(value, Counter) else value
            for name, value in vars(self).items()
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Totals":
        totals = cls()
        stored = dict.fromkeys(("undecodable", "checksum", *TALLIES), 0) | stored  # table format 1 lacks them
        for name in (column.name for column in fields(cls)):
            setattr(totals, name, type(getattr(totals, name))(stored[name]))
        return totals


@dataclass
class CorpusStats:
    """All that a run learns beside the counts of terms."""

    totals: Totals = field(default_factory=Totals)
    audit: Audit = field(default_factory=Audit)

    @property
    def sample(self) -> Sample:
        return (self.audit.fingerprint or Fingerprint()).sample

    @property
    def copies(self) -> int:
        return self.sample.copies_among(self.totals.documents)

    def add(self, other: "CorpusStats") -> None:
        self.totals.add(other.totals)
        self.audit.add(other.audit)

    def to_json(self) -> dict[str, Any]:
        """For the summary, once the audit has been judged."""
        return {
            "totals": self.totals.to_json(),
            "skipped": self.audit.problems,
            "outcomes": sorted(self.audit.outcomes),
            "notes": sorted(self.audit.notes),
            "unmatched": hex(self.audit.unmatched),
            "sample": self.sample.to_json(),
        }

    @classmethod
    def from_json(cls, written: dict[str, Any]) -> "CorpusStats":
        totals = Totals.from_json(written["totals"])
        problems = [RecordError(*problem) for problem in written["skipped"]]
        outcomes = {(text, outcome) for text, outcome in written["outcomes"]}
        audit = Audit(totals.bad, problems, undecodable=totals.undecodable, outcomes=outcomes)
        audit.notes, audit.unmatched = set(written["notes"]), int(written["unmatched"], 16)
        audit.fingerprint = Fingerprint(sample=Sample.from_json(written["sample"]))
        return cls(totals, audit)
