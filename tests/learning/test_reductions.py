import random
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import MultinomialNB

import termsift
from termsift import TermsiftError
from termsift.learning.features.stepwise import RIDGE, backward, forward
from termsift.options.choices import Method
from tests.support import PETS, error_of, output_of, random_corpus, topical, write, write_jsonl


@pytest.mark.parametrize("dimensions", [4, 50], ids=["iterative", "dense"])
def test_svd_equals_a_dense_one(dimensions):
    documents = random_corpus(1)
    rows = termsift.reduce(documents, method="svd", top=dimensions)
    counts = termsift.matrix(documents, vocabulary=rows).to_scipy().toarray()
    ltc = np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0) * np.log(
        len(counts) / (counts > 0).sum(axis=0)
    )
    left, values, right = np.linalg.svd(ltc / np.maximum(np.linalg.norm(ltc, axis=1, keepdims=True), 1e-99))
    axes = rows.drop_columns(["term", "idf"]).to_pandas().to_numpy()
    signs = np.sign((axes * right[:dimensions].T).sum(axis=0))
    assert axes * signs == pytest.approx(right[:dimensions].T, abs=1e-8)
    reduced = termsift.matrix(documents, reduction=rows).to_scipy().toarray()
    assert reduced * signs == pytest.approx(left[:, :dimensions] * values[:dimensions], abs=1e-8)


@pytest.mark.parametrize("top", [3, 100])
def test_svd_gives_no_more_dimensions_than_the_rank_and_needs_one_class(top):
    documents = [("one", "a b c d e f"), ("one", "g h i j k l")] * 10
    assert termsift.reduce(documents, method="svd", top=top).schema.names == ["term", "idf", "d1", "d2"]


def test_clusters_from_a_table_are_the_planted_groups():
    """Each group of terms leans to other classes, and a document in no class is a class of its own."""
    generator, labels = random.Random(0), [["a"], ["b"], ["c"], []]
    chances = {"p": [9, 1, 1, 1], "q": [1, 9, 1, 1], "r": [1, 9, 9, 1], "s": [1, 1, 1, 9], "t": [5, 5, 5, 5]}
    documents = [
        (
            labels[number % 4],
            " ".join(
                f"{group}{term}"
                for group, own in chances.items()
                for term in range(1, 9)
                if generator.random() < own[number % 4] * term / 100
            ),
        )
        for number in range(2000)
    ]
    rows = termsift.reduce(termsift.count(documents, "table"), method="cluster", top=5).to_pandas()
    assert sorted(rows.groupby("cluster").term.agg(lambda terms: "".join(term[0] for term in terms))) == [
        group * 8 for group in chances
    ]
    assert (
        dict(zip(rows.term, rows["class"], strict=True)).items() >= {"p1": "a", "q1": "b", "s1": ""}.items()
    )


def test_there_are_no_more_clusters_than_distributions():
    rows = termsift.reduce(PETS, method="cluster", output="clusters.parquet")
    assert max(rows["cluster"].to_pylist()) == 3
    matrix = termsift.matrix([{"text": "cat mouse cat barks unknown"}], reduction="clusters.parquet")
    assert sorted(matrix.to_scipy().toarray()[0]) == [0, 1, 3]


@pytest.mark.parametrize("method", ["forward", "backward"])
def test_stepwise_selection_passes_over_copies_of_a_strong_term(method):
    generator, documents = random.Random(0), []
    for _ in range(600):
        causes = [
            name
            for name, chance in (("strong", 0.4), ("fair", 0.25), ("weak", 0.15))
            if generator.random() < chance
        ]
        copies = [f"copy{number}" for number in range(4) if "strong" in causes and generator.random() < 0.9]
        noise = [f"noise{generator.randrange(40)}" for _ in range(5)]
        documents.append((bool(causes), " ".join(causes + copies + noise)))
    assert "weak" not in termsift.select(documents, top=3)["term"].to_pylist()
    assert termsift.reduce(documents, method=method, top=3)["term"].to_pylist() == ["strong", "fair", "weak"]


def test_steps_equal_fitting_every_candidate():
    generator = np.random.default_rng(0)
    present, members = (generator.random((80, columns)) < 0.3 for columns in (9, 3))

    def error(terms):
        fit = Ridge(RIDGE).fit(present[:, terms] * 1.0, members * 1.0)
        return ((fit.predict(present[:, terms] * 1.0) - members) ** 2).sum() + RIDGE * (fit.coef_**2).sum()

    added, kept = [], list(range(9))
    for _ in range(4):
        added.append(min(set(range(9)) - set(added), key=lambda term: error([*added, term])))
        kept.remove(min(kept, key=lambda term: error([other for other in kept if other != term])))
    matrices = sparse.csr_matrix(present * 2), sparse.csr_matrix(members * 1.0)
    steps = forward(*matrices, 4, 60)
    assert steps.terms.tolist() == added
    assert steps.scores.sum() == pytest.approx(1 - error(added) / (80 * members.var(axis=0).sum()))
    assert sorted(backward(*matrices, 5, 60).terms) == kept


@pytest.mark.parametrize("method", ["forward", "backward"])
def test_the_time_limit_still_gives_every_term_and_says_so(method, capsys):
    rows = termsift.reduce(topical(1, 1), method=method, top=10, time_limit=1e-9)
    assert len(set(rows["term"].to_pylist())) == 10
    assert "`time_limit` ran out" in capsys.readouterr().err


@pytest.mark.parametrize("most_labels", [1, 3])
@pytest.mark.parametrize("model", ["svm", "knn", "rocchio"])
@pytest.mark.parametrize("method", get_args(Method))
def test_a_model_learns_from_a_reduction_and_survives_its_file(method, model, most_labels):
    trained = termsift.train(
        topical(1, most_labels), "model", model=model, reduce=method, top=6, shortlist=12
    )
    test = topical(2, most_labels)
    assert len(trained.idf) == 6
    assert termsift.evaluate("model", test)["micro_f1"] > 0.85
    assert termsift.predict("model", test) == termsift.predict(trained, test)
    assert len(termsift.predict("model", [{"text": "unknown"}])) >= 1


def test_a_sweep_of_reductions_equals_training_each(capsys):
    train, test = random_corpus(7, 200, most_labels=1), random_corpus(8, most_labels=1)
    rows = termsift.sweep(
        train, test, model="bernoulli-nb,llsf", reduce=["none", *get_args(Method)], top="5,all", plot="s.svg"
    )
    assert len(rows) == 11
    assert "not tried with svd" in capsys.readouterr().err
    for row in rows.to_pylist():
        model = termsift.train(
            train, model=row["model"], reduce=row["reduce"], top=None if row["top"] == "all" else 5
        )
        assert row["micro_f1"] == pytest.approx(termsift.evaluate(model, test)["micro_f1"], abs=1e-6)
        assert row["features"] == len(model.idf)


def test_naive_bayes_on_clusters_needs_only_a_table():
    documents = topical(1, 1)
    model = termsift.train(
        termsift.count(documents, "table"), model="multinomial-nb", reduce="cluster", top=5
    )
    counts = termsift.matrix(documents, vocabulary=model.vocabulary.terms).to_scipy()
    clustered = model.projection.of_documents(counts)
    expected = MultinomialNB().fit(clustered, [labels[0] for labels, _ in documents])
    assert model.scores(counts) == pytest.approx(expected.predict_log_proba(clustered))


@pytest.mark.parametrize("method", ["forward", "backward"])
def test_of_two_rare_terms_that_stand_together_one_is_chosen(method):
    documents = [("a", "New Yorks")] * 3 + [("b", "foo"), ("b", "bar"), ("b", "qux"), ("b", ""), ("a", "baz")]
    rows = termsift.reduce(documents, method=method, top=2, stem="english")
    assert len({"new", "yorks"} & set(rows["spelling"].to_pylist())) == 1
    assert "yorks" in termsift.reduce(documents, method="svd", stem="english")["spelling"].to_pylist()


def test_the_commands():
    corpus = write_jsonl("corpus.jsonl", topical(1, 1))
    assert output_of("reduce", corpus, "--method", "forward").startswith(b"term\tscore\n")
    output_of("reduce", corpus, "--method", "svd", "--top", 2, "--stem", "english", "-o", "axes.parquet")
    output_of("matrix", corpus, "--reduction", "axes.parquet", "-o", "reduced.npz")
    assert sparse.load_npz("reduced.npz").shape[1] == 2
    assert b"b\townb" in output_of("train", corpus, "--reduce", "svd", "--top", 20, "-o", "model")


def test_one_file_of_options_serves_reduce_and_train(pets):
    config = write("options.toml", 'reduce = "svd"\nmethod = "cluster"\ntop = 2')
    assert termsift.train(pets, config=config).projection.names == ["d1", "d2"]
    assert max(termsift.reduce(pets, config=config)["cluster"].to_pylist()) == 2


def test_what_is_refused(pets):
    table = termsift.count(pets, "table")
    assert "needs the documents" in error_of("reduce", table, "--method", "svd", "--quiet")
    assert "needs the documents" in error_of("reduce", "-", "--method", "forward", input=b"not even read")
    assert "--method" in error_of("reduce", pets)
    assert ".parquet" in error_of("matrix", pets, "--reduction", pets)
    with pytest.raises(TermsiftError, match="lacks some of its columns"):
        termsift.matrix(pets, reduction=termsift.reduce(pets, method="svd").select(["term", "d1"]))
    for call, options, message in [
        (termsift.reduce, {"method": "forward", "shortlist": 6000}, "up to 5,000"),
        (termsift.reduce, {"method": "forward", "top": 9, "shortlist": 3}, "must hold top=9"),
        (termsift.reduce, {"method": "backward", "time_limit": 0}, "`time_limit`"),
        (termsift.reduce, {"method": "svd", "min_df": 9}, "no term qualifies"),
        (termsift.train, {"reduce": "svd", "model": "multinomial-nb"}, "needs counts"),
        (termsift.train, {"reduce": "svd", "top": 0}, "`top`"),
        (termsift.train, {"shortlist": 9}, "`reduce`"),
    ]:
        with pytest.raises(TermsiftError, match=message):
            call(pets, **options)
    with pytest.raises(TermsiftError, match="nothing to compare"):
        termsift.reduce([("a", "x")], method="cluster")
    with pytest.raises(TermsiftError, match="would need about"):
        termsift.reduce([(number % 2, f"w{number}") for number in range(2000)], method="svd", memory="1MB")
    assert sorted(path.name for path in Path().iterdir()) == ["pets.jsonl", "table"]
