"""The links of a crawl: from the pages in WARC, or from what WAT says of them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from html import unescape
from typing import cast

import numpy as np
from ada_url import URL

from termsift.graphs.findings import Findings
from termsift.graphs.links import LinkReading, Links
from termsift.reading.audit import TooManyBad
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk
from termsift.reading.html import tags_in

# As much of a link as tells its host. One that has neither a scheme nor two slashes stays on that of its base.
TO_A_HOST = re.compile(r"[\0- ]*(?:[a-zA-Z][\w+.-]*:|[/\\]{2})[/\\]*[^/\\?#]*")
BREAKS = re.compile("[\t\n\r]")  # browsers drop them from a URL
DIRECTIVE = re.compile(r"[\w-]+(?:\s*:\s*[\w-]+)?")  # max-image-preview:none is one
ENTITY = re.compile(r"&#?\w+;")
WAT_OPENING = re.compile(rb'\s*\{\s*"(Container|Envelope)"')


@dataclass
class Page:
    base: str | None = None
    links: set[str] = field(default_factory=set)
    follows: bool = True

    def take(self, tag: str, href: str, rel: str, name: str, content: str) -> None:
        if tag == "meta":
            directives = DIRECTIVE.findall(content.lower()) if name.strip().lower() == "robots" else ()
            self.follows &= {"nofollow", "none"}.isdisjoint(directives)
        elif tag == "base":
            self.base = self.base or href
        elif href and "nofollow" not in rel.lower():
            self.links.add(href)


@dataclass(frozen=True)
class CrawledPages:
    chunk: Chunk
    reading: LinkReading
    source: str

    def parse(self) -> list[Links]:
        found = (self._links_in(batch) for batch in self.chunk.parse())
        return [
            each for links in found for each in links.with_returns(bool(self.reading.both_ways), self.source)
        ]

    def _links_in(self, batch: Batch) -> Links:
        if batch.audit.problems:
            raise TooManyBad(min(batch.audit.problems), None)
        links: list[tuple[str, str, float]] = []
        nodes, malformed, by_host = [], 0, self.reading.by == "host"
        for url, page in _pages_in(batch):
            try:
                node = _node_at(url, None, by_host)
            except ValueError:
                malformed += 1
                continue
            if node is not None:
                targets, unusable = _targets_of(page, url, by_host)
                nodes.append(node)
                links += [(node, target, 1) for target in sorted(targets - {node})]
                malformed += unusable
        findings = Findings(unweighted=self.source, malformed=malformed, undecodable=batch.audit.undecodable)
        return Links.of(links, False, nodes, findings)


def _targets_of(page: Page, url: str, by_host: bool) -> tuple[set[str], int]:
    """The nodes that a page links to, and how many of its URLs are malformed."""
    targets, malformed, base = set(), 0, url
    try:
        base = URL(page.base, url).href if page.base else url
    except ValueError:
        malformed += 1
    # Links to other hosts then depend on the base's scheme alone, and so are found in the cache.
    scheme = base.partition(":")[0]
    for href in page.links if page.follows else ():
        try:
            if not by_host:
                targets.add(_node_at(href, base, by_host))
            elif (start := TO_A_HOST.match(BREAKS.sub("", href))) and "//" in start[0].replace("\\", "/"):
                targets.add(_node_at(start[0], f"{scheme}://base.invalid", by_host))
            else:
                targets.add(_node_at(start[0] if start else "", base, by_host))
        except ValueError:
            malformed += 1
    return {target for target in targets if target is not None}, malformed


@lru_cache(maxsize=1 << 14)
def _node_at(href: str, base: str | None, by_host: bool) -> str | None:
    """None unless it is HTTP. A host is in lower case and Punycode. A page has no fragment and no password."""
    url = URL(href, base)
    if (scheme := url.protocol) not in ("http:", "https:"):
        return None
    if not (host := url.hostname.removesuffix(".")):
        raise ValueError("no host")
    return (
        host if by_host else f"{scheme}//{host}{(port := url.port) and ':' + port}{url.pathname}{url.search}"
    )


def listed_node(listed: str, by_host: bool) -> str:
    with suppress(ValueError):
        return (
            _node_at(f"http:{listed}" if by_host and "//" not in listed else listed, None, by_host) or listed
        )
    return listed


def _unescaped(attribute: str) -> str:
    """Within an attribute, as in ?a=1&copy=2, a name without its semicolon is no entity."""
    return ENTITY.sub(lambda entity: unescape(entity[0]), attribute)


def _pages_in(batch: Batch) -> Iterator[tuple[str, Page]]:
    if not batch.documents:
        return
    texts, urls = batch.fields
    is_wat = np.array(
        [bool(WAT_OPENING.match(texts.data[start : start + 32].data)) for start in texts.offsets[:-1]]
    )
    pages: list[Page | None] = [None] * texts.size
    for row, own in enumerate(is_wat):
        try:
            pages[row] = _described(texts.bytes_at(row)) if own else Page()
        except ValueError:
            batch.audit.undecodable += 1
    attributes = ["href", "rel", "name", "content"]
    for row, *tag in tags_in(texts.blanked(is_wat), ["a", "area", "base", "meta"], attributes):
        cast(Page, pages[row]).take(*tag)
    yield from ((url, page) for url, page in zip(urls.strings(), pages, strict=True) if page)


def _described(record: bytes) -> Page | None:
    """None unless a record of WAT is of an HTML page that was fetched whole."""
    try:
        response = json.loads(record)["Envelope"]["Payload-Metadata"]["HTTP-Response-Metadata"]
        page, html = Page(), response["HTML-Metadata"]
        page.base = _unescaped(html.get("Head", {}).get("Base", ""))
        for meta in html.get("Head", {}).get("Metas", ()):
            page.take("meta", "", "", meta.get("name", ""), meta.get("content", ""))
        for link in html.get("Links", ()):
            if link.get("path", "").upper() in ("A@/HREF", "AREA@/HREF"):
                page.take("a", _unescaped(link.get("url", "")), link.get("rel", ""), "", "")
        return page if str(response["Response-Message"]["Status"]) == "200" else None
    except (LookupError, TypeError, AttributeError):
        return None
