"""What `train` is asked, checked before any work."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from termsift.errors import TermsiftError, require_choice
from termsift.learning.features.reducing import Reducing
from termsift.learning.models.bayes import WEIGHTING
from termsift.options.declaring import defaults_of
from termsift.options.own import TrainOptions
from termsift.scoring.selection import Selection

DEFAULTS = defaults_of(TrainOptions)
NO_REDUCTION = "none"


def parse_cost(cost: str | Sequence[float] | None) -> tuple[float, float] | None:
    if cost is None:
        return None
    try:
        false_positive, false_negative = map(float, cost.split(",") if isinstance(cost, str) else cost)
        if 0 < false_positive < math.inf and 0 < false_negative < math.inf:
            return false_positive, false_negative
    except (ValueError, TypeError):
        pass
    raise TermsiftError(
        f"--cost takes the costs of a false positive and a false negative, such as 1,5; not {cost!r}"
    )


def can_learn_from(model: str, reduce: str | None) -> bool:
    """Naive Bayes needs counts, and latent dimensions may be negative."""
    return not (reduce == "svd" and model in WEIGHTING)


@dataclass(frozen=True)
class Training:
    model: str = DEFAULTS["model"]
    measure: str = DEFAULTS["measure"]
    top: int | None = None
    across: str = DEFAULTS["across"]
    min_df: float = DEFAULTS["min_df"]
    max_df: float | None = None
    per_class: bool = False
    reduce: str | None = None
    shortlist: int | None = None
    time_limit: float = DEFAULTS["time_limit"]
    weighting: str | None = None
    smoothing: float | None = None
    neighbours: int = DEFAULTS["neighbours"]
    cost: Any = None
    calibrate: bool = False
    selection: Selection = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "cost", parse_cost(self.cost))
        object.__setattr__(self, "reduce", None if self.reduce == NO_REDUCTION else self.reduce)
        selection = Selection(self.top or 1, self.measure, self.across, self.min_df, self.max_df)
        object.__setattr__(self, "selection", selection)
        only = WEIGHTING.get(self.model, "ltc" if self.reduce == "svd" else None)
        if only and self.weighting is not None:
            require_choice(f"for {self.title}, --weighting", self.weighting, [only])
        if self.smoothing is not None and not (self.model in WEIGHTING and 1e-100 <= self.smoothing <= 1e100):
            raise TermsiftError("--smoothing takes a number above 0, and a --model of Naive Bayes")
        if self.per_class and (self.top is None or self.model == "knn" or self.reduce):
            raise TermsiftError(
                "--per-class needs --top, the terms of each class, a model other than knn, and no --reduce"
            )
        if self.reducing is None and self.shortlist is not None:
            raise TermsiftError("--shortlist is where --reduce starts from; without that, give --top")
        if not can_learn_from(self.model, self.reduce):
            raise TermsiftError(f"{self.model} needs counts, which svd does not give; choose another --model")

    @property
    def title(self) -> str:
        return f"{self.model} with {self.reduce}" if self.reduce else self.model

    @property
    def own_weighting(self) -> str:
        usual = "ltc-rf" if self.model == "svm" and self.reduce != "svd" else "ltc"
        return self.weighting or WEIGHTING.get(self.model, usual)

    @property
    def from_table(self) -> bool:
        """Whether a count table is enough. The occurrences of a cluster's terms add up; their documents do not."""
        clusters_add = (WEIGHTING.get(self.model), self.reduce) == ("counts", "cluster")
        return self.model in WEIGHTING and not self.calibrate and (clusters_add or not self.reduce)

    @property
    def reducing(self) -> Reducing | None:
        if self.reduce is None:
            return None
        start = self.shortlist, self.time_limit, self.measure, self.across, self.min_df, self.max_df
        return Reducing(self.reduce, self.top or Reducing.top, *start)
