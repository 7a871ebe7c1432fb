"""How Hadoop parts a task's output into keys and values, sends keys to reducers, and sorts them."""

import re
from collections.abc import Mapping
from functools import cmp_to_key, lru_cache
from typing import Any

from termsift.errors import TermsiftError

Record = tuple[bytes, bytes]

KEY_SPEC = re.compile(r"-k ?(\d+)([nr]*)(?:,(\d+)([nr]*))?|-([nr]+)")
NUMBER = re.compile(rb"-?\d*\.?\d+")


def to_records(output: bytes, key_fields: int = 1) -> list[Record]:
    """A raw CR ends a record too. A line with too few tabs is all key."""
    records = []
    for line in output.splitlines():
        fields = line.split(b"\t", key_fields)
        records.append((b"\t".join(fields[:key_fields]), b"".join(fields[key_fields:])))
    return records


def to_lines(records: list[Record]) -> bytes:
    return b"".join(b"%s\t%s\n" % record for record in records)


@lru_cache(maxsize=1 << 16)
def java_hash(data: bytes, seed: int) -> int:
    for byte in data:
        seed = (seed * 31 + (byte - 256 if byte > 127 else byte)) & 0xFFFFFFFF
    return seed


def _key_specs(options: str) -> list[tuple[slice, str]]:
    """The fields and the flags of each -k option, as in `sort`."""
    if KEY_SPEC.sub("", options).strip():
        raise TermsiftError(f"the simulator takes key options of the form -k2,3nr, not {options!r}")
    found = KEY_SPEC.findall(options)
    general = "".join(spec[4] for spec in found)
    specs = [
        (slice(int(first) - 1, int(last) if last else None), a + b or general)
        for first, a, last, b, _ in found
        if first
    ]
    return specs or ([(slice(None), general)] if general else [])


def _fields(key: bytes, which: slice) -> bytes:
    return b"\t".join(key.split(b"\t")[which])


class Shuffle:
    def __init__(self, settings: Mapping[str, str], partitioner: str | None) -> None:
        self.reducers = int(settings.get("mapreduce.job.reduces", 1))
        self.key_fields = int(settings.get("stream.num.map.output.key.fields", 1))
        comparator = settings.get("mapreduce.job.output.key.comparator.class", "KeyFieldBasedComparator")
        self._by_fields = (partitioner or "").endswith("KeyFieldBasedPartitioner")
        if partitioner and not self._by_fields and not partitioner.endswith("HashPartitioner"):
            raise TermsiftError(f"{partitioner} is Java, which needs real Hadoop")
        if not comparator.endswith("KeyFieldBasedComparator"):
            raise TermsiftError(f"{comparator} is Java, which needs real Hadoop")
        self._partition_specs = _key_specs(settings.get("mapreduce.partition.keypartitioner.options", ""))
        chosen = "mapreduce.job.output.key.comparator.class" in settings
        self._sort_specs = (
            _key_specs(settings.get("mapreduce.partition.keycomparator.options", "")) if chosen else []
        )

    def partition(self, key: bytes) -> int:
        if self._by_fields:
            code = java_hash(
                b"".join(_fields(key, which) for which, _ in self._partition_specs)
                if self._partition_specs
                else key,
                0,
            )
        else:
            code = java_hash(key, 1)
        return (code & 0x7FFFFFFF) % self.reducers

    def order(self, record: Record) -> Any:
        """Unsigned bytes of the key alone, unless the job names the comparator of key fields."""
        return cmp_to_key(self._compare)(record[0]) if self._sort_specs else record[0]

    def _compare(self, one: bytes, other: bytes) -> int:
        for which, flags in self._sort_specs:
            first: Any = _fields(one, which)
            second: Any = _fields(other, which)
            if "n" in flags:
                first, second = (
                    float(match[0]) if (match := NUMBER.match(text)) else 0 for text in (first, second)
                )
            if first != second:
                return 1 if (first > second) != ("r" in flags) else -1
        return 0
