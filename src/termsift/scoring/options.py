"""What `score` is asked, and the margins of the 2x2 tables that follow from it."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from termsift.analysis.queries import TermSet
from termsift.arrays import Array
from termsift.errors import TermsiftError, listing
from termsift.options.declaring import defaults_of
from termsift.options.own import ScoringOptions
from termsift.reading.labels import labels_of, require_known_classes
from termsift.scoring.discoveries import QValues
from termsift.scoring.measures import MEASURES, Contingency
from termsift.table.strata import Strata, pooled
from termsift.table.totals import Totals

DEFAULTS = defaults_of(ScoringOptions)
TOP = 20
MOST_MATCHES = 1000  # of a wildcard in a class, unless --top


def frequency_range(min_df: float, max_df: float | None, documents: int) -> tuple[int, int]:
    """A whole number counts documents, and a float is a share of them."""

    def amount(value: float) -> Fraction:
        return Fraction(repr(float(value))) * documents if isinstance(value, float) else Fraction(int(value))

    return math.ceil(amount(min_df)), documents if max_df is None else math.floor(amount(max_df))


@dataclass(frozen=True)
class Scoring:
    measure: str = DEFAULTS["measure"]
    top: int | Literal["all"] | None = None
    direction: str = ""
    min_df: float = DEFAULTS["min_df"]
    max_df: float | None = None
    classes: Any = None
    terms: TermSet | None = None
    against: Any = None
    unit: str = DEFAULTS["unit"]
    stats: bool = False
    max_q: float | None = None
    within: str | None = None
    hide: TermSet | None = None
    q_values: QValues | None = field(default=None, compare=False)  # found in a first pass over the table

    def __post_init__(self) -> None:
        # Terms that are asked for by name are all shown, whichever way they point.
        defaults = {
            "top": TOP
            if self.terms is None
            else len(self.terms.exact) + MOST_MATCHES * len(self.terms.patterns) or 1,
            "direction": "both" if self.terms is not None else "positive",
        }
        for name, value in defaults.items():
            if getattr(self, name) in (None, ""):
                object.__setattr__(self, name, value)
        object.__setattr__(self, "classes", labels_of(self.classes))
        object.__setattr__(self, "against", labels_of(self.against) or ())
        if self.direction == "negative" and not MEASURES[self.measure].directed:
            raise TermsiftError(f"--measure {self.measure} has no direction; leave out --direction")
        if self.within is not None and (self.measure, self.unit) != ("chi2", "documents"):
            raise TermsiftError(
                "--within scores documents by its own chi-square; leave out --measure and --unit"
            )

    @property
    def needs_q(self) -> bool:
        return self.stats or self.max_q is not None

    def passes(self, classes: Array, log10_p: Array) -> Array:
        """Which pairs are within `max_q`."""
        if self.max_q is None or self.q_values is None:
            return np.ones(len(classes), bool)
        return self.q_values.of(classes, log10_p) <= math.log10(self.max_q)

    @property
    def top_k(self) -> int | None:
        """How many pairs a class keeps."""
        return None if self.top is None or self.top == "all" else min(self.top, 2**62)


class Margins:
    """What is the same in all of a class's 2x2 tables. It refuses what the totals cannot answer."""

    def __init__(self, totals: Totals, scoring: Scoring) -> None:
        self._totals, self._scoring = totals, scoring
        if scoring.within is not None:
            strata, totals = Strata(totals), pooled(totals)
            require_contrast(totals)
            if not strata.is_mixed.any():
                raise TermsiftError(
                    f"--within {scoring.within!r} leaves nothing to compare, as each of its values has one class"
                )
        classes = self.classes = totals.classes
        if (
            MEASURES[scoring.measure].compute or scoring.needs_q or not classes
        ):  # a plain count compares nothing
            require_contrast(totals)
        require_known_classes([*(scoring.classes or ()), *scoring.against], classes)
        if len(scoring.against) > 1 and totals.several_classes:
            raise TermsiftError(
                "some documents have several classes, so the counts cannot tell how many are in any of "
                f"{listing(scoring.against)}; give --against once"
            )
        by_tokens = scoring.unit == "occurrences"
        self.column = int(by_tokens)  # in the counts of a term
        self.sizes = np.array(
            [(totals.class_tokens if by_tokens else totals.class_documents)[name] for name in classes],
            np.int64,
        )
        self.against = [classes.index(name) for name in scoring.against]
        self._total = totals.tokens if by_tokens else totals.documents
        chosen = set(scoring.classes or classes) - set(scoring.against)
        self.asked = np.array([name in chosen for name in classes])

    def in_documents(self) -> "Margins":
        """Tests count documents, whatever the unit."""
        return Margins(self._totals, replace(self._scoring, unit="documents")) if self.column else self

    def total(self, sizes: Any) -> Any:
        """N, for classes of these sizes."""
        return sizes + self.sizes[self.against].sum() if self.against else self._total

    def tables(self, classes: Array, n11: Array, with_term: Array) -> Contingency:
        sizes = self.sizes[classes]
        return Contingency(n11, with_term, sizes, self.total(sizes))


def require_contrast(totals: Totals) -> None:
    if not totals.class_documents:
        raise TermsiftError("no document is in any class, so there is nothing to score; check --label-field")
    if all(size == totals.documents for size in totals.class_documents.values()):
        raise TermsiftError(
            f"every document is in the class {totals.classes[0]!r}, so there is nothing to compare with; "
            "check the labels, or list its commonest terms with `termsift score` and --measure df"
        )
