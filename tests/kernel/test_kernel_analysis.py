"""Stop words, stems, patterns and phrases against plain Python. test_sanitizers.py runs this file too."""

import unicodedata
from collections import Counter

import pytest
import regex
import Stemmer
from hypothesis import given, settings, strategies as st

import termsift
from termsift import _kernel
from termsift.analysis import Analysing, Encoder, Tokeniser
from termsift.arrays import Texts
from tests import reference
from tests.support import random_corpus, rows_of

WORDS = [
    "The",
    "the",
    "of",
    "running",
    "Runs",
    "run",
    "a",
    "agreed",
    "agree",
    "ÉTÉS",
    "北京市",
    "don't",
    "x1",
]
sentences = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)


def phrases(words, shortest, longest):
    return [
        " ".join(words[at : at + n])
        for at in range(len(words))
        for n in range(shortest, longest + 1)
        if at + n <= len(words)
    ]


@given(
    documents=st.lists(st.tuples(st.sampled_from("ab"), sentences, sentences), max_size=6),
    stem=st.sampled_from([None, "english"]),
    stop_words=st.sampled_from([[], ["THE", "of"]]),
    min_length=st.sampled_from([1, 3]),
    ngrams=st.sampled_from([(1, 1), (1, 2), (2, 2), (3, 4)]),
    by_field=st.booleans(),
)
@settings(max_examples=150)
def test_analysis_equals_plain_python(documents, stem, stop_words, min_length, ngrams, by_field):
    def spelled(fields):
        for name, text in zip(("title", "body"), fields, strict=True):
            words = [
                word
                for word in reference.terms(text)
                if word not in map(str.lower, stop_words) and len(word) >= min_length
            ]
            stems = Stemmer.Stemmer(stem).stemWords(words) if stem else words
            for term, spelling in zip(phrases(stems, *ngrams), phrases(words, *ngrams), strict=True):
                yield f"{name}:" * by_field + term, spelling

    documents = [*documents, ("a", "", ""), ("b", "", "")]
    records = [{"label": label, "title": title, "body": body} for label, title, body in documents]
    options = {
        "stem": stem,
        "stop_words": stop_words,
        "min_length": min_length,
        "ngrams": ngrams,
        "by_field": by_field,
    }
    found = rows_of(termsift.score(records, text_field=["title", "body"], measure="cf", top="all", **options))
    labelled = [([label], fields) for label, *fields in documents]
    assert [row[:9] for row in found] == reference.score(
        labelled, "cf", "all", analyse=lambda fields: [term for term, _ in spelled(fields)]
    )
    spellings = Counter(pair for _, fields in labelled for pair in spelled(fields))
    for row in found if stem else ():
        assert (
            row[9]
            == min((-count, spelling) for (term, spelling), count in spellings.items() if term == row[1])[1]
        )


@pytest.mark.parametrize("instructions", _kernel.instruction_sets())
@pytest.mark.parametrize(
    "pattern", [r"[a-z]+", r"[\w'#@-]+", r"\S{2,}", r"\p{L}+", r"[^,]+", r"(#)\w+|\d+(\.\d+)?"]
)
@given(text=st.text("aZk_ '#@-,.1\n\0\té我ßK\u0301", max_size=90))
@settings(max_examples=40)
def test_patterns_equal_a_search(instructions, pattern, text):
    encoder = Encoder(Analysing(token_pattern=pattern).analyser(()), instructions=instructions)
    ids, _ = encoder.encode([Texts.of([text])])
    matches = (
        regex.sub("[\0\n]", " ", match[0]) for match in regex.finditer(pattern, text, regex.IGNORECASE)
    )
    terms = [
        unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", match).casefold()) for match in matches
    ]
    assert [encoder.texts().strings()[index] for index in ids] == terms


def test_lists_by_language():
    tokenise = Tokeniser(Analysing(stop_words="en", stem="English").analyser(()))
    assert tokenise("I don't like THE running computers") == ["like", "run", "comput"]
    with pytest.raises(termsift.TermsiftError, match=r"the languages are .*german"):
        Analysing(stem="klingon").analyser(())


def test_phrases_and_spellings_survive_flushes(monkeypatch):
    documents = random_corpus(41, 3000, vocabulary=500)
    options = {"stem": "english", "ngrams": 2, "top": "all"}
    whole = termsift.score(documents, **options)
    monkeypatch.setattr("termsift.mapreduce.tally.MOST_TOKENS", 1)
    assert (
        termsift.score(documents, **options)
        == termsift.score(termsift.count(documents, "table", stem="english", ngrams=2), top="all")
        == whole
    )


@given(st.text('a,"\n', max_size=14))
@settings(max_examples=500)
def test_the_scanner_of_quotes_equals_a_grammar(text):
    field = r'(?:"(?:[^"]|"")*+"|[^,"\n][^,\n]*+|)'
    records = regex.match(rf"(?:{field}(?:,{field})*+\n)*+", text + "\n")
    assert _kernel.scan_quotes(f"{text}\n".encode(), ",", '"', 2)[0] == records.end()
