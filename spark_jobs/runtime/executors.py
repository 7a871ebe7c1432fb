"""Makes termsift's functions run on executors that have only a bare Python."""

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakSet

from pyspark import cloudpickle
from pyspark.sql import DataFrame, SparkSession

from termsift.mapreduce.node import ARRAYS
from termsift.mapreduce.packing import FOLDER_ON_NODES, packed
from termsift.spark_jobs.runtime.session import Spark, is_local

Partition = Callable[[Iterator[Any]], Iterator[Any]]

MOST_PROBES = 16
# An archive cannot be added to a session twice under one name.
_supplied: WeakSet[Any] = WeakSet()


class Executors:
    def __init__(self, spark: Spark, ship: bool) -> None:
        self._spark, self.context = spark, spark.context
        self.parallelism = self.context.defaultParallelism if self.context else 8
        self.master, self.are_here = spark.master, is_local(spark.master)
        self._own_python = self.are_here and self.context is not None
        self._folder = self._ship() if ship and not self._own_python else None
        self._bare = self._folder is not None and self._lack_arrow()

    @property
    def spark(self) -> SparkSession:
        return self._spark.session

    def _ship(self) -> str:
        archives = (
            self.spark.conf.get(key, "") or "" for key in ("spark.archives", "spark.yarn.dist.archives")
        )
        if any(FOLDER_ON_NODES in each for each in archives) or os.path.isdir(FOLDER_ON_NODES):
            return FOLDER_ON_NODES
        archive = packed(for_spark=True)
        name = archive.stem
        if (self.context or self.spark) not in _supplied:
            self.add_archive(archive, name)
            _supplied.add(self.context or self.spark)
        return name

    def add_archive(self, archive: Path, name: str) -> None:
        if self.context:
            self.context.addArchive(f"{archive.as_uri()}#{name}")
        else:
            self.spark.addArtifacts(f"{archive}#{name}", archive=True)

    @cached_property
    def kept_folder(self) -> Path:
        """A private one on the driver, which lasts as long as the session."""
        folder = tempfile.mkdtemp(prefix="termsift-")
        weakref.finalize(self.context or self.spark, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def see(self, path: str) -> bool:
        """Whether as many tasks as run at once all find the driver's file or folder at its path."""
        if self.context is None:
            return False

        def look() -> tuple[int, int] | None:
            return (os.path.getsize(path), int(os.path.getmtime(path))) if os.access(path, os.R_OK) else None

        tasks = min(self.parallelism, MOST_PROBES)
        with self.defining():
            probes = self.context.parallelize(range(tasks), tasks).mapPartitions(
                self.wrap(lambda _: iter([look()]))
            )
        return set(probes.collect()) == {look()}

    def _lack_arrow(self) -> bool:
        """Also finds out early, and plainly, whether the archive fits the executors."""
        if self.context is None:
            return False  # Spark Connect requires it of them

        def probe(_: Iterator[int]) -> Iterator[bool]:
            import pyarrow

            yield ARRAYS in pyarrow.__file__.split(os.sep)

        return bool(self.context.parallelize([0], 1).mapPartitions(self.wrap(probe)).collect()[0])

    def wrap(self, function: Partition) -> Partition:
        """The result refers to nothing of termsift's, so an executor can load it and then find the rest."""
        payload, name = cloudpickle.dumps(function), self._folder

        def run(items: Iterator[Any]) -> Iterator[Any]:
            import json
            import pickle
            import runpy
            import zipimport

            from pyspark import SparkFiles

            if name:
                places = [os.path.join(root, name) for root in (SparkFiles.getRootDirectory(), os.getcwd())]
                folder = next(filter(os.path.isdir, places))
                if "termsift._kernel" not in sys.modules:
                    enter = runpy.run_path(f"{folder}/node.py")["enter"]
                    if misfit := enter(os.path.abspath(folder), beside_spark=True):
                        raise RuntimeError("termsift-failure:" + json.dumps([misfit]))
            from termsift.mapreduce.failures import failure_note

            try:
                yield from pickle.loads(payload)(items)
            except Exception as error:
                raise RuntimeError(failure_note(error)) from error
            # Before each task, Spark has every cached importer of a zip or a jar read its whole index again.
            for path, importer in list(sys.path_importer_cache.items()):
                if isinstance(importer, zipimport.zipimporter):
                    del sys.path_importer_cache[path]

        return run

    @contextmanager
    def defining(self) -> Iterator[None]:
        """Spark notes an interpreter and a path when a step is defined. Afterwards both are as they were."""
        context: Any = self.context
        if context is None:
            yield
            return
        before = context.pythonExec, context._python_includes
        if self._own_python:
            context.pythonExec = sys.executable
        if self._bare:
            # Spark itself imports pyarrow before any function of ours runs.
            context._python_includes = [*context._python_includes, self._folder, f"{self._folder}/{ARRAYS}"]
        try:
            yield
        finally:
            context.pythonExec, context._python_includes = before

    def map(self, frame: DataFrame, function: Partition, schema: Any) -> DataFrame:
        with self.defining():
            return frame.mapInArrow(self.wrap(function), schema)
