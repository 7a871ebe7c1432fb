"""Delta, Hudi and Iceberg tables, whose Parquet files still hold the rows that were changed or deleted."""

from collections.abc import Iterable

from termsift.errors import TermsiftError
from termsift.storage.storage import Storage

LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


def refuse_lake_tables(parquet_paths: Iterable[str], storage: Storage) -> None:
    for path in storage.above(parquet_paths, list(LOGS)):
        log = next(log for log in LOGS if path.endswith(log.rpartition("*")[2]))
        raise TermsiftError(
            f"{path.rsplit('/', 1 + log.count('/'))[0]} is a table of {LOGS[log]}, whose files also hold deleted "
            "rows; load it with Spark or its own library and pass the DataFrame, or export it as Parquet"
        )
