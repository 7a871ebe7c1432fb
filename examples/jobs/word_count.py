"""The first MapReduce job: how often each word occurs."""

import re

from mrjob.job import MRJob


class WordCount(MRJob):
    def mapper(self, _, line):
        self.increment_counter("words", "lines")
        for word in re.findall(r"\w+", line.lower()):
            yield word, 1

    def combiner(self, word, counts):
        yield word, sum(counts)

    def reducer(self, word, counts):
        yield word, sum(counts)


if __name__ == "__main__":
    WordCount.run()
