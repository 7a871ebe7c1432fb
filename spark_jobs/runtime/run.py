"""One command on Spark: its session, its progress, and its errors in plain words."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from termsift.errors import TermsiftError, TransientError
from termsift.mapreduce.dividing import Divider, Work
from termsift.mapreduce.engine import Application
from termsift.mapreduce.failures import LineFinder
from termsift.mapreduce.stages import Keyed
from termsift.output.messages import progress_lines
from termsift.settings import Execution
from termsift.spark_jobs.runtime.checkpoints import LOST_CHECKPOINT
from termsift.spark_jobs.runtime.executors import Executors
from termsift.spark_jobs.runtime.interrupts import cancelling, plain_interrupts
from termsift.spark_jobs.runtime.results import received
from termsift.spark_jobs.runtime.session import Spark, first_cause, is_local
from termsift.spark_jobs.runtime.workspaces import workspace_for
from termsift.storage.storage import Storage
from termsift.storage.task_files import Delivery
from termsift.storage.workspace import Workspace

LOST = re.compile(rf"ExecutorLostFailure(?!.*(memory|OOM))|FetchFailed|{LOST_CHECKPOINT}")
YARN_URL = "spark.org.apache.hadoop.yarn.server.webproxy.amfilter.AmIpFilter.param.PROXY_URI_BASES"


class SparkRun(ExitStack):
    def __init__(self, execution: Execution, storage: Storage) -> None:
        super().__init__()
        self.execution, self.storage, self.lines = execution, storage, LineFinder([], storage)

    def start(self, session: AbstractContextManager[Spark], announce: Callable[[Application], None]) -> None:
        execution = self.execution
        spark = self.enter_context(session)
        self.enter_context(self._plain_errors())
        if spark.context:
            self.enter_context(plain_interrupts())
            self.enter_context(cancelling(spark.context))
            self.enter_context(progress_lines(partial(_stages_of, spark.context), execution.quiet))
            if not is_local(spark.master):
                url = spark.context.getConf().get(YARN_URL) or spark.context.uiWebUrl
                announce(Application(spark.context.applicationId, url and url.partition(",")[0]))
        self.executors = Executors(spark, not execution.no_ship)

    def workspace(self) -> Workspace:
        return self.enter_context(workspace_for(self.executors, self.storage, self.execution.temp_dir))

    def divided(self, divide: Callable[[Divider], Work], in_order: bool = False) -> Work:
        """Also uploads what needs it. Spark would not fetch files `in_order`."""
        workspace = self.workspace()
        work = divide(spark_divider(workspace, self.execution, self.executors.parallelism, in_order))
        send(workspace)
        self.lines = LineFinder(work.in_pieces, self.storage)
        return work

    @contextmanager
    def delivery_to(self, output: str | None) -> Iterator[Delivery | None]:
        if output is None:
            yield None
            return
        # Tasks must stop before their draft is removed.
        stopping = cancelling(self.executors.context) if self.executors.context else nullcontext()
        with self.storage.publish(output, self.execution.overwrite) as draft, stopping:
            yield Delivery(draft.task_place(), self.storage)

    def received(
        self, messages: DataFrame, delivery: Delivery | None = None, are_large: bool = False
    ) -> Keyed:
        has_parcels = (
            delivery is not None and self.storage.at(delivery.place).is_local and not self.executors.are_here
        )
        return received(messages, delivery, are_large or has_parcels)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (Py4JError, PySparkException) as error:
            log = str(error)
            kind = TransientError if LOST.search(log) else TermsiftError
            raise self.lines.error_in(log) or kind(f"the Spark job failed: {first_cause(log)}") from None


def spark_divider(workspace: Workspace, execution: Execution, cores: int, in_order: bool = False) -> Divider:
    return Divider(
        workspace, lambda system: not (system.serves_ranges or in_order), execution.task_size, cores
    )


def send(workspace: Workspace) -> None:
    if any(workspace.staged.iterdir()):
        workspace.upload()


def _stages_of(context: Any) -> str:
    tracker = context.statusTracker()
    stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
    done = [f"stage {each.stageId}: {each.numCompletedTasks:,} of {each.numTasks:,} tasks" for each in stages]
    return "; ".join(done) or "between stages"
