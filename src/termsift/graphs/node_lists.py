"""--nodes, --teleport and --topics: nodes, files and tables of them, perhaps with display names or weights."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from termsift.arrays import Texts
from termsift.errors import TermsiftError
from termsift.graphs.cells import HASHTAG
from termsift.graphs.doubts import Doubts
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.headers import looks_like_an_id
from termsift.graphs.links import node_id, weight_of
from termsift.graphs.names import NodeNames, numbered_vertices
from termsift.graphs.node_tables import (
    DISPLAY_NAME,
    ID_NAMES,
    TOPIC_NAME,
    NodeTable,
    table_of_file,
    table_of_frame,
)
from termsift.graphs.spellings import other_spellings, two_spellings
from termsift.limits import usable_cores
from termsift.options.declaring import FileName
from termsift.reading.file_lists import listed_in
from termsift.reading.files import Source, open_source
from termsift.reading.labels import BadRecord, as_text, is_missing
from termsift.reading.sources import SourceFinder
from termsift.storage.small_files import is_file
from termsift.storage.uris import plain_path
from termsift.threads import map_together

FILE_NAME = re.compile(r".*\.(csv|tsv|txt|parquet|gz)", re.IGNORECASE)
LIST_OF_FILES = re.compile(r"\.paths(\.gz)?$")
LARGE = 1 << 18

Entry = tuple[str, object, object]  # its place, the node, and its name or weight, or None


class NodeLists:
    """Reads the lists of one run. It keeps the files that it read, and the doubts that only the links settle."""

    def __init__(self, graph: GraphInput) -> None:
        self._graph = graph
        self.paths: list[str] = []
        self.doubts = Doubts()

    def names(self, nodes: object, prefix: str = "") -> NodeNames:
        """`prefix` goes before the lines of a list of files."""
        if isinstance(nodes, str):
            nodes = FileName(nodes)
        given = list(nodes) if isinstance(nodes, list | tuple) else [nodes]
        files = [*self._graph.vertices, *(file for each in given for file in self._parts_of(each, prefix))]
        self.paths += [file.path for file in files]
        lists = map_together(self._vertices, files, usable_cores())
        others = [each for each in given if not self._is_in_parts(each)]
        others += [FileName(file.path) for file, found in zip(files, lists, strict=True) if found is None]
        names: dict[str, str] = {}
        for place, node, name in self._entries(others, "--nodes"):
            try:
                key = self._graph.node_for(node_id(node))
                names[key] = ("" if is_missing(name) else as_text(name)) or names.get(key, "")
            except BadRecord as error:
                raise TermsiftError(f"{place}: {error}") from None
        self._doubt_spellings(names, "--nodes")
        return NodeNames.join([*filter(None, lists), (Texts.of(names), Texts.of(names.values()))])

    def _is_in_parts(self, given: object) -> bool:
        """Whether it is a folder, a glob, a list of files or one large file, as a crawl's vertices come."""
        if not isinstance(given, os.PathLike):
            return given is None
        path = plain_path(given)
        entry = self._graph.storage.at(path).entry(path)
        return bool(LIST_OF_FILES.search(path)) or (
            entry.is_folder or (entry.size or 0) > LARGE if entry else "*" in path
        )

    def _parts_of(self, given: Any, prefix: str) -> list[Source]:
        if given is None or not self._is_in_parts(given):
            return []
        path, storage = plain_path(given), self._graph.storage
        return SourceFinder("edges", storage).find(
            listed_in(path, prefix, storage) if LIST_OF_FILES.search(path) else [path]
        )

    def _vertices(self, file: Source) -> tuple[Texts, Texts] | None:
        with open_source(file, self._graph.storage) as (stream, _):
            return numbered_vertices(stream.read())

    def teleport(self, teleport: object) -> dict[str, float] | None:
        """Each node's share of the jumps. None stands for all nodes alike."""
        if teleport is None:
            return None
        return self._shares(self._entries(teleport, "--teleport"), "--teleport")

    def topics(self, topics: Any) -> dict[str, dict[str, float]]:
        """In order, each with its nodes' shares."""
        if topics is None:
            return {}
        if isinstance(topics, Mapping):
            entries = {topic: list(self._entries(nodes, "--teleport")) for topic, nodes in topics.items()}
        else:
            entries = self._entries_by_topic(topics)
        if not entries:
            raise TermsiftError("--topics has no rows of topic and node")
        shares = {
            as_text(topic): self._shares(own, f"the topic {as_text(topic)!r}")
            for topic, own in entries.items()
        }
        return dict(sorted(shares.items()))

    def _entries_by_topic(self, given: Any) -> dict[str, list[Entry]]:
        if isinstance(given, str | os.PathLike):
            self.paths.append(plain_path(given))
            table = table_of_file(plain_path(given), self._graph, weighted=False, more_names=TOPIC_NAME)
        elif hasattr(given, "columns"):
            table = table_of_frame(given, "the table of --topics")
        else:
            table = NodeTable("--topics", None, [("--topics", row) for row in given])
        topic, node, weight = table.columns_of_topics()
        if table.lines and table.header and not ID_NAMES[0].fullmatch(first := table.header[node]):
            self.doubts.unless_unlinked[first] = (
                f"{table.name}: the first row may be a header, and {first!r} is a node; put topic,node above the rows"
            )
        entries: dict[str, list[Entry]] = {}
        seen, width = set(), len(table.header) if table.header else 2
        for place, row in table.rows:
            if (
                isinstance(row, str)
                or len(row) <= max(topic, node)
                or is_missing(row[topic])
                or row[topic] == ""
            ):
                raise TermsiftError(
                    f"{place}: --topics takes a topic and a node in each row, parted by a tab or a comma"
                )
            if table.lines and any(row[width:]):
                raise TermsiftError(
                    f"{place}: the line has {len(row)} fields, not {width}; give each node a row, "
                    "and any weights the header weight"
                )
            has_weight = weight is not None and weight < len(row)
            if has_weight or (row[topic], row[node]) not in seen:  # a row that is repeated counts once
                seen.add((row[topic], row[node]))
                entries.setdefault(as_text(row[topic]), []).append(
                    (place, row[node], row[weight or 0] if has_weight else 1)
                )
        return entries

    def _shares(self, entries: Iterable[Entry], name: str) -> dict[str, float]:
        weights: dict[str, float] = {}
        for place, node, weight in entries:
            try:
                key = self._graph.node_for(node_id(node))
                weights[key] = weights.get(key, 0) + weight_of(weight)
            except BadRecord as error:
                raise TermsiftError(f"{place}: {error}") from None
        if (total := math.fsum(weights.values())) == 0:
            raise TermsiftError(f"{name} needs a node with a weight above 0")
        self._doubt_spellings(weights, name)
        return {node: weight / total for node, weight in weights.items()}

    def _entries(self, given: Any, flag: str) -> Iterator[Entry]:
        weighted = flag == "--teleport"
        alone = 1 if weighted else None
        if given is None:
            return
        if isinstance(given, list | tuple):
            for item in given:
                if isinstance(item, tuple | list) or item is None:
                    self._doubt(item, flag, "is no node; pass a dict to give names or weights")
                    yield flag, item, alone
                else:
                    yield from self._entries(item, flag)
        elif isinstance(given, os.PathLike) or (isinstance(given, str) and is_file(given)):
            path = os.fspath(given)
            self.paths.append(path)
            if isinstance(given, str):
                self.doubts.unless_unlinked[path] = (
                    f"{flag} {path} names both a file and a node; write ./{path} for the file, "
                    "or list the node in a file"
                )
            yield from self._rows(table_of_file(path, self._graph, weighted), weighted)
        elif hasattr(given, "columns"):
            yield from self._rows(table_of_frame(given, f"the table of {flag}"), weighted)
        elif isinstance(given, Mapping) and not type(given).__module__.startswith("networkx"):
            yield from ((flag, node, value) for node, value in given.items())
        elif isinstance(given, Iterable) and not isinstance(given, str | bytes):
            yield from ((flag, node, alone) for node in _ids_in(given, flag, weighted))
        else:
            if isinstance(given, str) and FILE_NAME.fullmatch(given) and not weighted:
                self._doubt(given, flag, "is not a node of the graph nor a file")
            yield flag, given, alone

    def _doubt(self, node: object, place: str, cause: str) -> None:
        self.doubts.unless_linked[str(node)] = f"{place}: {node!r:.60} {cause}"

    def _rows(self, table: NodeTable, weighted: bool) -> Iterator[Entry]:
        ids, beside = table.columns(weighted)
        width = len(table.header) if table.header else 2
        for place, row in table.rows:
            if len(row) <= ids or ((weighted or table.header) and any(row[width:])):
                raise TermsiftError(f"{place}: the line has {len(row)} fields, not {width}")
            if table.lines and HASHTAG.match(row[ids]) and self._graph.reading.comment is None:
                self._doubt(
                    row[ids], place, "has no link; give --comment '' if it is a node, or else --comment '#'"
                )
            if beside is not None and (beside < len(row) or (weighted and table.header)):
                yield place, row[ids], row[beside] if beside < len(row) else ""
            else:
                yield place, row[ids], 1 if weighted else None
        if table.rows and not weighted:
            self._doubt_columns(table, ids)
            if table.header is None:
                self._doubt_first_row(table)

    def _doubt_spellings(self, nodes: Iterable[str], flag: str) -> None:
        self.doubts.rivals += [
            ({node}, {other}, f"{flag} and the links: {two_spellings(node, other)}")
            for node in nodes
            for other in other_spellings(node)
        ]

    def _doubt_columns(self, table: NodeTable, ids: int) -> None:
        def column(index: int) -> set[str]:
            cells = (row[index] for _, row in table.rows if index < len(row))
            return {
                str(cell) if isinstance(cell, bytes) else as_text(cell)
                for cell in cells
                if not is_missing(cell)
            }

        rivals = {
            f"column {index + 1} holds more of the graph's nodes than column {ids + 1}; "
            "put the ids first, under the header id": column(index)
            for index in range(max(len(row) for _, row in table.rows))
            if index != ids
        }
        advice = "part ids from names by a tab, or put the header id above ids that stand alone"
        rivals[f"its whole lines are nodes of the graph; {advice}"] = {line.strip() for line in table.lines}
        rivals[f"only the starts of its lines are nodes of the graph; {advice}"] = {
            re.split(r"[\s,;|]", line.strip())[0].strip("\"'") for line in table.lines
        }
        own = column(ids)
        self.doubts.rivals += [(own, rival, f"{table.name}: {cause}") for cause, rival in rivals.items()]

    def _doubt_first_row(self, table: NodeTable) -> None:
        (place, first), *rest = table.rows
        others = {row[0] for _, row in rest}
        if not others or looks_like_an_id(first[0], others):
            return
        message = (
            f"{place}: {first[0]!r:.60} has no link and could be a header or a title; "
            "make the first line the header id, above all the nodes"
        )
        if any(map(DISPLAY_NAME.fullmatch, first)) or all(looks_like_an_id(each, [each]) for each in others):
            self.doubts.unless_linked[first[0]] = message
        else:
            self.doubts.outsiders.append((first[0], others, message))


def _ids_in(column: Any, flag: str, weighted: bool) -> Iterable[object]:
    if hasattr(column, "iloc"):
        if column.index.dtype.kind not in "iu" or (weighted and column.dtype.kind in "iuf"):
            raise TermsiftError(
                f"{flag}: a Series may have its nodes in its values or its index; pass its tolist() or its to_dict()"
            )
    elif getattr(column, "ndim", 1) != 1:
        raise TermsiftError(f"{flag}: an array of nodes has one dimension; pass a table or a dict instead")
    ids: Iterable[object] = column.to_pylist() if hasattr(column, "to_pylist") else column
    return ids
