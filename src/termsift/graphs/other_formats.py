"""Names the formats of graphs that termsift does not read, whose lines would pass for links."""

import re

from termsift.errors import TermsiftError
from termsift.graphs.cells import NUMBER, best_delimiter, cells_or_nothing


def _through(loader: str) -> str:
    return f"in Python, pass {loader} to termsift.pagerank"


# How each starts, below any comments.
SIGNATURES = (
    (r"\*(vertices|network)\b", "a Pajek file", _through("networkx.read_pajek(path)")),
    (
        r"((creator|version) .*\n)*graph\s*\[",
        "a GML file",
        _through("networkx.read_gml(path, label='id')"),
    ),
    (r"<(?s:.*?)<graphml|<graphml", "a GraphML file", _through("networkx.read_graphml(path)")),
    (r"<(?s:.*?)<gexf|<gexf", "a GEXF file", _through("networkx.read_gexf(path)")),
    (r"<(\?xml|!doctype|html)", "XML or HTML", "export its links as CSV"),
    (
        r"(//.*\n|/\*(?s:.*?)\*/\s*)*(strict\s+)?(di)?graph\b[^\n{]*\s*\{",
        "a Graphviz DOT file",
        _through("networkx.nx_pydot.read_dot(path)"),
    ),
    (
        r'\[?\s*\{\s*"|\[\s*\[\s*("|\d+,)',
        "JSON",
        _through("its links as tuples, or networkx.node_link_graph of its content,"),
    ),
    (r"nodedef>", "a GDF file", "open it in Gephi and export the table of edges as CSV"),
    (r"dl[\s,]+n\s*=", "a UCINET DL file", _through("igraph.Graph.Read_DL(path)")),
    (r"leda\.graph", "a LEDA file", _through("networkx.read_leda(path)")),
    (
        r"(c( .*)?\n)*p [a-z]+ \d+ \d+",
        "a DIMACS file",
        "keep its links with: awk '/^[ae] / {print $2, $3}', and give --undirected if they start with e",
    ),
    (r"(?-i:PAR1)[\x00-\x1f]", "Parquet", "name the file itself, with --format parquet"),
)
METIS_ADVICE = (
    "without weights, convert it with: awk '!/^%/ && n++ {print n - 1, $0}', and give --format adjacency. "
    "If it is an edge list after all, give --format edges"
)
MATRIX_ADVICE = (
    _through("scipy.sparse.coo_array of its numbers")
    + ". If it is an edge list after all, give --format edges"
)


def refuse_other_formats(lines: list[str], name: str) -> None:
    """`lines` are the first that are neither blank nor comments."""
    text = "\n".join(line.strip() for line in lines[:100])
    for signature, format, advice in SIGNATURES:
        if re.match(signature, text, re.IGNORECASE):
            raise TermsiftError(f"{name} is {format}, not a list of links; {advice}")


def refuse_other_tables(lines: list[str], complete: bool, name: str) -> None:
    """These are told by their numbers alone. `lines` include the blank ones."""
    if _is_metis([line.split() for line in lines], complete):
        raise TermsiftError(f"{name} looks like a METIS file; {METIS_ADVICE}")
    lines = [line for line in lines if line.strip()]
    delimiter = best_delimiter(lines[:3])
    wide = len(cells_or_nothing(lines[0], delimiter)) > 2
    if wide and _is_matrix([cells_or_nothing(line, delimiter) for line in lines]):
        raise TermsiftError(f"{name} looks like an adjacency matrix; {MATRIX_ADVICE}")


def _is_metis(lines: list[list[str]], complete: bool) -> bool:
    """Below the numbers of nodes and links, line i lists the neighbours of node i, and they all list i."""
    sizes, *rows = lines
    if not complete and len(set(map(len, filter(None, rows)))) < 3:
        return False  # nodes differ in their numbers of neighbours
    if not (
        2 <= len(sizes) <= 4 and all(cell.isdecimal() and len(cell) < 20 for row in lines for cell in row)
    ):
        return False
    nodes, links = int(sizes[0]), int(sizes[1])
    has_size, has_node_weights, has_weights = (flag == "1" for flag in "".join(sizes[2:3]).zfill(3)[-3:])
    skipped = has_size + has_node_weights * (int(sizes[3]) if len(sizes) > 3 else 1)
    neighbours = [set(map(int, row[skipped :: 1 + has_weights])) for row in rows]
    listed = [(node, other) for node, others in enumerate(neighbours, 1) for other in others]
    if not all(0 < other <= nodes and other != node for node, other in listed):
        return False
    mutual = [node in neighbours[other - 1] for node, other in listed if other <= len(rows)]
    if complete:
        return len(listed) == 2 * links == len(mutual) > 0 and all(mutual)
    return all(mutual) and nodes >= len(rows)


def _is_matrix(rows: list[list[str]]) -> bool:
    """Rows that are named as the columns are, or a square of zeros and ones."""
    first, *rest = rows
    if len(rest) < 2 or any(len(row) != len(first) for row in rest):
        return False
    if not NUMBER.fullmatch(first[0]) and first[1:] == [row[0] for row in rest]:
        return all(NUMBER.fullmatch(cell or "0") for row in rest for cell in row[1:])
    return len(rows) == len(first) and all(
        NUMBER.fullmatch(cell) and float(cell) in (0, 1) for row in rows for cell in row
    )
