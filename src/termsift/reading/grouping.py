"""Packs files into groups of about one size, for a cluster's tasks or for tables that are kept."""

from collections.abc import Iterable, Iterator

from termsift.reading.files import Source

MOST_FILES = 4000  # their names go on one command line
PACKING_RATIO = 4  # about how much a compressed file grows


def weight(source: Source) -> int:
    return (source.size or 0) * (PACKING_RATIO if source.compression else 1)


def group_sources(
    sources: Iterable[Source], task_size: int, most: int = MOST_FILES
) -> Iterator[list[Source]]:
    group: list[Source] = []
    size = 0
    for source in sources:
        own = weight(source)
        if group and (size + own > task_size or len(group) == most):
            yield group
            group, size = [], 0
        group.append(source)
        size += own
    if group:
        yield group
