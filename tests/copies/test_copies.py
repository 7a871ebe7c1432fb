"""--dedupe and --group against the reference, in every command, and what a literal count says of copies."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import termsift
from termsift.copies.passages import run_length
from termsift.mapreduce import pieces
from tests import reference
from tests.support import (
    error_of,
    refusal,
    rows_of,
    summary_of,
    terms_by_class,
    totals_of,
    triples,
    untidy_corpus,
    write,
    write_jsonl,
    write_records,
)

RECORDS = untidy_corpus(1)
WAYS = [
    {"dedupe": "documents"},
    {"dedupe": "passages"},
    {"group": "author"},
    {"dedupe": "passages", "group": "author"},
]


def expected(records, options, longest=1):
    return reference.documents_of(
        triples(records, "author"), options.get("dedupe"), "group" in options, longest
    )


@pytest.fixture(params=["in memory", "in pieces"])
def room(request, monkeypatch):
    """With no room, every group is too large, and reducers cut up their rows down to single hashes."""
    if request.param == "in pieces":
        monkeypatch.setattr(pieces, "LARGEST_ROOM", 400)


@pytest.mark.parametrize("options", WAYS)
@pytest.mark.parametrize("longest", [1, 3])
def test_scores_are_the_references(options, longest, room):
    documents = expected(RECORDS, options, longest)
    for measure, top in (("chi2", 6), ("cf", "all")):
        found = termsift.score(RECORDS, **options, ngrams=longest, measure=measure, top=top, quiet=True)
        assert rows_of(found) == reference.score(documents, measure, top, analyse=reference.as_analysed)


@pytest.mark.parametrize("options", WAYS)
def test_neither_order_nor_files_nor_room_change_a_table(options, monkeypatch):
    totals = totals_of(write_records("one.jsonl", RECORDS), **options)
    part = Path("counted/part-00000.parquet").read_bytes()
    assert totals["documents"] == len(expected(RECORDS, options))
    assert totals["documents"] + totals["copies"] + totals["grouped"] == len(RECORDS)
    monkeypatch.setattr(pieces, "LARGEST_ROOM", 400)
    shuffled = random.Random(0).sample(RECORDS, len(RECORDS))
    files = [write_records(f"{number}.jsonl", shuffled[number::7]) for number in range(7)]
    assert totals_of(files, **options, workers=3, memory="1MB") == totals
    assert Path("counted/part-00000.parquet").read_bytes() == part


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.lists(st.sampled_from(["x", "É", "é", "北京"]), max_size=12)),
        min_size=1,
    )
)
def test_runs_that_overlap_and_repeat(documents):
    records = [([label], " ".join(words), "") for label, words in [("a", ["p"]), ("b", ["q"]), *documents]]
    found = termsift.score(
        [each[:2] for each in records], dedupe="passages", measure="cf", top="all", quiet=True
    )
    wanted = reference.documents_of(records, "passages")
    assert rows_of(found) == reference.score(wanted, "cf", "all", analyse=reference.as_analysed)


def test_copies_are_known_after_normalising_and_before_stop_words_and_stems():
    long = "internationalisation"
    texts = [
        f"The ﬁne STRASSE {long}",
        f"the fine straße, ｉ{long[1:]}!",
        f"A fine strasse {long}",
        f"the fines strasse {long}",
    ]
    pairs = [*(("a", text) for text in texts), ("b", texts[0])]
    totals = totals_of(pairs, dedupe="documents", stop_words="english", stem="english")
    assert (totals["class_documents"], totals["copies"]) == ({"a": 3, "b": 1}, 1)


def test_fields_stay_apart():
    records = [{"label": "a", "t": "x y", "u": "z"}, {"label": "a", "t": "x", "u": "y z"}] * 2
    assert totals_of(records, text_field=["t", "u"], dedupe="documents")["documents"] == 2


def test_a_passage_is_known_with_its_stop_words_and_no_ngram_bridges_it():
    pairs = [(label, f"{label} before one of the two or three after") for label in "abc"]
    pairs += [("d", "one two three")]
    found = terms_by_class(
        [(label, text.replace("before", f"{label}1").replace("after", f"{label}2")) for label, text in pairs],
        dedupe="passages",
        stop_words=["of", "the", "or"],
        ngrams=2,
    )
    assert found["a"] == {"a": 1, "a1": 1, "a a1": 1, "a2": 1}
    assert "one two" in found["d"]


def test_runs_grow_with_the_corpus():
    assert [run_length(words) for words in (0, 9_999_999, 10**7, 10**9, 2 * 10**11)] == [6, 6, 8, 12, 16]


def test_each_record_of_a_group_is_stripped_by_itself():
    mails = [{"label": "a", "by": 1, "text": f"From: me\nSubject: s\n\nbody{number}"} for number in range(2)]
    found = terms_by_class([*mails, {"label": "b", "by": 1.0, "text": "x"}], group="by", strip="email")
    assert found == {"a": {"body0": 1, "body1": 1}, "b": {"x": 1}}


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_groups_are_alike_in_every_format(suffix):
    import pandas

    frame = pandas.DataFrame(
        {"label": list("ab") * 300, "text": "x", "by": [number // 4 for number in range(600)]}
    )
    savers = {"jsonl": lambda path: frame.to_json(path, orient="records", lines=True), "csv": frame.to_csv}
    savers.get(suffix, frame.to_parquet)(f"a.{suffix}")
    spelled = [
        {"label": "a", "text": "x", "by": by} for number in range(150) for by in (f" {number}", number * 1.0)
    ]
    assert totals_of([f"a.{suffix}", write_records("more.jsonl", spelled)], group="by")["documents"] == 300


def test_the_summary_counts_what_was_done():
    records = [
        {"label": label, "text": text, "by": by}
        for label, text, by in zip("aaaab", "xxyzx", "ppp q", strict=True)
    ]
    assert summary_of(
        "score", write_records("a.jsonl", records), "--dedupe", "documents", "--group", "by"
    ) == (
        "3 documents, 2 classes, 4 tokens; 1 left out as copies; 1 more records joined their groups; "
        "1 without a group, which count singly\n"
    )
    assert "choose one with --group from: 'by'" in error_of("score", "a.jsonl", "--group", "author")
    write("folders/a/1.txt", "x"), write("folders/b/1.txt", "y")
    assert "without fields, so --group cannot" in error_of("score", "folders", "--group", "by")


def test_a_pipe_and_bad_records():
    lines = write_records("a.jsonl", RECORDS).read_bytes() + b"bad\n"
    summary = summary_of("score", "-", "--dedupe", "passages", "--skip-bad", 1, input=lines)
    assert summary.count(f"line {len(RECORDS) + 1}") == 1
    assert f"{len(expected(RECORDS, WAYS[0]))} documents" in summary
    assert f"line {len(RECORDS) + 1}" in error_of("score", "-", "--dedupe", "documents", input=lines)


@pytest.mark.parametrize("options", WAYS)
def test_a_matrix_has_a_row_for_each_document_in_one_order(options):
    documents = expected(RECORDS, options, 2)
    terms = sorted({term for _, found in documents for term in found})
    matrices = [
        termsift.matrix(each, vocabulary=terms, ngrams=2, **options, quiet=True)
        for each in (RECORDS, RECORDS[::-1])
    ]
    rows = [list(zip(each.labels, each.to_scipy().toarray().tolist(), strict=True)) for each in matrices]
    assert rows[0] == rows[1]
    assert sorted(rows[0]) == sorted(
        (tuple(sorted(labels)), list(map(found.count, terms))) for labels, found in documents
    )


def test_models_and_reports_take_the_documents_as_they_count():
    records = [each for each in RECORDS if len(each["label"]) == 1 and each["author"]]
    groups, distinct = (len(expected(records, options)) for options in ({"group": "author"}, WAYS[0]))
    model = termsift.train(records, group="author", quiet=True)
    assert termsift.evaluate(model, records, group="author", quiet=True)["documents"] == groups
    assert termsift.evaluate(model, records, dedupe="passages", quiet=True)["documents"] == distinct
    ids = termsift.predict(model, [each | {"label": None} for each in records], group="author", quiet=True)[
        "id"
    ]
    assert sorted(ids.to_pylist()) == ["7", *"pqrstuvw"]
    assert len(termsift.predict(model, records, dedupe="documents", id_field="id", quiet=True)) == distinct
    assert "id_field" in refusal(termsift.predict, model, records, dedupe="documents")
    assert len(termsift.sweep(records, records, dedupe="documents", measure="chi2", top=5, quiet=True)) == 1
    page = Path(termsift.report(records, "page.html", **WAYS[3], quiet=True)).read_text()
    assert '"sig2x3"' not in page
    assert '"topic1"' in page


def test_a_group_that_is_needed_whole_must_fit():
    records = [
        {"label": "ab"[number % 2], "text": f"w{number} " * 99, "by": "site"} for number in range(2000)
    ]
    assert totals_of(records, group="by", memory="1MB")["documents"] == 2
    assert "the group 'site'" in refusal(
        termsift.matrix, records, vocabulary=["w1"], group="by", memory="1MB"
    )


def test_a_merge_does_not_pretend():
    for name in "ab":
        lines = write_jsonl(f"{name}.jsonl", [(name, "own"), ("c", "shared"), ("c", "shared")])
        termsift.count(lines, name, dedupe="documents", quiet=True)
    assert "--dedupe held only within each table" in summary_of("merge", "a", "b", "-o", "both")
    recorded = [
        json.loads(Path(name, "_termsift.json").read_text())["counted"]["dedupe"] for name in ("a", "both")
    ]
    assert recorded == ["documents", "documents, within each merged table"]
    assert termsift.open("both").classes["c"] == 2
    assert "already counted" in error_of("score", "both", "--dedupe", "documents")
    assert "--minus would miscount" in error_of("merge", "both", "--minus", "a", "-o", "less")
    assert "need them together" in error_of(
        "count", "a.jsonl", "--dedupe", "documents", "--parts", "p", "-o", "t"
    )


def said(capfd, documents, **options):
    termsift.score(documents, **options)
    return capfd.readouterr().err


@pytest.mark.parametrize(("distinct", "times", "common"), [(100, 4, 0), (20_000, 2, 0), (20_000, 1, 20_000)])
def test_many_copies_are_said(capfd, distinct, times, common):
    documents = [("ab"[number % 2], f"w{number}") for number in range(distinct)] * times + [
        ("a", "spam")
    ] * common
    share = int(said(capfd, documents).partition("about ")[2].partition("% of the documents are copies")[0])
    assert share == pytest.approx(100 - 100 * distinct / len(documents), abs=5)
    assert "copies of others" in said(capfd, termsift.count(documents, "table", quiet=True))
    assert "copies of others" in Path(termsift.report("table", "page.html", quiet=True)).read_text()
    assert "copies of others" not in said(capfd, documents, dedupe="documents")


def test_nothing_is_said_of_a_tidy_corpus(capfd):
    documents = [("ab"[number % 2], f"w{number}" if number % 4 else "") for number in range(30_000)]
    assert "copies" not in said(capfd, documents)


def test_unequal_lengths_are_said(capfd):
    documents = [
        (label, f"w{number} " * length) for label, length in (("a", 10), ("b", 30)) for number in range(40)
    ]
    assert "of 'b' are 3.0 times as long as the others" in said(capfd, documents)
    assert "as long" not in said(capfd, documents, unit="occurrences")
    assert "as long" not in said(capfd, [(label, text[:40].ljust(40)) for label, text in documents])


@pytest.mark.parametrize("options", [{"group": "author"}, {"dedupe": "documents", "id_field": "author"}])
def test_the_inputs_own_labels_sway_no_prediction(options):
    model = termsift.train([("cats", "it purrs"), ("dogs", "it barks")], quiet=True)
    records = [{"author": "a", "text": "he barks", "label": label} for label in ("cats", "dogs", None)]
    bare = [each | {"label": None} for each in records]
    found = termsift.predict(model, records, quiet=True, **options)
    assert len(found) == 1
    assert found == termsift.predict(model, bare, quiet=True, **options)
