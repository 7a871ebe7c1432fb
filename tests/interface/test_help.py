"""What a user of Python sees of the package: names, help, messages and results."""

import doctest
import inspect
import pydoc
from importlib.metadata import version
from typing import get_args

import numpy as np
import pytest

import termsift
from termsift.learning.evaluation.figures import Evaluation
from termsift.options import choices
from termsift.options.commands import COMMANDS
from termsift.options.spelling import as_keywords
from termsift.output.curves import METRICS
from termsift.scoring.measures import MEASURES
from tests.support import PETS, ROOT, error_of, output_of, random_corpus, refusal, write


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_every_option_and_an_example(name):
    function, flags = getattr(termsift, name), output_of(name, "--help").decode()
    shown = pydoc.plain(pydoc.render_doc(function))
    assert f"termsift.{name}(" in shown
    for option in COMMANDS[name].options.values():
        assert (f" {option.name}: " in shown) == (option.only_in != "shell")
        assert (option.name in inspect.signature(function).parameters) == (option.only_in != "shell")
        assert option.flag in flags or option.only_in == "python"


def test_the_examples_in_help_are_true():
    runner, names = doctest.DocTestRunner(), [*COMMANDS, "CountTable"]
    for name in names:
        runner.run(
            doctest.DocTestParser().get_doctest(
                getattr(termsift, name).__doc__, {"termsift": termsift}, name, None, 0
            )
        )
    assert (runner.failures, runner.tries > len(names)) == (0, True)


def test_each_choice_that_is_declared_exists():
    assert set(get_args(choices.MeasureName)) == set(MEASURES)
    assert set(get_args(choices.Metric)) == set(METRICS)
    assert {*get_args(choices.Format), "archive"} == {
        path.stem for path in ROOT.glob("src/termsift/reading/formats/[!_]*.py")
    }


def test_an_evaluation_has_the_keys_of_its_type():
    figures = termsift.evaluate(
        termsift.train(PETS), [{"label": labels, "text": text} for labels, text in PETS], by="label"
    )
    assert figures.keys() == Evaluation.__annotations__.keys()


def test_each_interface_names_options_its_own_way(pets):
    assert refusal(termsift.score, pets, min_df=-1).startswith("`min_df` takes")
    assert error_of("score", pets, "--min-df=-1").startswith("termsift: --min-df takes")
    with pytest.raises(TypeError, match="did you mean 'min_df'"):
        termsift.score(pets, mindf=2)


@pytest.mark.parametrize(
    ("message", "in_python"),
    [
        ("give --overwrite to replace it", "give overwrite=True to replace it"),
        ("--skip-bad N skips", "skip_bad=N skips"),
        ("try --direction both", "try direction='both'"),
        ("name it with -o", "name it with `output`"),
        ("there is no class '--top'; see a/--top.txt", "there is no class '--top'; see a/--top.txt"),
    ],
)
def test_flags_become_keywords_and_the_users_text_stays(message, in_python):
    assert as_keywords(message) == in_python


def test_a_repr_is_short():
    documents = [(f"class {number % 40}", text) for number, (_, text) in enumerate(random_corpus(1, 400))]
    results = [termsift.count(documents), termsift.count(documents, "table"), termsift.train(documents)]
    results.append(termsift.matrix(documents, vocabulary=["the"]))
    results.append(termsift.simulate(ROOT / "examples/jobs/word_count.py", ROOT / "examples/hobbies.jsonl"))
    assert max(len(repr(result)) for result in results) < 200


def test_a_model_is_saved_and_loaded():
    model = termsift.train(PETS)
    model.save("model")
    assert termsift.predict(termsift.Model.load("model"), PETS) == termsift.predict(model, PETS)
    assert "overwrite=True" in refusal(model.save, "model")


def test_public_names():
    assert termsift.__version__ == version("termsift")
    names = {}
    exec("from termsift import *", names)
    assert {"CountTable", *COMMANDS} <= names.keys()
    assert "open" not in names


def test_advice_names_a_keyword_of_the_function_that_was_called():
    assert "no_header=True" in refusal(termsift.score, write("my links.csv", "x,y\n1,2\n"))
    assert "header=False" in refusal(termsift.pagerank, write("a.txt", "My graph\nsource target\n1 2\n2 3\n"))
    assert "engine='sim' or engine='hadoop'" in refusal(termsift.score, PETS, combine="none")
    assert "`termsift.count`" in refusal(termsift.open, "nowhere")


def test_a_path_that_looks_like_flags_stays_as_it_is():
    assert refusal(termsift.score, ["notes -o old.jsonl"]).startswith("notes -o old.jsonl: no such")
    termsift.count(PETS, "out --overwrite")
    message = refusal(termsift.count, PETS, output="out --overwrite")
    assert "out --overwrite exists" in message
    assert "overwrite=True" in message


def test_numbers_of_numpy_and_shares_in_percent(pets):
    assert termsift.count(pets, "table", limit=np.int64(3), min_length=np.int8(2)).documents == 3
    assert (
        termsift.score(pets, min_df="50%")
        == termsift.score(pets, min_df=np.float32(0.5))
        == termsift.score(pets, min_df=2)
    )
    assert len(termsift.pagerank(write("a.txt", "1 2\n"), header=np.False_, damping=np.float32(0.5))) == 2


def test_a_file_of_options_cannot_hide_the_results(pets):
    assert "unknown option 'stream'" in error_of("score", pets, "--config", write("a.toml", "stream = false"))
    assert "or 'all'" in error_of("score", pets, "--top", "x")
