"""Packs files into groups of about one size, for a cluster's tasks or for tables that are kept."""

from collections.abc import Iterable, Iterator

from termsift.reading.files import Source

MOST_FILES = 4000  # their names go on one command line
# About how much a file grows when it is unpacked.
PACKING_RATIO, PARQUET_RATIO = 4, 2


def weight(source: Source) -> int:
    is_packed = source.compression or source.name.lower().endswith((".zip", ".xlsx"))
    return (source.size or 0) * (
        PACKING_RATIO if is_packed else PARQUET_RATIO if source.format == "parquet" else 1
    )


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
