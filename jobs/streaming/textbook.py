"""Runs the textbook job's mapper, combiner and reducer as two steps.

The reducer needs the sizes of the classes, which are known only when every mapper has finished. So the first
step ends by sending each term's sums to a bucket, and the sizes to every bucket. The second calls the reducer.

The reducer answers the plain question: the terms for each class, by chi-square or mutual information. For a table,
and for any other question, the same sums go to the stages that all engines share.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from mrjob.step import MRStep

from termsift.analysis.encoder import Encoder, WordCounter
from termsift.analysis.speller import normalised
from termsift.arrays import Array
from termsift.jobs.streaming.job import KeyValues
from termsift.jobs.streaming.results import TOTALS
from termsift.jobs.streaming.term_job import TermJob
from termsift.mapreduce import stages
from termsift.mapreduce.stages import Part
from termsift.reading.batch import Batch
from termsift.reading.scan import Scan
from termsift.scoring.measures import MEASURES, round_significant
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.table.counts import Counts, add_counts, bucket_of
from termsift.table.spellings import spellings_of, split_spellings
from termsift.table.totals import CorpusStats, Totals

ANY_CLASS = None  # in the place of a class: the whole corpus


def textbook_steps(job: TermJob) -> list[MRStep]:
    steps = _Steps(job)
    combiner = {} if job.spec and job.spec.combine == "none" else {"combiner": steps.combine}
    return [
        MRStep(mapper=steps.map, reducer=steps.send_to_buckets, **combiner),
        MRStep(reducer=steps.reduce, reducer_final=job.output.finish),
        *job.output.steps(),
    ]


class _Steps:
    """Terms are keys as they are. Beside them travel the totals, and for stems their spellings, by bucket.

    Its plan has a reducer's range for each bucket.
    """

    def __init__(self, job: TermJob) -> None:
        self._job, self._plan = job, job.plan

    def map(self, _: None, batches: Iterable[Batch]) -> KeyValues:
        plan, totals = self._plan, Totals()
        scan = Scan(plan.reading, WordCounter(plan.analyser))
        for batch in scan.documents(batches):
            encoder = Encoder(plan.analyser)
            found = encoder.terms(batch.fields, plan.analyser.stem is not None, batch.layout)
            ids, offsets = found.by_document()
            totals.add_batch(batch, np.diff(offsets))
            terms = encoder.texts().strings()
            for labels, (start, end) in zip(batch.labels_by_document(), pairwise(offsets), strict=True):
                yield from self._job.mapper(labels, [terms[each] for each in ids[start:end].tolist()])
            if found.spellings is not None:
                yield from self._spellings(encoder, ids, found.spellings)
        totals.note_left_out(scan.audit)
        yield TOTALS, CorpusStats(totals, scan.audit)

    def _spellings(self, encoder: Encoder, terms: Array, spellings: Array) -> KeyValues:
        seen, first, times = np.unique(spellings, return_index=True, return_counts=True)
        written = normalised(encoder.texts(prefixed=False).take(seen), self._plan.analyser)
        rows = spellings_of(encoder.texts().take(terms[first]), written, times)
        for bucket, own in enumerate(split_spellings(rows, self._plan.buckets, range(self._plan.buckets))):
            if own:
                yield bucket, replace(Counts.from_pairs([]), spellings=own)

    def combine(self, key: Any, values: Iterable[Any]) -> KeyValues:
        yield from (
            self._job.combiner(key, values) if isinstance(key, str) else ((key, value) for value in values)
        )

    def send_to_buckets(self, key: Any, values: Iterable[Any]) -> KeyValues:
        if key is TOTALS:
            corpus_stats = CorpusStats()
            for value in values:
                corpus_stats.add(value)
            yield 0, corpus_stats  # only the first bucket judges the audit
            yield from ((bucket, CorpusStats(corpus_stats.totals)) for bucket in range(1, self._plan.buckets))
        elif isinstance(key, str):
            yield (
                bucket_of(key, self._plan.buckets),
                [key, [count for _, count in self._job.combiner(key, values)]],
            )
        else:
            yield key, add_counts(list(values))

    def reduce(self, bucket: int, values: Iterable[Any]) -> KeyValues:
        job, sums = self._job, {}

        def messages() -> Iterator[Counts | CorpusStats]:
            for value in job.reporting(values, "values"):
                if isinstance(value, list):
                    sums[value[0]] = value[1]
                else:
                    yield value
            yield Counts.from_pairs((term, *count) for term, counts in sums.items() for count in counts)

        for part, corpus_stats in stages.add_up(self._plan, bucket, messages()):
            if self._plan.scoring is None:
                yield from job.output.write(part, corpus_stats)
            else:
                best = (
                    self._reduced(part, sums)
                    if self._is_plain_question()
                    else stages.score(part, job.scoring)
                )
                job.output.keep_best(part, corpus_stats, best)

    def _is_plain_question(self) -> bool:
        scoring = self._job.scoring
        plain = Scoring(scoring.measure, scoring.top, stats=scoring.stats)
        is_as_summed = not (self._plan.analyser.stem or self._plan.reading.group)
        return scoring == plain and scoring.measure in ("chi2", "mi", "ig") and is_as_summed

    def _reduced(self, part: Part, sums: dict[str, Any]) -> ScoredPairs:
        job, scoring = self._job, self._job.scoring
        job.corpus_size, job.class_sizes = part.totals.documents, part.totals.class_documents
        records = [
            {"class": label, "term": term, "score": score, "n11": n11, "n10": n10}
            for each, counts in sums.items()
            for label, (term, score, n11, n10, _, _) in job.reducer(each, counts)
        ]
        pairs = ScoredPairs.from_records(records, part.totals)
        # The plain formulas may differ from the careful ones in the last digit, and every engine prints the same bytes.
        rows, compute = pairs.rows, MEASURES[scoring.measure].compute
        if len(rows) and compute:
            careful = compute(
                Margins(part.totals, scoring).tables(rows["class"], rows["n11"], rows["with_term"])
            )
            agree = np.isclose(rows["score"], careful, rtol=1e-9, atol=1e-14)
            rows["score"] = round_significant(np.where(agree, careful, rows["score"]))
        return stages.rank([pairs], scoring).subset()
