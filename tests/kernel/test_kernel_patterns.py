"""Patterns that RE2 or the kernel runs, against the regex module."""

import unicodedata

import pytest
import regex
from hypothesis import given, settings, strategies as st

from termsift.analysis import Analysing, Tokeniser
from termsift.analysis.re2 import translated
from termsift.analysis.stripping import stripped
from termsift.arrays import Texts

FOR_RE2 = [
    r"[#@]?\w+(?:'\w+)?",
    r"\d+(\.\d+)?|\p{L}+",
    r"[^,]+",
    r"\S+?k",
    r"\w+ \w+",
    r"a|ak|.{2,3}",
    r"(?u)\w\w",
]
WHOLE_WORDS = [r"(?u)\b\w\w+\b", r"\b[a-z]{2,3}\b", r"\b[^\d\W]+\b"]
FOR_PYTHON = [r"(\w)\1", r"(?<=#)\w+", r"^\w+", r"(?-i:a)\w", r"\w*+k", r"(a|)+k", r"\bk\w* a"]
texts = st.text("aaZkk_ '#@-,.11\n\0\té我ßKſह\u093f\u0301٣\ud83d", max_size=40)


@pytest.fixture(autouse=True)
def short_texts_are_long(monkeypatch):
    for module in ("patterns", "stripping"):
        monkeypatch.setattr(f"termsift.analysis.{module}.LEAST_BYTES", 1)


@pytest.mark.parametrize("pattern", FOR_RE2 + WHOLE_WORDS + FOR_PYTHON)
def test_tokens(pattern):
    assert (translated(pattern, regex.IGNORECASE) is not None) == (pattern in FOR_RE2)
    tokenise = Tokeniser(Analysing(token_pattern=pattern).analyser(()))

    def plainly(text):
        matches = (
            regex.sub("[\0\n\ud83d]", " ", each[0])
            for each in regex.finditer(pattern, text, regex.IGNORECASE)
        )
        return [
            unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", each).casefold()) for each in matches
        ]

    @given(st.lists(texts, min_size=20, max_size=20))
    @settings(max_examples=12)
    def check(documents):
        assert tokenise.terms([Texts.of(documents)]) == list(map(plainly, documents))

    check()


@pytest.mark.parametrize("pattern", [r"^#.*$", r"\d+|K", r"@\w+", r"k\s+$", r"(?i)z", r"a*"])
@given(documents=st.lists(texts, min_size=20, max_size=20))
@settings(max_examples=12)
def test_stripping(pattern, documents):
    expected = [regex.sub(pattern, " ", text, flags=regex.MULTILINE) for text in documents]
    assert stripped(Texts.of(documents), [pattern]).strings() == expected
