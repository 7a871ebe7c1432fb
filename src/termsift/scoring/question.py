"""What `score` is asked."""

from dataclasses import dataclass
from typing import Literal

from termsift.counting.totals import Totals
from termsift.errors import TermsiftError, require_choice, require_whole
from termsift.scoring.measures import MEASURES

DIRECTIONS = ("positive", "negative", "both")


@dataclass(frozen=True)
class Question:
    measure: str = "chi2"
    top: int | Literal["all"] = 20
    direction: str = "positive"
    min_df: int = 1

    def __post_init__(self) -> None:
        require_choice("--measure", self.measure, MEASURES)
        require_choice("--direction", self.direction, DIRECTIONS)
        require_whole("--min-df", self.min_df, 0)
        if self.top != "all":
            require_whole("--top, unless it is 'all',", self.top, 1)
        if self.direction == "negative" and not MEASURES[self.measure].directed:
            raise TermsiftError(f"--measure {self.measure} has no direction; leave out --direction")

    @property
    def most(self) -> int | None:
        """How many pairs a class keeps."""
        return None if self.top == "all" else min(self.top, 2**62)


def require_contrast(totals: Totals) -> None:
    if not totals.class_documents:
        raise TermsiftError("no document is in any class, so there is nothing to score; check --label-field")
    if all(size == totals.documents for size in totals.class_documents.values()):
        raise TermsiftError(
            f"every document is in the class {totals.classes[0]!r}, so there is nothing to compare with; "
            "add documents of another class, or check --label-field"
        )
