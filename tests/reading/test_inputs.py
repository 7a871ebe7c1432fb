"""The same documents give the same result, however they are handed over."""

import gzip
import json
import os
import sqlite3
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import termsift
from termsift import TermsiftError
from tests import reference
from tests.support import PETS, output_of, parse_scores, rows_of, write, write_jsonl, write_records

EXPECTED = reference.score(PETS)
LABELS, TEXTS = [labels[0] for labels, _ in PETS], [text for _, text in PETS]


def scored(inputs, **options):
    return rows_of(termsift.score(inputs, **options))


def classes(inputs, **options):
    return sorted({row[0] for row in scored(inputs, measure="df", **options)})


@pytest.fixture
def folders():
    for index, (label, text) in enumerate(zip(LABELS, TEXTS, strict=True)):
        write(f"corpus/{label}/{index % 2}.txt", text)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.jsonl.gz", gzip.compress),
        ("A.JSONL.GZ", lambda data: gzip.compress(data[:70]) + gzip.compress(data[70:])),
        ("a.json", lambda data: data.rstrip()),
        ("a.ndjson", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n  \n")),
    ],
)
def test_json_lines_as_they_are_saved(pets, name, save):
    assert scored(write(name, save(pets.read_bytes()))) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig", "UTF8"])
def test_encodings(encoding):
    path = write("a.jsonl", '{"label": "é", "text": "œuf"}\n{"label": "b", "text": "x"}\n'.encode(encoding))
    assert [row[:2] for row in scored(path, encoding=encoding)] == [("b", "x"), ("é", "œuf")]


@pytest.mark.parametrize(
    "inputs",
    [
        "corpus",
        "corpus/*",
        "corpus/**",
        "corpus/*/*.txt",
        ["corpus/cats", "corpus/dogs/"],
        ["cats=corpus/cats", "dogs=corpus/dogs/*.txt"],
        ["corpus", "corpus/../corpus/cats"],
    ],
)
def test_a_folder_per_class(folders, inputs):
    assert scored(inputs) == EXPECTED


def test_litter_in_folders_is_not_read(folders, capsys):
    for name in ("README", "cats/.DS_Store", "dogs/Thumbs.db", ".git/config", "__MACOSX/cats/x"):
        write(f"corpus/{name}", "litter")
    os.symlink("..", "corpus/cats/loop")
    termsift.count("corpus", "corpus/table", quiet=True)
    assert scored("corpus") == EXPECTED
    assert "passed over 1 file in no class folder: 'corpus/README'" in capsys.readouterr().err


def test_record_files_at_any_depth_keep_their_own_labels():
    write_jsonl("data/year=1/deep/a.jsonl", PETS[:3])
    write_jsonl("data/b.jsonl", PETS[3:])
    write("data/_SUCCESS", "")
    assert scored("data") == scored(["data/year=1", "data/b.jsonl"]) == EXPECTED


def test_a_name_replaces_the_label_field():
    write_records("c.jsonl", [{"text": text} for text in TEXTS[:2]])
    write_jsonl("d.jsonl", [("wrong", text) for text in TEXTS[2:]])
    assert scored(["cats=c.jsonl", "dogs=d.jsonl"]) == EXPECTED


def test_a_file_named_twice_is_read_once(pets):
    os.symlink(pets, "link.jsonl")
    assert scored([pets, "./pets.jsonl", "*.jsonl"]) == EXPECTED
    write("x.txt", "x")
    write("y.txt", "y")
    assert scored(["a=x.txt", "b=x.txt", "c=y.txt"]) == reference.score([(["a", "b"], "x"), (["c"], "y")])


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_standard_input(pets, name):
    assert parse_scores(output_of("score", name, input=pets.read_bytes())) == EXPECTED


NESTED = [
    {"title": "The cat purrs", "review": [{"body": "The cat"}, {"body": "naps"}], "meta": {"kind": "cats"}},
    {"title": None, "review": [{"body": "A cat and a mouse"}], "meta": {"kind": "cats"}},
    {"title": "The dog barks", "review": [], "meta": {"kind": "dogs"}},
    {"title": "A dog", "review": [{"body": "naps and barks"}], "meta": {"kind": "dogs"}},
]


@pytest.mark.parametrize(
    "make", [lambda rows: write_records("a.jsonl", rows), list, pa.Table.from_pylist, pd.DataFrame]
)
def test_nested_and_repeated_fields(make):
    assert scored(make(NESTED), text_field=["title", "review.body"], label_field="meta.kind") == EXPECTED


def test_escapes_and_odd_line_ends():
    lines = r'{"label": "a", "text": "one\ntwo \u00e9t\u00e9 cut\ud83doff"}' + "\n"
    path = write("a.jsonl", lines + '{"label": "b", "text": "p\rq\u2028r"}')
    assert [row[1] for row in scored(path)] == ["cut", "off", "one", "two", "été", "p", "q", "r"]


def test_labels_are_text():
    values = [1, 1.0, "1", ["1", 1], " 1 ", True, "True", 0.5, "007"]
    documents = [(value, "x") for value in values]
    frame = pd.DataFrame(documents, columns=["label", "text"])
    for inputs in (documents, write_jsonl("a.jsonl", documents), frame):
        sizes = {row[0]: row[4] for row in scored(inputs, measure="df")}
        assert sizes == {"1": 5, "true": 1, "True": 1, "0.5": 1, "007": 1}
    narrow = np.array([0.1, 2], np.float32)
    assert (
        classes(pa.table({"label": narrow, "text": ["x", "y"]}))
        == classes(zip(narrow, "xy", strict=True))
        == ["0.1", "2"]
    )


def test_the_summary_counts_what_is_missing(capsys):
    records = [
        {"text": "x"},
        *({"label": label, "text": "x"} for label in (None, float("nan"), " ", [], ["a", "b"])),
    ]
    termsift.score(
        write_records("a.jsonl", [*records, {"label": "a"}, {"label": "b", "text": None}]), measure="df"
    )
    assert capsys.readouterr().err == (
        "4 documents, 2 classes, 2 tokens; 1 in several classes; 1 in no class; 2 without text; "
        "4 left out for lack of a label\n"
    )


@pytest.mark.parametrize(
    "make",
    [
        pa.table,
        lambda columns: pa.table(columns).to_reader(1),
        pl.DataFrame,
        lambda columns: pl.DataFrame(columns).cast({"label": pl.Categorical}),
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns, dtype=object),
        lambda columns: pd.DataFrame(columns, dtype="category"),
        lambda columns: zip(columns["label"], columns["text"], strict=True),
    ],
)
def test_tables_and_pairs(make):
    columns = {"other": [1, 2, 3, 4, 5], "label": [*LABELS, None], "text": [*TEXTS, None]}
    assert scored(make(columns)) == EXPECTED


def test_lists_of_labels_in_tables():
    columns = {"label": [["a"], ["a", "b"], [], None], "text": ["x", "y", "z", "w"]}
    expected = reference.score([(["a"], "x"), (["a", "b"], "y"), ([], "z")])
    for make in (pa.table, pl.DataFrame, pd.DataFrame):
        assert scored(make(columns)) == expected


def test_a_database_cursor_stays_on_its_thread():
    database = sqlite3.connect(":memory:")
    database.execute("create table documents (label, text)")
    database.executemany("insert into documents values (?, ?)", [("a", "x"), ("b", "y")] * 5000)
    assert scored(database.execute("select * from documents"), workers=4)[0][:5] == (
        "a",
        "x",
        1,
        10_000,
        5000,
    )


def test_limit_takes_the_first_records(folders):
    lines = [json.dumps({"label": label, "text": text}) for label, text in PETS]
    files = [
        write("a.jsonl", "\n\n".join(lines[:2])),
        write("b.jsonl", f"{lines[2]}\nbad\n"),
        write("c.jsonl", "bad"),
    ]
    for inputs in (files, "corpus", PETS, pa.table({"label": LABELS, "text": TEXTS})):
        assert scored(inputs, limit=3) == reference.score(PETS[:3])


def as_parquet(columns):
    pq.write_table(pa.table(columns), "a.parquet")
    return "a.parquet"


@pytest.mark.parametrize("make", [pa.table, pl.DataFrame, pd.DataFrame, as_parquet])
def test_columns_in_any_letter_case(make):
    assert scored(make({"LABEL": LABELS, "Text ": TEXTS})) == EXPECTED
    assert scored(make({"Label": LABELS, "Text": TEXTS}), where="LABEL!=birds") == EXPECTED
    assert scored(make({"Label": TEXTS, "label": LABELS, "text": TEXTS})) == EXPECTED
    with pytest.raises(TermsiftError, match="several columns are named 'label'"):
        termsift.score(make({"Label": TEXTS, "LABEL": LABELS, "text": TEXTS}))


def test_a_json_key_in_another_letter_case_is_named():
    with pytest.raises(TermsiftError, match=r"'text' in that letter case; .* `text_field` from: 'Text'"):
        termsift.score(write_records("a.jsonl", [{"label": "a", "Text": "x"}]))


def test_a_wrong_column_lists_the_real_ones():
    for make in (pa.table, pd.DataFrame):
        with pytest.raises(TermsiftError, match=r"'text'.*`text_field`.*'body', 'label'"):
            termsift.score(make({"body": ["x"], "label": ["a"]}))


def test_a_script_needs_no_main_guard_and_loads_no_extras(pets):
    source = "import sys, termsift\nprint(len(termsift.score('pets.jsonl', workers=2, output='o.csv')))\n"
    script = write(
        "script.py", source + "print({'pandas', 'scipy', 'sklearn', 'mrjob', 'pyspark'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, script], text=True).split() == [
        str(len(EXPECTED)),
        "set()",
    ]
