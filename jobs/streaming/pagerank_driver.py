"""Runs PageRank's jobs until the error bound holds."""

from collections import Counter
from dataclasses import replace
from hashlib import sha256
from math import fsum
from typing import Any

import numpy as np

from termsift.errors import TermsiftError
from termsift.graphs.extrapolation import shares_to_take_back
from termsift.graphs.findings import Findings
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.ranking import GraphSummary, PageRankProblem
from termsift.graphs.ranks import Ranks, best_of
from termsift.jobs.pagerank import PageRankJob
from termsift.jobs.streaming.launcher import Launcher, inputs_of
from termsift.jobs.streaming.links import LinkJobSpec, LinksJob
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.jobs.streaming.ranks import RanksJob
from termsift.jobs.streaming.rounds import Rounds
from termsift.mapreduce.splits import SplitSources
from termsift.output.formats import format_of
from termsift.output.iterations import watching
from termsift.storage.workspace import Workspace

# The links pass through JSON as Python objects, so a reducer takes far less of them than of a corpus.
INPUT_PER_REDUCER, MOST_REDUCERS = 64 << 20, 8192
WINDOW = 8  # the iterations between two extrapolations


class PageRankDriver:
    def __init__(self, launcher: Launcher, workspace: Workspace, problem: PageRankProblem) -> None:
        self._launcher, self._workspace, self._problem = launcher, workspace, problem
        self._reducers, self._window = 1, WINDOW if problem.ranking.extrapolates else 0

    def rank(self, graph: GraphInput, folder: str | None) -> tuple[GraphSummary, list[Ranks] | None]:
        """Gives the best nodes, or writes all as parts in `folder`."""
        launcher, problem = self._launcher, self._problem
        rounds = first = Rounds(launcher, self._workspace, self._workspace.root)
        summary, checksum = self._link(graph, first)
        if checkpoint := launcher.execution.checkpoint:
            key = repr(
                (checksum, problem.ranking.damping, sorted((problem.teleport or {}).items()), self._window)
            )
            rounds = Rounds(
                launcher,
                self._workspace,
                f"{launcher.place_of(checkpoint)}/pagerank-{sha256(key.encode()).hexdigest()[:16]}",
            )
            summary.resumed = summary.iterations = rounds.resume(problem.ranking.iterations)
        ranks = self._ranks(self._iterate(summary, first, rounds), summary.nodes, folder)
        if checkpoint:
            rounds.discard()
        return summary, ranks

    def _link(self, graph: GraphInput, rounds: Rounds) -> tuple[GraphSummary, int]:
        """Makes round 0. Gives the graph's checksum too."""
        launcher, workspace, problem = self._launcher, self._workspace, self._problem
        work = launcher.divider(workspace).divide_graph(graph, problem)
        self._reducers = launcher.reducers or min(MOST_REDUCERS, max(1, round(work.size / INPUT_PER_REDUCER)))
        spec = LinkJobSpec(
            replace(graph, sources=(), records=None),
            SplitSources(work.splittable),
            teleport=problem.teleport,
            sought=frozenset(problem.sought),
        )
        inputs = inputs_of(work.tasks, work.splittable, workspace)
        launcher.run_job(LinksJob, spec, inputs, rounds.place(0), self._reducers, workspace, work)
        totals = rounds.totals(0)
        sizes: Counter[str] = sum((Counter(each["sizes"]) for each in totals), Counter())
        findings, found, linked = (
            [item for each in totals for item in each[name]] for name in ("findings", "teleport", "linked")
        )
        summary = GraphSummary(
            sizes["nodes"],
            sizes["links"],
            sizes["dead_ends"],
            sum((Findings(**each) for each in findings), Findings()),
            sizes["unlinked"],
        )
        summary.check(problem, set(found), linked)
        return summary, sizes["checksum"]

    def _iterate(self, summary: GraphSummary, first: Rounds, rounds: Rounds) -> str:
        """Gives the last records."""
        launcher, ranking = self._launcher, self._problem.ranking
        fixed = {
            "nodes": summary.nodes,
            "damping": ranking.damping,
            "teleport": self._problem.teleport,
            "window": self._window,
        }
        last, step = first, {"dead_mass": summary.dead_ends / summary.nodes, "take_back": None}
        if summary.iterations:
            last, step = rounds, self._look_at(rounds, summary)
        with watching(ranking, launcher.execution.quiet) as show:
            while not ranking.is_done(done := summary.iterations, summary.bound):
                inputs, output = [last.records(done)], rounds.place(done + 1)
                launcher.run_job(PageRankJob, fixed | step, inputs, output, self._reducers, self._workspace)
                last.remove(done)
                summary.iterations += 1
                last, step = rounds, self._look_at(rounds, summary)
                show(summary.iterations, summary.bound)
        return last.records(summary.iterations)

    def _look_at(self, rounds: Rounds, summary: GraphSummary) -> dict[str, Any]:
        """Notes the bound after the last iteration, and gives what the next must know."""
        reducers = rounds.totals(summary.iterations)

        def total(name: str) -> float:
            return fsum(each.get(name, 0) for each in reducers)

        if total("nodes") != summary.nodes:
            raise TermsiftError(
                f"{rounds.place(summary.iterations)} has lost some nodes; delete it and run again"
            )
        summary.bound = self._problem.ranking.bound(total("change"), 0)
        if not self._window or summary.iterations % self._window:
            return {"dead_mass": total("dead_mass"), "take_back": None}
        moves = range(self._window)
        shares = shares_to_take_back(
            np.array([[total(f"product {i} {k}") for k in moves] for i in moves])
        ).tolist()
        dead_mass = total("dead_mass") - fsum(shares[i] * total(f"dead_move {i}") for i in moves)
        return {"dead_mass": dead_mass, "take_back": shares}

    def _ranks(self, records: str, nodes: int, folder: str | None) -> list[Ranks] | None:
        launcher = self._launcher
        spec = {"nodes": nodes, "problem": self._problem, "format": folder and format_of(folder)}
        with self._workspace.job_output(folder, launcher.execution.overwrite) as (output, delivery):
            launcher.run_job(RanksJob, spec | {"delivery": delivery}, [records], output, 0, self._workspace)
            if folder:
                return None
            groups = [WireProtocol().read(line)[1:] for line in launcher.lines_of(f"{output}/part-*")]
        return best_of(groups, self._problem.ranking.top)
