"""The textbook MapReduce job: which terms set each class apart, by chi-square or mutual information.

    python jobs/chi_square.py corpus.jsonl -r local --measure mi --top 10

    mapper    a document             ->  term, (class, present, occurrences)
    combiner  term, its counts       ->  term, (class, documents, occurrences)
    reducer   term, all its counts   ->  class, (term, score, n11, n10, n01, n00)

`--combine none` and `--combine combiner` run this file. score.py is its fast twin.

streaming/textbook.py parses each document into labels and terms, and keeps each class's best results. For options
beyond `--measure chi2|mi`, `--top` and `--stats`, it gives the sums to the general scorer in place of this reducer.
"""

from collections import Counter
from collections.abc import Iterable
from math import log2

from mrjob.step import MRStep

from termsift.jobs.streaming.job import KeyValues
from termsift.jobs.streaming.term_job import TermJob
from termsift.jobs.streaming.textbook import ANY_CLASS, textbook_steps

# A class, its documents that have a term, and the term's occurrences there.
Count = tuple[str | None, int, int]


class ChiSquareJob(TermJob):
    # Known only when every mapper has finished. streaming/textbook.py sets them before the reducer runs.
    corpus_size: int
    class_sizes: dict[str, int]

    def mapper(self, labels: Iterable[str], terms: list[str]) -> KeyValues:
        for term, occurrences in Counter(terms).items():
            # A document may have several classes or none, so the corpus's own count is not their sum.
            for label in (*labels, ANY_CLASS):
                yield term, (label, 1, occurrences)

    def combiner(self, term: str, counts: Iterable[Count]) -> KeyValues:
        documents, occurrences = add_up(counts)
        for label in documents:
            yield term, (label, documents[label], occurrences[label])

    def reducer(self, term: str, counts: Iterable[Count]) -> KeyValues:
        """Builds the term's contingency table with each class, and scores it if the term is commoner there.

                        in the class    not in it
        has the term        n11            n10
        lacks it            n01            n00
        """
        measure = chi_square if self.scoring.measure == "chi2" else mutual_information
        documents, _ = add_up(counts)
        with_term = documents.pop(ANY_CLASS)
        for label, n11 in documents.items():
            n10 = with_term - n11
            n01 = self.class_sizes[str(label)] - n11
            n00 = self.corpus_size - n11 - n10 - n01
            if n11 * n00 > n10 * n01:
                yield label, (term, measure(n11, n10, n01, n00), n11, n10, n01, n00)

    def steps(self) -> list[MRStep]:
        return textbook_steps(self)


def add_up(counts: Iterable[Count]) -> tuple[Counter[str | None], Counter[str | None]]:
    documents: Counter[str | None] = Counter()
    occurrences: Counter[str | None] = Counter()
    for label, present, times in counts:
        documents[label] += present
        occurrences[label] += times
    return documents, occurrences


def chi_square(n11: int, n10: int, n01: int, n00: int) -> float:
    """How far the contingency table is from that of a term and a class that are independent."""
    n = n11 + n10 + n01 + n00
    return n * (n11 * n00 - n10 * n01) ** 2 / ((n11 + n10) * (n01 + n00) * (n11 + n01) * (n10 + n00))


def mutual_information(n11: int, n10: int, n01: int, n00: int) -> float:
    """How many bits a term's presence tells about the class."""
    n = n11 + n10 + n01 + n00
    has, lacks, inside, outside = n11 + n10, n01 + n00, n11 + n01, n10 + n00
    cells = [(n11, has, inside), (n10, has, outside), (n01, lacks, inside), (n00, lacks, outside)]
    return sum(cell / n * log2(n * cell / (row * column)) for cell, row, column in cells if cell)


if __name__ == "__main__":
    ChiSquareJob.run()
