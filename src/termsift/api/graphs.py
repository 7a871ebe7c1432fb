"""`pagerank`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import pyarrow as pa

from termsift.api.session import Session, finished
from termsift.config import takes_config
from termsift.filesystems import is_remote, plain_path
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.links import LinkReading
from termsift.graphs.node_lists import NodeLists
from termsift.graphs.problem import Problem, Ranking
from termsift.output.atomic import check_output
from termsift.output.formats import is_folder_of_parts
from termsift.reading.frames import is_spark_frame
from termsift.settings import GraphOptions, PathLike


@takes_config
def pagerank(
    edges: object,
    *,
    damping: float = 0.85,
    tolerance: float = 1e-8,
    iterations: int | None = None,
    top: int | None = None,
    nodes: object = None,
    teleport: object = None,
    output: PathLike | None = None,
    **options: Unpack[GraphOptions],
) -> Any:
    """Returns each node's rank, best first, within `tolerance` of the true vector in L1 distance.

    `edges` is paths; a pandas, Polars, Arrow or Spark table; (source, target) or (source, target, weight)
    tuples; a graph of NetworkX or igraph; or a SciPy matrix, whose entry (i, j) weighs the link from i to j.
    `nodes` is a file, a table, a mapping to display names, or a list of these and of ids. `teleport` is a
    node, a file, a table, a mapping to weights, or a list of these.
    The result and `output` are as for `score`.
    """
    ranking = {"damping": damping, "tolerance": tolerance, "iterations": iterations, "top": top}
    output = None if output is None else plain_path(output)
    results = _ranks(edges, output, {**ranking, **options}, nodes, teleport)
    return results if is_spark_frame(results) else finished(results, output)


def stream_ranks(
    edges: object, output: str | None, options: Mapping[str, Any], nodes: object, teleport: object
) -> pa.RecordBatchReader | None:
    """Like `stream_scores`. On the command line `nodes` are files, so one that is missing is an error."""
    files = [Path(str(path)) for path in nodes] if isinstance(nodes, list) else nodes
    return _ranks(edges, output, options, files, teleport)


def _ranks(
    edges: object, output: str | None, options: Mapping[str, Any], nodes: object, teleport: object
) -> pa.RecordBatchReader | None:
    """For a Spark DataFrame without `output`, it gives a DataFrame."""
    session = Session(edges, options, Ranking, shared=GraphOptions)
    ranking = session.build(Ranking)
    graph = GraphInput.find(edges, session.build(LinkReading), session.engine.files)
    session.check_results("pagerank", output, graph)
    lists = NodeLists(graph)
    problem = Problem(ranking, lists.teleport(teleport), lists.names(nodes), lists.doubts)
    if output is not None and not is_remote(output):
        check_output(output, lists.paths)
    engine: Any = session.engine
    if is_spark_frame(edges) and output is None:
        summary, result = engine.pagerank_frame(graph, problem)
    else:
        summary, ranks = session.engine.pagerank(
            graph, problem, output if is_folder_of_parts(output) else None
        )
        result = ranks and ranks.reader(problem.names)
    session.tell(str(summary), *summary.notes())
    return result
