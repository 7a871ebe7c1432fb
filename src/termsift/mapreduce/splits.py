"""Tells which input a split belongs to, from the URI that Hadoop or Spark reports for it.

They spell a URI their own way: `hdfs:///f` comes back with the name node, a default port may come or go,
and a local path gains `file:`. So the path decides where it can, and the host only where paths are equal.
"""

from collections import defaultdict
from collections.abc import Iterable

from termsift.errors import TermsiftError
from termsift.reading.files import Source
from termsift.storage.uris import host_of, without_scheme


class SplitSources:
    """The files that an engine splits. None of them may be `unsplittable`."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._by_path: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            self._by_path[without_scheme(source.path)].append(source)

    def has(self, uri: str) -> bool:
        return without_scheme(uri) in self._by_path

    def source_of(self, uri: str) -> Source:
        found = self._by_path.get(without_scheme(uri), [])
        if len(found) > 1:
            found = [source for source in found if host_of(source.path) == host_of(uri)]
        if len(found) != 1:
            raise TermsiftError(f"a task was given {uri}, which matches no input; name the file that way")
        return found[0]
