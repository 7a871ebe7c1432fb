"""--labels: labels from a side table, a mapping or a sequence."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import termsift
from tests.formats import warc_record
from tests.support import (
    class_sizes,
    error_of,
    output_of,
    refusal,
    summary_of,
    write,
    write_jsonl,
    write_records,
)

SIZE = 240
TEXTS = [f"w{number % 7} topic{number % 3}" for number in range(SIZE)]
LABELS = [f"c{number % 3}" for number in range(SIZE)]
RECORDS = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]
SIDE = pd.DataFrame({"id": range(SIZE), "label": LABELS}).iloc[::-1]


def scores(inputs, **options):
    return termsift.score(inputs, quiet=True, **options)


def expected():
    return scores(list(zip(LABELS, TEXTS, strict=True)))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("l.csv", SIDE.to_csv),
        (
            "l.csv",
            lambda path: SIDE.rename(columns=str.title).to_csv(
                path, sep=";", index=False, encoding="utf-8-sig"
            ),
        ),
        ("l.tsv.gz", lambda path: SIDE[["label", "id"]].to_csv(path, sep="\t", index=False)),
        ("l.txt", lambda path: SIDE.to_csv(path, sep="\t", index=False, header=False)),
        ("l.csv", lambda path: SIDE.rename(columns={"label": "k_means"}).to_csv(path, index=False)),
        ("l.jsonl", lambda path: SIDE.astype({"id": float}).to_json(path, orient="records", lines=True)),
        ("l.parquet", SIDE.assign(more=1).rename(columns={"label": "cluster"}).to_parquet),
        ("l.xlsx", lambda path: SIDE.to_excel(path, index=False)),
    ],
)
def test_a_table_as_users_save_it(name, save):
    save(name)
    assert scores(write_records("a.jsonl", RECORDS), labels=name) == expected()


@pytest.mark.parametrize("labels", [LABELS, np.array(LABELS), pd.Series(LABELS, range(SIZE, 0, -1))])
def test_a_sequence_has_a_label_for_each_document(labels):
    # The kernel declines some of these lines, and their order must hold all the same.
    lines = [{"text": [text] if number % 5 else text} for number, text in enumerate(TEXTS)]
    for inputs in (TEXTS, pd.Series(TEXTS), pd.DataFrame(RECORDS), write_records("a.jsonl", lines)):
        assert scores(inputs, labels=labels) == expected()
    assert "239 labels for 240 records" in refusal(scores, RECORDS, labels=labels[1:])


def test_python_objects_by_id():
    by_id = SIDE.set_index("id")["label"]
    for options in ({"labels": SIDE}, {"labels": by_id.to_dict()}, {"labels": by_id, "id_field": "id"}):
        assert scores([each | {"label": "own"} for each in RECORDS], **options) == expected()


def test_the_other_options_apply():
    side = {number: number % 5 for number in range(SIZE)} | {"never used": "no number"}
    found = class_sizes(RECORDS, labels=side, label_bins="low=0..1,high=4", where="id<100")
    assert found == {"low": 40, "high": 20}
    assert "the label is 'x'" in refusal(scores, RECORDS, labels={3: "x"}, label_bins="2")
    renamed = [{"key": each["id"], "text": each["text"]} for each in RECORDS]
    wide = SIDE.rename(columns={"id": "key"}).assign(topic="t", other=LABELS)
    assert (
        scores(renamed, labels=wide.iloc[::-1].assign(other=LABELS), id_field="key", label_field="other")
        == expected()
    )


def test_repeated_and_unmatched_ids_are_reported():
    write_records("a.jsonl", [*RECORDS[:4], {"text": "no id"}])
    write("l.csv", "id,label\n0,a\n1,b\n1,c\n2,a\n2,a\n\n77,b\n78,b\n")
    assert summary_of("score", "a.jsonl", "--labels", "l.csv").splitlines() == [
        "l.csv repeats 2 ids, and each gets all its labels: '1', '2'",
        "no record was found for 2 ids of --labels",
        "3 documents, 3 classes, 6 tokens; 1 in several classes; 2 left out as --labels gives them no class",
    ]


def test_mistakes():
    write_records("a.jsonl", RECORDS), write_jsonl("b.jsonl", [("a", "x")])
    write("l.csv", "id,label\nx,a\n")
    assert "240 records are left out as --labels gives them no class" in error_of(
        "score", "a.jsonl", "--labels", "l.csv"
    )
    assert "choose one with --id-field from: 'label', 'text'" in error_of(
        "score", "b.jsonl", "--labels", "l.csv"
    )
    assert "input" in error_of("score", "a.jsonl", "--labels", "l.csv", "-o", "l.csv", "--overwrite")
    assert "no such file" in error_of("score", "a.jsonl", "--labels", "gone.csv")
    for content, cause in [
        ("a,b,c\n1,2,3\n", "its first row has 'a', 'b', 'c'"),
        ("", "no rows"),
        ("id,label\n1,a,b\n2,b\n3,b\n", "line 2"),
    ]:
        assert cause in error_of("score", "a.jsonl", "--labels", write("l.csv", content))


def test_ranks_of_hosts_become_classes():
    write("links.tsv", "a.example\thub.example\nb.example\thub.example\nhub.example\tb.example\n")
    output_of("pagerank", "links.tsv", "-o", "ranks.tsv")
    pages = [
        ("hub.example/1", b"popular"),
        ("HUB.example/2", b"popular"),
        ("a.example", b"lonely"),
        ("c.example", b"x"),
    ]
    write(
        "c.wet",
        b"".join(warc_record("conversion", f"http://{url}", "text/plain", text) for url, text in pages),
    )
    rows = scores(
        "c.wet", labels="ranks.tsv", label_from="host", label_bins="low=0..0.1,high=0.3..1"
    ).to_pylist()
    assert [(row["class"], row["term"], row["n11"]) for row in rows] == [
        ("high", "popular", 2),
        ("low", "lonely", 1),
    ]


def test_files_get_labels_by_their_names_and_predictions_serve_as_labels():
    write("texts/one.txt", "purr"), write("texts/two.txt", "bark")
    assert class_sizes("texts", labels={"one": "cats", "two": "dogs"}, label_from="file") == {
        "cats": 1,
        "dogs": 1,
    }
    model = termsift.train(RECORDS, labels=SIDE, quiet=True)
    termsift.predict(model, RECORDS, id_field="id", output="predicted.tsv", quiet=True)
    assert scores(RECORDS, labels="predicted.tsv") == expected()
    assert termsift.evaluate(model, RECORDS, labels=SIDE, quiet=True)["accuracy"] == 1


def test_kept_parts_are_counted_again_when_the_labels_change():
    write_records("a.jsonl", RECORDS)
    for label in ("first", "second"):
        side = write("l.csv", f"id,label\n0,{label}\n")
        assert termsift.count(
            "a.jsonl", "t", labels=side, parts="kept", overwrite=True, quiet=True
        ).classes == {label: 1}
    assert json.loads(Path("t/_termsift.json").read_text())["counted"]["labels"] == "l.csv"


def test_ids_that_pandas_wrote_as_floats():
    SIDE.astype({"id": float}).to_csv("floats.csv", index=False)
    pd.DataFrame(RECORDS).astype({"id": float}).to_csv("a.csv", index=False)
    assert scores(RECORDS, labels="floats.csv") == expected()
    assert scores("a.csv", labels="floats.csv") == expected()
    assert scores("a.csv", labels=SIDE) == expected()


def test_labels_that_could_be_misread_are_refused():
    frame, pairs = pd.DataFrame(RECORDS), list(zip(LABELS, TEXTS, strict=True))
    assert "no column 'topic'" in refusal(scores, RECORDS, labels=SIDE, label_field="topic")
    assert "another order" in refusal(scores, frame, labels=SIDE["label"])
    assert "argmax" in refusal(scores, frame, labels=np.eye(SIZE, 3))
    assert "two corpora" in refusal(termsift.sweep, pairs, pairs, labels=LABELS)
    os.mkfifo("pipe")
    assert "cannot come from a pipe" in refusal(scores, RECORDS, labels="pipe")
