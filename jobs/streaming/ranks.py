"""The job after PageRank's iterations: each mapper drops the links, and keeps or writes its best nodes."""

from typing import Any

import numpy as np

from termsift.arrays import strings
from termsift.graphs.ranks import Ranks, rows_of
from termsift.jobs.streaming.job import Job, KeyValues, hadoop_setting
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.output.formats import write_part


class RanksJob(Job):
    INPUT_PROTOCOL = OUTPUT_PROTOCOL = WireProtocol

    def mapper_init(self) -> None:
        self.ranks: dict[str, float] = {}

    def mapper(self, node: str, record: list[Any]) -> None:
        self.ranks[node] = 1 / self.spec["nodes"] if record[0] is None else record[0]

    def mapper_final(self) -> KeyValues:
        problem = self.spec["problem"]
        best = Ranks(strings(self.ranks), np.array(list(self.ranks.values()))).best(problem.ranking.top)
        if not self.spec["format"]:
            yield None, best
            return
        index = int(hadoop_setting("mapreduce.task.partition"))
        with self.side_files(self.spec["delivery"]) as folder:
            write_part(rows_of([best], problem), folder, index, self.spec["format"])


if __name__ == "__main__":
    RanksJob.run()
