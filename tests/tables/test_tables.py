import json
import os
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import termsift
from termsift import TermsiftError
from tests import reference
from tests.support import PETS, error_of, output_of, random_corpus, rows_of, write

DOCUMENTS = [*random_corpus(3, 300), ([], "classless"), (["silent"], "")]


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr("termsift.local.partials.BYTES_PER_PART", 100 * 4)
    return Path(termsift.count(DOCUMENTS, "table"))


@pytest.mark.parametrize("measure", reference.MEASURES)
def test_a_table_scores_as_its_corpus_does(table, measure):
    found = termsift.score(table, measure=measure, direction="both", top=90)
    assert rows_of(found) == reference.score(DOCUMENTS, measure, 90, "both")


def test_pandas_and_duckdb_open_it(table):
    present, occurrences = reference.count(DOCUMENTS)
    pairs = [pair for pair in present if pair[1]]
    expected = {
        (*pair, present[pair], occurrences[pair], present[pair[0], None], occurrences[pair[0], None])
        for pair in pairs
    }
    lonely = {term for term, _ in present} - {term for term, _ in pairs}
    expected |= {(term, None, 0, 0, present[term, None], occurrences[term, None]) for term in lonely}
    assert set(duckdb.sql("from 'table/*.parquet'").fetchall()) == expected
    assert len(pd.read_parquet(table)) == len(expected)
    assert len(os.listdir(table)) > 10


def test_workers_and_order_change_no_byte():
    documents = random_corpus(4, 4000)
    one, other = (
        termsift.count(documents, "one", workers=1),
        termsift.count(documents[::-1], "other", workers=3),
    )
    assert {path.name: path.read_bytes() for path in Path(one).iterdir()} == {
        path.name: path.read_bytes() for path in Path(other).iterdir()
    }


def test_the_marker_holds_the_totals_of_even_one_class():
    termsift.count([("a", "x y"), (None, "z")], "table")
    marker = json.loads(Path("table/_termsift.json").read_text())
    assert marker["format_version"] == 2
    assert marker["totals"].items() >= {"documents": 1, "no_label": 1, "class_tokens": {"a": 2}}.items()


def test_only_a_table_is_replaced_and_only_when_asked(pets):
    output_of("count", pets, "-o", "table")
    assert "--overwrite" in error_of("count", pets, "-o", "table")
    output_of("count", pets, "-o", "table", "--overwrite", "--limit", 3)
    assert rows_of(termsift.score("table")) == reference.score(PETS[:3])
    for path in ("table/notes.txt", "mine/notes.txt"):
        write(path, "keep")
        assert "termsift did not write" in error_of("count", pets, "-o", Path(path).parent, "--overwrite")
        assert Path(path).read_text() == "keep"
    assert sorted(os.listdir()) == ["mine", "pets.jsonl", "table"]


def take_from_another_table(path):
    Path(termsift.count(PETS, "other"), path.name).replace(path)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[40] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage", [Path.unlink, flip_a_byte, lambda path: path.write_bytes(b"PAR1"), take_from_another_table]
)
def test_a_damaged_part_is_named(damage):
    damage(Path(termsift.count(DOCUMENTS, "table"), "part-00000.parquet"))
    with pytest.raises(TermsiftError, match=r"damaged \(part-00000"):
        termsift.score("table")


def test_a_damaged_or_later_marker(table):
    write(table / "_termsift.json", '{"format_version": 99}')
    assert "upgrade termsift" in error_of("score", table)
    write(table / "_termsift.json", "{")
    assert "damaged" in error_of("score", table)


def test_what_makes_no_sense_for_a_table(table, pets):
    assert "--text-field has no effect" in error_of("score", table, "--text-field", "body")
    assert "is a count table" in error_of("score", table, pets)
    assert "inside a count table" in error_of("score", table, "-o", table / "x.parquet")
