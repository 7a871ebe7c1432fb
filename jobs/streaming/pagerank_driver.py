"""Runs PageRank's jobs until the error bound holds."""

import json
from collections import Counter
from dataclasses import replace
from math import fsum
from typing import Any

from termsift.graphs.findings import Findings
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.ranking import GraphSummary, PageRankProblem
from termsift.graphs.ranks import Ranks
from termsift.jobs.pagerank import PageRankJob
from termsift.jobs.streaming.job import Job
from termsift.jobs.streaming.launcher import Launcher, inputs_of
from termsift.jobs.streaming.links import LinkJobSpec, LinksJob
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.jobs.streaming.ranks import RanksJob
from termsift.mapreduce.dividing import Work
from termsift.mapreduce.splits import SplitSources
from termsift.output.formats import format_of
from termsift.storage.names import PARTS
from termsift.storage.workspace import Workspace

# The links pass through JSON as Python objects, so a reducer takes far less of them than of a corpus.
INPUT_PER_REDUCER, MOST_REDUCERS = 64 << 20, 8192


class PageRankDriver:
    def __init__(self, launcher: Launcher, workspace: Workspace, problem: PageRankProblem) -> None:
        self._launcher, self._workspace, self._problem = launcher, workspace, problem
        self._reducers, self._round = 1, 0

    def iterate(self, graph: GraphInput) -> GraphSummary:
        problem, ranking = self._problem, self._problem.ranking
        work = self._launcher.divider(self._workspace).divide_graph(graph, problem)
        self._reducers = self._launcher.reducers or min(
            MOST_REDUCERS, max(1, round(work.size / INPUT_PER_REDUCER))
        )
        spec = LinkJobSpec(
            replace(graph, sources=(), records=None),
            SplitSources(work.splittable),
            teleport=problem.teleport,
            sought=frozenset(problem.sought),
        )
        totals = self._run(LinksJob, spec, inputs_of(work.tasks, work.splittable, self._workspace), work)
        sizes: Counter[str] = sum((Counter(each["sizes"]) for each in totals), Counter())
        findings, found, linked = (
            [item for each in totals for item in each[name]] for name in ("findings", "teleport", "linked")
        )
        summary = GraphSummary(
            sizes["nodes"],
            sizes["links"],
            sizes["dead_ends"],
            sum((Findings(**each) for each in findings), Findings()),
        )
        summary.check(problem, found, linked)

        fixed = {"nodes": summary.nodes, "damping": ranking.damping, "teleport": problem.teleport}
        dead_mass = summary.dead_ends / summary.nodes
        while not ranking.is_done(summary.iterations, summary.bound):
            totals = self._run(PageRankJob, fixed | {"dead_mass": dead_mass}, [self._records])
            change, dead_mass = (fsum(each[name] for each in totals) for name in ("change", "dead_mass"))
            summary.iterations += 1
            summary.bound = ranking.bound(change, 0)
        return summary

    def ranks(self, nodes: int, folder: str | None) -> Ranks | None:
        """Gives the best nodes, or writes all as parts in `folder`."""
        problem, launcher = self._problem, self._launcher
        spec = {
            "nodes": nodes,
            "top": problem.ranking.top,
            "names": problem.names,
            "format": folder and format_of(folder),
        }
        with self._workspace.job_output(folder, launcher.execution.overwrite) as (output, delivery):
            launcher.run_job(
                RanksJob, spec | {"delivery": delivery}, [self._records], output, 0, self._workspace
            )
            if folder:
                return None
            groups = [WireProtocol().read(line)[1] for line in launcher.lines_of(f"{output}/part-*")]
        return Ranks.join(groups).best(problem.ranking.top)

    @property
    def _records(self) -> str:
        return f"{self._workspace.root}/round-{self._round}/part-*"

    def _run(self, job: type[Job], spec: Any, inputs: list[str], work: Work | None = None) -> list[Any]:
        """Gives the totals that the reducers left."""
        self._round += 1
        output = f"{self._workspace.root}/round-{self._round}"
        self._launcher.run_job(job, spec, inputs, output, self._reducers, self._workspace, work)
        if self._round > 1:
            self._workspace.remove(f"{self._workspace.root}/round-{self._round - 1}")
        return list(map(json.loads, self._launcher.lines_of(f"{output}/{PARTS}/totals-*")))
