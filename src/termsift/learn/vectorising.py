"""From raw text to the counts of given terms."""

from typing import Any, Unpack

from sklearn.feature_extraction.text import CountVectorizer

from termsift.analysis import Tokeniser
from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Texts
from termsift.learning.matrix import counts_of
from termsift.learning.vocabularies import vocabulary_of
from termsift.options.checking import checked
from termsift.options.shared import CorpusOptions
from termsift.settings import Settings

# Fewer texts are counted faster by scikit-learn's own loop than threads and a vocabulary's index are set up.
MANY_TEXTS = 100


class TermVectoriser(CountVectorizer):  # type: ignore[misc]
    """A `CountVectorizer` that counts in the kernel while its terms are given and its analyzer is termsift's."""

    def _count_vocab(self, raw_documents: Any, fixed_vocab: bool) -> tuple[dict[str, int], Any]:
        texts = list(raw_documents)
        is_plain = fixed_vocab and self.input == "content" and set(map(type, texts)) == {str}
        if not (is_plain and len(texts) >= MANY_TEXTS and isinstance(self.analyzer, Tokeniser)):
            return super()._count_vocab(texts, fixed_vocab)  # type: ignore[no-any-return]
        terms = Texts.of(sorted(self.vocabulary_, key=self.vocabulary_.get))
        counts = counts_of(texts, Vocabulary(terms, self.analyzer.analyser))
        return self.vocabulary_, counts.astype(self.dtype)


def vectoriser(vocabulary: Any, **options: Unpack[CorpusOptions]) -> CountVectorizer:
    """A `CountVectorizer` of a result of `select`, which needs no fitting and tokenises as termsift did."""
    chosen = vocabulary_of(vocabulary, Settings("matrix", checked("matrix", options)))
    unfitted = TermVectoriser(analyzer=Tokeniser(chosen.analyser), vocabulary=chosen.terms, lowercase=False)
    return unfitted.fit([])
