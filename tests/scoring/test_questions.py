"""Questions to a table, statistics and vocabularies, against brute force and SciPy."""

import math
import random
from collections import defaultdict

import numpy as np
import pytest
from scipy import stats

import termsift
from termsift import TermsiftError
from termsift.scoring.measures import Contingency
from termsift.scoring.significance import STATISTICS, log_chi2_tail, statistics
from tests import reference
from tests.support import output_of, parse_scores, random_corpus, rows_of, write_jsonl

DOCUMENTS = random_corpus(61, 200)
SINGLE = random_corpus(62, 200, most_labels=1)


@pytest.fixture(autouse=True)
def several_parts(monkeypatch):
    monkeypatch.setattr("termsift.local.partials.BYTES_PER_PART", 700 * 4)


def test_classes_and_terms():
    rows = reference.score(DOCUMENTS, top=1000, direction="both")
    found = parse_scores(
        output_of(
            "score",
            write_jsonl("a.jsonl", DOCUMENTS),
            "--class",
            "b",
            "--terms",
            "STRAßE,w59",
            "--terms",
            "topic0",
        )
    )
    assert [(*row[:2], *row[3:]) for row in found] == [
        (*row[:2], *row[3:]) for row in rows if row[0] == "b" and row[1] in ("strasse", "w59", "topic0")
    ]
    with pytest.raises(TermsiftError, match="there is no class 'z'; the classes are 'a'"):
        termsift.score(DOCUMENTS, classes=["z"])


@pytest.mark.parametrize("measure", ["chi2", "mi", "log-odds"])
def test_against_one_class_is_a_corpus_of_the_two(measure):
    found = rows_of(termsift.score(SINGLE, against="b", direction="both", top=50, measure=measure))
    pairs = {label: [document for document in SINGLE if document[0] in ([label], ["b"])] for label in "acd"}
    assert found == [
        row
        for label, pair in pairs.items()
        for row in reference.score(pair, measure, 50, "both")
        if row[0] == label
    ]


def test_occurrences_are_a_corpus_of_tokens():
    tokens = [(labels, term) for labels, text in DOCUMENTS for term in reference.terms(text)]
    found = termsift.score(DOCUMENTS, unit="occurrences", measure="g2", direction="both", top=60)
    assert rows_of(found) == reference.score(tokens, "g2", 60, "both", analyse=lambda term: [term])


def test_frequencies_as_counts_and_shares():
    def terms(**limits):
        return set(termsift.select(DOCUMENTS, top=1000, **limits)["term"].to_pylist())

    present, _ = reference.count(DOCUMENTS)
    expected = {term for (term, label), count in present.items() if label is None and 14 <= count <= 58}
    assert terms(min_df=14, max_df=58) == terms(min_df=0.07, max_df=0.29) == expected
    limits = ["--min-df", "7%", "--max-df", 0.29]
    printed = output_of(
        "score", write_jsonl("a.jsonl", DOCUMENTS), *limits, "--direction", "both", "--top", 99
    )
    assert {row[1] for row in parse_scores(printed)} == expected


def statistics_of(n11, n10, n01, n00):
    table = Contingency(*(np.array([n]) for n in (n11, n11 + n10, n11 + n01)), n11 + n10 + n01 + n00)
    numbers, exact = statistics(table, table)
    return dict(zip(STATISTICS, (column[0] for column in numbers), strict=True)), exact[0]


def test_small_counts_and_huge_scores():
    found, exact = statistics_of(1, 0, 9, 7760)
    assert (10 ** found["log10_p"], exact) == (pytest.approx(0.001287, rel=1e-3), True)
    assert log_chi2_tail(1500) / math.log(10) == pytest.approx(-327.41, abs=0.005)
    assert statistics_of(3000, 0, 0, 10**7)[0]["log10_p"] < -10_000


def test_statistics_equal_scipy():
    generator = random.Random(0)
    for _ in range(300):
        cells = [int(10 ** generator.uniform(-1, 3)) + (index in (1, 2)) for index in range(4)]
        square, (found, exact) = np.reshape(cells, (2, 2)), statistics_of(*cells)
        assert exact == (stats.contingency.expected_freq(square).min() < 5)
        test = stats.fisher_exact(square) if exact else stats.chi2_contingency(square, correction=False)
        assert 10 ** found["log10_p"] == pytest.approx(test.pvalue, rel=1e-5, abs=1e-300), cells
        assert found["rate_in"] == pytest.approx(cells[0] / (cells[0] + cells[2]))
        spread = stats.norm.ppf(0.975) * math.sqrt(sum(1 / (cell + 0.5) for cell in cells))
        assert found["log_odds_high"] == pytest.approx(float(reference.measure("log-odds", *cells)) + spread)
    assert termsift.score(DOCUMENTS, stats=True).schema.names[9:] == [*STATISTICS, "test", "log10_q"]


def assert_vocabulary(found, scores, top):
    expected = sorted(
        ((term, reference.rounded(score)) for term, score in scores.items()),
        key=lambda row: (-row[1], row[0]),
    )[:top]
    assert found["term"].to_pylist() == [term for term, _ in expected]
    assert found["score"].to_pylist() == pytest.approx([score for _, score in expected], rel=2e-8)


@pytest.mark.parametrize("across", ["max", "avg"])
@pytest.mark.parametrize("measure", reference.MEASURES)
def test_select_equals_brute_force(measure, across):
    present, occurrences = reference.count(DOCUMENTS)
    scores = defaultdict(float)
    for _, term, _, score, n11, _, n01, _, _ in reference.score(
        DOCUMENTS, measure, 1000, "positive" if measure == "pmi" else "both"
    ):
        scores[term] = (
            max(scores[term], abs(score))
            if across == "max"
            else scores[term] + abs(score) * (n11 + n01) / len(DOCUMENTS)
        )
    if measure in ("df", "cf"):
        scores = {
            term: count
            for (term, label), count in (present if measure == "df" else occurrences).items()
            if label is None
        }
    assert_vocabulary(termsift.select(DOCUMENTS, top=30, measure=measure, across=across), scores, 30)


@pytest.mark.parametrize("measure", ["chi2", "mi"])
def test_joint_equals_scipy(measure):
    analysed = [(tuple(labels), set(reference.terms(text))) for labels, text in SINGLE]
    scores = {}
    for term in set().union(*(terms for _, terms in analysed)):
        table = stats.contingency.crosstab(
            [term in terms for _, terms in analysed], [str(labels) for labels, _ in analysed]
        ).count
        statistic = stats.chi2_contingency(
            table, lambda_=None if measure == "chi2" else "log-likelihood"
        ).statistic
        scores[term] = statistic if measure == "chi2" else statistic / (2 * len(SINGLE) * math.log(2))
    assert_vocabulary(termsift.select(SINGLE, top=50, measure=measure, across="joint"), scores, 50)
    with pytest.raises(TermsiftError, match="single labels"):
        termsift.select(DOCUMENTS, top=5, across="joint")


def test_round_robin_and_another_engine():
    rows, chosen = reference.score(DOCUMENTS, top=1000, direction="both"), []
    for label in "abcd" * 6:
        chosen.append(next(row[1] for row in rows if row[0] == label and row[1] not in chosen))
    found = termsift.select(DOCUMENTS, top=22, across="round-robin", engine="sim")
    assert found["term"].to_pylist() == chosen[:22]
