"""`pagerank`."""

from typing import TYPE_CHECKING, Unpack, overload

import pyarrow as pa

from termsift.api.session import Session
from termsift.errors import TermsiftError
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.links import LinkReading
from termsift.graphs.node_lists import NodeLists
from termsift.graphs.ranking import PageRankProblem, Ranking
from termsift.graphs.ranks import rows_of
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import PageRankOptions
from termsift.reading.frames import is_spark_frame

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


@overload
def pagerank(
    edges: "DataFrame", *, output: None = None, **options: Unpack[PageRankOptions]
) -> "DataFrame": ...
@overload
def pagerank(
    edges: object = None, *, output: None = None, **options: Unpack[PageRankOptions]
) -> pa.Table: ...
@overload
def pagerank(
    edges: object = None, *, output: PathLike, **options: Unpack[PageRankOptions]
) -> pa.Table | None: ...
@command
def pagerank(
    edges: object = None, *, output: PathLike | None = None, **options: Unpack[PageRankOptions]
) -> "pa.Table | DataFrame | None":
    """Returns each node's rank, best first, within `tolerance` of the true vector in L1 distance.

    >>> termsift.pagerank([("a", "b"), ("b", "c"), ("a", "c")], damping=0.9, quiet=True)["node"].to_pylist()
    ['c', 'b', 'a']

    `edges` is paths; a pandas, Polars, Arrow or Spark table; (source, target) or (source, target, weight)
    tuples; a graph of NetworkX or igraph; or a SciPy matrix, whose entry (i, j) weighs the link from i to j.
    `nodes` is a file, a table, a mapping to display names, or a list of these and of ids. `teleport` is a
    node, a file, a table, a mapping to weights, or a list of these.
    `topics` is a file, a table or pairs of topic and node, or a mapping from each topic to its `teleport`.
    It gives topic, node, rank and lift.
    The result and `output` are as for `score`.
    """
    with Session("pagerank", edges, output, options) as session:
        ranking = session.build(Ranking)
        graph = GraphInput.find(session.with_listed(edges), session.build(LinkReading), session.storage)
        session.record.note_files(graph.sources)
        lists = NodeLists(graph)
        if session["topics"] is not None and session["teleport"] is not None:
            raise TermsiftError("each of --topics is a teleport of its own; leave out --teleport")
        teleport, topics = lists.teleport(session["teleport"]), lists.topics(session["topics"])
        names = lists.names(session["nodes"], session["prefix"] or "")
        problem = PageRankProblem(ranking, teleport, names, lists.doubts, topics)
        if session.output is not None and lists.paths:
            session.storage.check_output(session.output, lists.paths)
        session.check_results(graph)
        if is_spark_frame(edges) and session.output is None:
            summary, frame = session.spark.pagerank_frame(graph, problem)
            session.tell(str(summary), *summary.notes())
            return frame
        summary, ranks = session.engine.pagerank(graph, problem, session.parts_folder)
        session.tell(str(summary), *summary.notes())
        return None if ranks is None else session.deliver(rows_of(ranks, problem))
