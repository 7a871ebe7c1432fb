"""What users stored opens whole, and gives the answers that it gave.

Each file in stored/answers was printed by the release that wrote that format. The corpus has words that the two
versions of the rules for words cut differently.
"""

import json
import shutil
from pathlib import Path

import pytest
import Stemmer

import termsift
from tests import reference
from tests.support import PETS, ROOT, error_of, output_of, refusal, rows_of

STORED = ROOT / "tests/stored"
CORPUS = STORED / "corpus.jsonl"


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("answer", "command"),
    [
        ("score-{}.tsv", "score stems-format-{} --top all"),
        ("predict-{}.tsv", "predict bayes-format-{} corpus.jsonl --ranked 2"),
        ("vocabulary-{}.svmlight", "matrix corpus.jsonl --vocabulary vocabulary-format-{}.parquet"),
        (
            "vocabulary-{}.svmlight",
            "matrix corpus.jsonl --vocabulary vocabulary-format-{}.parquet --ngrams 1",
        ),
        ("reduction-{}.svmlight", "matrix corpus.jsonl --reduction reduction-format-{}.parquet"),
    ],
)
def test_the_answers_stay(version, answer, command):
    expected = (STORED / "answers" / answer.format(version)).read_bytes()
    assert output_of(*command.format(version).split(), cwd=STORED) == expected


@pytest.mark.parametrize("version", [1, 2])
def test_terms_are_sought_by_the_rules_of_the_table(version):
    command = ["score", STORED / f"stems-format-{version}", "--terms", "İçin,regierung,bundesregierung"]
    if Stemmer.version().startswith("3.1."):
        assert (
            output_of(*command, "--stop-words", "turkish")
            == (STORED / f"answers/terms-{version}.tsv").read_bytes()
        )
    else:
        assert "made by PyStemmer 3.1.0" in error_of(*command)


def test_a_table_of_format_1():
    assert rows_of(termsift.score(STORED / "table-format-1")) == reference.score(PETS)


def test_tables_of_format_1_merge_only_with_each_other():
    old, copy = STORED / "stems-format-1", shutil.copytree(STORED / "stems-format-1", "copy")
    assert "count the same input" in refusal(termsift.merge, [old, copy], "sum")
    twice = termsift.merge([old, copy], "twice", allow_overlap=True)
    assert termsift.score(termsift.merge(twice, "once", minus=old), top="all") == termsift.score(
        old, top="all"
    )
    assert "rules for words: version 1 against 2" in refusal(
        termsift.merge, [old, STORED / "stems-format-2"], "sum"
    )


def test_the_fingerprints_of_format_2_stay():
    fresh = termsift.count(CORPUS, "fresh")
    stored, now = (
        json.loads(Path(table, "_inputs.json").read_text()) for table in (STORED / "stems-format-2", fresh)
    )
    assert (stored["files"], stored["sample"]) == (now["files"], now["sample"])


@pytest.mark.parametrize("name", ["svm", "knn", "svd", "cluster"])
def test_each_kind_of_model_of_format_1(name):
    assert termsift.evaluate(STORED / f"{name}-format-1", PETS)["accuracy"] == 1
