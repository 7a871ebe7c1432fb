"""The kernels as a program of their own: on an emulated Arm, and with many threads under ThreadSanitizer."""

import json
import platform
import random
import shutil
import subprocess

import pytest

from termsift.analysis.analyser import VERSION
from termsift.analysis.characters import classify
from tests import reference
from tests.support import ROOT, lacking, write

pytestmark = pytest.mark.slow


def documents():
    """Tokens of every length at every place in a block, beside every ASCII byte, and many that are new."""
    generator = random.Random(3)
    pieces = [*map(chr, range(1, 128)), *" aBzZ" * 20, "é", "я", "我", "x" * 11, "Y" * 70]
    texts = ["".join(generator.choices(pieces, k=size)) for size in (*range(200), 3000, 9000)]
    texts += [
        " ".join(f"w{generator.randrange(40_000)}{'x' * (n % 3 * 6)}" for n in range(90)) for _ in range(2000)
    ]
    return [([str(number % 3)], text) for number, text in enumerate(texts)]


def check(compiler, flags, runner, instructions, threads):
    for tool in filter(None, (compiler, *runner[:1])):
        if not shutil.which(tool):
            lacking(tool)
    source = ROOT / "tests/kernel/count.cpp"
    subprocess.run(
        [compiler, "-std=c++17", "-pthread", *flags, f"-I{ROOT}/native", source, "-o", "count"], check=True
    )
    write("kinds", classify(VERSION, "words", 0, 0x10000))
    corpus = documents()
    lines = "".join(json.dumps({"label": label, "text": text}) + "\n" for [label], text in corpus)
    command = [*runner, "./count", "kinds", instructions, str(threads)]
    finished = subprocess.run(command, input=lines, capture_output=True, text=True, check=False)
    assert (finished.returncode, finished.stderr) == (0, "")
    present, occurrences = reference.count(corpus)
    expected = [
        f"{term} {label} {n} {occurrences[term, label]}" for (term, label), n in present.items() if label
    ]
    assert sorted(finished.stdout.splitlines()) == sorted(expected)


def test_neon_under_emulation():
    check(
        "aarch64-linux-gnu-g++",
        ["-O3", "-static", "-Wall", "-Wextra", "-Werror"],
        ["qemu-aarch64"],
        "neon",
        3,
    )


def test_threads_share_the_lexicon_and_the_tally_without_races():
    # ThreadSanitizer needs addresses that are not randomised.
    check("g++", ["-O1", "-fsanitize=thread"], ["setarch", platform.machine(), "-R"], "portable", 8)
