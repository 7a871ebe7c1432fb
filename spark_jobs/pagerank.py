"""PageRank on Spark.

    spark-submit spark_jobs/pagerank.py links.csv --top 10

Each partition holds one block of the graph. An iteration is one stage: a block meets its messages, which are
partitioned alike, takes a power step and sends new ones. The totals travel in those messages, so the driver
looks in only every few iterations, and then sees three numbers per block.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pyspark import RDD

from termsift.graphs.blocks import Block
from termsift.mapreduce.stages import Keyed
from termsift.spark_jobs.runtime.block_graph import BlockGraph
from termsift.spark_jobs.runtime.checkpoints import Checkpoints
from termsift.spark_jobs.runtime.submitting import run_command

STEPS_PER_ROUND = 10


@contextmanager
def iterated(graph: BlockGraph, checkpoint: str | None) -> Iterator[RDD]:
    """Gives the messages that hold the final ranks. A checkpoint is deleted once the caller has used them."""
    ranking, summary, nodes = graph.problem.ranking, graph.summary, graph.summary.nodes
    key = hashlib.sha256(repr((graph.checksums, ranking.damping)).encode()).hexdigest()[:16]
    checkpoints = Checkpoints(graph.context, checkpoint, key, graph.deliver)
    summary.iterations, inbox = checkpoints.latest(ranking.iterations)
    summary.resumed = summary.iterations
    if inbox is None:
        inbox = graph.deliver(graph.each(graph.blocks, lambda _, found: found[0].start(nodes)))
    else:
        summary.bound = error_bound(graph, inbox)
    try:
        while not ranking.is_done(summary.iterations, summary.bound):
            left = (
                ranking.steps_from(summary.bound)
                if ranking.iterations is None
                else ranking.iterations - summary.iterations
            )
            for _ in range(max(1, min(STEPS_PER_ROUND, left))):
                inbox = graph.deliver(
                    graph.each(graph.blocks.union(inbox), partial(step, ranking.damping, nodes))
                )
                summary.iterations += 1
            with checkpoints.cutting(inbox, summary.iterations) as inbox:
                summary.bound = error_bound(graph, inbox)
        yield inbox
        checkpoints.discard()
    finally:
        checkpoints.release()


def step(damping: float, nodes: int, index: int, found: list[Any]) -> Keyed:
    block: Block = found[0]
    return block.step(found[1:], damping, nodes)


def error_bound(graph: BlockGraph, inbox: RDD) -> float:
    sums = graph.each(
        inbox, lambda _, found: [(each.change, each.roundings, each.next_roundings) for each in found]
    ).collect()
    change, roundings, next_roundings = map(sum, zip(*sums, strict=True))
    # Rank swings to and from a hub, so the mean of two steps tells best where it will settle.
    graph.problem.ranking.require_within_reach((roundings + next_roundings) / 2)
    return graph.problem.ranking.bound(change, roundings)


if __name__ == "__main__":
    run_command("pagerank")
