"""PageRank on Spark.

    spark-submit spark_jobs/pagerank.py links.csv --top 10

Each partition holds one block of the graph. An iteration is one stage: a block meets its messages, which are
partitioned alike, takes a few steps by itself and sends new ones. The totals travel in those messages, so the driver
looks in only after each round of a few iterations. It then sees a few numbers per block, and tells the next
round how to extrapolate.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from pyspark import RDD

from termsift.graphs.block_steps import Block, Progress, Step
from termsift.graphs.extrapolation import shares_to_take_back
from termsift.mapreduce.stages import Keyed
from termsift.output.iterations import watching
from termsift.settings import Execution
from termsift.spark_jobs.runtime.block_graph import BlockGraph
from termsift.spark_jobs.runtime.checkpoints import Checkpoints, is_lost
from termsift.spark_jobs.runtime.submitting import run_command

PLAIN_ROUND = 10
MOVES = 5  # a round that extrapolates has one more step
OWN_STEPS = 3
MOST_STARTS = 3


@contextmanager
def iterated(graph: BlockGraph, execution: Execution) -> Iterator[RDD]:
    """Gives the messages that hold the final ranks. A checkpoint is deleted once the caller has used them."""
    ranking = graph.problem.ranking
    key = hashlib.sha256(repr((graph.checksums, ranking.damping, ranking.extrapolates)).encode())
    checkpoints = Checkpoints(graph.context, execution.checkpoint, key.hexdigest()[:16], graph.deliver)
    try:
        with watching(ranking, execution.quiet) as show:
            for starts in range(1, MOST_STARTS + 1):
                try:
                    inbox = converged(graph, checkpoints, show)
                    break
                except Exception as error:
                    if starts == MOST_STARTS or not is_lost(error):
                        raise
        yield inbox
        checkpoints.discard()
    finally:
        checkpoints.release()


def converged(graph: BlockGraph, checkpoints: Checkpoints, show: Callable[[int, float], None]) -> RDD:
    ranking, summary = graph.problem.ranking, graph.summary
    summary.iterations, inbox = checkpoints.latest(ranking.iterations)
    summary.resumed, progress = summary.iterations, None
    if inbox is None:
        summary.bound, start = 2.0, (summary.nodes, ranking.extrapolates)
        inbox = graph.deliver(graph.each(graph.blocks, lambda _, found: found[0].start(*start)))
    else:
        summary.bound, progress = look_at(graph, inbox)
    while not ranking.is_done(summary.iterations, summary.bound) or (progress and progress.moves):
        for each in next_round(graph, progress):
            inbox = graph.deliver(graph.each(graph.blocks.union(inbox), partial(take_step, each)))
            summary.iterations += 1
        with checkpoints.cutting(inbox, summary.iterations) as inbox:
            summary.bound, progress = look_at(graph, inbox)
        show(summary.iterations, summary.bound)
    return inbox


def next_round(graph: BlockGraph, progress: Progress | None) -> list[Step]:
    """The bound holds only after a plain step, which leaves no moves. Until then it is an estimate."""
    ranking, summary = graph.problem.ranking, graph.summary
    plain = Step(ranking.damping, summary.nodes)
    if ranking.iterations is not None:
        return [plain] * min(PLAIN_ROUND, ranking.iterations - summary.iterations)
    steps = [plain._replace(own_steps=OWN_STEPS, moves_kept=MOVES)] * (MOVES + 1)
    if progress and progress.moves == MOVES:
        take_back = np.array([shares_to_take_back(each) for each in progress.products])
        steps[0] = steps[0]._replace(moves_kept=0, take_back=take_back)
    left = ranking.steps_at_pace(summary.iterations, summary.bound)
    return steps if left > len(steps) else [*steps[: max(0, left - 1)], plain]


def take_step(step: Step, index: int, found: list[Any]) -> Keyed:
    block: Block = found[0]
    return block.step(found[1:], step)


def look_at(graph: BlockGraph, inbox: RDD) -> tuple[float, Progress]:
    """The error bound of the worst vector, and the sums behind it."""
    blocks = graph.each(
        inbox, lambda _, found: [each.state.progress for each in found if each.state]
    ).collect()
    progress = Progress(*(np.sum(each, axis=0) for each in zip(*blocks, strict=True)))
    ranking = graph.problem.ranking
    # Rank swings to and from a hub, so the mean of two steps tells best where it will settle.
    ranking.require_within_reach(float((progress.roundings + progress.next_roundings).max()) / 2)
    return ranking.bound(float(progress.change.max()), float(progress.roundings.max())), progress


if __name__ == "__main__":
    run_command("pagerank")
