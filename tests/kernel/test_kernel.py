"""The compiled kernel against plain Python. test_sanitizers.py runs this file under ASan and UBSan too."""

import json
import random
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings, strategies as st

from termsift import _kernel
from termsift.analysis import Analyser, Encoder
from termsift.arrays import Texts
from termsift.mapreduce.counter import TermCounter
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.formats.jsonl import JsonLines
from termsift.reading.options import Reading
from termsift.reading.records import RecordParser
from termsift.table.counts import add_counts, bucket_of
from tests import reference
from tests.kernel.outcomes import contents, kernel_terms
from tests.support import random_corpus

every_path = pytest.mark.parametrize("instructions", _kernel.instruction_sets())

AWKWARD = "aZ9 _-\n\0éÉe\u0301\u0323\u0307\u0345ßİIıΣςﬁ½我爱ーカｶﾞภิ한\u1100\u1161ह\u093f\ud83d😀𠀀"
texts = st.lists(
    st.text(st.characters(exclude_categories=()))
    | st.text(st.sampled_from(AWKWARD))
    | st.text("abC", max_size=300),
    max_size=6,
).map("".join)


def as_counters(parts):
    present, occurrences = Counter(), Counter()
    for counts in parts:
        terms = counts.terms.to_arrow().to_pylist()
        cells = zip(counts.cells.tolist(), counts.cell_classes, strict=True)
        rows = [(terms[term], counts.classes[label], *numbers) for (term, *numbers), label in cells]
        rows += [(term, None, *numbers) for term, numbers in zip(terms, counts.corpus.tolist(), strict=True)]
        for term, label, documents, times in rows:
            present[term, label] += documents
            occurrences[term, label] += times
    return present, occurrences


def counted(documents, buckets=1):
    counter = TermCounter(Analyser(), Reading())
    if documents:
        counter.add(Batch.of([(tuple(sorted(labels)), [text]) for labels, text in documents], Audit()))
    return [load() for [load] in counter.flush(buckets)]


@every_path
@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("résumé re\u0301sume\u0301", ["résumé", "résumé"]),
        ("Straße STRASSE", ["strasse", "strasse"]),
        ("İstanbul", ["istanbul"]),
        ("我爱北京", ["我爱", "爱北", "北京"]),
        ("iPhone手机x我", ["iphone", "手机", "x", "我"]),
        ("ｶﾞｽ ガス", ["ガス", "ガス"]),
        ("a 1987 snake_case don't", ["a", "1987", "snake", "case", "don", "t"]),
        ("cut\ud83doff", ["cut", "off"]),
        ("x" * 255 + " " + "y" * 256 + " " + "é" * 255, ["x" * 255, "é" * 255]),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_terms(instructions, text, terms):
    assert kernel_terms([text], instructions) == [terms]


def test_the_portable_path_is_always_there():
    assert _kernel.instruction_sets()[-1] == "portable"


@every_path
@given(documents=st.lists(texts, min_size=1, max_size=5))
@settings(max_examples=200)
def test_terms_equal_the_reference(instructions, documents):
    assert kernel_terms(documents, instructions) == list(map(reference.terms, documents))


def test_every_character_is_classed_as_the_reference_does():
    codes = [*range(0x33000), *range(0xE0000, 0xE0200), sys.maxunicode]
    text = " ".join(f"a{chr(code)}b" for code in codes)
    assert kernel_terms([text]) == [reference.terms(text)]


@every_path
def test_tokens_that_cross_blocks_and_windows(instructions):
    generator = random.Random(1)
    pieces = ["a", "B", " ", " ", "é", "我", "x" * 11, "y" * 70]
    documents = ["".join(generator.choices(pieces, k=size)) for size in (*range(70), 3000, 9000)]
    documents += ["a " * 5000, "z" * 5000 + " end", "我" * 5000, *("q" * size for size in range(60, 130))]
    assert kernel_terms(documents, instructions) == list(map(reference.terms, documents))


def test_counts_past_the_width_of_the_inner_counters():
    documents = [(["a"], "x y x")] * 70_000 + [(["a", "b"], "x " * 70_000), ([], "y " * 256)]
    assert as_counters(counted(documents)) == reference.count(documents, str.split)


def test_a_vocabulary_that_outgrows_its_table_many_times():
    generator = random.Random(2)
    words = [f"{number}{'x' * (number % 20)}" for number in range(60_000)]
    documents = [([generator.choice("ab")], " ".join(generator.choices(words, k=100))) for _ in range(2000)]
    assert as_counters(counted(documents, 4)) == reference.count(documents, str.split)


@given(seed=st.integers(0, 1000), cuts=st.lists(st.integers(0, 120)), buckets=st.integers(1, 9))
@settings(max_examples=40)
def test_partial_tables_add_up_to_the_whole(seed, cuts, buckets):
    documents = random_corpus(seed)
    bounds = [0, *sorted(cuts), len(documents)]
    shares = [counted(documents[bounds[i] : bounds[i + 1]], buckets) for i in range(len(bounds) - 1)]
    random.Random(seed).shuffle(shares)
    parts = [add_counts(bucket, list("abcd")) for bucket in zip(*shares, strict=True)]
    assert as_counters(parts) == reference.count(documents)
    for index, part in enumerate(parts):
        assert all(bucket_of(term, buckets) == index for term in part.terms.to_arrow().to_pylist())


def test_sums_pass_32_bits():
    [small] = counted([(["a"], "x")])
    large = replace(
        small, corpus=small.corpus * np.uint32(2**32 - 1), cells=small.cells * np.uint32(2**32 - 1)
    )
    assert add_counts([large, large, small], ["a"]).cells.tolist() == [[0, 2**33 - 1, 2**33 - 1]]


def test_arrays_that_do_not_fit_together_are_refused():
    with pytest.raises(ValueError, match="offsets"):
        Encoder(Analyser()).encode([Texts(np.zeros(3, np.uint8), np.array([0, 9]))])
    [counts] = counted([(["a"], "x")])
    with pytest.raises(IndexError):
        add_counts([replace(counts, cells=counts.cells + np.uint32(5))], ["a"])


keys = st.sampled_from(["text", "label", "a", "b", "a.b", "a.label", "é", ""])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.sampled_from(AWKWARD + '"\\/\t\r')),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)


@st.composite
def json_lines(draw):
    """Objects with repeated keys too, sometimes with a few bytes damaged."""
    members = draw(st.lists(st.tuples(keys, values), max_size=4))
    escaped = draw(st.booleans())
    text = ", ".join(
        ":".join(json.dumps(item, ensure_ascii=escaped) for item in member) for member in members
    )
    line = bytearray(f"{{{text}}}".encode("utf-8", "surrogatepass"))
    for _ in range(draw(st.sampled_from([0, 0, 1, 2]))):
        at = draw(st.integers(0, len(line)))
        damage = st.sampled_from(list(b'"\\{}[],:u0-e. \r\0\x80\xc0\xe0\xed\xf4\xff'))
        line[at : at + draw(st.integers(0, 2))] = draw(st.lists(damage, max_size=2))
    return bytes(line)


@given(
    lines=st.lists(json_lines(), max_size=4),
    text_field=st.sampled_from([("text",), ("a.b", "é"), ("a", "a.b"), ("label",)]),
    label_field=st.sampled_from(["label", "a.label"]),
)
@example(
    [b'{"text": "' + b"\\u00e9" * 200 + b'"}', b'{"text":"\\', b'{"a":' + b"[" * 5000], ("text",), "label"
)
@example(
    [b'{"text": "\\ud83d\\u12"}', b'{"label": 01}', b'{"label": 1.}', b"{}{}", b" \r"], ("text",), "label"
)
@settings(max_examples=600)
def test_the_shortcut_for_json_lines_equals_the_record_parser(lines, text_field, label_field):
    parser = RecordParser(Reading(text_field=text_field, label_field=label_field), "file")
    chunk = JsonLines(parser, 1, b"\n".join(lines))
    assert contents(chunk.parse()) == contents([chunk.parse_plainly()])


def test_ordinary_lines_are_not_left_to_python():
    block = b'{"id": -1.5e3, "x": [{"y": null}], "label": ["a", 1], "r": {"body": ["\\u00e9\\n", null]}}\r\n'
    _, [(codes, _)], found, declined = _kernel.scan_json_lines(block, ["r.body", "label"], 1)
    assert (len(codes), found, len(declined)) == (1, 0b11, 0)


@given(
    st.lists(st.sampled_from(list(b"a\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xe0\xe1\xed\xf0\xf4\xf5")), max_size=5)
)
@settings(max_examples=500)
def test_only_valid_utf8_is_taken(content):
    valid = bytes(content).decode(errors="ignore").encode() == bytes(content)
    assert len(_kernel.scan_json_lines(b'{"x": "%s"}' % bytes(content), ["text"], 1)[3]) == (
        0 if valid else 3
    )
