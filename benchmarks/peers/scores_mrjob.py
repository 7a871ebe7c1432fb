"""The top 20 terms per class by chi-square, as a plain mrjob job with a combiner.

It is given the class sizes, which spares it a step or a side channel.
"""

import heapq
import json
import re
from collections import Counter

from mrjob.job import MRJob
from mrjob.step import MRStep

WORD = re.compile("[a-z]+")


class ChiSquare(MRJob):
    def configure_args(self):
        super().configure_args()
        self.add_file_arg("--sizes")

    def steps(self):
        count = MRStep(mapper=self.emit, combiner=self.add, reducer_init=self.load_sizes, reducer=self.score)
        return [count, MRStep(combiner=self.keep_best, reducer=self.keep_best)]

    def emit(self, _, line):
        record = json.loads(line)
        for term in set(WORD.findall(record["text"].lower())):
            yield term, {record["label"]: 1}

    def add(self, term, counts):
        total = {}
        for count in counts:
            for label, documents in count.items():
                total[label] = total.get(label, 0) + documents
        yield term, total

    def load_sizes(self):
        with open(self.options.sizes) as file:
            self.sizes = Counter(json.load(file))
        self.total = self.sizes.total()

    def score(self, term, counts):
        [(_, by_class)] = self.add(term, counts)
        total, df = self.total, sum(by_class.values())
        for label, n11 in by_class.items():
            size = self.sizes[label]
            if (excess := n11 * total - df * size) > 0:
                chi2 = total * excess**2 / (df * (total - df) * size * (total - size))
                yield label, [-chi2, term, n11, df - n11]

    def keep_best(self, label, rows):
        for row in heapq.nsmallest(20, rows):
            yield label, row


if __name__ == "__main__":
    ChiSquare.run()
