"""How many iterations the cluster engines take, how they resume, and what is said meanwhile."""

import os
import re

import pytest

import termsift
from termsift.graphs.ranking import Ranking
from termsift.jobs.streaming.pagerank_driver import PageRankDriver
from termsift.output.iterations import Convergence
from tests.graphs import distance, engine_options, parse_ranks, random_graph, ranks_of, true_ranks
from tests.support import run

LINKS, _ = random_graph(9)


def interrupted(monkeypatch, after, **options):
    look_at = PageRankDriver._look_at

    def look_or_stop(driver, rounds, summary):
        if summary.iterations == after:
            raise KeyboardInterrupt
        return look_at(driver, rounds, summary)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PageRankDriver, "_look_at", look_or_stop)
        termsift.pagerank(LINKS, checkpoint="saved", **options)


@pytest.mark.slow
def test_the_simulator_resumes_between_extrapolations(monkeypatch, capsys):
    options = {"engine": "sim", "tolerance": 1e-5}
    interrupted(monkeypatch, 8, **options)
    found = termsift.pagerank(LINKS, checkpoint="saved", **options)
    assert "(resumed after 8)" in capsys.readouterr().err
    assert found == termsift.pagerank(LINKS, **options)
    assert distance(ranks_of(found), true_ranks(LINKS)) <= 1e-5
    assert os.listdir("saved") == []


def test_a_checkpoint_serves_only_its_own_graph(monkeypatch, capsys):
    options = {"engine": "sim", "iterations": 1}
    interrupted(monkeypatch, 1, **options)
    termsift.pagerank(LINKS[1:], checkpoint="saved", **options)
    assert "resumed" not in capsys.readouterr().err
    termsift.pagerank(LINKS, checkpoint="saved", **options)
    assert "resumed after 1" in capsys.readouterr().err


@pytest.mark.slow
def test_hadoop_resumes(hadoop, monkeypatch, capsys):
    options = {"engine": "hadoop", "iterations": 2}
    interrupted(monkeypatch, 1, **options)
    found = termsift.pagerank(LINKS, checkpoint="saved", **options)
    assert "(resumed after 1)" in capsys.readouterr().err
    assert distance(ranks_of(found), ranks_of(termsift.pagerank(LINKS, iterations=2))) < 1e-11
    assert os.listdir("saved") == []


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["sim", "spark"])
def test_half_the_power_methods_iterations_are_enough(shared, engine, request):
    """That takes 97."""
    path = shared / "data/graphs/web-Google_10k.txt"
    finished = run("pagerank", path, *engine_options(engine, request, split=False), timeout=900)
    assert int(re.search(rb"(\d+) iterations", finished.stderr)[1]) <= 48
    links = [tuple(line.split()) for line in path.read_text().splitlines() if not line.startswith("#")]
    assert distance(parse_ranks(finished.stdout), true_ranks(links)) <= 1e-8


def test_the_time_left_follows_the_pace():
    watch = Convergence(Ranking(tolerance=1e-8), iter([0, 60, 120]).__next__)
    assert watch.describe(1, 1) == "iteration 1, L1 error at most 1"
    assert watch.describe(5, 1e-2) == "iteration 5, L1 error at most 0.01, about 0:03:00 left"
    assert watch.describe(9, 1e-9).endswith("about 0:00:00 left")
    watch = Convergence(Ranking(iterations=10), iter([0, 20]).__next__)
    assert [watch.describe(number, 1) for number in (1, 2)][1].endswith("about 0:02:40 left")
