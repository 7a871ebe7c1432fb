"""What every task of a job is told, and the map and reduce that it runs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO

from termsift.analysis import Analyser, Encoder
from termsift.counting.counter import TermCounter
from termsift.counting.counts import Counts, RunningSum, add_counts
from termsift.counting.spellings import split_spellings
from termsift.counting.table import Header
from termsift.counting.totals import Census, Totals
from termsift.errors import TermsiftError
from termsift.filesystems import Files
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus, Origin
from termsift.reading.files import Source
from termsift.reading.formats import read_split
from termsift.reading.options import Reading
from termsift.scoring.question import Margins, Question
from termsift.scoring.results import Results

TASK_MEMORY = 512 << 20
INPUT_PER_BUCKET = 64 << 20
MOST_BUCKETS = 1 << 15

Message = tuple[int, Counts | Census]


def buckets_for(size: int, least: int = 1) -> int:
    """A power of two, so that the parts of any two tables line up."""
    return min(MOST_BUCKETS, 1 << (max(least, -(-size // INPUT_PER_BUCKET), 1) - 1).bit_length())


@dataclass(frozen=True)
class Plan:
    reading: Reading
    analyser: Analyser
    buckets: int
    question: Question | None = None
    memory: int = TASK_MEMORY
    files: Files = field(default_factory=Files)
    result_format: str | None = None  # set if tasks write the results, in `result_parts` ranges of classes
    result_parts: int = 1
    origin: Origin = field(default_factory=Origin)

    def batches(self, sources: Sequence[Source]) -> Iterator[Batch]:
        return Corpus(self.reading, sources).batches()

    def split_batches(self, stream: IO[bytes], source: Source, start: int) -> Iterator[Batch]:
        for chunk in read_split(stream, source, self.reading, start):
            yield from chunk.parse()

    def checked(self, batches: Iterable[Batch], audit: Audit) -> Iterator[Batch]:
        """Stops a task as soon as it alone has more bad records than the run allows."""
        for batch in batches:
            audit.add(batch.audit)
            audit.check_records(self.reading)
            yield batch

    def map(self, batches: Iterable[Batch]) -> Iterator[Message]:
        """Sends each bucket the partial tables of its terms, and the totals."""
        counter = TermCounter(self.analyser, self.reading, self.memory)
        census = Census(counter.totals)
        for batch in self.checked(batches, census.audit):
            counter.add(batch)
            if counter.full:
                yield from self._flush(counter)
        yield from self._flush(counter)
        yield from self.to_every_bucket(census)

    def _flush(self, counter: TermCounter) -> Iterator[Message]:
        for bucket, counts in enumerate(counter.flush(self.buckets)):
            if len(counts.corpus):
                yield bucket, add_counts([counts])

    def results(self, totals: Totals) -> Results:
        assert self.question
        return Results(totals, self.question, self.analyser)

    def spelling_messages(self, encoder: Encoder) -> Iterator[Message]:
        """For the textbook job, whose counts travel apart from them."""
        for bucket, spellings in enumerate(split_spellings(encoder.spellings(), self.buckets)):
            if spellings:
                yield bucket, replace(Counts.from_pairs([]), spellings=spellings)

    def to_every_bucket(self, census: Census) -> Iterator[Message]:
        """All need the totals to build 2x2 tables. Only the first judges the audit."""
        for bucket in range(self.buckets):
            yield bucket, census if bucket == 0 else Census(census.totals)

    def reduce(
        self, bucket: int, messages: Iterable[Counts | Census]
    ) -> tuple[Census, Header, Counts] | None:
        """Adds up a bucket. If the run is in error, the first bucket says why and the others give None."""
        census, running = Census(), RunningSum()
        for message in messages:
            if isinstance(message, Census):
                census.add(message)
            else:
                running.add(message)
        try:
            census.audit.check(self.reading)
            header = Header.of(self.analyser, self.reading, census, self.origin)
            if self.question:
                Margins(census.totals, self.question)
        except TermsiftError:
            if bucket == 0:
                raise
            return None
        return census, header, running.total(census.totals.classes)
