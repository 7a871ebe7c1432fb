"""What the fuzzer found, against plain Python. `make fuzz` also passes it every input that reached new code."""

import os
from pathlib import Path

import pytest

from termsift.graphs.layout import Layout
from termsift.graphs.links import LinkReading
from termsift.graphs.text import LinkLines
from termsift.reading.formats.fasttext import FastTextLines
from termsift.reading.formats.jsonl import JsonLines
from termsift.reading.options import Reading
from termsift.reading.records import RecordParser
from tests import reference
from tests.kernel.outcomes import contents, kernel_terms, outcome
from tests.support import ROOT

FOLDER = Path(os.environ.get("TERMSIFT_FUZZ_INPUTS", ROOT / "tests/fuzz/finds")).resolve()
INPUTS = sorted(filter(Path.is_file, FOLDER.rglob("*")))


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.name)
def test_the_kernels_read_it_as_python_does(path):
    block = path.read_bytes()
    for label_field in ("label", "a.label"):
        parser = RecordParser(Reading(text_field=("text", "a.b"), label_field=label_field), "file")
        lines = JsonLines(parser, 1, block)
        assert contents(lines.parse()) == contents([lines.parse_plainly()])
    fasttext = FastTextLines(RecordParser(Reading(), "file"), 1, block)
    assert contents(fasttext.parse())[:2] == contents([fasttext.parse_plainly()])[:2]
    for delimiter in " \t,":
        for columns in ((0,), (2,), (3, 0, 1, 2)):
            links = LinkLines(LinkReading(), Layout(delimiter, *columns), "file", 0, 1, block)
            assert outcome(links.parse) == outcome(lambda links=links: [links.parse_plainly()])
    text = block.decode(errors="replace")
    assert kernel_terms([text]) == [reference.terms(text)]
