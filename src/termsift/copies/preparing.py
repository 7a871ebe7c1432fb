"""Runs the jobs that --dedupe and --group ask for, in turn."""

from dataclasses import replace

from termsift.analysis.analyser import Analyser
from termsift.analysis.hashing import WordHasher
from termsift.copies.documents import WORDS, without_copies
from termsift.copies.groups import in_groups
from termsift.copies.passages import run_length, without_passages
from termsift.mapreduce.engine import Engine
from termsift.mapreduce.shuffling import CorpusJob
from termsift.reading.corpus import Corpus

LARGEST_NUMBERING = 512 << 20


def prepared(engine: Engine, corpus: Corpus, analyser: Analyser, whole_groups: bool) -> Corpus:
    """Its documents are in an order of their own, whatever that of the input was."""

    def after(job: CorpusJob) -> Corpus:
        return replace(corpus, prepared=engine.shuffled(corpus, analyser, job))

    reading, text_fields = corpus.reading, len(corpus.reading.text_field)
    hasher = WordHasher(analyser, min(LARGEST_NUMBERING, engine.task_memory // 3))
    if reading.dedupe:
        corpus = after(without_copies(hasher, text_fields, is_awaited=reading.dedupe == "passages"))
    if reading.dedupe == "passages" and corpus.prepared:
        corpus = after(
            without_passages(hasher, text_fields, run_length(corpus.prepared.audit.tallies[WORDS]))
        )
    return after(in_groups(whole_groups)) if reading.group else corpus
