"""From raw text to the counts of selected terms."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from termsift.api.terms import select
from termsift.arrays import Array
from termsift.errors import TermsiftError
from termsift.learn.scores import labels_in
from termsift.learning.matrix import counts_of
from termsift.learning.vocabularies import vocabulary_of
from termsift.settings import Settings


class TermSelector(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Selects `top` terms from labelled texts, and turns texts into a sparse matrix of their counts.

    The parameters are those of `termsift.select`. `y` is labels, lists of labels, or an indicator matrix.
    After `fit`, `vocabulary_` has the terms and `scores_` their scores.
    """

    def __init__(
        self,
        top: int = 1000,
        *,
        measure: str = "chi2",
        across: str = "max",
        min_df: float = 1,
        max_df: float | None = None,
        stop_words: Any = None,
        stem: str | None = None,
        ngrams: int | str | tuple[int, int] = 1,
        min_length: int = 1,
        token_pattern: str | None = None,
        workers: int | None = None,
    ) -> None:
        self.top, self.measure, self.across, self.min_df, self.max_df = top, measure, across, min_df, max_df
        self.stop_words, self.stem, self.ngrams = stop_words, stem, ngrams
        self.min_length, self.token_pattern, self.workers = min_length, token_pattern, workers

    def fit(self, X: Any, y: Any) -> Self:
        chosen = select(
            list(zip(labels_in(y), _texts(X), strict=True)),
            **self.get_params(),
            many_classes=True,
            quiet=True,
        )
        self.vocabulary_ = vocabulary_of(chosen, Settings("matrix", {}))
        self.scores_ = np.array(chosen["score"].to_pylist())
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return counts_of(_texts(X), self.vocabulary_, self.workers)

    def fit_transform(self, X: Any, y: Any = None, **_: Any) -> Any:
        texts = _texts(X)  # they may come from an iterator
        return self.fit(texts, y).transform(texts)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(self.vocabulary_.terms, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array, tags.target_tags.required = True, False, True
        return tags


def _texts(X: Any) -> list[Any]:
    if isinstance(X, str):
        raise TermsiftError("give a sequence of texts, not one text")
    # Iterating over a DataFrame would give the names of its columns.
    return list(np.asarray(X, object) if getattr(X, "ndim", 1) == 2 or hasattr(X, "columns") else X)
