"""A message that proposes a command, or an option, proposes one that works."""

import shlex

import pandas as pd
import pytest

import termsift
from tests.support import error_of, output_of, refusal, run, write, write_records

REVIEWS = [
    {"id": f"r{number}", "when": f"202{number % 3}-01-0{number % 9 + 1}", "title": f"Title {number}"}
    | {"review": {"body": f"It was {'good bad'.split()[number % 2]}, as I said on day {number}."}}
    | {"verified": number % 5 > 0, "Star Rating": 1 + 4 * (number % 2)}
    for number in range(40)
]


def proposed(*arguments):
    """The options that the proposal adds, once it has been seen to work."""
    program, *words = shlex.split(error_of(*arguments).partition("This will probably work: ")[2])
    assert program == "termsift"
    assert len(output_of(*words).splitlines()) > 1
    return shlex.join(words[2:])


def test_from_the_look_of_the_fields():
    path = write_records("my reviews.jsonl", REVIEWS)
    assert (
        proposed("score", path, "--top", 1) == "--top 1 --text-field review.body --label-field 'Star Rating'"
    )
    assert (
        proposed("score", path, "--label-field=stars", "--text-field", "title")
        == "--text-field title --label-field 'Star Rating'"
    )
    assert error_of("report", path, "--per", "year", "-o", "a.html").endswith("--label-field when")
    assert proposed("trend", path) == "--text-field review.body --label-field when"
    assert (
        proposed(
            "score", write("a.csv", "a,b,c\n" + "".join(f"{n},k{n % 2},some words {n}\n" for n in range(9)))
        )
        == "--text-field c --label-field b"
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ag_news/test.csv", "--no-header --text-field 3 --label-field 1"),
        ("sms-spam/spam.csv", "--encoding cp1252 --text-field v2 --label-field v1"),
        ("amazon-reviews/All_Beauty_5.json", "--text-field reviewText --label-field overall"),
        ("thucnews/dev.txt --format tsv", "--format tsv --no-header --text-field 1 --label-field 2"),
        (
            "shakespeare/hamlet_moby.xml --record SPEECH",
            "--record SPEECH --text-field LINE --label-field SPEAKER",
        ),
    ],
)
def test_for_public_corpora(shared, name, options):
    path, *given = name.split()
    assert proposed("score", shared / "data/formats" / path, *given) == options


def test_in_python():
    frame = pd.json_normalize(REVIEWS)
    assert refusal(termsift.score, frame).endswith(
        "work: text_field='review.body', label_field='Star Rating'"
    )


def test_nothing_is_proposed_that_cannot_work_and_no_secret_is_repeated():
    assert "probably" not in error_of("score", write("a.csv", "x,y\n1,2\n3,4\n"))
    assert "probably" not in error_of("score", write("b.csv", "id,text\n1,one\n2,two\n3,six\n"))
    path = write_records("a.jsonl", REVIEWS)
    assert "probably" not in error_of("score", "-", input=path.read_bytes())
    message = error_of("score", path, "--where", "id!=x", "--strip", "https://a.example/b?signature=secret")
    assert "probably" in message
    assert "secret" not in message


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("--stopwords", "; did you mean --stop-words?"),
        ("--tpo", "; did you mean --top?"),
        ("--text=body", "; did you mean --text-field?"),
        ("--folds", "; it is for sweep"),
        ("--colour", ""),
        ("--verbose", ""),
        ("--sort", ""),
    ],
)
def test_an_option_is_suggested_only_if_it_is_close(typed, advice):
    assert (
        run("score", "a.jsonl", typed).stderr.decode().endswith(f"option {typed.partition('=')[0]}{advice}\n")
    )
