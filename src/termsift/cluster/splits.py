"""Tells which input a split belongs to, from the URI that Hadoop or Spark reports for it.

They spell a URI their own way: `hdfs:///f` comes back with the name node, a default port may come or go,
and a local path gains `file:`. So the path decides where it can, and the host only where paths are equal.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from termsift.errors import TermsiftError
from termsift.filesystems import SCHEME, without_scheme
from termsift.reading.files import Source


def _host(uri: str) -> str:
    """The scheme and the authority without a port, or nothing if the URI leaves the host to Hadoop."""
    match = SCHEME.match(uri)
    return re.sub(r":\d+$", "", match[0].lower()) if match and not match[0].endswith("//") else ""


def ambiguous(uris: Sequence[str]) -> set[str]:
    """Those whose splits could be taken for another's, and which must therefore be read whole."""
    paths = Counter(map(without_scheme, uris))
    hosts = Counter((_host(uri), without_scheme(uri)) for uri in uris)
    return {
        uri
        for uri in uris
        if paths[path := without_scheme(uri)] > 1 and (hosts["", path] or hosts[_host(uri), path] > 1)
    }


class SplitSources:
    """The files that an engine splits. None of them may be `ambiguous`."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._by_path: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            self._by_path[without_scheme(source.path)].append(source)

    def has(self, uri: str) -> bool:
        return without_scheme(uri) in self._by_path

    def source_of(self, uri: str) -> Source:
        found = self._by_path.get(without_scheme(uri), [])
        if len(found) > 1:
            found = [source for source in found if _host(source.path) == _host(uri)]
        if len(found) != 1:
            raise TermsiftError(f"a task was given {uri}, which matches no input; name the file that way")
        return found[0]
