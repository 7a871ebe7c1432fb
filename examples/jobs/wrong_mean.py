"""The mean length of a line, with a classic fault: a mean of means is not the mean."""

from statistics import fmean

from mrjob.job import MRJob


class WrongMean(MRJob):
    def mapper(self, _, line):
        yield "length", len(line)

    def reducer(self, key, lengths):
        yield key, fmean(lengths)

    combiner = reducer


if __name__ == "__main__":
    WrongMean.run()
