"""Helpers that many tests share."""

import csv
import io
import json
import os
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import termsift

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests/cases"
TERMSIFT = [sys.executable, "-m", "termsift"]
# With the fixture `own_disks`, these executors share no folder with the driver.
APART = ["--engine", "spark", "--master", "local-cluster[2,1,1024]", "--no-ship"]

PETS = [
    (["cats"], "The cat purrs. The cat naps"),
    (["cats"], "A cat and a mouse"),
    (["dogs"], "The dog barks"),
    (["dogs"], "A dog naps and barks"),
]


def lacking(what):
    """A user's machine may lack something that a test needs. CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def write_jsonl(path, documents):
    return write_records(path, ({"label": labels, "text": text} for labels, text in documents))


def write_records(path, records):
    return write(path, "".join(json.dumps(record) + "\n" for record in records))


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600, **options}
    return subprocess.run([*TERMSIFT, *map(str, arguments)], check=False, **options)


def output_of(*arguments, **options):
    finished = run(*arguments, **options)
    assert finished.returncode == 0, finished.stderr.decode()
    return finished.stdout


def error_of(*arguments, **options):
    """The one line with which a command fails."""
    finished = run(*arguments, **options)
    assert finished.returncode != 0
    assert not finished.stdout
    lines = finished.stderr.decode().splitlines()
    assert len(lines) == 1, lines
    assert lines[0].startswith("termsift: ")
    return lines[0]


def rows_of(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def terms_by_class(inputs, **options):
    """Each class's terms, with their occurrences."""
    found = {}
    for row in termsift.score(inputs, measure="cf", top="all", quiet=True, **options).to_pylist():
        found.setdefault(row["class"], {})[row["term"]] = row["score"]
    return found


def totals_of(inputs, **options):
    table = termsift.count(inputs, "counted", overwrite=True, quiet=True, **options)
    return json.loads(Path(table, "_termsift.json").read_text())["totals"]


def class_sizes(inputs, **options):
    return totals_of(inputs, **options)["class_documents"]


def summary_of(*arguments, **options):
    finished = run(*arguments, **options)
    assert finished.returncode == 0, finished.stderr.decode()
    return finished.stderr.decode()


def refusal(function, *arguments, **options):
    with pytest.raises(termsift.TermsiftError) as raised:
        function(*arguments, **options)
    return str(raised.value)


def parse_scores(output, delimiter="\t"):
    header, *rows = csv.reader(io.StringIO(output.decode(), newline=""), delimiter=delimiter)
    assert header == ["class", "term", "rank", "score", "n11", "n10", "n01", "n00", "direction"]
    return [(*row[:2], int(row[2]), float(row[3]), *map(int, row[4:8]), row[8]) for row in rows]


def random_corpus(seed, size=120, classes="abcd", vocabulary=60, most_labels=3):
    """Documents in no, one or several classes, with words of very unequal frequency in several scripts."""
    generator = random.Random(seed)
    words = ["the", "Straße", "STRASSE", "été", "北京市", "Привет", "internationalisation"]
    words += [f"w{number}" for number in range(vocabulary)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    documents = []
    for _ in range(size):
        labels = generator.sample(classes, generator.choice([1, 1, 1, *range(most_labels + 1)]))
        text = generator.choices(words, weights, k=generator.randrange(25))
        text += [f"topic{classes.index(label)}" for label in labels if generator.random() < 0.6]
        documents.append((labels, " ".join(text)))
    return documents


def topical(seed, most_labels):
    """Every class has a word of its own."""
    documents = [
        (labels, text) for labels, text in random_corpus(seed, 240, most_labels=most_labels) if labels
    ]
    return [(labels, f"{text} " + " ".join(f"own{label}" for label in labels)) for labels, text in documents]


def kill_executors(pid, most):
    """Of those that descend from a process."""
    import psutil

    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if most and "--executor-id" in child.cmdline():
                child.kill()
                most -= 1
    assert most == 0


def untidy_corpus(seed, size=150):
    """Records with copies, signatures, authors, eras and dates, of which some are missing."""
    generator = random.Random(seed)
    signatures = [
        " ".join(f"sig{number}x{place}" for place in range(length)) for number, length in enumerate((5, 6, 9))
    ]
    records = []
    for labels, text in random_corpus(seed, size):
        text += generator.choice(["", "", ". ", " of the "]) + generator.choice(["", *signatures])
        for spelled in [text, text.title() + "!", f" {text}"][: generator.choice([1, 1, 2, 3])]:
            keys = {"author": generator.choice([None, "", 7, *"pqrstuvw"]), "era": generator.choice("xxyyz")}
            date = f"20{generator.choice([19, 20, 20, 23])}-{generator.randint(1, 12):02}-{generator.randint(1, 28):02}"
            records.append({"id": len(records), "label": labels, "text": spelled, "date": date, **keys})
    generator.shuffle(records)
    return records


def triples(records, key):
    """As the reference takes records."""
    return [(record["label"], record["text"], str(record[key] or "")) for record in records]
