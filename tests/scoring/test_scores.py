import csv

import pytest
from hypothesis import given, settings, strategies as st

import termsift
from termsift import TermsiftError
from tests import reference
from tests.support import output_of, parse_scores, random_corpus, rows_of, write_jsonl


def by_pair(documents, **options):
    table = termsift.score(documents, **{"direction": "both", "top": 100, **options})
    return {(row["class"], row["term"]): row for row in table.to_pylist()}


@pytest.mark.parametrize("measure", reference.MEASURES)
@given(
    seed=st.integers(0, 10_000),
    top=st.sampled_from([1, 3, 30, "all"]),
    direction=st.sampled_from(["positive", "negative", "both"]),
    min_df=st.sampled_from([1, 4]),
)
@settings(max_examples=20)
def test_scores_equal_the_reference(measure, seed, top, direction, min_df):
    direction = "both" if measure in ("df", "cf") and direction == "negative" else direction
    documents = random_corpus(seed)
    found = termsift.score(documents, measure=measure, top=top, direction=direction, min_df=min_df)
    assert rows_of(found) == reference.score(documents, measure, top, direction, min_df)


@pytest.mark.parametrize("measure", ["chi2", "log-odds", "bns"])
def test_unseen_terms_where_rates_are_clipped_and_smoothed(measure):
    documents = [(["big"], f"r{n % 900} s{n % 1700} t{n % 3}") for n in range(5000)] + [
        (["small"], "r1 x")
    ] * 3
    found = termsift.score(documents, measure=measure, direction="negative", top=1000)
    assert rows_of(found) == reference.score(documents, measure, 1000, "negative")


def test_splits_order_and_workers_change_nothing(monkeypatch):
    documents = random_corpus(1, size=1500, vocabulary=400)
    expected = reference.score(documents, direction="both")
    monkeypatch.setattr("termsift.reading.files.BLOCK_SIZE", 997)
    monkeypatch.setattr("termsift.mapreduce.tally.MOST_TOKENS", 2000)
    monkeypatch.setattr("termsift.local.partials.BYTES_PER_PART", 1000 * 4)
    monkeypatch.setattr("termsift.scoring.scorer.STEP", 50)
    whole = write_jsonl("whole.jsonl", documents)
    shares = [write_jsonl(f"{index}.jsonl", documents[index::5][::-1]) for index in range(5)]
    for inputs in (whole, shares, shares[::-1]):
        for workers in (1, 2, 7):
            assert rows_of(termsift.score(inputs, direction="both", workers=workers)) == expected


def test_a_term_in_every_document_scores_zero():
    for measure in ("chi2", "mi"):
        row = by_pair([("a", "the x"), ("b", "the y")], measure=measure)["a", "the"]
        assert (row["score"], row["direction"]) == (0, "none")


def test_one_class_has_nothing_to_compare_with():
    with pytest.raises(TermsiftError, match="nothing to compare with"):
        termsift.score([("a", "x"), ("a", "y")])


def test_repeats_and_spellings_are_one_presence():
    documents = [("a", "Straße STRASSE " * 25), ("b", "y")]
    assert by_pair(documents)["a", "strasse"]["n11"] == 1
    assert by_pair(documents, measure="cf")["a", "strasse"]["score"] == 50


def test_a_document_counts_once_however_many_labels_it_has():
    rows = by_pair([(["A"], "t"), (["A", "B"], "t"), (["B"], "u"), ([], "u")])
    assert (rows["A", "t"]["score"], rows["B", "t"]["score"]) == (4, 0)
    assert sum(rows["A", "t"][cell] for cell in ("n11", "n10", "n01", "n00")) == 4


def test_equal_scores_in_opposite_directions():
    rows = by_pair([("a", "up")] * 5 + [("a", "")] * 5 + [("b", "down")] * 5 + [("b", "")] * 5)
    assert rows["a", "up"]["score"] == rows["a", "down"]["score"] == 6.66666667
    assert (rows["a", "up"]["direction"], rows["a", "down"]["direction"]) == ("positive", "negative")


def test_the_higher_score_wins_where_p_values_are_both_zero():
    documents = (
        [("a", "first second")] * 90 + [("a", "second")] * 10 + [("b", "first")] * 10 + [("b", "")] * 90
    )
    assert rows_of(termsift.score(documents, top=1))[0][:4] == ("a", "second", 1, 200)


def test_min_df_applies_after_the_merge():
    files = [write_jsonl(f"{index}.jsonl", [("a", f"kept only{index}"), ("b", "")]) for index in range(3)]
    assert termsift.score(files, min_df=3, workers=3)["term"].to_pylist() == ["kept"]


def test_fourteen_thousand_classes():
    documents = [(f"c{n}", f"own{n} shared{n % 7}") for n in range(14_000)]
    rows = rows_of(termsift.score(documents, top=3, direction="both", many_classes=True))
    assert len(rows) == 42_000
    assert [(row[1], row[-1]) for row in rows[:3]] == [
        ("own0", "positive"),
        ("shared0", "positive"),
        ("shared1", "negative"),
    ]


@pytest.mark.parametrize(
    "options",
    [{"measure": "x"}, {"top": 0}, {"top": "some"}, {"direction": "up"}, {"workers": 0}, {"limit": -1}],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(TermsiftError, match=f"`{next(iter(options))}`"):
        termsift.score([("a", "x")], **options)


def assert_matches(output, expected_file):
    with open(expected_file, newline="", encoding="utf-8") as file:
        expected = list(csv.reader(file, delimiter="\t"))[1:]
    found = parse_scores(output)
    assert [(*row[:3], *row[4:8]) for row in found] == [
        (*row[:2], int(row[2]), *map(int, row[4:])) for row in expected
    ]
    assert [row[3] for row in found] == pytest.approx([float(row[3]) for row in expected], rel=6e-9)


@pytest.mark.parametrize("measure", ["chi2", "mi"])
def test_reuters(shared, measure):
    output = output_of("score", shared / "data/reuters90/train.jsonl", "--measure", measure, "--top", 10)
    assert_matches(output, shared / f"expected/reuters90-train-{measure}-top10.tsv")
    assert {"coffee", "bags", "colombia"} <= {row[1] for row in parse_scores(output) if row[0] == "coffee"}


def test_twenty_newsgroups(shared, newsgroups):
    output = output_of("score", newsgroups / "20news-bydate-train", "--encoding", "latin-1", "--top", 10)
    assert_matches(output, shared / "expected/20news-train-chi2-top10.tsv")


@pytest.mark.parametrize("measure", ["chi2", "mi", "g2"])
@pytest.mark.parametrize("options", [{}, {"against": "a"}, {"unit": "occurrences"}], ids=str)
def test_passing_over_hopeless_cells_changes_no_row(monkeypatch, measure, options):
    """Many rare terms tie at the last place."""
    monkeypatch.setattr("termsift.local.partials.BYTES_PER_PART", 300 * 4)
    documents = random_corpus(3, 400, vocabulary=3000)
    table = termsift.count(documents, "table")
    every = rows_of(termsift.score(table, measure=measure, top="all", **options))
    for top in (1, 3, 30):
        found = rows_of(termsift.score(table, measure=measure, top=top, **options))
        assert found == [row for row in every if row[2] <= top]
