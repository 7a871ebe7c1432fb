"""Labels from where they are, records that are left out, and options from a file."""

import pandas as pd
import pytest

import termsift
from termsift import TermsiftError
from tests.support import PETS, error_of, output_of, write, write_jsonl, write_records

RECORDS = [
    {
        "text": "a",
        "stars": 1.0,
        "date": "26-FEB-1987",
        "tags": "x|y",
        "url": "https://One.example/a",
        "lang": "en",
    },
    {"text": "b b", "stars": 3.0, "date": "1-JAN-1988", "tags": "y", "url": "two.example/b", "lang": "de"},
    {
        "text": "c c c",
        "stars": 5.0,
        "date": "unknown",
        "tags": "z| y",
        "url": "http://two.example:80",
        "lang": None,
    },
]


@pytest.fixture(params=["jsonl", "csv", "frame", "mappings"])
def records(request):
    frame = pd.DataFrame(RECORDS)
    frame.to_csv("a.csv", index=False)
    return {"jsonl": write_records("a.jsonl", RECORDS), "csv": "a.csv", "frame": frame, "mappings": RECORDS}[
        request.param
    ]


def terms_by_class(inputs, **options):
    termsift.count(inputs, "table", overwrite=True, **options)
    return pd.read_parquet("table").groupby("class")["term"].sum().to_dict()


@pytest.mark.parametrize(
    ("options", "classes"),
    [
        ({"label_field": "date", "label_pattern": r"-(\d{4})"}, {"1987": "a", "1988": "b"}),
        ({"label_field": "tags", "label_separator": "|"}, {"x": "a", "y": "abc", "z": "c"}),
        ({"label_from": "host"}, {"one.example": "a", "two.example": "bc"}),
        ({"label_field": "stars", "label_bins": "bad=..2,good=4..5"}, {"bad": "a", "good": "c"}),
        ({"label_field": "stars", "label_bins": [3, 5]}, {"below 3": "a", "3 to 5": "b", "5 and up": "c"}),
    ],
)
def test_labels(records, options, classes):
    assert terms_by_class(records, **options) == classes


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("lang=en", "a"),
        ("lang!=en", "bc"),
        ("stars=5", "c"),
        (["stars>=3", "stars<10", "date~19"], "b"),
        ("lang<e", "b"),
        ("text!~b", "ac"),
    ],
)
def test_where(records, where, kept):
    assert "".join(sorted("".join(terms_by_class(records, label_field="tags", where=where).values()))) == kept


def test_min_tokens_counts_words_and_the_summary_says_so(records, capsys):
    assert terms_by_class(records, label_field="tags", min_tokens=3, ngrams="2-2") == {"z| y": "c c"}
    assert "2 filtered out" in capsys.readouterr().err


def test_labels_from_files_and_folders():
    write_jsonl("data/2023/en/a.jsonl", [("ignored", "x")])
    write("data/2023/de/b.txt", "y")
    assert terms_by_class("data", label_from="folder") == {"en": "x", "de": "y"}
    assert terms_by_class("data", label_from="file") == {"a": "x", "b": "y"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"label_bins": "3,2"}, "`label_bins` takes"),
        ({"label_bins": "3"}, "needs a number, and the label is 'x|y'"),
        ({"label_pattern": "("}, "not a regular expression"),
        ({"where": "lang"}, "`where` takes"),
        ({"where": "language=en"}, "choose one with `where` from"),
        ({"where": "lang=fr"}, "3 records are filtered out"),
    ],
)
def test_mistakes(records, options, words):
    with pytest.raises(TermsiftError, match=words):
        termsift.score(records, label_field="tags", **options)


def test_labels_that_are_nearly_all_distinct_stop_the_run_early():
    def endless():
        yield from ((number, "x") for number in range(100_000))
        raise AssertionError("it read on")

    for inputs in (endless(), [(number, "x") for number in range(200)]):
        with pytest.raises(TermsiftError, match="wrong field"):
            termsift.score(inputs)


def test_a_config_file_holds_options_and_flags_win(pets):
    write(
        "a.toml",
        'stop-words = ["the"]\nmeasure = "df"\ndamping = 0.5\n[score]\ntop = 1\n[count]\noutput = "table"\n',
    )
    assert output_of("score", pets, "--config", "a.toml", "--measure", "mi") == output_of(
        "score", pets, "--stop-words", write("stop.txt", "The"), "--measure", "mi", "--top", 1
    )
    assert termsift.score(PETS, config="a.toml", measure="chi2") == termsift.score(
        PETS, stop_words=["the"], top=1
    )
    assert termsift.count(pets, "other", config="a.toml") == "other"
    output_of("count", pets, "--config", "a.toml")
    assert output_of("score", "table", "--config", "a.toml") == output_of("score", pets, "--config", "a.toml")
    assert "did you mean 'measure'" in error_of("score", pets, "--config", write("b.toml", "mesure = 1"))


def test_classes_that_look_alike_are_pointed_out(capsys):
    termsift.score([("spam", "x"), ("SPAM", "y")])
    assert "'SPAM' and 'spam' are counted apart" in capsys.readouterr().err


def test_a_switch_in_a_config_file_must_be_a_boolean(pets):
    assert "True or False" in error_of(
        "count", pets, "-o", "table", "--config", write("a.toml", 'overwrite = "false"')
    )


def test_pandas_periods_and_bins_are_labels():
    frame = pd.DataFrame({"text": ["x", "y"], "month": pd.period_range("2020-01", periods=2, freq="M")})
    frame.to_parquet("a.parquet")
    assert terms_by_class(frame, label_field="month") == {"2020-01": "x", "2020-02": "y"}
    assert b"2020-02" in output_of("score", "a.parquet", "--label-field", "month")
    assert terms_by_class(frame.assign(label=pd.cut([1, 5], [0, 3, 6]))) == {"(0, 3]": "x", "(3, 6]": "y"}
