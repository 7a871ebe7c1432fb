"""A merge refuses tables that hold the same documents, and accepts those that do not."""

import gzip
import json
import shutil
import unicodedata
from pathlib import Path

import pandas as pd
import pytest

import termsift
from termsift.analysis import Analyser
from tests.support import (
    PETS,
    ROOT,
    error_of,
    output_of,
    refusal,
    summary_of,
    write,
    write_jsonl,
    write_records,
)


def log(first, last):
    return [
        {
            "id": n,
            "label": "ab"[n % 2],
            "lang": ["en", "de", "fr"][n % 3],
            "tags": [n % 2, 2 + n % 3],
            "text": f"entry {n}",
        }
        for n in range(first, last)
    ]


def merged(*counts, **options):
    """The documents in the sum of some counts, each of inputs or of (inputs, options)."""
    tables = [
        termsift.count(inputs, f"table{n}", overwrite=True, **own)
        for n, (inputs, own) in enumerate(each if isinstance(each, tuple) else (each, {}) for each in counts)
    ]
    return documents_in(termsift.merge(tables, "sum", overwrite=True, **options))


def documents_in(table):
    return json.loads(Path(table, "_termsift.json").read_text())["totals"]["documents"]


def is_refused(*counts):
    return "count the same input" in refusal(merged, *counts)


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
@pytest.mark.parametrize(("before", "after"), [(1, 2), (3, 5000), (4000, 4001)])
def test_a_log_before_and_after_it_grew(suffix, before, after):
    for name, size in (("before", before), ("after", after)):
        pd.DataFrame(log(0, size)).to_csv("log.csv", index=False)
        write_records("log.jsonl", log(0, size))
        termsift.count(f"log.{suffix}", name)
    assert "--allow-overlap" in error_of("merge", "before", "after", "-o", "sum")
    output_of("merge", "before", "after", "-o", "sum", "--allow-overlap")
    assert documents_in("sum") == before + after


def test_the_same_documents_in_another_guise():
    path, frame = write_records("a.jsonl", log(0, 300)), pd.DataFrame(log(0, 300))
    frame.to_parquet("a.parquet")
    for other in (
        shutil.copy(path, "renamed.jsonl"),
        write("a.jsonl.gz", gzip.compress(path.read_bytes())),
        "a.parquet",
        frame.sample(frac=1, random_state=0),
        write_records("tail.jsonl", log(295, 300)),
        write_records("later.jsonl", log(250, 900)),
        (path, {"label_field": "lang"}),
        (path, {"text_field": "lang"}),
        (path, {"limit": 1}),
        (path, {"where": "id=7"}),
    ):
        assert is_refused(path, other)
    assert is_refused(f"a={write('one.txt', 'hello')}", f"a={write('renamed.txt', 'hello')}")


def test_a_copy_of_a_piped_table(pets):
    output_of("count", "-", "-o", "piped", input=pets.read_bytes())
    assert "count the same input" in error_of("merge", "piped", shutil.copytree("piped", "copy"), "-o", "sum")


def test_what_is_left_after_a_subtraction():
    whole, early = (
        termsift.count(ROOT / "examples/hobbies.jsonl", name, limit=limit)
        for name, limit in (("hobbies", None), ("early", 9))
    )
    late = termsift.merge(whole, "late", minus=early)
    assert "count the same input" in refusal(termsift.merge, [late, whole], "sum")
    assert documents_in(termsift.merge([late, early], "again")) == 30
    assert documents_in(termsift.merge([whole, early], "less", minus=early)) == 30


def test_only_documents_that_are_there_can_be_subtracted():
    whole = termsift.count([("a", "x y"), ("a", "z w"), ("b", "v")], "whole")
    assert "would fall below zero" in refusal(
        termsift.merge, whole, "rest", minus=termsift.count([("a", "x z")], "other")
    )


def test_one_file_in_common_among_very_many():
    for number in range(20_010):
        write(f"many/{'ab'[number % 2]}/{number}.txt", f"entry {number}")
    assert is_refused("many", ["many/a/8.txt", f"b={write('new.txt', 'new')}", "many/b/9.txt"])


@pytest.mark.parametrize("size", [12, 6000])
@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_conditions_on_one_file(size, name):
    write_records(
        "a.jsonl", records := [each | {"text": f"entry {each['id'] // 6}"} for each in log(0, size)]
    )
    pd.DataFrame(records).to_parquet("a.parquet")

    def under(*conditions):
        return [(name, {"where": each}) for each in conditions]

    for apart in [
        ("lang=en", "lang=de", "lang=fr"),
        ("lang=en", "lang!=en"),
        ("id<5", "id>=5"),
        ("tags=0", "tags!=0"),
    ]:
        assert merged(*under(*apart)) == size
    for overlapping in [
        ("id<=5", "id>=5"),
        ("tags=0", "tags=2"),
        ("lang=en", "id<5"),
        ("lang=en", "lang!=de"),
    ]:
        assert is_refused(*under(*overlapping))


def test_patterns_that_happen_to_be_apart():
    path = write_records("a.jsonl", log(0, 12))
    assert merged((path, {"where": "lang~^e"}), (path, {"where": "lang~^d"})) == 8


def test_new_content_under_an_old_name_and_size():
    termsift.count(write_records("day.jsonl", log(10, 20)), "monday")
    termsift.count(write_records("day.jsonl", log(20, 30)), "tuesday")
    assert documents_in(termsift.merge(["monday", "tuesday"], "sum")) == 20


def test_copies_are_no_overlap():
    days = [
        [each | {"text": f"message {each['id'] % 20}"} for each in log(first, first + 200)]
        for first in (0, 200)
    ]
    assert merged(write_records("monday.jsonl", days[0]), write_records("tuesday.jsonl", days[1])) == 400
    for name in "ab":
        write_jsonl(f"twins/{name}.jsonl", PETS)
    assert merged(("twins", {"shard": "1/2"}), ("twins", {"shard": "2/2"})) == 8


def test_halves_of_real_corpora(shared, newsgroups):
    assert merged(*((str(half), {"encoding": "latin-1"}) for half in sorted(newsgroups.iterdir()))) == 18_846
    reviews = (shared / "data/formats/amazon-reviews/All_Beauty_5.json").read_bytes().splitlines(True)
    options = {"text_field": "reviewText", "label_field": "overall"}
    for halves in ((reviews[:2600], reviews[2600:]), (reviews[::2], reviews[1::2])):
        assert (
            merged(*((write(f"{n}.jsonl", b"".join(half)), options) for n, half in enumerate(halves))) == 5269
        )


def test_tables_of_two_pythons(monkeypatch):
    termsift.count(PETS[:2], "here")
    monkeypatch.setattr(
        Analyser.__init__,
        "__defaults__",
        tuple(
            "13.0.0" if each == unicodedata.unidata_version else each
            for each in Analyser.__init__.__defaults__
        ),
    )
    termsift.count(PETS[2:], "there")
    assert "Unicode 13.0.0 and" in summary_of("merge", "here", "there", "-o", "sum")
    assert termsift.score("sum") == termsift.score(PETS)


def test_what_may_be_a_slip_is_said():
    for number in range(3):
        write_records(f"logs/{number}.jsonl", log(10 * number, 10 * number + 10))
    for shard in (1, 3):
        termsift.count("logs", f"shard{shard}", shard=f"{shard}/3")
    assert "missing shards: '2/3'" in summary_of("merge", "shard1", "shard3", "-o", "some")
    termsift.count("logs/1.jsonl", "other", label_field="lang")
    assert "different --label-field: 'label', 'lang'" in summary_of("merge", "some", "other", "-o", "sum")


@pytest.mark.parametrize(
    "other",
    [
        {"inputs": PETS, "stem": "english"},
        {"inputs": [(labels, text.replace("a", "o")) for labels, text in PETS]},
    ],
)
def test_a_part_of_a_table_with_the_same_totals_is_refused(other):
    termsift.count(PETS, "table")
    shutil.copy(Path(termsift.count(output="other", **other), "part-00000.parquet"), "table")
    assert "not this table's part" in refusal(termsift.score, "table")


@pytest.mark.parametrize(
    "damage",
    [
        lambda table: shutil.rmtree(table),
        lambda table: write(table / "part-00000.parquet", "PAR1"),
        lambda table: write(table / "_termsift.json", ""),
        lambda table: (table / "_inputs.json").unlink(),
        lambda table: write(f"{table}.json", ""),
    ],
)
def test_a_kept_table_that_is_gone_or_damaged_is_counted_again(pets, damage):
    command = ["count", pets, "--parts", "kept", "-o", "table", "--overwrite"]
    output_of(*command)
    damage(next(Path("kept").glob("counted-*.json")).with_suffix(""))
    assert "counted 1 of 1 files" in summary_of(*command)
    assert termsift.score("table") == termsift.score(pets)
    assert "counted 0 of 1 files" in summary_of(*command)


def test_overlaps_in_a_corpus_that_is_full_of_copies(shared, capsys):
    reviews = (shared / "data/formats/amazon-reviews/All_Beauty_5.json").read_bytes().splitlines(True)

    def counts(*pieces):
        options = {"text_field": "reviewText", "label_field": "overall"}
        return [(write(f"{n}.jsonl", b"".join(piece)), options) for n, piece in enumerate(pieces)]

    assert is_refused(*counts(reviews, reviews[500:2500]))
    merged(*counts(reviews[:3500], reviews[1500:]))
    assert "they now count twice" in capsys.readouterr().err
    doubled = [each for each in log(0, 200) for _ in range(2)]
    assert is_refused(write_records("doubled.jsonl", doubled), pd.DataFrame(doubled))


def test_a_part_under_a_condition_is_subtracted_and_a_part_is_put_back():
    whole = termsift.count(write_records("a.jsonl", log(0, 300)))
    assert (whole - termsift.count("a.jsonl", where="label=a")).classes == {"b": 150}
    late = whole - termsift.count("a.jsonl", limit=100)
    assert (late + termsift.count(write_records("early.jsonl", log(0, 100)))).documents == 300
