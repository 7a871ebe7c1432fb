"""--where and --label-bins compare by value."""

import signal
import subprocess
import time
from datetime import datetime

import pandas as pd
import pytest

from tests.support import CASES, TERMSIFT, class_sizes, error_of, refusal, summary_of, write_records

FRAME = pd.DataFrame(
    {
        "label": list("abcd"),
        "text": "word",
        "d": [datetime(2024, 3, 30), datetime(2024, 3, 31), datetime(2024, 3, 31, 15), datetime(2024, 4, 1)],
        "spam": [True, False, False, True],
        "stars": [4.5, 5, 10, None],
    }
)
FRAME["zoned"] = FRAME["d"].dt.tz_localize("UTC").dt.tz_convert("America/New_York")


def kept(values, condition):
    records = [{"label": place, "text": "x", "v": value} for place, value in enumerate(values)]
    return [values[int(place)] for place in class_sizes(records, where=condition)]


def test_long_ids():
    assert list(class_sizes(CASES / "records/since.jsonl", where="id>1234567890123456789")) == ["b", "c"]


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize(
    ("condition", "classes"),
    [
        ("d<=2024-03-31", "abc"),
        ("zoned<=2024-03-31", "abc"),
        ("d=2024-03-31", "bc"),
        ("d>2024-03-31", "d"),
        ("d!=2024-03", "d"),
        ("d>=2024-03-31 15:00", "cd"),
        ("d<31/03/2024", "a"),
        ("spam!=true", "bc"),
        ("spam=False", "bc"),
        ("spam=1", "ad"),
        ("stars=4.50", "a"),
        ("stars>=5", "bc"),
        ("label!='a'", "bcd"),
        ('label="a"', "a"),
    ],
)
def test_one_frame_gives_one_answer_however_it_is_saved(condition, classes):
    FRAME.to_csv("a.csv")
    FRAME.to_parquet("a.parquet")
    for dates in ("epoch", "iso"):
        FRAME.to_json(f"{dates}.jsonl", orient="records", lines=True, date_format=dates)
    for inputs in (FRAME, "a.csv", "a.parquet", "epoch.jsonl", "iso.jsonl"):
        assert "".join(class_sizes(inputs, where=condition)) == classes


def test_dates_in_any_spelling():
    late = [
        "2-JUN-1987 10:00:01.5",
        "June 9, 1987",
        "Mon, 1 Jun 1987 22:00:00 PST",
        "1987/10/01",
        "25.12.1987",
        19880101,
    ]
    assert kept([*late, "26-FEB-1987", "9-APR-1987", "3/31/87", ""], "v>1-JUN-1987") == late


def test_what_cannot_be_compared_is_refused():
    assert kept(["01/02/2024", "01/02/2020"], "v>2023-01-01") == ["01/02/2024"]
    for values, condition, cause in [
        (["01/02/2024"], "v>2024-01-15", "the day or the month may come first"),
        (["2024-01-15"], "v>01/02/2024", "the day or the month may come first"),
        (["soon"], "v>2024-01-15", "'soon' is none"),
        ([5], "v>4,5", "no number and no date"),
        ([5], "v=>4", "write >="),
    ]:
        assert cause in refusal(kept, values, condition)


def test_a_missing_number_as_csv_spells_it():
    assert kept(["NaN", "NA", "", "4"], "v<5") == ["4"]


def test_codes_stay_text():
    assert kept(["007", "7", "7.0"], "v=7") == ["7", "7.0"]


def test_a_condition_that_keeps_all_or_nothing_is_named(pets):
    assert "--where 'label!=cat' keeps every record" in summary_of("score", pets, "--where", "label!=cat")
    assert "--where 'label=cat' keeps no record" in error_of("score", pets, "--where", "label=cat")
    assert "--where" not in summary_of("score", pets, "--where", "text!~mouse")


def test_bins_of_dates():
    assert class_sizes(FRAME, label_field="d", label_bins="2024-03-31") == {
        "below 2024-03-31": 1,
        "2024-03-31 and up": 3,
    }
    assert class_sizes(FRAME, label_field="d", label_bins="march=2024-03-31,later=2024-04..") == {
        "march": 2,
        "later": 1,
    }


def test_the_summary_names_what_it_counts():
    path = write_records("a.jsonl", [{"label": stars, "text": f"one w{stars}"} for stars in (1, 3, 5)])
    summary = summary_of("score", path, "--label-bins", "bad=1..2,good=4..5", "--ngrams", 2)
    assert summary == "2 documents, 2 classes, 6 n-grams; 1 left out as in no bin\n"


ENDLESS = r"^(a|aa)+\1$"


@pytest.mark.parametrize(
    "option", [("--where", f"label~{ENDLESS}"), ("--label-pattern", ENDLESS), ("--token-pattern", ENDLESS)]
)
def test_a_pattern_that_would_hang_is_refused(option):
    path = write_records("a.jsonl", [{"label": "a" * 99 + "!", "text": "a" * 99 + "!"}])
    assert "takes too long" in error_of("score", path, *option, timeout=60)


def test_nested_repeats_that_hang_the_re_module():
    assert kept(
        ["some plain words", "a title of many words that ends in another sign!"], r"v~^(\w+\s?)*$"
    ) == ["some plain words"]


def test_ctrl_c_is_heard_during_a_slow_pattern():
    path = write_records("a.jsonl", [{"label": "a", "text": "a" * 99 + "!" * 9_000_000}])
    with subprocess.Popen([*TERMSIFT, "score", path, "--where", f"text~{ENDLESS}"]) as process:
        time.sleep(3)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


@pytest.mark.parametrize(
    ("values", "condition", "passing"),
    [
        (["$500", "$1,000", "$1,000.50", "2000"], "v>$1000", ["$1,000.50", "2000"]),
        (["5%", "10%", "12.5%"], "v>10%", ["12.5%"]),
        (["2010-11", "2012-13", "2019-20"], "v>=2012-13", ["2012-13", "2019-20"]),
        (["9999-12-31", "2020-01-01"], "v=9999-12-31", ["9999-12-31"]),
        (["9999-12-31", "2020-01-01"], "v<9999-12", ["2020-01-01"]),
        (
            ["Tue Jan 01 2019 01:00:00 GMT+0200", "Tue Jan 01 2019 01:00:00 GMT-0200"],
            "v<2019-01-01",
            ["Tue Jan 01 2019 01:00:00 GMT+0200"],
        ),
        (["1 Jul 2019 01:00 CEST", "1 Jul 2019 03:00 CEST"], "v<2019-07-01", ["1 Jul 2019 01:00 CEST"]),
        (
            ["1 Jul 2019 01:00 XYZ", "15-JUN-68", "15-JUN-99"],
            "v>1960-01-01",
            ["1 Jul 2019 01:00 XYZ", "15-JUN-68", "15-JUN-99"],
        ),
    ],
)
def test_amounts_seasons_zones_and_the_last_day(values, condition, passing):
    assert kept(values, condition) == passing


@pytest.mark.parametrize(
    ("value", "condition"), [("15-JUN-68", "v>1980-01-01"), ("1 Jul 2019 01:00 XYZ", "v<2019-07-01")]
)
def test_a_century_or_zone_that_decides_must_be_clear(value, condition):
    assert "century or zone is unclear" in refusal(kept, [value], condition)
