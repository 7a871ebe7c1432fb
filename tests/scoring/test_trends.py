"""`trend`, against the reference and statsmodels, and with dates as users spell them."""

from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm

import termsift
from tests import reference
from tests.support import error_of, output_of, refusal, rows_of, summary_of, untidy_corpus, write_records

DATED = [(date.fromisoformat(each["date"]), each["text"]) for each in untidy_corpus(3)]
PLACES = {"year": lambda day: day.year, "month": lambda day: day.year * 12 + day.month, "day": date.toordinal}


def trend(inputs, **options):
    return termsift.trend(inputs, quiet=True, **options)


@pytest.mark.parametrize("per", [*PLACES, None])
def test_rows_are_the_references(per):
    expected = reference.trend([(PLACES[per or "day"](day), text) for day, text in DATED], 7)
    found = trend(DATED, per=per, top=7)
    assert [row[:4] for row in rows_of(found)] == expected
    assert termsift.count(DATED, many_classes=True, quiet=True).trend(per=per, top=7, quiet=True) == found


def test_numbers_are_in_their_own_order():
    documents = [
        (number, f"{text} late" if number > 9 else text)
        for number, (_, text) in zip([2, 9, 10, 100] * 30, DATED, strict=False)
    ]
    spelled = [
        (f"{number}.0" if place % 3 else number, text) for place, (number, text) in enumerate(documents)
    ]
    assert [row[:4] for row in rows_of(trend([*spelled, ("NA", "late")]))] == reference.trend(documents)


def test_the_score_is_cochran_and_armitages():
    for row in trend(DATED, per="year", top=3).to_pylist():
        years = [2019, 2020, 2023]
        has = [
            [row["term"] in reference.terms(text) for day, text in DATED if day.year == year]
            for year in years
        ]
        table = sm.stats.Table(
            [[each.count(side) for each in has] for side in (False, True)], shift_zeros=False
        )
        z = table.test_ordinal_association(np.array([0, 1]), np.array(years)).zscore
        assert row["score"] == pytest.approx(z**2 * len(DATED) / (len(DATED) - 1), 1e-7)  # theirs has N - 1
        assert row["direction"] == ("rising" if z > 0 else "falling")
        assert (row["documents"], row["rate_last"]) == (sum(map(sum, has)), pytest.approx(np.mean(has[-1])))


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%m/%Y",
        "%-m/%-d/%y",
        "%d.%m.%Y 10:30",
        "%d-%b-%Y",
        "%B %-d, %Y",
        "%Y%m%d",
        "%Y-%m-%dT23:59:59Z",
        "%Y/%m/%d",
        "%s",
    ],
)
def test_any_spelling_of_dates(spelling, monkeypatch):
    records = [
        {"label": datetime(*day.timetuple()[:3], 12).strftime(spelling), "text": text} for day, text in DATED
    ]
    lines = write_records("a.jsonl", records)
    assert trend(lines, per="month") == trend(DATED, per="month")
    assert trend(termsift.count(lines, many_classes=True, quiet=True), per="month") == trend(
        DATED, per="month"
    )


def test_dates_that_leave_doubt():
    early = [("01/02/2024", "x"), ("03/04/2025", "y")]
    assert "the day or the month may come first" in refusal(trend, early)
    assert len(trend(early, per="year")) == 2
    assert "the day comes first in '13/01/2024' and the month in '01/14/2024'" in refusal(
        trend, [("13/01/2024", "x"), ("01/14/2024", "y")]
    )
    assert "may come first" in refusal(trend, [*early, ("13/01/2024", "z")], dedupe="documents")


def test_labels_that_make_no_trend():
    assert "item 2: a trend needs dates or numbers, and a label is 'cats'" in refusal(
        trend, [(1, "x"), ("cats", "y")]
    )
    assert "mix dates and numbers" in refusal(trend, [(1, "x"), ("2024-01-02", "y")])
    assert "per='month' needs dates" in refusal(trend, [(2020, "x"), (2021, "y")], per="month")
    assert "needs whole dates" in refusal(trend, [("2020-01", "x"), ("2020-02", "y")], per="day")
    assert "one period" in refusal(trend, [("2020-01", "x"), ("2020-02", "y")], per="year")
    assert "several dates" in refusal(trend, [([1, 2], "x"), (2, "y")])


def test_months_are_found_without_per():
    write_records(
        "a.jsonl", [{"label": month, "text": month} for month in ("Dec 2023", "Jan 2024", "Apr 2024")]
    )
    assert summary_of("trend", "a.jsonl").endswith("3 months from 2023-12 to 2024-04\n")


SIZES = {2015: 400, 2016: 500, 2018: 450, 2019: 600, 2020: 500, 2021: 700}
HAVING = {
    "steady": [40, 50, 45, 60, 50, 70],
    "growing": [10, 19, 38, 76, 95, 199],
    "excess": [10, 14, 15, 22, 90, 140],
    "fading": [80, 95, 80, 100, 20, 0],
    "new": [0, 0, 0, 0, 30, 0],
    "early": [30, 0, 0, 0, 0, 0],
}
YEARS = [
    (f"{year}-06-30", " ".join(term for term, counts in HAVING.items() if number < counts[place]))
    for place, (year, size) in enumerate(SIZES.items())
    for number in range(size)
]


@pytest.mark.filterwarnings("ignore:Perfect separation")
def test_a_projection_is_poissons_regression():
    rows = trend(YEARS, per="year", baseline="2015..2019", terms=list(HAVING)).to_pylist()
    found = {(row["term"], int(row["period"])): row for row in rows}
    assert len(found) == 12
    places, sizes = sm.add_constant(np.array(list(SIZES)) - 2015), np.array(list(SIZES.values()))
    for term in ("steady", "growing", "excess", "fading"):
        fit = sm.GLM(HAVING[term][:4], places[:4], sm.families.Poisson(), exposure=sizes[:4]).fit(tol=1e-12)
        for year, expected, observed in zip(
            (2020, 2021), fit.predict(places[4:], exposure=sizes[4:]), HAVING[term][4:], strict=True
        ):
            figures = [found[term, year][name] for name in ("observed", "expected", "ratio")]
            assert figures == pytest.approx([observed, expected, observed / expected], 1e-7)
    assert found["new", 2020]["expected"] == pytest.approx(0.5 * 500 / 1950)
    assert found["early", 2020]["expected"] == pytest.approx(30 * 500 / 1950)


def test_only_a_break_with_the_trend_ranks_high():
    rows = trend(YEARS, per="year", baseline="2015..2019").to_pylist()
    strong = [(row["period"], row["direction"], row["term"]) for row in rows if row["score"] > 25]
    assert strong == [
        *[("2020", "rising", "excess"), ("2020", "rising", "new"), ("2020", "falling", "fading")],
        *[("2021", "rising", "excess"), ("2021", "falling", "fading")],
    ]


def test_baselines():
    assert trend(YEARS, per="month", baseline="2015..2019") == trend(
        YEARS, per="month", baseline="Jan 2015..2019-06"
    )
    assert "leaves no later period; they run from 2015 to 2021" in refusal(
        trend, YEARS, per="year", baseline="2015..2021"
    )
    assert "has no period" in refusal(trend, YEARS, per="year", baseline="2017..2017")
    assert "as in 2015..2019" in refusal(trend, YEARS, baseline="2015-2019")
    assert "'then' is no date" in refusal(trend, YEARS, baseline="2015..then")


def test_the_plot_and_the_output_replace_only_their_own():
    write_records("a.jsonl", [{"label": day, "text": f"{text} $x$ _y"} for day, text in YEARS])
    command = [
        "trend",
        "a.jsonl",
        "--per",
        "year",
        "--stem",
        "english",
        "--baseline",
        "2015..2019",
        "-o",
        "rows.csv",
    ]
    for _ in range(2):
        output_of(*command, "--plot", "plot.svg")
    assert all(
        f">{words}<" in Path("plot.svg").read_text() for words in ("fading", "excess", "2018", "(baseline)")
    )
    assert (
        Path("rows.csv")
        .read_text()
        .startswith("term,rank,score,direction,period,observed,expected,ratio,spelling")
    )
    assert "must be one of .png" in error_of(*command, "--plot", "plot.jpg")


def test_phrases_and_groups_over_time():
    records = [{"label": year, "by": 0, "text": "large language model"} for year in (2022, 2022, 2023)]
    records += [{"label": year, "by": by, "text": "fax"} for year in (2020, 2021) for by in range(2)]
    row = trend(records, phrases=True, group="by").to_pylist()[0]
    assert (row["term"], row["documents"], row["covers"].count(",")) == ("large language model", 2, 4)


@pytest.mark.parametrize("spelling", ["%Y%m", "%m/%Y", "%-m-%Y", "%-dth %B %Y"])
def test_any_spelling_of_months(spelling):
    assert trend([(day.strftime(spelling), text) for day, text in DATED], per="month") == trend(
        DATED, per="month"
    )


@pytest.mark.parametrize("spelling", ["{year}Q{quarter}", "Q{quarter} {year}"])
def test_quarters(spelling):
    quarters = [(day.year, (day.month + 2) // 3, text) for day, text in DATED]
    spelled = [(spelling.format(year=year, quarter=quarter), text) for year, quarter, text in quarters]
    assert trend(spelled) == trend(
        [(date(year, 3 * quarter - 2, 1), text) for year, quarter, text in quarters]
    )


@pytest.mark.parametrize("label", ["31/02/2024", "45/45/2024", "1e400"])
def test_an_impossible_period_is_a_bad_record(label):
    records = [("13/01/2024", "x"), (label, "z"), ("13/02/2024", "y")]
    assert "item 2" in refusal(trend, records)
    assert trend(records, skip_bad=1) == trend(records[::2])


@pytest.mark.parametrize("options", [{}, {"phrases": True}, {"baseline": "2019..2020"}])
def test_no_term_gives_no_row(options):
    assert len(trend(DATED, per="year", min_df=1000, **options)) == 0


def test_tiny_periods_are_named_and_not_drawn(capsys):
    years = [(2004, "tea")] + [
        (year, "new" if number < year - 2010 else "tea") for year in (2011, 2019) for number in range(30)
    ]
    termsift.trend(years, plot="trend.svg")
    assert "1 period, such as 2004 with 1," in capsys.readouterr().err
    assert ">2011<" in Path("trend.svg").read_text()
    assert ">2004<" not in Path("trend.svg").read_text()


def test_dates_as_amazon_spells_them():
    spelled = [("09 1, 2016", "fax"), ("10 13, 2016", "chat")]
    assert termsift.trend(spelled, per="month") == termsift.trend([("2016-09", "fax"), ("2016-10", "chat")])
