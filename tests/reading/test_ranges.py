"""Workers that read byte ranges of one file find what one reader would."""

import gzip
import json
import random
import time

import pytest
from warcio.archiveiterator import ArchiveIterator

import termsift
from termsift.reading.formats._packed import PackedRange
from termsift.reading.ranges import LineRange
from tests import reference
from tests.formats import warc_record
from tests.support import random_corpus, refusal, rows_of, terms_by_class, totals_of, write

DOCUMENTS = [([labels[0]], text) for labels, text in random_corpus(61, 900) if labels]
LINES = [json.dumps({"label": label, "text": text}) for [label], text in DOCUMENTS]


@pytest.fixture(autouse=True, params=[97, 2000])
def small_ranges(request, monkeypatch):
    monkeypatch.setattr("termsift.mapreduce.budget.LARGEST_BLOCK", request.param * 4)
    monkeypatch.setattr("termsift.reading.files.BLOCK_SIZE", 300)
    monkeypatch.setattr("termsift.reading.ranges.FIRST_LOOK", 8)


@pytest.mark.parametrize("workers", [1, 5])
@pytest.mark.parametrize(("between", "end"), [("\n", "\n"), ("\r\n", ""), ("\n\n\n", "\n\n")])
def test_lines(between, end, workers):
    long = (["a"], "long " * 5000)
    path = write(
        "a.jsonl", between.join([*LINES[:99], json.dumps({"label": "a", "text": long[1]}), *LINES[99:]]) + end
    )
    assert rows_of(termsift.score(path, workers=workers)) == reference.score([*DOCUMENTS, long])
    found = termsift.matrix(path, vocabulary=["the"], workers=workers)
    assert found.labels == [tuple(labels) for labels, _ in (*DOCUMENTS[:99], long, *DOCUMENTS[99:])]


def test_bad_lines_keep_their_numbers(capsys):
    lines = ["title", *LINES]
    lines[400] = lines[700] = "broken"
    path = write("a.jsonl", "\n".join(lines))
    options = {"format": "jsonl", "skip_lines": 1, "workers": 4}
    assert "a.jsonl, line 401: not valid JSON" in refusal(termsift.score, path, **options)
    termsift.score(path, skip_bad=2, **options)
    assert "skipped a.jsonl, line 701: not valid JSON" in capsys.readouterr().err


def test_the_first_bad_line_is_named_though_a_later_one_is_found_sooner(monkeypatch):
    parse = LineRange.parse

    def slow_at_the_first(chunk):
        batches = parse(chunk)
        if any(problem.number == 401 for batch in batches for problem in batch.audit.problems):
            time.sleep(0.2)
        return batches

    monkeypatch.setattr(LineRange, "parse", slow_at_the_first)
    lines = list(LINES)
    lines[400] = lines[700] = "broken"
    assert "line 401" in refusal(termsift.score, write("a.jsonl", "\n".join(lines)), workers=4)


def test_a_line_past_the_limit(monkeypatch):
    monkeypatch.setattr("termsift.reading.ranges.LARGEST_RECORD", 10_000)
    for length, bad in ((10_000, 0), (10_001, 1), (50_000, 1)):
        line = '{"label": "a", "text": "x"}'.ljust(length)
        for place in (300, len(LINES)):
            path = write("a.jsonl", "\n".join([*LINES[:place], line, *LINES[place:]]))
            totals = totals_of(path, skip_bad=1)
            assert (totals["bad"], totals["documents"]) == (bad, len(LINES) + 1 - bad)
    assert f"line {len(LINES) + 1}: the record is larger" in refusal(termsift.score, path)


def conversions():
    return [
        warc_record("conversion", f"https://{label}/{number}", "text/plain", text.encode())
        for number, ([label], text) in enumerate(DOCUMENTS)
    ]


@pytest.mark.parametrize("workers", [1, 5])
def test_a_crawl_is_unpacked_side_by_side(workers, monkeypatch):
    batches, parse = [], PackedRange.parse
    monkeypatch.setattr(PackedRange, "parse", lambda self: batches.extend(own := parse(self)) or own)
    path = write("a.wet.gz", b"".join(map(gzip.compress, conversions())))
    assert rows_of(termsift.score(path, label_from="host", workers=workers)) == reference.score(DOCUMENTS)
    with open(path, "rb") as file:
        assert sum(batch.documents for batch in batches) == sum(1 for _ in ArchiveIterator(file))


@pytest.mark.parametrize("packing", ["whole", "in pieces", "holding a crawl"])
def test_a_crawl_that_is_packed_otherwise(packing):
    records = conversions()
    if packing == "holding a crawl":  # whose records, stored as they are, look like the starts of its own
        inner = warc_record(
            "resource", "https://x/", "application/gzip", b"".join(map(gzip.compress, records))
        )
        pieces = [
            *map(gzip.compress, records[:300]),
            gzip.compress(inner, 0),
            *map(gzip.compress, records[300:]),
        ]
    else:
        whole = b"".join(records)
        step = len(whole) if packing == "whole" else 777
        pieces = [gzip.compress(whole[at : at + step]) for at in range(0, len(whole), step)]
    path = write("a.warc.gz", b"".join(pieces))
    assert terms_by_class(path, label_from="host", workers=4) == terms_by_class(DOCUMENTS)


def test_a_damaged_crawl_is_never_a_short_count():
    packed = b"".join(map(gzip.compress, conversions()))
    middle = packed.index(b"\x1f\x8b\x08", len(packed) // 2) + 40
    noise = random.Random(0).randbytes(20)
    for content in (packed[:-30], packed[:middle] + noise + packed[middle + 20 :]):
        assert "cut off or damaged" in refusal(
            termsift.score, write("a.wet.gz", content), label_from="host", workers=3
        )
