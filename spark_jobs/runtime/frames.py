"""DataFrames in and out, in ways that Spark 3.5, Spark 4 and Connect all take."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from termsift.reading.batch import Batch
from termsift.reading.frames import read_arrow
from termsift.reading.records import RecordParser
from termsift.spark_jobs.runtime.session import is_connect

TYPES = {pa.large_string(): "string", pa.int64(): "long", pa.float64(): "double"}
# Spark's estimate for a plan that it knows nothing about is far above this.
LARGEST_ESTIMATE = 1 << 50


def select(frame: DataFrame, names: Sequence[str]) -> DataFrame:
    """The columns are renamed 1, 2 and so on, since `mapInArrow` takes a dot in a name for a path."""
    chosen = frame.select(*("`" + name.replace("`", "``") + "`" for name in names))
    return chosen.toDF(*(str(number + 1) for number in range(len(names))))


def parsed(parser: RecordParser, names: list[str], rows: Iterator[pa.RecordBatch]) -> Iterator[Batch]:
    """The documents in the rows of `select`."""
    for chunk in read_arrow((batch.rename_columns(names) for batch in rows), parser):
        yield from chunk.parse()


def size_of(frame: DataFrame) -> int | None:
    """Spark's estimate, in bytes, where it has one."""
    if is_connect(frame.sparkSession):
        return None
    estimate = int(str(frame._jdf.queryExecution().optimizedPlan().stats().sizeInBytes()))
    return estimate if estimate < LARGEST_ESTIMATE else None


def schema_of(schema: pa.Schema) -> str:
    return ", ".join(f"`{field.name}` {TYPES[field.type]}" for field in schema)


def narrow(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Spark takes strings with 32-bit offsets."""
    columns = [
        column.cast(pa.string()) if column.type == pa.large_string() else column for column in batch.columns
    ]
    return pa.RecordBatch.from_arrays(columns, batch.schema.names)


def from_arrow(spark: SparkSession, table: pa.Table) -> DataFrame:
    return spark.createDataFrame([tuple(row.values()) for row in table.to_pylist()], schema_of(table.schema))
