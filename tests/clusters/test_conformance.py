"""One suite for every engine. Each must print the local engine's bytes, and those must be the reference's.

A run on a real cluster is slow, so one awkward corpus holds many cases.
"""

import glob
import gzip
import json
import os
import re
import shutil
from pathlib import Path

import openpyxl
import pytest

import termsift
from tests import reference
from tests.formats import in_every_format, warc_record
from tests.support import (
    APART,
    CASES,
    error_of,
    output_of,
    parse_scores,
    random_corpus,
    rows_of,
    run,
    triples,
    untidy_corpus,
    write,
    write_jsonl,
    write_records,
)

SMALL_SPLITS = ["--conf", "mapreduce.input.fileinputformat.split.minsize=1", "--conf", "mapreduce.job.maps=3"]
ENGINES = {
    "sim": ["--engine", "sim", "--conf", "mapreduce.job.reduces=3", *SMALL_SPLITS],
    "spark": ["--engine", "spark", "--master", "local[2]"],
    "hadoop": [
        *("--engine", "hadoop", "--conf", "mapreduce.job.reduces=2", *SMALL_SPLITS),
        *("--conf", "mapreduce.map.maxattempts=1", "--conf", "mapreduce.reduce.maxattempts=1"),
    ],
}
ODD_LABELS = ["a\tb", "a\nb", "a\rb", "=1+1", "<script>", "\x1b[31m", "é"]
SLOW = ("spark", "hadoop", "spark-s3")


class OnDisk:
    def __init__(self, options):
        self.options = options

    def run(self, *arguments):
        return run(*arguments, *self.options)

    def output_of(self, *arguments):
        result = self.run(*arguments)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout


class InBucket(OnDisk):
    """Runs a command on a copy of the working folder in a bucket, where some requests fail, and fetches its output."""

    def __init__(self, options, bucket, variables):
        self.options, self._bucket, self._variables = options, bucket, variables

    def run(self, command, *arguments):
        bucket, words = self._bucket, list(map(str, arguments))
        output = words[words.index("-o") + 1] if "-o" in words else None
        for path in Path().iterdir():
            bucket.upload(path)

        def moved(word):
            name, equals, path = word.rpartition("=")
            is_path = word == output or os.path.exists(path) or glob.glob(path)
            return f"{name}{equals}{bucket.uri}/{path}" if is_path else word

        bucket.store.faults(share=0.1)
        result = bucket.run(command, *map(moved, words), *self.options, **self._variables)
        if output:
            bucket.download(output)
        result.stderr = result.stderr.replace(f"{bucket.uri}/".encode(), b"")
        return result


@pytest.fixture(params=["sim", "local-s3", *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW)])
def engine(request):
    name = request.param
    if name in SLOW:
        request.getfixturevalue("hadoop" if name == "hadoop" else "java")
    if name == "local-s3":
        return InBucket([], request.getfixturevalue("bucket"), {})
    if name == "spark-s3":
        return InBucket(
            [*APART, "--task-size", "8KB"], *map(request.getfixturevalue, ("bucket", "own_disks"))
        )
    return OnDisk(ENGINES[name])


@pytest.fixture
def awkward():
    """The inputs, and their documents. There are more classes than Hadoop has counters."""
    lines = [*random_corpus(7, 500), *(([label], f"odd w{n}") for n, label in enumerate(ODD_LABELS))]
    lines += [([f"class{n}"], "the") for n in range(121)]
    raw = '{"label": 1.0, "text": "lone\rreturn line\u2028separator cut\\ud83doff"}\r\n'
    raw += 'bad\n{"text": "unlabelled"}'
    write(
        "_it's [odd], here.jsonl", b"\xef\xbb\xbf" + write_jsonl("draft", lines).read_bytes() + raw.encode()
    )
    packed = random_corpus(8, 40)
    write("packed.jsonl.GZ", gzip.compress(write_jsonl("draft", packed).read_bytes()))
    files = [(["a"], "हिन्दी\n我爱北京"), (["folder"], "İstanbul Bundes\u00adtag"), (["folder"], "")]
    for number, ([label], text) in enumerate(files):
        write(f"folders/{label}/{number}.txt", text)
    documents = [*lines, (["1"], "lone return line separator cut off"), *packed, *files]
    return ["_it's [odd], here.jsonl", "packed.jsonl.GZ", "folders", "--skip-bad", 1], documents


def files_of(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_scores_and_summary(engine, awkward):
    inputs, documents = awkward
    question = ["--measure", "mi", "--direction", "both", "--top", 7, "--min-df", 3]
    local, found = run("score", *inputs, *question), engine.run("score", *inputs, *question)
    assert found.stdout == local.stdout, found.stderr.decode()
    assert found.stderr.endswith(local.stderr)
    assert parse_scores(found.stdout) == reference.score(documents, "mi", 7, "both", 3)


def test_tables_pass_between_engines(engine, awkward):
    inputs, documents = awkward
    engine.output_of("count", *inputs, "-o", "theirs")
    assert rows_of(termsift.score("theirs", top="all", measure="cf")) == reference.score(
        documents, "cf", "all"
    )
    output_of("count", *inputs, "-o", "ours")
    totals = [
        json.loads(Path(table, "_termsift.json").read_bytes())["totals"] for table in ("ours", "theirs")
    ]
    assert totals[0] == totals[1]
    assert "count the same input" in error_of("merge", "ours", "theirs", "-o", "twice")

    question = ["--top", "all", "--direction", "both"]
    engine.output_of("score", "ours", *question, "-o", "parts.tsv/")
    parts = [parse_scores(path.read_bytes()) for path in sorted(Path("parts.tsv").glob("part-*"))]
    assert [row for part in parts for row in part] == reference.score(documents, "chi2", "all", "both")


def test_archives_pages_and_cleaning(engine):
    for number, (labels, text) in enumerate(random_corpus(11, 40)):
        write(
            f"site/{''.join(labels[:1]) or 'none'}/{number}.html",
            f"<p>{text} #Café <b>don</b>'t</p> http://a.b/c",
        )
    write("site/README", "passed over")
    page = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>caf&eacute; \xf0\x9f\x98\x82"
    write("e.warc.gz", gzip.compress(warc_record("response", "http://e.example", "application/http", page)))
    book = openpyxl.Workbook()
    for row in [("label", "text"), ("f", "in a sheet")]:
        book.active.append(row)
    book.save("f.xlsx")
    inputs = [shutil.make_archive("site", "gztar", base_dir="site"), "e=e.warc.gz", "f.xlsx"]
    options = ["--strip", "html", "--strip", "urls", "--tokens", "social", "--fold-accents", "--ngrams", 2]
    options += ["--stem", "en", "--measure", "df"]
    local, found = run("score", *inputs, *options), engine.run("score", *inputs, *options)
    assert found.stdout == local.stdout, found.stderr.decode()
    assert found.stderr.endswith(local.stderr)
    assert all(
        f"\n{pair}\t" in found.stdout.decode() for pair in ("a\t#cafe don't", "e\tcafe 😂", "f\tsheet")
    )


def test_every_format_and_the_whole_analyser(engine):
    documents = [(labels[0], f"{text} Running\nruns") for labels, text in random_corpus(10) if labels]
    write("formats/e.wet", warc_record("conversion", "http://e.example", "text/plain", b"unlabelled"))
    inputs = [f"{in_every_format(documents)}/[0-9]*", "e=formats/e.wet", "--record", "doc"]
    options = [
        "--stem",
        "english",
        "--stop-words",
        "english",
        "--ngrams",
        2,
        "--token-pattern",
        r"\w+",
        "--min-tokens",
        1,
    ]
    options += [
        "--against",
        "a",
        "--against",
        "b",
        "--unit",
        "occurrences",
        "--stats",
        "--top",
        40,
        "--direction",
        "both",
    ]
    as_lines = write_jsonl("a.jsonl", [*documents, ("e", "unlabelled")])
    assert engine.output_of("score", *inputs, *options) == output_of("score", as_lines, *options)


def test_files_as_users_have_them(engine):
    """Each has been misread in some way, and each task must mend it."""
    records = ["pad.jsonl.xz", "long.jsonl.zst", "zero.jsonl.gz", "since.jsonl"]
    inputs = [shutil.copy(CASES / "records" / name, name) for name in records]
    inputs += [*sorted(Path(shutil.copytree(CASES / "text", "texts")).iterdir())]
    inputs += [
        f"page={shutil.copytree(CASES / 'warc', 'pages')}",
        write("lists.csv", "label,text\n\"['a', 'b']\",listed\n"),
    ]
    options = [
        "--stop-words",
        "turkish",
        "--stop-words",
        "en",
        "--where",
        "text!='zzz'",
        "--where",
        "text!=none",
    ]
    local, found = (each("score", *inputs, *options, "--top", "all") for each in (run, engine.run))
    assert found.stdout == local.stdout, found.stderr.decode()
    assert found.stderr.endswith(local.stderr)
    assert {"bundestag", "cœur", "ışık", "cherry", "brave"} <= {row[1] for row in parse_scores(found.stdout)}


def same_as_local(engine, *arguments):
    """The rows, once the engine has printed what the local one does."""
    local, found = run(*arguments), engine.run(*arguments)
    assert (found.returncode, found.stdout) == (0, local.stdout), found.stderr.decode()
    assert found.stderr.endswith(local.stderr)
    return [line.split("\t") for line in found.stdout.decode().splitlines()[1:]]


def as_printed(rows, text=(0, 1, 8, 9)):
    """With each number as a float, unless its column is `text`."""
    return [tuple(cell if place in text else float(cell) for place, cell in enumerate(row)) for row in rows]


def test_copies_passages_and_groups(engine):
    """With so little memory, the largest groups are counted in pieces."""
    records = untidy_corpus(4)
    records += [
        {"label": ["a"], "author": "p", "text": f"n{number} " + f"long{number} " * 3000}
        for number in range(9)
    ]
    write("a.jsonl", write_records("a.jsonl", records[::2]).read_bytes() + b"bad\n")
    inputs = ["a.jsonl", write_records("b.jsonl", records[1::2]), "--skip-bad", 1, "--memory", "1MB"]
    options = ["--dedupe", "passages", "--group", "author", "--ngrams", 2, "--measure", "log-odds-z"]
    documents = reference.documents_of(triples(records, "author"), "passages", group=True, longest=2)
    expected = reference.score(documents, "log-odds-z", analyse=reference.as_analysed)
    assert as_printed(same_as_local(engine, "score", *inputs, *options)) == expected


def test_strata_and_q_values_under_side_labels(engine):
    records = [each for each in untidy_corpus(5) if each["label"]]
    write_records("a.jsonl", [each | {"label": "own"} for each in records])
    rows = [f"{each['id']},{label}\n" for each in records for label in each["label"]]
    write("labels.csv", "".join(["id,label\n", "unmatched,a\n", *rows]))
    options = ["--labels", "labels.csv", "--within", "era", "--top", 3, "--stats", "--max-q", 1]
    found = same_as_local(engine, "score", "a.jsonl", *options)
    assert as_printed(row[:9] for row in found) == reference.score_within(triples(records, "era"), 3)


def test_phrases_and_trends(engine):
    records = untidy_corpus(6, 80)
    write_records("a.jsonl", records)
    found = same_as_local(engine, "score", "a.jsonl", "--phrases", "--top", 4, "--max-q", 1)
    documents = [(each["label"], each["text"]) for each in records]
    assert as_printed(found) == reference.phrase_scores(documents, {"of", "the"}, 4)
    found = same_as_local(engine, "trend", "a.jsonl", "--label-field", "date", "--per", "year")
    years = [(int(each["date"][:4]), each["text"]) for each in records]
    assert as_printed((row[:4] for row in found), text=(0, 3)) == reference.trend(years)


def test_questions_to_a_saved_table(engine):
    documents = random_corpus(12, most_labels=1)
    termsift.count(documents, "table")
    options = ["--regroup", "early=[ab]", "--hide", write("hidden.txt", "w1\n"), "--terms", "w1*,topic*"]
    found = same_as_local(engine, "score", "table", *options, "--top", "all")
    recount = [(["early" if name in "ab" else name for name in labels], text) for labels, text in documents]
    expected = [
        row for row in reference.score(recount, top="all", direction="both") if re.match("w1.|topic", row[1])
    ]
    assert [(*row[:2], *row[3:]) for row in as_printed(found)] == [(*row[:2], *row[3:]) for row in expected]


def test_a_bad_record_gives_the_same_line(engine):
    good = write_jsonl("a.jsonl", random_corpus(9, 300)).read_bytes()
    write("a.jsonl", good + b'{"label": "a", "text": "caf\xe9"}\n')
    output_of("count", "a.jsonl", "--limit", 5, "-o", "table")
    before = files_of("table")
    command = ["count", "a.jsonl", "-o", "table", "--overwrite", "--quiet"]
    found = engine.run(*command)
    assert (found.returncode, found.stderr.decode()) == (1, error_of(*command) + "\n")
    assert "a.jsonl, line 301" in error_of(*command)
    assert files_of("table") == before
