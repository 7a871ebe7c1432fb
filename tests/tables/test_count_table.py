"""`CountTable`, in memory and on disk."""

import json
import os
import pickle
from pathlib import Path

import pytest

import termsift
from tests import reference
from tests.support import PETS, error_of, random_corpus, refusal, rows_of

FIRST, SECOND = random_corpus(1, 80), [(labels, f"{text} later") for labels, text in random_corpus(2, 60)]


@pytest.fixture(params=["in memory", "on disk", "from the simulator"])
def count(request):
    names = (f"table-{number}" for number in range(9))
    engine = "sim" if "simulator" in request.param else "local"
    return lambda documents: termsift.count(
        documents, next(names) if "disk" in request.param else None, engine=engine
    )


def test_it_answers_as_its_corpus_does(count):
    table = count(FIRST)
    assert isinstance(table, termsift.CountTable)
    assert rows_of(table.score(top="all", direction="both")) == reference.score(
        FIRST, top="all", direction="both"
    )
    assert table.select(top=5) == termsift.select(FIRST, top=5)
    assert table.documents == 80
    assert table.classes == {name: sum(name in labels for labels, _ in FIRST) for name in "abcd"}


def test_tables_add_and_subtract(count):
    first, second = count(FIRST), count(SECOND)
    both = first + second
    assert rows_of(both.score(top="all")) == reference.score(FIRST + SECOND, top="all")
    assert (both - second).score(top="all") == first.score(top="all")
    assert "count the same input" in refusal(lambda: both + second)
    assert "below zero" in refusal(lambda: first - both)


def test_a_saved_table_opens_and_still_knows_its_documents():
    table = termsift.count(FIRST, stem="english")
    assert os.listdir() == []
    saved = table.save("kept")
    assert saved.score() == termsift.open("kept").score() == table.score()
    assert "count the same input" in refusal(lambda: saved + table)
    assert "overwrite=True" in refusal(table.save, "kept")
    assert termsift.count(PETS).save("kept", overwrite=True).documents == saved.documents == 4
    assert "is not a count table" in refusal(termsift.open, ".")


def test_with_an_output_the_result_serves_as_its_path():
    table = termsift.count(PETS, Path("table"))
    assert table == "table" == os.fspath(table) == f"{table}" == json.loads(json.dumps(table))
    assert os.path.isfile(table + "/_termsift.json")
    assert Path(table).is_dir()


def test_it_can_be_sent_to_another_process(count):
    assert pickle.loads(pickle.dumps(count(PETS))).score() == termsift.score(PETS)


def test_every_command_that_takes_a_table_takes_one_in_memory():
    table = termsift.count(PETS)
    assert termsift.train(table, model="multinomial-nb").classes == ["cats", "dogs"]
    assert termsift.reduce(table, method="cluster", top=2) == termsift.reduce(PETS, method="cluster", top=2)
    assert "barks" in Path(termsift.report(table, "page.html")).read_text()
    assert termsift.score([table]) == table.score()
    assert "holds none" in refusal(termsift.count, table)
    assert "already counted" in refusal(table.score, stem="english")
    assert "runs on this machine" in refusal(table.score, engine="sim")


def test_the_shell_needs_a_name_for_a_table(pets):
    assert "name the table to write with -o" in error_of("count", pets)
