"""--phrases: which terms there are, and how rows are folded."""

import random

import pytest
from hypothesis import given, settings, strategies as st

import termsift
from tests import reference
from tests.support import rows_of, terms_by_class, totals_of

FUNCTION_WORDS = {"the", "of", "a", "it", "i", "s", "can", "don", "doesn", "isn", "t"}
PIECES = [
    "the",
    "of",
    "A",
    "it's",
    "not",
    "don't",
    "can",
    "won",
    "t",
    "soap",
    "U",
    "3",
    "北京",
    "été",
    "gone",
]
GAPS = [" ", " ", " ", ", ", ".", ". ", "! ", "\n", "\n\n", "\n \r\n", "。", "…", ".” "]


def phrases_in(text, **options):
    table = termsift.count([("a", text), ("b", "")], phrases=True, quiet=True, **options)
    counts = [load() for load in table.contents().parts]
    return {
        term: times
        for each in counts
        for term, (_, times) in zip(each.terms.strings(), each.corpus.tolist(), strict=True)
    }


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)), max_size=14), st.booleans())
def test_terms_are_the_references(pieces, drops):
    text = "".join(word + gap for word, gap in pieces)
    found = reference.phrases(text, FUNCTION_WORDS, ["gone"] if drops else [])
    assert phrases_in(text, stop_words=[["gone"]] if drops else None) == {
        term: found.count(term) for term in found
    }


def test_what_a_phrase_may_be():
    found = phrases_in("I don't like the smell of it. Not for U.S. skin at 3.5 oz! It doesn't")
    assert {"don t like", "like the smell", "not for u s skin", "3 5 oz", "doesn t", "not"} <= found.keys()
    assert not {"t like", "don", "smell of", "the smell", "smell of it not", "oz it doesn t"} & found.keys()
    assert max(term.count(" ") for term in found) == 4
    assert phrases_in("It doesn't work", tokens="social").keys() == {"doesn't", "work", "doesn't work"}
    assert phrases_in("das Haus ist nicht gut", stem="german").keys() == {
        *("haus", "nicht", "gut", "nicht gut", "haus ist nicht", "haus ist nicht gut")
    }
    assert phrases_in("one two three", ngrams="2-2").keys() == {"one two", "two three"}


def test_fields_and_records_end_phrases():
    records = [{"label": "a", "t": "red. wine", "u": "glass jar"}, {"label": "b", "t": "", "u": "lid"}]
    options = {"text_field": ["t", "u"], "phrases": True}
    assert totals_of(records, **options)["class_tokens"] == {"a": 5, "b": 1}
    assert terms_by_class(records, by_field=True, **options)["a"].keys() == {"t:red", "t:wine", "u:glass jar"}


def corpus(seed, boilerplate):
    generator = random.Random(seed)
    sentences = [
        "burned my scalp",
        "my scalp",
        "smell of the soap",
        "don't buy",
        "the soap",
        "good lather",
        "good",
    ]
    documents = []
    for number in range(90):
        own = generator.choices(sentences[number % 3 :], k=3)
        own.append(f"w{generator.randrange(30)} w{generator.randrange(9)}")
        signature = " ".join(f"s{place}" for place in range(boilerplate)) if number % 6 == 0 else ""
        documents.append((["abc"[number % 3]], ". ".join([*own, signature])))
    return documents


@pytest.mark.parametrize(("seed", "boilerplate", "top"), [(1, 8, 5), (2, 0, 30), (3, 70, 8)])
def test_rows_are_the_references(seed, boilerplate, top):
    documents = corpus(seed, boilerplate)
    expected = reference.phrase_scores(documents, FUNCTION_WORDS | {"my"}, top)
    assert rows_of(termsift.score(documents, phrases=True, top=top, quiet=True)) == expected
    assert (
        rows_of(termsift.count(documents, "table", phrases=True, quiet=True).score(top=top, quiet=True))
        == expected
    )
    assert sum("s3" in row[1] + row[-1] for row in expected) == bool(boilerplate)


def test_a_phrase_that_a_class_lacks_is_folded_by_the_others_documents():
    documents = [("a", "hard disk")] * 9 + [("a", "disk")] * 9 + [("b", "tape")] * 9
    rows = termsift.score(documents, phrases=True, classes="b", direction="negative", quiet=True).to_pylist()
    assert [(row["term"], row["n10"], row["covers"]) for row in rows] == [
        ("disk", 18, ""),
        ("hard disk", 9, "hard"),
    ]


def test_phrases_that_are_asked_for_are_not_folded():
    rows = termsift.score(corpus(1, 8), phrases=True, terms="s1,s1 s2", classes="a", quiet=True).to_pylist()
    assert [(row["term"], row["n11"], row["covers"]) for row in rows] == [("s1", 15, ""), ("s1 s2", 15, "")]


def test_a_vocabulary_and_a_model_find_the_same_phrases():
    documents = corpus(1, 8)
    vocabulary = termsift.select(documents, phrases=True, top=40, quiet=True)
    matrix = termsift.matrix(documents, vocabulary=vocabulary, quiet=True)
    _, occurrences = reference.count(documents, lambda text: reference.phrases(text, FUNCTION_WORDS | {"my"}))
    assert matrix.to_scipy().sum(axis=0).tolist() == [[occurrences[term, None] for term in matrix.terms]]
    termsift.train(documents, "model", phrases=True, quiet=True)
    assert termsift.predict("model", [(None, "s1 s2 s3")], quiet=True)["class"].to_pylist() == ["a"]


def test_a_blank_line_of_any_width_ends_a_sentence():
    pairs = [("a", "red\r\n \t        \r\nwine"), ("b", "red\n      wine")]
    rows = termsift.score(pairs, phrases=True, terms="red wine", quiet=True).to_pylist()
    assert {row["class"]: row["n11"] for row in rows} == {"a": 0, "b": 1}
