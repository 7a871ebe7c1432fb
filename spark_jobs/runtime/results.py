"""How a job's last tasks hand over their files and their messages."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pyspark import StorageLevel
from pyspark.sql import DataFrame

from termsift.mapreduce.stages import Keyed
from termsift.mapreduce.wire import unpack
from termsift.storage.task_files import Delivery, task_folder


class Parcel(NamedTuple):
    """A file for a folder that only the driver reaches."""

    name: str
    content: bytes

    def unwrap(self, delivery: Delivery) -> None:
        Path(delivery.place, self.name).write_bytes(self.content)


def delivering(delivery: Delivery | None, stage: Callable[[Path], Keyed]) -> Keyed:
    """Runs a stage that may write files in the folder that it is given."""
    with task_folder() as folder:
        yield from stage(folder)
        if delivery and any(folder.iterdir()) and not delivery.send(folder):
            yield from ((0, Parcel(file.name, file.read_bytes())) for file in folder.iterdir())


def received(messages: DataFrame, delivery: Delivery | None = None, are_large: bool = False) -> Keyed:
    """In the order of the partitions. Parcels are unwrapped into the delivery's place."""
    for row in _by_partition(messages) if are_large else messages.collect():
        if isinstance(message := unpack(bytes(row.message)), Parcel) and delivery:
            message.unwrap(delivery)
        else:
            yield row.key, message


def _by_partition(messages: DataFrame) -> Iterator[Any]:
    """They are all made first, side by side. The driver's JVM then holds one partition at a time."""
    kept = messages.persist(StorageLevel.DISK_ONLY)
    try:
        kept.count()
        yield from kept.toLocalIterator()
    finally:
        kept.unpersist()
