"""--within and log10_q, against the reference, SciPy and statsmodels."""

import math
import random

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests

import termsift
from termsift.local import partials
from tests import reference
from tests.support import (
    error_of,
    random_corpus,
    refusal,
    rows_of,
    summary_of,
    triples,
    untidy_corpus,
    write_records,
)

RECORDS = untidy_corpus(2, 300)


def scores(inputs, **options):
    return termsift.score(inputs, quiet=True, **options)


@pytest.fixture(autouse=True)
def many_parts(monkeypatch):
    monkeypatch.setattr(partials, "BYTES_PER_PART", 2000)


@pytest.mark.parametrize("field", ["era", "date"])
@pytest.mark.parametrize(
    "question",
    [
        {"top": 3},
        {"top": 3, "direction": "negative"},
        {"top": "all", "direction": "both"},
        {"top": 4, "against": "b"},
    ],
)
def test_scores_within_strata_are_the_references(field, question):
    found = scores(RECORDS, within=field, many_classes=True, **question)
    assert rows_of(found) == reference.score_within(triples(RECORDS, field), **question)


def tables_of(row, records=RECORDS):
    documents = [(labels, reference.terms(text), era) for labels, text, era in triples(records, "era")]
    return reference.stratified_tables(documents, row["term"], row["class"])


def test_statistics_within_strata_agree_with_statsmodels():
    rows = scores(RECORDS, within="era", top=12, direction="both", min_df=30, stats=True).to_pylist()
    assert len(rows) == 48
    for row in rows:
        theirs = StratifiedTable([np.reshape(table, (2, 2)) for table in tables_of(row)])
        test = theirs.test_null_odds(correction=False)
        assert (row["score"], row["test"]) == (pytest.approx(test.statistic, 1e-8), "cmh")
        assert row["log10_p"] == pytest.approx(stats.chi2.logsf(test.statistic, 1) / math.log(10), 1e-7)
        if row["n11"] and row["n10"]:
            interval = (theirs.logodds_pooled, *theirs.logodds_pooled_confint())
            assert (row["log_odds"], row["log_odds_low"], row["log_odds_high"]) == pytest.approx(
                interval, 1e-7
            )
        else:
            assert math.isfinite(row["log_odds_low"] + row["log_odds_high"])


def test_a_rare_term_is_not_made_certain_by_chi_square():
    records = [{"label": "b", "text": "x", "era": era} for era in "pq" for _ in range(199)]
    records += [{"label": "a", "text": "rare", "era": era} for era in "pq"]
    [row] = scores(records, within="era", classes="a", stats=True).to_pylist()
    assert (row["score"], row["test"]) == (398, "binomial")
    assert row["log10_p"] == pytest.approx(math.log10(1 / 200**2))


def test_a_confounder_is_taken_out():
    """Both parties say `internet` more in the later era, when one of them speaks more."""
    cells = [
        ("old", "left", 200, 10),
        ("old", "right", 40, 2),
        ("new", "left", 40, 20),
        ("new", "right", 200, 100),
    ]
    records = [
        {"era": era, "label": party, "text": "internet" if number < saying else "wireless"}
        for era, party, speeches, saying in cells
        for number in range(speeches)
    ]
    assert ("right", "internet") in {row[:2] for row in rows_of(scores(records, max_q=0.05))}
    [row] = scores(records, within="era", terms="internet", classes="right").to_pylist()
    assert (row["score"], row["direction"], row["n11"], row["n10"]) == (0, "none", 102, 30)


def test_strata_that_are_missing_or_have_one_class():
    records = [
        {"label": label, "text": label, "era": era} for label, era in zip("abaab", "ppq  ", strict=True)
    ]
    assert summary_of("score", write_records("a.jsonl", records), "--within", "era") == (
        "compared within 2 strata, leaving out 1 with only one class\n"
        "3 documents, 2 classes, 3 tokens; 2 left out for lack of a stratum\n"
    )
    assert "--within 'label' leaves nothing to compare" in error_of("score", "a.jsonl", "--within", "label")
    assert "nothing to compare" in refusal(
        scores, [each | {"label": each["id"] % 2} for each in RECORDS], within="id"
    )
    assert "choose one with --within" in error_of("score", "a.jsonl", "--within", "year")
    assert "leave out --measure" in error_of("score", "a.jsonl", "--within", "era", "--measure", "mi")
    assert "needs the documents" in refusal(scores, termsift.count(records, quiet=True), within="era")


def test_groups_and_copies_count_once_in_each_stratum():
    documents = [
        (labels, " ".join(terms), era)
        for era in "xyz"
        for labels, terms in reference.documents_of(
            triples([each for each in RECORDS if each["era"] == era], "author"), "documents", group=True
        )
    ]
    found = scores(RECORDS, within="era", dedupe="documents", group="author", top=4)
    assert rows_of(found) == reference.score_within(documents, 4)


DOCUMENTS = random_corpus(5, 400, vocabulary=300)
QUESTIONS = [{}, {"min_df": 4, "max_df": 0.5}, {"against": "b"}, {"unit": "occurrences"}, {"within": "era"}]


def every_pair(question):
    """With those that were never seen together."""
    return scores(
        RECORDS if "within" in question else DOCUMENTS, top=10_000, direction="both", stats=True, **question
    )


@pytest.mark.parametrize("question", QUESTIONS)
def test_q_is_benjamini_and_hochbergs_or_a_little_higher(question):
    found = every_pair(question).to_pandas()
    # A term that neither side has is listed for none, and still counts.
    terms = (
        found["term"].nunique() if "against" not in question else every_pair({})["term"].unique().__len__()
    )
    for _, rows in found.groupby("class"):
        p_values = np.append(10 ** rows["log10_p"], np.ones(terms - len(rows)))
        expected = multipletests(p_values, method="fdr_bh")[1]
        assert reference.q_values(p_values.tolist()) == pytest.approx(expected)
        error = rows["log10_q"] - np.log10(expected[: len(rows)])
        assert -1e-6 <= error.min() <= error.max() <= 0.01


@pytest.mark.parametrize("question", [*QUESTIONS, {"measure": "log-odds"}, {"measure": "pmi"}])
def test_max_q_comes_before_top(question):
    everything = every_pair(question).to_pandas()
    expected = everything[everything["log10_q"] <= math.log10(0.3)].groupby("class").head(3)
    found = scores(
        RECORDS if "within" in question else DOCUMENTS, top=3, direction="both", max_q=0.3, **question
    )
    assert found["term"].to_pylist() == expected["term"].tolist()
    assert 0 < len(expected) < len(everything) / 10


def test_q_does_not_depend_on_which_rows_are_shown():
    [row] = scores(DOCUMENTS, terms="topic0", classes="a", stats=True).to_pylist()
    assert row == every_pair({}).to_pylist()[0]


def test_no_discovery_is_explained():
    generator = random.Random(0)
    write_records("a.jsonl", [{"label": generator.choice("ab"), "text": text} for _, text in DOCUMENTS])
    assert "more than chance allows" in summary_of("score", "a.jsonl", "--max-q", 0.05)
    assert "a rate above 0 and up to 1" in error_of("score", "a.jsonl", "--max-q", 5)
