"""Seeded graphs, written once and kept in the cache."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.corpora import cached, zipf


def web_links(nodes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sources, targets, and each node's site. There are 11.5 links to a node, in crawl order.

    Four links in five stay within a site and the rest favour popular nodes. A tenth of the nodes are dead
    ends. A twentieth of the sites link only to themselves, which is what makes real graphs converge slowly.
    """
    random = np.random.default_rng(2026)
    ends = np.cumsum(np.minimum(8 * (1 + random.pareto(1.2, nodes)), 20_000).astype(int))
    site = np.searchsorted(ends, np.arange(nodes), "right")
    first, size = np.append(0, ends)[site], np.minimum(ends, nodes)[site] - np.append(0, ends)[site]
    degrees = np.minimum(random.lognormal(2.55, 0.9, nodes), 3000).astype(int) + 1
    sources = np.repeat(np.arange(nodes), degrees * (random.random(nodes) > 0.1))
    targets = first[sources] + (size[sources] * random.random(len(sources)) ** 2).astype(int)
    leaving = (random.random(len(sources)) < 0.15) & (random.random(len(ends)) > 0.05)[site[sources]]
    targets[leaving] = random.permutation(nodes)[
        np.searchsorted(zipf(nodes, 0.8), random.random(leaving.sum()))
    ]
    distinct = np.unique(sources * nodes + targets)
    kept = np.sort(random.choice(distinct, nodes * 23 // 2, replace=False))
    return kept // nodes, kept % nodes, site


def rmat_links(scale: int) -> tuple[np.ndarray, np.ndarray]:
    """As in Graph500: 16 links to a node, a few huge hubs, and no order of ids or of lines. Repeats are dropped."""
    random = np.random.default_rng(2027)
    links = np.zeros(16 << scale, np.int64)
    for bit in range(scale):
        quadrants = np.searchsorted(np.cumsum([0.57, 0.19, 0.19]), random.random(len(links)))
        links |= (quadrants >> 1) << (scale + bit) | (quadrants & 1) << bit
    links = random.permutation(np.unique(links))
    used, ends = np.unique([links >> scale, links & ((1 << scale) - 1)], return_inverse=True)
    sources, targets = random.permutation(len(used))[ends.reshape(2, -1)]
    return sources, targets


def write_links(path: Path, sources: object, targets: object) -> None:
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    pyarrow.csv.write_csv(pa.table({"source": sources, "target": targets}), path, options)


def graph(nodes: int, ids: str) -> Path:
    """`ids` is numbers or hosts."""

    def write(path: Path) -> None:
        sources, targets, site = web_links(nodes)
        names = pa.array(
            range(nodes) if ids == "numbers" else (f"h{n:x}.site{s:x}.example" for n, s in enumerate(site))
        )
        write_links(path, names.take(sources), names.take(targets))

    return cached(f"web-{nodes}-{ids}.tsv", write)


def rmat(scale: int) -> Path:
    return cached(f"rmat-{scale}.tsv", lambda path: write_links(path, *rmat_links(scale)))


def topics(nodes: int, count: int) -> Path:
    """Each has 1,000 of the nodes that the web-like graph has links from."""

    def write(path: Path) -> None:
        members = np.random.default_rng(count).choice(
            np.unique(web_links(nodes)[0]), (count, 1000), replace=False
        )
        write_links(path, np.repeat([f"topic{number}" for number in range(count)], 1000), members.ravel())

    return cached(f"topics-{nodes}-{count}.tsv", write)
