"""What reading found beside the documents. Audits add, so any engine can judge the whole run."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from termsift.errors import TermsiftError
from termsift.reading.fingerprints import Fingerprint
from termsift.reading.options import Reading

MOST_LISTED = 100

Outcome = Literal["kept", "dropped", "met a list"]


class RecordError(NamedTuple):
    source: str
    after_byte: int  # in a split, lines are counted from the first that starts past this byte
    number: int  # from 1, or 0 where the whole file is the record
    cause: str
    unit: str = "line"

    def __str__(self) -> str:
        place = f", {self.unit} {self.number}" if self.number else ""
        split = f" after byte {self.after_byte}" if self.after_byte else ""
        return f"{self.source}{place}{split}: {self.cause}"


class TooManyBad(TermsiftError):
    """`allowed` is None where bad records cannot be skipped."""

    def __init__(self, problem: RecordError, allowed: int | None) -> None:
        super().__init__(problem, allowed)
        self.problem, self.allowed = problem, allowed

    def __str__(self) -> str:
        if self.allowed is None:
            return str(self.problem)
        if self.allowed == 0:
            return f"{self.problem} (--skip-bad N skips up to N bad records)"
        return f"more bad records than --skip-bad {self.allowed} allows; among them {self.problem}"


class Survey(NamedTuple):
    """The wanted fields that no record of a source has had so far, and the fields of one record."""

    missing: list[str]
    present: list[str]


@dataclass
class Audit:
    bad: int = 0
    problems: list[RecordError] = field(default_factory=list)
    surveys: dict[str, Survey] = field(default_factory=dict)
    filtered: int = 0
    unlabelled: int = 0
    undecodable: int = 0  # web pages, which a crawl always has some of
    # What --dedupe, --group and --within did, under the names that the totals have for it.
    tallies: Counter[str] = field(default_factory=Counter)
    # A bit for each id of --labels that no record has had, or all bits before any record is read.
    unmatched: int = field(default=-1, repr=False)
    outcomes: set[tuple[str, Outcome]] = field(default_factory=set)  # of each condition
    notes: set[str] = field(default_factory=set)  # on the files within archives
    fingerprint: Fingerprint | None = None

    def report(self, problem: RecordError) -> None:
        self.bad += 1
        if len(self.problems) < MOST_LISTED:
            self.problems.append(problem)

    def survey(self, source: str, survey: Survey) -> None:
        known = self.surveys.get(source, survey)
        missing = [name for name in known.missing if name in survey.missing]
        present = sorted({*known.present, *survey.present})[:MOST_LISTED]
        self.surveys[source] = Survey(missing, present if missing else [])

    def add(self, other: "Audit") -> None:
        self.bad += other.bad
        self.filtered += other.filtered
        self.unlabelled += other.unlabelled
        self.undecodable += other.undecodable
        self.tallies.update(other.tallies)
        self.unmatched &= other.unmatched
        self.outcomes |= other.outcomes
        self.notes |= other.notes
        if other.fingerprint:
            self.fingerprint = self.fingerprint or Fingerprint()
            self.fingerprint.add(other.fingerprint)
        if other.problems:
            self.problems = sorted(self.problems + other.problems)[:MOST_LISTED]
        for source, survey in other.surveys.items():
            self.survey(source, survey)

    def idle_conditions(self) -> list[str]:
        """Says which keep all or nothing, as a mistyped one does."""
        kept, dropped = ({text for text, own in self.outcomes if own == each} for each in ("kept", "dropped"))
        return [
            f"--where {text!r} keeps {'every' if text in kept else 'no'} record"
            for text in sorted(kept ^ dropped)
        ]

    def check_records(self, reading: Reading) -> None:
        """May be called at any time: more input cannot mend a bad record."""
        if self.bad > reading.skip_bad:
            raise TooManyBad(min(self.problems), reading.skip_bad)

    def check(self, reading: Reading) -> None:
        """Judges a finished run."""
        self.check_records(reading)
        for source, (missing, present) in sorted(self.surveys.items()):
            if missing:
                raise reading.lacks_field(source, missing[0], present)
