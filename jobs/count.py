"""Counts JSON Lines into a table, which appears as `parts` in the job's output folder.

python -m termsift.jobs.count corpus.jsonl --output-dir counted
"""

from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from termsift.cluster.plan import Plan
from termsift.counting.counts import Counts
from termsift.counting.storage import TableLayout
from termsift.counting.table import Header
from termsift.counting.totals import Census
from termsift.jobs.base import Pairs
from termsift.jobs.tables import TOTALS, TableJob


class CountJob(TableJob):
    @cached_property
    def plan(self) -> Plan:
        plan = super().plan
        return replace(plan, reading=replace(plan.reading, fingerprinted=True))

    @cached_property
    def writing(self) -> tuple[ExitStack, Path]:
        """One folder for all of a reducer's buckets, since each copy to HDFS starts a JVM."""
        stack = ExitStack()
        return stack, stack.enter_context(self.side_files())

    def use_table(self, bucket: int, census: Census, header: Header, counts: Counts) -> Pairs:
        layout = TableLayout(header, self.plan.buckets)
        _, folder = self.writing
        layout.write_part(bucket, counts, folder)
        if bucket == 0:
            layout.write_marker(folder)
            yield TOTALS, census.to_json()

    def finish(self) -> Pairs:
        self.writing[0].close()
        yield from ()


if __name__ == "__main__":
    CountJob.run()
