"""`predict --explain`, and `Model.predict`."""

import pandas as pd
import pytest

import termsift
from tests.support import refusal, topical

TEST = [*topical(2, 1)[:20], (None, ""), (None, "unknown")]


def contributions(row):
    return {term: float(value) for term, value in (each.split() for each in row["terms"].split(", ") if each)}


def explained(model, top):
    return termsift.predict(model, TEST, explain=top, ranked=2, quiet=True).to_pylist()


@pytest.mark.parametrize("most_labels", [1, 3])
@pytest.mark.parametrize(
    "options", [{}, {"model": "rocchio"}, {"model": "bernoulli-nb"}, {"reduce": "svd", "top": 3}], ids=str
)
def test_contributions_and_the_models_bias_add_up_to_the_score(options, most_labels):
    model = termsift.train(topical(1, most_labels), quiet=True, **options)
    biases = model.scorer.bias - (0 if model.thresholds is None else model.thresholds)
    for few, every in zip(explained(model, 2), explained(model, 1000), strict=True):
        for row in (few, every):
            assert sum(contributions(row).values()) + row["rest"] + row["bias"] == pytest.approx(
                row["score"], abs=1e-3
            )
        assert every["rest"] == 0
        assert list(contributions(few).items()) == list(contributions(every).items())[:2]
        sizes = list(map(abs, contributions(every).values()))
        assert sizes == sorted(sizes, reverse=True)
        if not model.normalised:
            assert few["bias"] == pytest.approx(biases[model.classes.index(few["class"])], abs=1e-5)


@pytest.mark.parametrize("name", ["svm", "multinomial-nb", "complement-nb"])
def test_the_telling_term_comes_first(name):
    model = termsift.train([("cats", "it purrs"), ("dogs", "it barks")], model=name, quiet=True)
    [row] = termsift.predict(model, [(None, "it barks")], explain=1, quiet=True).to_pylist()
    assert row["terms"].startswith("barks +")


def test_neighbours_explain_nothing():
    assert "needs a linear model" in refusal(explained, termsift.train(topical(1, 1), model="knn"), 1)


@pytest.mark.parametrize("most_labels", [1, 3])
def test_a_model_predicts_texts_in_the_form_that_they_come_in(most_labels):
    model, texts = termsift.train(topical(1, most_labels), quiet=True), [text for _, text in TEST]
    rows = termsift.predict(model, TEST, quiet=True).to_pandas().groupby("id", sort=False)["class"]
    expected = list(rows.first() if most_labels == 1 else rows.agg(lambda names: list(filter(None, names))))
    assert model.predict(texts) == expected
    assert model.predict(texts[0]) == expected[0]
    assert model.predict([]) == []
    series = pd.Series([*texts, None], index=range(100, 101 + len(texts)))
    assert model.predict(series).to_dict() == dict(enumerate([*expected, expected[-1]], 100))
    for other in (series.to_frame(), series.to_numpy()[None], b"bytes", None):
        assert "takes plain texts" in refusal(model.predict, other)
