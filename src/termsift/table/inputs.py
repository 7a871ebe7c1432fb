"""What a table has counted, so that a merge can tell whether two tables hold the same documents."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from termsift.reading.audit import Audit
from termsift.reading.fingerprints import Fingerprint, Opening, Sample
from termsift.reading.options import Reading
from termsift.reading.shards import Shard


class Filters(NamedTuple):
    where: tuple[str, ...] = ()
    met_lists: tuple[str, ...] = ()  # the conditions whose field held several values in some record
    limit: int = 0


class CountedFile(NamedTuple):
    opening: Opening
    filters: Filters


@dataclass(frozen=True)
class Inputs:
    files: Counter[CountedFile] = field(default_factory=Counter)  # negative for what was subtracted
    sample: Sample | None = None  # table format 1 has none
    shard: Shard | None = None  # set if the table holds some shards of one list of files, and nothing else

    @classmethod
    def of(cls, reading: Reading, audit: Audit, shard: Shard | None) -> Self:
        fingerprint = audit.fingerprint or Fingerprint()
        met_lists = sorted(text for text, outcome in audit.outcomes if outcome == "met a list")
        filters = Filters(tuple(sorted(reading.where)), tuple(met_lists), reading.limit or 0)
        files = Counter(CountedFile(opening, filters) for _, opening in fingerprint.openings)
        return cls(files, fingerprint.sample, shard if shard and shard.total > 1 else None)

    @classmethod
    def of_format_1(cls, digests: list[str]) -> Self:
        """It knew a file by a digest of its path and size."""
        return cls(Counter(CountedFile(Opening((digest,)), Filters()) for digest in digests))

    def to_json(self) -> dict[str, Any]:
        filters = sorted({file.filters for file in self.files})
        return {
            "filters": [each._asdict() for each in filters],
            "files": [
                [" ".join(file.opening.marks), file.opening.is_document, filters.index(file.filters), times]
                for file, times in sorted(self.files.items())
                if times
            ],
            "sample": self.sample and self.sample.to_json(),
            "shard": self.shard and self.shard._asdict(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        filters = [
            Filters(tuple(each["where"]), tuple(each["met_lists"]), each["limit"])
            for each in stored["filters"]
        ]
        files = {
            CountedFile(Opening(tuple(marks.split()), is_document), filters[index]): times
            for marks, is_document, index, times in stored["files"]
        }
        sample, shard = stored["sample"], stored["shard"]
        return cls(
            Counter(files),
            sample and Sample.from_json(sample),
            shard and Shard(shard["listing"], shard["total"], tuple(shard["numbers"])),
        )


def net_inputs(plus: list[Inputs], minus: list[Inputs]) -> Inputs:
    files: Counter[CountedFile] = Counter()
    for each in plus:
        files.update(each.files)
    for each in minus:
        files.subtract(each.files)
    samples = [each.sample for each in plus if each.sample] + [-each.sample for each in minus if each.sample]
    return Inputs(
        Counter({file: times for file, times in files.items() if times}),
        sum(samples, Sample()) if len(samples) == len(plus) + len(minus) else None,
        None if minus else _joined([each.shard for each in plus]),
    )


def _joined(shards: list[Shard | None]) -> Shard | None:
    known = [shard for shard in shards if shard]
    if len(known) < len(shards) or len({(shard.listing, shard.total) for shard in known}) != 1:
        return None
    numbers = tuple(sorted({number for shard in known for number in shard.numbers}))
    return known[0]._replace(numbers=numbers) if len(numbers) < known[0].total else None
