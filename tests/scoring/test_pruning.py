"""The best n-grams are found without counting them all, and are those of the full count."""

import random
from itertools import pairwise

import pytest
from hypothesis import given, settings, strategies as st

import termsift
from termsift.mapreduce.tally import Tally
from tests import reference
from tests.support import random_corpus, rows_of, write_jsonl

PRUNING = [
    *((measure, way) for measure in ("chi2", "mi", "g2", "bns") for way in ("positive", "negative", "both")),
    *((measure, way) for measure in ("df", "cf") for way in ("positive", "both")),
]


def with_phrases(seed, size=400, most_labels=2):
    """Each class has some phrases, of words that all classes have."""
    generator = random.Random(seed)
    documents = []
    for labels, text in random_corpus(seed, size, most_labels=most_labels, vocabulary=150):
        numbers = [ord(label) + n for label in labels for n in range(5) if generator.random() < 0.5 / (n + 1)]
        phrases = "".join(f" w{n % 7} w{n % 11} w{n % 5}" for n in numbers)
        documents.append((labels, text + phrases))
    return documents


def both_ways(documents, analysing, **question):
    table = termsift.count(documents, quiet=True, **analysing)
    return termsift.score(documents, quiet=True, **analysing, **question), table.score(quiet=True, **question)


@pytest.mark.parametrize(("measure", "direction"), PRUNING)
@given(
    seed=st.integers(0, 10_000),
    ngrams=st.sampled_from(["2", "3", "2-2", "2-4"]),
    top=st.sampled_from([1, 4, 25]),
    other=st.sampled_from(
        [
            {},
            {"unit": "occurrences"},
            {"against": "a"},
            {"classes": "b"},
            {"min_df": 9},
            {"max_df": 20, "stats": True},
        ]
    ),
)
@settings(max_examples=12)
def test_pruned_ngrams_equal_the_full_count(measure, direction, seed, ngrams, top, other):
    pruned, full = both_ways(
        with_phrases(seed), {"ngrams": ngrams}, measure=measure, direction=direction, top=top, **other
    )
    assert pruned == full


def test_they_equal_the_reference_and_most_are_not_counted(monkeypatch):
    def words_and_pairs(text):
        words = reference.terms(text)
        return words + list(map(" ".join, pairwise(words)))

    passed, add = [], Tally.add

    def noting(self, documents, wanted=None):
        passed.extend([] if wanted is None else wanted != 0)
        add(self, documents, wanted)

    monkeypatch.setattr(Tally, "add", noting)
    documents = with_phrases(1, 4000)
    assert rows_of(termsift.score(documents, ngrams=2, top=2)) == reference.score(
        documents, top=2, analyse=words_and_pairs
    )
    assert 0 < sum(passed) < len(passed) / 2


@pytest.mark.parametrize(
    "analysing", [{"stem": "english"}, {"by_field": True}, {"stop_words": ["the", "w0"]}]
)
def test_with_other_analysis(analysing):
    documents = [(labels, f"{text} running runs".replace("w1 ", "w1s ")) for labels, text in with_phrases(2)]
    pruned, full = both_ways(documents, {"ngrams": 3, **analysing}, top=5, direction="both")
    assert pruned == full


def test_a_term_that_words_with_spaces_spell_in_several_ways():
    spellings = ["new york,city", "new,york city", "new york city"]
    documents = [("a", f"{spellings[n % 3]},{'x' if n < 45 else 'y'}") for n in range(60)]
    documents += [
        ("b", "new,city,y,york city,z,new york,z,new york city" if n == 0 else "new,city,y")
        for n in range(60)
    ]
    pruned, full = both_ways(documents, {"ngrams": 2, "token_pattern": "[^,]+"}, top=1)
    assert pruned == full
    assert rows_of(pruned)[0][1::3][:2] == ("new york city", 60)


def test_a_vocabulary_that_outgrows_the_memory(monkeypatch):
    monkeypatch.setattr("termsift.reading.files.BLOCK_SIZE", 20_000)
    documents = [
        (labels, f"{text} only{n} once{n}") for n, (labels, text) in enumerate(with_phrases(3, 5000))
    ]
    path = write_jsonl("a.jsonl", documents)
    expected = termsift.count(path, ngrams=2).score(top=5)
    assert termsift.score(path, ngrams=2, top=5, memory="1MB", workers=3) == expected
