"""Matrices, and termsift inside scikit-learn."""

import io
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

import termsift
from termsift import learn
from tests import reference
from tests.support import (
    error_of,
    lacking,
    output_of,
    random_corpus,
    refusal,
    summary_of,
    write,
    write_jsonl,
    write_records,
)

DOCUMENTS = random_corpus(71, 150)
LABELS, TEXTS = zip(*((labels[0], text) for labels, text in DOCUMENTS if labels), strict=True)


def dense(texts, terms):
    return [[reference.terms(text).count(term) for term in terms] for text in texts]


def test_rows_keep_the_order_of_the_input(monkeypatch):
    monkeypatch.setattr("termsift.reading.files.BLOCK_SIZE", 500)
    documents = [
        *DOCUMENTS[:70],
        (["a"], 1987),
        (None, "the"),
        *DOCUMENTS[70:],
    ]  # the kernel declines a number
    terms = ["w3", "the", "1987", "absent"]
    found = termsift.matrix(write_jsonl("a.jsonl", documents), vocabulary=terms, output="m.npz")
    expected = dense([str(text) for _, text in documents], terms)
    assert found.to_scipy().toarray().tolist() == sparse.load_npz("m.npz").toarray().tolist() == expected
    assert found.labels == [labels if labels is None else tuple(sorted(labels)) for labels, _ in documents]
    assert np.load("m.npz")["terms"].tolist() == terms

    printed = output_of("matrix", "a.jsonl", "--vocabulary", write("terms.txt", "\n".join(terms)))
    counts, classes = load_svmlight_file(io.BytesIO(printed), multilabel=True, n_features=4, zero_based=False)
    assert counts.toarray().tolist() == expected
    assert [["abcd"[int(number)] for number in row] for row in classes] == [
        sorted(labels or []) for labels, _ in documents
    ]


def test_a_vocabulary_carries_its_analyser():
    documents = [("a", "The running dogs"), ("b", "cats")]
    unlabelled = write_records("new.jsonl", [{"text": "dog runs, Dogs RUN"}])
    for name in ("v.parquet", "v.tsv"):
        chosen = termsift.select(
            documents, top=9, stem="english", stop_words="english", ngrams=2, output=name
        )
    assert chosen["term"].to_pylist() == ["cat", "dog", "run", "run dog"]
    for found in (
        termsift.matrix(unlabelled, vocabulary="v.parquet").to_scipy(),
        termsift.matrix(unlabelled, vocabulary="v.tsv", stem="english", ngrams=2).to_scipy(),
        pickle.loads(pickle.dumps(learn.vectoriser(chosen))).transform(["dog runs, Dogs RUN"]),
    ):
        assert found.toarray().tolist() == [[0, 2, 2, 1]]
    assert "their own analysing options" in error_of(
        "matrix", unlabelled, "--vocabulary", "v.parquet", "--stem", "german"
    )


def test_the_transformer_in_a_search_and_a_pickle():
    search = GridSearchCV(
        make_pipeline(learn.TermSelector(), MultinomialNB()), {"termselector__top": [1, 4]}, cv=2
    )
    search.fit(pd.Series(TEXTS), np.array(LABELS))
    assert search.best_params_ == {"termselector__top": 4}
    selector = pickle.loads(pickle.dumps(search)).best_estimator_[0]
    assert sorted(selector.get_feature_names_out()) == ["topic0", "topic1", "topic2", "topic3"]
    assert selector.transform(TEXTS).toarray().tolist() == dense(TEXTS, selector.get_feature_names_out())
    assert clone(selector).fit_transform(iter(TEXTS), LABELS).shape == (len(TEXTS), 4)


@pytest.mark.parametrize("function", [learn.chi2, learn.mi])
def test_score_functions_are_the_textbook_ones(function):
    labels, texts = zip(*DOCUMENTS, strict=True)
    indicators = MultiLabelBinarizer().fit_transform(labels)
    selector = learn.TermSelector(1000, measure=function.__name__).fit(texts, indicators)
    assert SelectKBest(function, k=3).fit(selector.transform(texts), indicators).scores_ == pytest.approx(
        selector.scores_
    )
    # scikit-learn's own chi2 puts these two the other way round.
    present = np.column_stack([[1] * 10 + [1] * 4 + [0] * 6, [1] * 4 + [0] * 16])
    expected = [
        float(reference.measure(function.__name__, *cells)) for cells in ((10, 4, 0, 6), (4, 0, 6, 10))
    ]
    assert function(present, ["a"] * 10 + ["b"] * 10) == pytest.approx(expected)


def test_a_vocabulary_reads_back_from_guarded_csv():
    termsift.select([("a", "-ing =b"), ("b", "@y -1")], top=9, token_pattern=r"\S+", output="v.csv")
    assert sorted(termsift.matrix([("a", "@y")], vocabulary="v.csv", token_pattern=r"\S+").terms) == [
        "-1",
        "-ing",
        "=b",
        "@y",
    ]


def test_a_vocabulary_without_its_column_is_refused(pets):
    words = pa.table({"word": ["cat"]})
    pq.write_table(words, "words.parquet")
    for given in ("words.parquet", words, words.to_pandas()):
        with pytest.raises(termsift.TermsiftError, match="no column 'term'"):
            termsift.matrix(pets, vocabulary=given)


def test_libsvm_trains_on_a_matrix(pets):
    if not shutil.which("svm-train"):
        lacking("LIBSVM's svm-train")
    summary = summary_of("matrix", pets, "--vocabulary", write("terms.txt", "cat\ndog"), "-o", "m.libsvm")
    assert "labels count from 0 in the order 'cats', 'dogs'" in summary
    subprocess.run(["svm-train", "-q", "m.libsvm", "model"], check=True)
    subprocess.run(["svm-predict", "-q", "m.libsvm", "model", "predicted"], check=True)
    assert Path("predicted").read_text().split() == ["0", "0", "1", "1"]
    assert "one class to a document" in refusal(
        termsift.matrix, [(["a", "b"], "x")], vocabulary=["x"], output="n.libsvm"
    )


@pytest.mark.parametrize("parameters", [{}, {"binary": True, "dtype": np.float32}])
def test_the_vectoriser_counts_many_texts_as_scikit_learn_does(parameters):
    documents = random_corpus(81, 300)
    texts = [text for _, text in documents]
    ours = learn.vectoriser(termsift.select(documents, top=60, ngrams=2, stem="english")).set_params(
        **parameters
    )
    found, expected = (
        clone(ours).fit_transform(iter(texts)),
        CountVectorizer(**ours.get_params()).transform(texts),
    )
    assert (found.dtype, (found != expected).nnz) == (expected.dtype, 0)
    assert found.nnz > 500
