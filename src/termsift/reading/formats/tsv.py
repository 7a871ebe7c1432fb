"""TSV, which is CSV whose delimiter is a tab unless the file shows otherwise."""

from functools import partial

from termsift.reading.formats import csv

read = partial(csv.read, suffix_delimiter="\t")
