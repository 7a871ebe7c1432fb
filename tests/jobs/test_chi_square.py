"""The textbook job, stage by stage, on four documents."""

import subprocess
import sys

import pytest

import termsift
from termsift.jobs import chi_square
from termsift.jobs.chi_square import ChiSquareJob
from termsift.jobs.streaming.launcher import Launcher
from tests.support import ROOT, output_of, random_corpus, write, write_jsonl


def job(*options):
    made = ChiSquareJob(list(options))
    made.corpus_size, made.class_sizes = 4, {"cats": 2, "dogs": 2}
    return made


def test_the_mapper_emits_each_term_once_for_each_class_and_for_the_corpus():
    assert list(job().mapper(["cats", "pets"], ["purr", "nap", "purr"])) == [
        ("purr", ("cats", 1, 2)),
        ("purr", ("pets", 1, 2)),
        ("purr", (None, 1, 2)),
        ("nap", ("cats", 1, 1)),
        ("nap", ("pets", 1, 1)),
        ("nap", (None, 1, 1)),
    ]


def test_the_combiner_adds_up_by_class_and_may_run_again():
    counts = [("cats", 1, 2), (None, 1, 2), ("cats", 1, 1), (None, 1, 1), ("dogs", 1, 5), (None, 1, 5)]
    once = list(job().combiner("nap", counts))
    assert once == [("nap", ("cats", 2, 3)), ("nap", (None, 3, 8)), ("nap", ("dogs", 1, 5))]
    assert list(job().combiner("nap", [count for _, count in once])) == once


@pytest.mark.parametrize(("measure", "score"), [("chi2", 4 / 3), ("mi", 0.311278124)])
def test_the_reducer_builds_the_contingency_table_and_scores_it(measure, score):
    counts = [("cats", 2, 3), (None, 2, 3), ("dogs", 1, 5), (None, 1, 5)]
    assert list(job("--measure", measure).reducer("nap", counts)) == [
        ("cats", ("nap", pytest.approx(score), 2, 1, 0, 1))
    ]


def test_the_figures_of_the_textbook():
    """`export` and `poultry`, in chapter 13 of Manning, Raghavan and Schütze."""
    assert chi_square.chi_square(49, 27652, 141, 774106) == pytest.approx(284.286, abs=1e-3)
    assert chi_square.mutual_information(49, 27652, 141, 774106) == pytest.approx(0.0001105, abs=1e-7)


@pytest.mark.parametrize(
    "options", [[], ["--measure", "mi", "--top", "3"], ["--measure", "bns", "--direction", "both"]]
)
def test_the_script_prints_what_score_prints(options):
    corpus = write_jsonl("corpus.jsonl", random_corpus(5))
    script = [sys.executable, ROOT / "jobs/chi_square.py", corpus, "-r", "local", "--no-conf", "-q"]
    assert subprocess.check_output([*script, *options]) == output_of("score", corpus, *options)


def test_the_scores_are_those_of_this_file(pets, monkeypatch):
    monkeypatch.setattr(chi_square, "chi_square", lambda *cells: 7.0)
    made = ChiSquareJob([str(pets), "-r", "inline", "--no-conf", "--top", "1"])
    with made.make_runner() as runner:
        runner.run()
        records = list(made.parse_output(runner.cat_output()))
    assert {value["score"] for key, value in records if key in ("cats", "dogs")} == {7.0}


@pytest.mark.parametrize(
    ("combine", "name"), [("none", "ChiSquareJob"), ("combiner", "ChiSquareJob"), ("mapper", "ScoreJob")]
)
def test_which_job_each_way_to_combine_runs(pets, monkeypatch, combine, name):
    launched, run_job = [], Launcher.run_job
    monkeypatch.setattr(
        Launcher,
        "run_job",
        lambda self, job, *rest: launched.append(job.__name__) or run_job(self, job, *rest),
    )
    assert termsift.score(pets, engine="sim", combine=combine) == termsift.score(pets)
    assert launched == [name]


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_the_script_takes_a_file_of_stop_words_and_names_bad_input(pets, runner):
    def script(*words):
        command = [sys.executable, ROOT / "jobs/chi_square.py", "-r", runner, "--no-conf", "-q", *words]
        return subprocess.run(command, capture_output=True, check=False)

    stop = ["--stop-words", write("stop.txt", "cat")]
    assert script(pets, *stop).stdout == output_of("score", pets, *stop)
    for path in (write("bad.jsonl", '{"label": "a", "text": "x"}\nbad\n'), "missing.jsonl"):
        [line] = script(path).stderr.decode().splitlines()
        assert line.startswith("termsift: ")
        assert str(path) in line
