import random

import numpy as np
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import termsift
from termsift.learning.evaluation.scorecard import Scorecard
from tests.support import write


def judged(pairs, **options):
    return termsift.evaluate(
        None, [{"label": truth, "guess": guess} for truth, guess in pairs], predicted_field="guess", **options
    )


def test_micro_and_macro():
    figures = judged([("a", "a")] * 10 + [([], "a")] * 10 + [("b", "b")] * 90 + [([], "b")] * 10)
    assert (figures["macro_precision"], figures["micro_precision"]) == pytest.approx((0.7, 100 / 120))
    assert judged(zip([0, 0, 0, 1], [0, 1, 1.0, 1], strict=True))["macro_f1"] == 0.5


def test_ranked_classes():
    figures = judged([(["b", "z"], list("abcde"))])
    assert (figures["precision_at_5"], figures["recall_at_5"]) == (0.2, 0.5)
    assert figures["precision_11pt"] == pytest.approx(6 * 0.5 / 11)


def test_shards_add_their_counts_and_not_their_figures():
    card = Scorecard()
    card.add([("a",)], [("a",)])
    card.add([("a",)] * 3, [()] * 3)
    assert card.figures()["micro_f1"] == 0.4


def test_break_even_class_sizes_and_cost():
    card = Scorecard(cost=(1, 5))
    card.add([("a",), ("a",), ("b",)], [("a",), ("b",), ("b",)])
    card.add_scores(np.array([[9, 1], [3, 5], [4, 8]]), np.array([[1, 0], [1, 0], [0, 1]], bool))
    figures = card.figures()
    assert (figures["break_even"], figures["class_size_error"], figures["cost"]) == pytest.approx(
        (2 / 3, 2 / 3, 2)
    )


@pytest.mark.parametrize("several", [False, True])
def test_figures_equal_scikit_learn(several):
    generator = random.Random(1)
    truth, guesses = (
        [generator.sample(classes, generator.randrange(3) if several else 1) for _ in range(200)]
        for classes in ("abcd", "bcde")
    )
    figures, binariser = judged(zip(truth, guesses, strict=True)), MultiLabelBinarizer(classes=list("abcde"))
    true, given = binariser.fit_transform(truth), binariser.transform(guesses)
    assert figures["accuracy"] == metrics.accuracy_score(true, given)
    for average in ("micro", "macro"):
        expected = metrics.precision_recall_fscore_support(true, given, average=average, zero_division=0)[:3]
        assert [figures[f"{average}_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(
            expected
        )
    assert [own["f1"] for own in figures["classes"].values()] == pytest.approx(
        metrics.f1_score(true, given, average=None)
    )
    names = [["".join(sorted(labels)) for labels in column] for column in (truth, guesses)]
    assert figures["majority_accuracy"] == max(map(names[0].count, names[0])) / len(truth)
    assert figures["kappa"] == pytest.approx(metrics.cohen_kappa_score(*names))
    if not several:
        cells = [[figures["confusion"].get(one, {}).get(other, 0) for other in "abcde"] for one in "abcde"]
        assert cells == metrics.confusion_matrix(*names).tolist()


def test_figures_by_period():
    path = write("a.csv", "date,first,second\n1987-01-05,a|b,b|a\n1987-01-09,a,a\n1987-02-01,a,b\n")
    options = {"label_field": "first", "predicted_field": "second", "label_separator": "|"}
    figures = termsift.evaluate(None, path, by="date", by_pattern=r"\d+-\d+", **options)
    assert {period: own["accuracy"] for period, own in figures["by"].items()} == {"1987-01": 1, "1987-02": 0}
