import json
import math
import zipfile
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

import termsift
from termsift import TermsiftError
from termsift.learning.features.weighting import weighted
from termsift.learning.models.model import Model
from termsift.learning.models.thresholds import HeldOut, best_cut
from termsift.options.choices import ModelName
from tests.support import (
    PETS,
    error_of,
    output_of,
    random_corpus,
    refusal,
    rows_of,
    run,
    topical,
    write,
    write_jsonl,
    write_records,
)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("multinomial-nb", {"China": 0.00030121, "other": 0.00013548}),
        ("bernoulli-nb", {"other": 0.021948, "China": 0.005184}),
    ],
)
def test_the_textbook_example_from_a_table_alone(model, expected):
    texts = ["chinese beijing chinese", "chinese chinese shanghai", "chinese macao"]
    table = termsift.count([*(("China", text) for text in texts), ("other", "tokyo japan chinese")], "table")
    rows = rows_of(
        termsift.predict(
            termsift.train(table, model=model), [{"text": "chinese chinese chinese tokyo japan"}], ranked=2
        )
    )
    assert [row[1] for row in rows] == list(expected)
    assert [math.exp(row[3]) for row in rows] == pytest.approx(
        [joint / sum(expected.values()) for joint in expected.values()], rel=5e-5
    )


@pytest.mark.parametrize("most_labels", [1, 3])
@pytest.mark.parametrize("model", get_args(ModelName))
def test_every_model_learns_and_survives_its_file(model, most_labels):
    trained = termsift.train(topical(1, most_labels), "model", model=model, top=8)
    assert (trained.thresholds is None) == (most_labels == 1)
    test = topical(2, most_labels)
    assert termsift.evaluate("model", test)["micro_f1"] > 0.9
    assert termsift.predict("model", test) == termsift.predict(trained, test)
    assert len(termsift.predict("model", [{"text": "unknown"}, {"text": None}])) >= 2
    assert set(
        termsift.predict("model", [{"text": "a"}, {"text": "a b"}], min_tokens=2)["id"].to_pylist()
    ) == {"2"}
    if model != "knn":
        heaviest = rows_of(trained.heaviest_terms(2))
        assert {term for label, term, _ in heaviest if label == "b"} & {"ownb", "topic1"}


@pytest.mark.parametrize("smoothing", [None, 0.05])
@pytest.mark.parametrize(
    ("model", "oracle"),
    [("multinomial-nb", MultinomialNB), ("complement-nb", ComplementNB), ("bernoulli-nb", BernoulliNB)],
)
def test_naive_bayes_from_a_table_equals_scikit_learn(model, oracle, smoothing):
    documents = topical(3, 1)
    trained = termsift.train(termsift.count(documents), model=model, smoothing=smoothing)
    counts = termsift.matrix(documents, vocabulary=trained.vocabulary.terms).to_scipy()
    fitted = oracle(alpha=smoothing or 1).fit(counts, [labels[0] for labels, _ in documents])
    assert trained.scores(counts) == pytest.approx(fitted.predict_log_proba(counts))


def test_a_complement_against_the_rest_equals_scikit_learn():
    documents = topical(3, 3)
    trained = termsift.train(termsift.count(documents), model="complement-nb")
    counts = termsift.matrix(documents, vocabulary=trained.vocabulary.terms).to_scipy()
    chances = ComplementNB().fit(counts, ["a" in labels for labels, _ in documents]).predict_log_proba(counts)
    assert trained.scores(counts)[:, 0] == pytest.approx(chances[:, 1] - chances[:, 0])


@pytest.mark.parametrize("options", [{"smoothing": 1}, {"model": "complement-nb", "smoothing": 0}])
def test_smoothing_that_means_nothing(options):
    assert "above 0" in refusal(termsift.train, PETS, **options)


def test_least_squares_equal_scikit_learn():
    documents = topical(3, 1)
    trained, labels = termsift.train(documents, model="llsf"), [labels[0] for labels, _ in documents]
    counts = termsift.matrix(documents, vocabulary=trained.vocabulary.terms).to_scipy()
    features = weighted(counts, "ltc", trained.idf).toarray()
    fitted = Ridge(fit_intercept=False).fit(features, pd.get_dummies(labels).astype(float))
    assert trained.scores(counts) == pytest.approx(fitted.predict(features))


def test_ltc():
    raw = np.array([(1 + math.log(3)) * 2, 0.5])
    found = weighted(sparse.csr_matrix([[3, 1], [0, 0]]), "ltc", np.array([2, 0.5])).toarray()
    assert found == pytest.approx(np.array([raw / np.linalg.norm(raw), [0, 0]]))


@pytest.mark.parametrize("model", ["bernoulli-nb", "svm"])
def test_each_class_gets_its_own_terms(model):
    trained = termsift.train(topical(4, 3), model=model, top=1, per_class=True)
    assert [
        [trained.vocabulary.terms[row] for row in np.flatnonzero(column)]
        for column in trained.scorer.weights.T
    ] == [[f"own{label}"] for label in "abcd"]


def test_thresholds_follow_f1_or_the_costs():
    scores, truth = np.array([5.0, 4, 3, 2, 1]), np.array([1, 0, 1, 0, 0], bool)
    assert [best_cut(HeldOut(scores, truth, 2, 5), cost) for cost in (None, (9, 1))] == [2.5, 4.5]
    noisy = random_corpus(5, 300)
    careful, eager = (
        termsift.evaluate(termsift.train(noisy, cost=cost), random_corpus(6)) for cost in ("9,1", "1,9")
    )
    assert careful["micro_precision"] > eager["micro_precision"]
    assert careful["micro_recall"] < eager["micro_recall"]


def test_the_commands_keep_ids_fields_and_the_analyser():
    write_records("train.jsonl", [{"kind": labels, "body": text} for labels, text in PETS])
    fields = ["--text-field", "body", "--label-field", "kind"]
    assert b"dogs\tbark" in output_of("train", "train.jsonl", *fields, "--stem", "english", "-o", "model")
    write("new.csv", "key,body\n007,Barking\nb,cats\n")
    assert [
        line.split(b"\t")[:2]
        for line in output_of("predict", "model", "new.csv", "--id-field", "key").splitlines()[1:]
    ] == [
        [b"007", b"dogs"],
        [b"b", b"cats"],
    ]
    finished = run("evaluate", "model", write("test.csv", "kind,body\ndogs,barks\nfish,swims\n"), "--json")
    figures = json.loads(finished.stdout)
    assert (figures["accuracy"], figures["classes"]["fish"]["fn"]) == (0.5, 1)
    assert b"never saw them: 'fish'" in finished.stderr
    assert b"micro_f1\t1.0" in output_of("evaluate", "model", "train.jsonl")


def test_what_is_refused(pets):
    termsift.train(pets, "model")
    assert "--overwrite" in error_of("train", pets, "-o", "model")
    assert "choose another name" in error_of("train", pets, "-o", write("notes", "keep"), "--overwrite")
    assert "needs the documents" in error_of("train", termsift.count(pets, "table"), "-o", "other", "--quiet")
    with pytest.raises(TermsiftError, match=r"would need about .* `top`"):
        termsift.train([(n % 50, f"w{n}") for n in range(2000)], memory="1MB")
    whole = Path("model").read_bytes()
    for damaged in (whole[:-30], whole[:300] + b"x" + whole[301:], b""):
        assert "damaged" in error_of("predict", write("damaged", damaged), pets)
    assert all(name.endswith(".npy") for name in zipfile.ZipFile("model").namelist())


def test_a_sweep_equals_training_each_model(capsys):
    train, test = (
        write_jsonl("train.jsonl", random_corpus(7, 200)),
        write_jsonl("test.jsonl", random_corpus(8)),
    )
    options = {"model": "bernoulli-nb,rocchio", "measure": "mi,df", "top": [2, 4, "all"], "share": [0.5, 1]}
    rows = termsift.sweep(train, test, **options, output="sweep.csv", plot="sweep.png").to_pylist()
    assert len(rows) == len(pd.read_csv("sweep.csv")) == 24
    assert "has 4 terms" in capsys.readouterr().err
    assert Path("sweep.png").read_bytes().startswith(b"\x89PNG")
    for row in rows[12:]:
        model = termsift.train(
            train,
            model=row["model"],
            measure=row["measure"],
            top=None if row["top"] == "all" else int(row["top"]),
        )
        assert row["macro_f1"] == pytest.approx(termsift.evaluate(model, test)["macro_f1"], abs=1e-6)


@pytest.mark.parametrize("model", ["knn", "svm"])
def test_reuters(shared, model):
    folder = shared / "data/reuters90"
    figures = termsift.evaluate(
        termsift.train(folder / "train.jsonl", model=model, top=2000), folder / "test.jsonl"
    )
    assert figures["micro_f1"] >= 0.86
    assert figures["macro_f1"] >= 0.57


@pytest.mark.slow
@pytest.mark.parametrize(("model", "options"), [("knn", []), ("svm", ["--explain", 2])])
def test_spark_predicts_as_one_machine_does(java, model, options):
    termsift.train(topical(1, 3), "model", model=model)
    write_records(
        "new.jsonl", [{"id": number, "text": text} for number, (_, text) in enumerate(topical(2, 3))]
    )
    command = ["predict", "model", "new.jsonl", "--id-field", "id", *options]
    output_of(*command, "--engine", "spark", "-o", "parts.tsv/")
    assert Path("parts.tsv/part-00000.tsv").read_bytes() == output_of(*command)


def test_a_budget_changes_no_threshold_of_naive_bayes():
    documents = [(labels, f"{text} " * 3) for seed in range(12) for labels, text in topical(seed, 3)]
    assert "would need about" in refusal(termsift.train, documents, model="multinomial-nb", memory="1MB")


@pytest.mark.parametrize(
    "options", [*({"model": name} for name in get_args(ModelName)), {"reduce": "svd", "top": 3}], ids=str
)
def test_training_leaves_the_callers_random_numbers_alone(options):
    np.random.seed(0)
    expected = np.random.random()
    np.random.seed(0)
    termsift.train(topical(1, 3), **options)
    assert np.random.random() == expected


def test_a_flipped_bit_in_a_model_is_harmless_or_named():
    termsift.train(topical(1, 3), "model", top=2)
    content, expected = Path("model").read_bytes(), Model.load("model")
    for place in range(len(content)):
        write("flipped", content[:place] + bytes([content[place] ^ 1 << place % 8]) + content[place + 1 :])
        try:
            found = Model.load("flipped")
        except termsift.TermsiftError as error:
            assert "flipped is damaged" in str(error)
        else:
            assert (found.scores(sparse.eye(2).tocsr()) == expected.scores(sparse.eye(2).tocsr())).all()


def test_files_like_those_of_the_training_are_read_alike():
    lines = "__label__a café\n__label__b thé\n"
    termsift.train(write("train.txt", lines.encode("cp1252")), "model", format="fasttext", encoding="cp1252")
    for inputs in (
        write("test.txt", lines.encode("cp1252")),
        write("utf8.txt", lines),
        write_jsonl("test.jsonl", [("a", "café"), ("b", "thé")]),
    ):
        assert termsift.evaluate("model", inputs)["accuracy"] == 1
        assert termsift.predict("model", inputs)["class"].to_pylist() == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("label;text\na;x\nb;y\n", {"delimiter": ";"}),
        ("label,text\na,x\nb,y\n".encode("utf-16"), {"encoding": "utf-16"}),
        ("a,x\nb,y\n", {"no_header": True, "label_field": 1, "text_field": 2}),
    ],
)
def test_a_model_reads_a_file_that_is_plainly_saved_another_way(content, options):
    model = termsift.train(write("own.csv", content), **options)
    assert termsift.predict(model, "own.csv")["class"].to_pylist() == ["a", "b"]
    assert termsift.predict(model, write("plain.csv", "id,text\n1,y\n"), text_field="text")[
        "class"
    ].to_pylist() == ["b"]


def test_files_in_class_folders_are_documents_whatever_the_model_was_trained_on():
    model = termsift.train(write("own.txt", "__label__a x\n__label__b y\n"), format="fasttext")
    write("new/a/1.txt", "x\nx\nx\n")
    write("new/b/1.txt", "y\ny\n")
    assert termsift.predict(model, "new")["class"].to_pylist() == ["a", "b"]
