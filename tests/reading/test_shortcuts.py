"""What the kernel or Arrow does for a whole batch equals what Python does for a record."""

import json

import pytest
from hypothesis import given, settings, strategies as st

import termsift
from termsift import TermsiftError
from termsift.reading.formats.fasttext import FastTextLines
from termsift.reading.formats.json import Items
from termsift.reading.formats.jsonl import JsonLines
from termsift.reading.formats.lines import PlainLines
from termsift.reading.options import Reading
from termsift.reading.records import RecordParser
from termsift.reading.rows import Rows
from tests.kernel.outcomes import contents
from tests.support import refusal, terms_by_class, write

NUMBERS = [
    "0",
    "-0",
    "7",
    "7.0",
    "7.50",
    "007",
    "1e1",
    "-3",
    "0.1",
    "100",
    "1234567890123456789",
    "1234567890123456790",
    "NA",
]
TIMES = [
    "2024-03-31",
    "2024-03-31T23:59:59Z",
    "2024-04-01 00:00",
    "2024-02-29T10:00:00.5",
    "2024-04-01T01:00:00+02:00",
]
TIMES += ["2024-13-01", "31 March 2024", "2024-03-31T24:00", "2024-03-31T23:59:60"]


def agree(chunk):
    def outcomes(batches):
        return set().union(*(batch.audit.outcomes for batch in batches))

    fresh = type(chunk)(RecordParser(chunk.parser.reading, "file", chunk.parser.labels), 1, chunk.block)
    fast, plain = chunk.parse(), [fresh.parse_plainly()]
    assert contents(fast)[:2] == contents(plain)[:2]
    assert outcomes(fast) == outcomes(plain)


@pytest.fixture(autouse=True)
def few_values_are_many(monkeypatch):
    monkeypatch.setattr("termsift.reading.columns.MANY_VALUES", 1)


@pytest.mark.parametrize(("values", "operands"), [(NUMBERS, NUMBERS[:-1]), (TIMES, [*TIMES[:5], "2024-03"])])
def test_conditions(values, operands):
    spelled = [json.dumps(each) for each in values] + [
        each for each in values if each[:2] in ("7", "7.", "-3", "12")
    ]

    @given(
        chosen=st.lists(
            st.sampled_from([*spelled, "null", f"[{spelled[0]}, {spelled[2]}]"]), min_size=1, max_size=5
        ),
        where=st.lists(
            st.tuples(st.sampled_from(["=", "!=", "<", "<=", ">", ">="]), st.sampled_from(operands)),
            min_size=1,
            max_size=2,
        ),
    )
    @settings(max_examples=400)
    def check(chosen, where):
        block = "\n".join(f'{{"label": {n}, "text": "w", "x": {value}}}' for n, value in enumerate(chosen))
        reading = Reading(where=tuple(f"x{operator}{operand}" for operator, operand in where))
        agree(JsonLines(RecordParser(reading, "file"), 1, block.encode()))

    check()


def test_hosts():
    urls = [
        "https://A.b/x?y",
        "http://a.b:80/",
        "http://u:p@a.b/",
        "http://a.b#u@c.d/",
        "<https://c.d/e>",
        "a.b/c",
        "https://a.b",
    ]
    urls += [
        "https://é.fr/é",
        "http://[::1]/",
        'https://a.b/"q"',
        "https://a.b/\n",
        ["https://a.b/c", "https://e.f/"],
    ]
    block = "\n".join(json.dumps({"url": url, "text": f"w{n}"}) for n, url in enumerate(urls))
    agree(JsonLines(RecordParser(Reading(label_from="host"), "file"), 1, block.encode()))


PIECES = [
    "__label__",
    "__label__a",
    "__label__é",
    " ",
    " ",
    "\t",
    "\r",
    "\n",
    "\n",
    "word",
    "\u3000",
    "\x0b",
    "\x1c",
    "\0",
    "\ufeff",
]


@given(st.lists(st.sampled_from([*(piece.encode() for piece in PIECES), b"\xff"]), max_size=9).map(b"".join))
@settings(max_examples=1500)
def test_fasttext_and_plain_lines(block):
    agree(FastTextLines(RecordParser(Reading(), "file"), 1, block))
    agree(PlainLines(RecordParser(Reading(), "file", ("given",)), 1, block))


awkward = st.text('a ,[]{}"\\\né', max_size=40)


@given(
    st.lists(
        st.fixed_dictionaries({"label": awkward, "text": awkward, "x": st.lists(awkward)}) | awkward,
        min_size=1,
    )
)
def test_items_of_an_array(items):
    block = json.dumps(items, indent=1).encode()[1:]
    chunk = Items(RecordParser(Reading(), "file"), 1, block)
    assert list(map(json.loads, chunk.pieces())) == items
    agree(chunk)


def test_an_array_over_many_blocks(monkeypatch):
    monkeypatch.setattr("termsift.reading.formats.json.LARGE_BLOCK_SIZE", 50)
    items = [{"label": "ab"[n % 2], "text": f"w{n} " * (n % 40)} for n in range(200)]
    text = json.dumps(items)
    assert terms_by_class(write("a.json", text)) == terms_by_class(items)
    assert terms_by_class(write("b.json", text.encode("utf-16")), encoding="utf-16") == terms_by_class(items)
    assert terms_by_class("a.json", limit=7) == terms_by_class(items[:7])
    for broken, words in [
        (text[:-1], "item 200: not valid JSON"),
        (text[:-1] + ",]", "item 201: not valid JSON"),
        (text.replace('w9 "}, ', 'w9 "} '), "item 10: not valid JSON"),
        (text + text, "more follows"),
        (" [ ] ", "it is empty"),
    ]:
        assert words in refusal(termsift.score, write("c.json", broken), skip_bad=9)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", " a", "", 1, "1", 1.0, True, None, ("a", "b"), [], "\ud800"]), st.just("w")
        ),
        min_size=1,
    )
)
def test_python_pairs(pairs):
    parser = RecordParser(Reading(), "the input")
    plain = parser.parse(enumerate(pairs, 1), lambda pair: {"label": pair[0], "text": pair[1]})
    assert contents(Rows(parser, 1, pairs).parse())[:2] == contents([plain])[:2]


def test_lines_lack_other_fields():
    with pytest.raises(TermsiftError, match="no record has the field 'stars'"):
        termsift.score(write("a.fasttext", "__label__a x\n__label__b y"), where="stars!=1")
