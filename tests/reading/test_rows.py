"""No row is lost or invented, and ordinary files are read."""

import bz2
import csv
import gzip
import json
import lzma
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

import termsift
from termsift.local.engine import LocalEngine
from tests.formats import as_csv
from tests.support import (
    CASES,
    PETS,
    class_sizes,
    error_of,
    refusal,
    summary_of,
    terms_by_class,
    totals_of,
    write,
    write_jsonl,
    write_records,
)

RECORDS = CASES / "records"
LINES = [b'{"label": "a", "text": "one"}\n', b'{"label": "b", "text": "two"}\n']
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def write_parquet(path, table):
    pq.write_table(pa.table(table), write(path, b""))
    return path


def test_two_stray_quotes_far_down_a_file():
    assert "line 302: a quoted field holds what look like rows" in error_of(
        "score", RECORDS / "late-quotes.tsv"
    )
    assert totals_of(RECORDS / "late-quotes.tsv", quote="none")["documents"] == 1302


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("swallowed", [0, 50])
def test_stray_quotes_in_any_column_and_dialect(delimiter, swallowed):
    rows = [("a", "x", "plain")] * 300 + [("b", "x", "other"), ("a", '"5 inch', "one")]
    rows += [("b", "x", "lost")] * swallowed + [("a", 'disk 3"', "two")]
    path = write(
        "a.csv",
        "".join(delimiter.join(row) + "\n" for row in [("label", "note", "text"), *rows[300:301], *rows]),
    )
    assert "quote='none'" in refusal(termsift.score, path)
    assert totals_of(path, quote="none")["documents"] == len(rows) + 1


def test_a_text_of_several_lines_with_commas_is_one_row():
    path = write("a.csv", as_csv([("a", "Dear Ann,\nhello, again\nbye"), ("b", "one\ntwo, three")]))
    assert class_sizes(path) == {"a": 1, "b": 1}


@pytest.mark.parametrize(
    ("name", "documents"), [("pad.jsonl.xz", 3), ("long.jsonl.zst", 2), ("zero.jsonl.gz", 2)]
)
def test_packed_files_as_tools_write_them(name, documents):
    assert totals_of(RECORDS / name)["documents"] == documents


def test_a_damaged_second_stream():
    assert "cut off or damaged" in error_of("score", RECORDS / "damaged.jsonl.xz")


@pytest.mark.parametrize("suffix", PACKERS)
def test_every_stream_of_every_compression_counts(suffix):
    first, second = PACKERS[suffix](LINES[0] * 50_000), PACKERS[suffix](LINES[1])
    assert class_sizes(write(f"a.jsonl.{suffix}", first + bytes(8) + second + bytes(512))) == {
        "a": 50_000,
        "b": 1,
    }
    for rest in (b"?" + second[1:], second[:-3], second[:1], LINES[1]):
        assert "cut off or damaged" in refusal(termsift.score, write(f"a.jsonl.{suffix}", first + rest))


def test_a_survey_with_three_header_rows():
    assert class_sizes(RECORDS / "survey.csv", label_field="Q1", text_field="Q2") == {"No": 2, "Yes": 2}


@pytest.mark.parametrize("inputs", ["data", "data/**", "data/*/*", "data/*"])
def test_markers_beside_parquet_are_passed_over(inputs):
    for name in "ab":
        write_parquet(f"data/m={name}/0.parquet", {"label": [name], "text": ["word"]})
    for name in (
        "_started_1",
        "m=a/_committed_1",
        "_spark_metadata/0",
        "m=1_$folder$",
        "_temporary/0.parquet",
        "m=b/README.md",
    ):
        write(f"data/{name}", "stray words")
    assert class_sizes(inputs) == {"a": 1, "b": 1}
    assert "passed over 1 file in no class folder: 'data/m=b/README.md'" in summary_of("score", inputs)


def test_documents_never_join_records_unsaid():
    write_jsonl("data/a.jsonl", PETS)
    write("data/birds/1.txt", "tweets")
    assert "1 file read as one document each: 'data/birds/1.txt'" in summary_of("score", "data")


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_tables_that_keep_deleted_rows_are_refused(log, kind):
    write_parquet("lake/t/day=1/0.parquet", {"label": ["a", "b"], "text": ["x", "y"]})
    write(f"lake/t/{log}", "{}")
    for inputs in ("lake", "lake/t", "lake/t/*/*.parquet", "lake/t/day=1"):
        assert f"lake/t is a table of {kind}" in refusal(termsift.score, inputs)


def test_class_labels_of_hugging_face():
    labels = {"names": ["neg", "pos"], "_type": "ClassLabel"}
    features = {"label": labels, "tags": {"feature": labels, "_type": "List"}, "meta": {"kind": labels}}
    table = pa.table(
        {
            "text": ["x", "y", "z"],
            "label": [0, 1, -1],
            "tags": [[0, 1], None, [1]],
            "meta": [{"kind": 1}, {"kind": 0}, None],
        }
    ).replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    for inputs in (write_parquet("a.parquet", table), table):
        assert terms_by_class(inputs) == {"neg": {"x": 1}, "pos": {"y": 1}}
        assert terms_by_class(inputs, label_field="tags") == {"neg": {"x": 1}, "pos": {"x": 1, "z": 1}}
        assert terms_by_class(inputs, label_field="meta.kind") == {"neg": {"y": 1}, "pos": {"x": 1}}
    assert class_sizes(table.slice(1), label_field="tags") == {"pos": 1}


def test_records_under_an_unknown_suffix_are_not_one_document():
    write("x.nxml", "<a><p>one</p></a>")
    write("x.zst", PACKERS["zst"](b'{"body": "one"}\n'))
    write("y.txt", "two")
    write("z.dat", b"".join(LINES))
    assert "--format" in error_of("score", "a=x.nxml", "b=y.txt", "--record", "p")
    assert "--format" in error_of("score", "x.zst", "y.txt", "--label-from", "file", "--text-field", "body")
    assert "--format jsonl" in error_of("score", "a=z.dat", "b=y.txt")
    assert class_sizes(["a=z.dat", "b=y.txt"], format="text") == {"a": 1, "b": 1}


@pytest.mark.parametrize(
    "missing",
    [
        np.datetime64("NaT"),
        np.timedelta64("NaT"),
        Decimal("NaN"),
        pa.scalar(None, pa.string()),
        np.ma.masked,
        pd.NaT,
    ],
    ids=repr,
)
def test_a_missing_label_of_any_type_is_no_class(missing):
    totals = totals_of([(pa.scalar("a"), "x"), (missing, "y"), (["b", missing], missing)])
    assert (totals["class_documents"], totals["no_label"], totals["tokens"]) == ({"a": 1, "b": 1}, 1, 1)


def test_an_empty_text_in_a_file_of_one_column_is_a_row():
    path = RECORDS / "one-column.csv"
    assert termsift.predict(termsift.train(PETS), path)["id"].to_pylist() == ["1", "2", "3", "4"]
    assert termsift.matrix(path, vocabulary=["telescope"]).to_scipy().toarray().ravel().tolist() == [
        0,
        0,
        0,
        1,
    ]


def test_an_id_is_the_place_of_the_record_in_the_input(monkeypatch):
    monkeypatch.setattr("termsift.reading.files.BLOCK_SIZE", 64)
    rows = [("en", "the cat"), ("de", "die Katze"), None, ("en", "dog"), ("en", "a dog")]
    write(
        "a.jsonl",
        "".join((json.dumps({"lang": row[0], "text": row[1]}) if row else "bad") + "\n\n" for row in rows),
    )
    write("b.csv", as_csv([row or ("too", "many", "fields") for row in rows], ("lang", "text")))
    found = termsift.predict(
        termsift.train(PETS), ["a.jsonl", "b.csv"], where="lang=en", min_tokens=2, skip_bad=2
    )
    assert found["id"].to_pylist() == ["1", "5", "6", "10"]


@pytest.mark.parametrize(
    "changed", [PETS[::-1][:3], [*PETS[:3], (["dogs"], "A dog eats and barks")], [*PETS[:3], (["new"], "A")]]
)
@pytest.mark.parametrize(
    "command",
    [
        termsift.train,
        lambda path: termsift.reduce(path, method="svd", top=2),
        lambda path: termsift.sweep(path, PETS),
    ],
)
def test_input_that_changes_between_two_passes(pets, monkeypatch, changed, command):
    count = LocalEngine.table_of
    monkeypatch.setattr(
        LocalEngine, "table_of", lambda *given: (count(*given), write_jsonl(pets, changed))[0]
    )
    assert "changed between the two passes" in refusal(command, pets)


def test_chats():
    options = {"inputs": RECORDS / "chats.jsonl", "label_field": "model"}
    assert set(terms_by_class(text_field="messages.content", **options)["m2"]) == {
        "hello",
        "sure",
        "thing",
        "describe",
        "picture",
        "a",
        "cat",
    }
    answers = {"m1": {"certainly": 1, "delve": 1}, "m2": {"sure": 1, "thing": 1, "a": 1, "cat": 1}}
    assert terms_by_class(text_field="messages[role=assistant].content", **options) == answers
    assert (
        terms_by_class(record="messages", where="role=assistant", text_field="content", **options) == answers
    )


def test_records_within_json_and_tables():
    expected, options = (
        {"A": {"hi": 1, "there": 1}, "B": {"bye": 1, "now": 1}},
        {"record": "messages", "label_field": "from"},
    )
    club = json.loads((RECORDS / "nested.json").read_text())
    table = pa.Table.from_pylist([club])
    for inputs in (
        RECORDS / "nested.json",
        write_records("a.jsonl", [club]),
        [club],
        write_parquet("a.parquet", table),
        table.to_pandas(),
    ):
        assert terms_by_class(inputs, **options) == expected
        assert class_sizes(inputs, limit=1, **options) == {"A": 1}
    assert class_sizes(RECORDS / "nested.json", record="messages", label_field="name") == {"Club": 2}


def test_lists_in_cells():
    assert class_sizes(RECORDS / "list-labels.csv", label_field="labels") == {"fruit": 2, "red": 2}
    cells = ["['a' 'b']", '["a", "it\'s"]', "[1, 2.0]", "[]", "('b',)", "[deleted]", "(1, 5]"]
    totals = totals_of(write("a.csv", as_csv([(cell, "x") for cell in cells])))
    assert totals["class_documents"] == {
        "a": 2,
        "b": 2,
        "it's": 1,
        "1": 1,
        "2": 1,
        "[deleted]": 1,
        "(1, 5]": 1,
    }
    assert totals["no_class"] == 1
    judged = write("b.csv", as_csv([("['a', 'b']", "['b', 'a']")], ("label", "guess"), quoting=csv.QUOTE_ALL))
    assert termsift.evaluate(None, judged, predicted_field="guess")["accuracy"] == 1


def test_maps_datasets_and_mappings_of_columns():
    expected, columns = {"a": {"x": 1}, "b": {"y": 1}}, {"label": ["a", "b", None], "text": ["x", "y", "z"]}
    maps = pa.array([[("kind", "a")], [("kind", "b"), ("other", "c")], []], pa.map_(pa.string(), pa.string()))
    path = write_parquet("a.parquet", {**columns, "meta": maps})
    assert terms_by_class(path, label_field="meta.kind") == expected
    assert totals_of(path, label_field="meta.kind")["no_label"] == 1
    assert terms_by_class(pyarrow.dataset.dataset(path)) == terms_by_class(columns) == expected
    assert "columns of one length" in refusal(termsift.score, {"label": ["a"], "text": ["x", "y"]})


def test_parquet_whose_footer_says_no_rows():
    content = Path(write_parquet("a.parquet", {"label": list("abbbb"), "text": list("vwxyz")})).read_bytes()
    # In Thrift, the number of rows and then the list of one row group.
    assert content.count(b"\x16\x0a\x19\x1c") == 1
    write("a.parquet", content.replace(b"\x16\x0a\x19\x1c", b"\x16\x00\x19\x1c"))
    assert pq.read_metadata("a.parquet").num_rows == 0
    assert class_sizes("a.parquet") == {"a": 1, "b": 4}


def test_lines_from_an_old_mac_or_in_utf16():
    assert class_sizes(write("a.fasttext", "__label__a one\r__label__b two\r")) == {"a": 1, "b": 1}
    write("wide.txt", "some words".encode("utf-16-le"))
    for format in ("lines", "text"):
        assert "`encoding`" in refusal(termsift.count, "a=wide.txt", "table", format=format)


def test_a_title_above_plain_lines():
    write("a.txt", "Title\none\n")
    write("b.txt", "Title\ntwo\n")
    assert terms_by_class(["a=a.txt", "b=b.txt"], format="lines", skip_lines=1) == {
        "a": {"one": 1},
        "b": {"two": 1},
    }


@pytest.mark.parametrize(
    ("opening", "closing", "ragged"), [(300, 1200, "c"), (300, 1200, "c,one, more"), (698, 705, "c,x")]
)
def test_stray_quotes_around_a_ragged_row_or_later_labels(opening, closing, ragged):
    rows = [f"{'ab'[n % 2] if n < 250 else 'c'},text {n}" for n in range(1300)]
    rows[opening], rows[closing], rows[700] = 'c,"opens', 'c,closes"', ragged
    assert "look like rows" in refusal(termsift.score, write("a.csv", "\n".join(["label,text", *rows, ""])))


def test_an_interval_is_no_list():
    assert class_sizes(write("a.csv", 'label,text\n"[0,2]",x\n"(2,4]",y\n')) == {"[0,2]": 1, "(2,4]": 1}


def test_a_survey_with_two_header_rows():
    path = write("a.csv", "V1,label,text\nResponseID,Your group?,Your view?\nR_1,a,x\nR_2,b,y\n")
    assert class_sizes(path) == {"a": 1, "b": 1}


def test_a_frame_as_a_dict():
    frame = pd.DataFrame({"label": list("xyx"), "text": list("abc")})
    assert termsift.score(frame.to_dict()) == termsift.score(frame)


def test_a_file_of_records_never_hides_the_documents_beside_it():
    for name in ("pos/1.txt", "pos/2.txt", "pos/README.txt", "neg/1.txt"):
        write(f"corpus/{name}", "words")
    write("corpus/pos/meta.jsonl", '{"label": "other", "text": "x"}')
    assert class_sizes("corpus") == {"pos": 2, "neg": 1, "other": 1}


def test_a_rotated_log_is_read():
    for name in ("part.jsonl", "part.jsonl.1"):
        write(name, '{"label": "a", "text": "x"}')
    write("part.jsonl.2.gz", gzip.compress(b'{"label": "b", "text": "x"}'))
    assert class_sizes("part*") == {"a": 2, "b": 1}


def test_predictions_in_a_column_with_a_gap():
    assert (
        termsift.evaluate(None, write("a.csv", "label,p\n1,1.0\n2,2.0\n1,\n2,1.0\n"), predicted_field="p")[
            "accuracy"
        ]
        == 0.5
    )
