"""--dry-run: what a command would read, and how it would share the work."""

from collections.abc import Mapping
from typing import Any

from termsift.api.session import Session
from termsift.api.tables import tables_to_merge
from termsift.errors import TermsiftError
from termsift.mapreduce.cluster import ClusterEngine, stored_size
from termsift.mapreduce.sizing import expected_shuffle
from termsift.reading.corpus import Corpus
from termsift.storage.workspace import SharedDisk
from termsift.table.table import Table


def planned(command: str, inputs: list[str], options: Mapping[str, Any]) -> dict[str, int]:
    """Of the command's first job. It lists the input and may look into it, but starts no job and writes nothing."""
    given = {name: value for name, value in options.items() if name not in ("output", "summary", "dry_run")}
    with Session(command, inputs, None, given) as session:
        if command == "merge":
            plus, minus = tables_to_merge(session, inputs)
            if not isinstance(session.engine, ClusterEngine):
                return {"tables": len(plus + minus), "bytes": sum(map(stored_size, plus + minus))}
            table = session.engine.merged(plus, minus, session["allow_overlap"])
            return {"tables": len(plus + minus), **_of_table(session, table)}
        source = session.corpus_or_table(session.with_listed(inputs))
        return (
            _of_corpus(session, source)
            if isinstance(source, Corpus)
            else {"tables": 1, **_of_table(session, source)}
        )


def _of_table(session: Session, table: Table) -> dict[str, int]:
    engine, buckets = session.engine, range(len(table.parts))
    tasks = len(engine.table_tasks(table, buckets)) if isinstance(engine, ClusterEngine) else 1
    return {"bytes": stored_size(table), "tasks": tasks, "buckets": len(buckets)}


def _of_corpus(session: Session, corpus: Corpus) -> dict[str, int]:
    if corpus.size is None:
        raise TermsiftError("--dry-run needs the size of the input, so it takes no pipe and no --limit")
    engine, facts = session.engine, {"files": len(corpus.sources), "bytes": corpus.size}
    if not isinstance(engine, ClusterEngine):
        return facts | {"tasks": 1, "workers": engine.budget.workers, "expected_shuffle": 0}
    with SharedDisk(session.storage, None) as workspace:
        work = engine.divider(workspace).divide(corpus)
    sizing = engine.sizing(work, session.analyser)
    return facts | {
        "tasks": work.mappers,
        "task_size": work.task_size,
        "reducers": sizing.reducers,
        "buckets": sizing.buckets,
        "expected_shuffle": expected_shuffle(work.size, work.mappers, session.analyser.ngrams[1]),
    }
