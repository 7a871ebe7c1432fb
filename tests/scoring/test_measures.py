import random

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from termsift.scoring.measures import MEASURES, Contingency, round_significant
from tests import reference


def value(name, n11, n10, n01, n00):
    table = Contingency(np.array([n11]), np.array([n11 + n10]), np.array([n11 + n01]), n11 + n10 + n01 + n00)
    return MEASURES[name].compute(table)[0]


@pytest.mark.parametrize("scale", [1, 10**7])
def test_export_and_poultry(scale):
    cells = [count * scale for count in (49, 27652, 141, 774106)]
    assert value("chi2", *cells) == pytest.approx(284.28632 * scale, rel=2e-8)
    assert value("mi", *cells) == pytest.approx(0.00011053559, rel=5e-8)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((10, 4, 0, 6), 60 / 7),
        ((4, 0, 6, 10), 5),
        ((90, 10, 10, 90), 128),
        ((100, 0, 0, 100), 200),
        ((5, 0, 5, 10), 20 / 3),
        ((0, 5, 10, 5), 20 / 3),
    ],
)
def test_chi2_counts_absence(cells, expected):
    square = np.reshape(cells, (2, 2))
    assert value("chi2", *cells) == pytest.approx(expected)
    assert value("chi2", *cells) == pytest.approx(chi2_contingency(square, correction=False).statistic)


def test_g2_equals_scipy():
    expected = chi2_contingency([[12, 5], [7, 30]], correction=False, lambda_="log-likelihood").statistic
    assert value("g2", 12, 5, 7, 30) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["chi2", "mi", "g2", "pmi", "bns"])
@pytest.mark.parametrize("cells", [(3, 4, 0, 0), (3, 0, 4, 0)])
def test_an_empty_margin_scores_zero(name, cells):
    assert value(name, *cells) == 0


@pytest.mark.parametrize("name", ["chi2", "mi", "g2", "pmi", "log-odds", "log-odds-z", "bns"])
def test_nine_digits_up_to_ten_trillion_documents(name):
    generator = random.Random(name)
    for _ in range(400):
        total = int(10 ** generator.uniform(1, 13))
        having, inside = (int(total ** generator.random() ** 0.3) for _ in range(2))
        nudge = generator.choice([-1, 1]) * int(total ** generator.random() ** 3 - 1)
        n11 = min(
            having, inside, max(having * inside // total + nudge, having + inside - total, name == "pmi")
        )
        cells = n11, having - n11, inside - n11, total - having - inside + n11
        expected = float(reference.measure(name, *cells))
        assert value(name, *cells) == pytest.approx(expected, rel=1e-10, abs=1e-15), cells


def test_rounding_gives_the_nearest_float_to_nine_digits():
    generator = np.random.default_rng(0)
    values = np.append(
        generator.normal(size=5000) * 10.0 ** generator.integers(-30, 15, 5000), [0, 1000, 1e-3]
    )
    assert round_significant(values).tolist() == [float(f"{number:.8e}") for number in values]
