"""Whatever goes wrong, a command ends with one line, a non-zero status, and nothing half written."""

import gzip
import itertools
import os
import resource
import signal
import subprocess

import pytest

import termsift
from termsift.mapreduce.counter import TermCounter
from tests.support import PETS, TERMSIFT, error_of, output_of, random_corpus, run, write, write_jsonl

GOOD = b'{"label": "a", "text": "x"}\n{"label": "b", "text": "y"}\n'


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"label": "a", "text": "x', "not valid JSON (Unterminated string"),
        (b'{"label": "a"} {"label": "b"}', "not valid JSON (Extra data"),
        (b"null", "not a JSON object"),
        (b'{"label": "a", "text": "caf\xe9"}', "--encoding"),
        (b'{"label": {"name": "a"}}', "--label-field"),
        (b'{"label": "a", "text": {"body": "x"}}', "--text-field outer.body"),
        (b'{"label": "\\ud83d"}', "not valid Unicode"),
        (b'{"x": ' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_a_bad_record_is_named_by_file_and_line(line, cause):
    write("a.jsonl", GOOD * 30_000 + line + b"\n" + GOOD)
    message = error_of("score", "a.jsonl", "-o", "out.tsv")
    assert message.startswith("termsift: a.jsonl, line 60001: ")
    assert cause in message
    assert os.listdir() == ["a.jsonl"]


def test_skip_bad_is_a_budget_for_the_whole_run():
    write("a.jsonl", b"bad\n" + GOOD)
    write("b.jsonl", GOOD + b"bad\n")
    finished = run("score", "a.jsonl", "b.jsonl", "--skip-bad", 2)
    assert finished.stdout == output_of("score", "-", input=GOOD * 2)
    for words in ("skipped a.jsonl, line 1", "skipped b.jsonl, line 3", "2 skipped as bad"):
        assert words in finished.stderr.decode()
    assert "--skip-bad 1" in error_of("score", "a.jsonl", "b.jsonl", "--skip-bad", 1)


def test_other_encodings_are_strict_too():
    write("a.jsonl", GOOD + b'{"label": "a", "text": "\x81"}\n')
    assert "a.jsonl, line 3: the bytes are not valid cp1252" in error_of(
        "score", "a.jsonl", "--encoding", "cp1252"
    )
    write("corpus/a/1.txt", b"caf\xe9")
    assert "corpus/a/1.txt: the bytes are not valid utf-8" in error_of("score", "corpus")
    assert "'klingon' is unknown" in error_of("score", "a.jsonl", "--encoding", "klingon")


@pytest.mark.parametrize("cut", [4, 60])
def test_a_cut_off_gzip_file(cut):
    write("a.jsonl.gz", gzip.compress(GOOD * 5000)[:-cut])
    assert "a.jsonl.gz: the gzip data is cut off" in error_of("score", "a.jsonl.gz", "--skip-bad", 9)


def test_a_missing_field_lists_those_that_are_there():
    write("a.jsonl", GOOD)
    write("b.jsonl", '{"Label": "a", "text": "x", "meta": {"id": 1}}')
    assert error_of("score", "a.jsonl", "b.jsonl").endswith(
        "b.jsonl: no record has the field 'label' in that letter case; "
        "choose one with --label-field from: 'Label', 'meta.id', 'text'"
        "; or give a whole file one class, as NAME=PATH"
    )


def test_a_record_over_the_limit():
    write("a.jsonl.gz", gzip.compress(GOOD + b'{"text": "' + b"x " * (33 << 20) + b'"}\n' + GOOD + b"bad", 1))
    assert "line 3: the record is larger than 64 MB" in error_of("score", "a.jsonl.gz")
    finished = run("score", "a.jsonl.gz", "--skip-bad", 2)
    assert finished.stdout == output_of("score", "-", input=GOOD * 2)
    assert b"line 6" in finished.stderr
    assert "larger than 64 MB" in error_of("score", "/dev/zero")


def test_inputs_that_are_not_a_corpus():
    os.mkdir("empty")
    assert "nowhere.jsonl: no such file" in error_of("score", "nowhere.jsonl")
    assert "holds no files" in error_of("score", "empty")
    assert "no documents" in error_of("score", write("a.jsonl", "\n"))
    assert "--format" in error_of("score", write("a.dat", GOOD))


@pytest.mark.parametrize(
    "command", [["score", "--top", "all", "-o", "out.tsv"], ["count", "--overwrite", "-o", "table"]]
)
def test_a_full_disk_leaves_earlier_outputs_whole(pets, command):
    output_of(*command, pets)
    big = write_jsonl("big.jsonl", random_corpus(0, 3000, vocabulary=5000))
    before = {path: path.is_file() and path.read_bytes() for path in pets.parent.rglob("*")}
    message = error_of(
        *command, big, "--quiet", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    )
    assert f"cannot write {command[-1]}" in message
    assert {path: path.is_file() and path.read_bytes() for path in pets.parent.rglob("*")} == before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_behind_standard_output(pets):
    with open("/dev/full", "wb") as full:
        assert "No space left" in error_of("score", pets, "--quiet", stdout=full)


@pytest.mark.parametrize(
    ("number", "status", "words"),
    [
        (signal.SIGINT, 130, b"termsift: interrupted\n"),
        (signal.SIGTERM, 143, b"termsift: stopped by SIGTERM\n"),
        (signal.SIGKILL, -9, b""),
    ],
)
def test_a_signal_while_workers_wait_for_input(number, status, words):
    with subprocess.Popen(
        [*TERMSIFT, "count", "-", "-o", "table", "--workers", "3"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(GOOD * 100_000)  # more than a pipe holds, so the command is running
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(30) == status
        assert process.stderr.read() == words
    assert os.listdir() == []


def test_a_worker_that_dies_stops_the_run(monkeypatch):
    calls = itertools.count()

    def add(self, batch):
        if next(calls) == 5:
            raise MemoryError

    monkeypatch.setattr(TermCounter, "add", add)
    with pytest.raises(MemoryError):
        termsift.count(PETS * 10_000, "table", workers=3)
    assert os.listdir() == []


def test_a_closed_pipe_ends_quietly():
    path = write_jsonl("a.jsonl", [(n % 2, f"w{n}") for n in range(50_000)])
    command = [*TERMSIFT, "score", path, "--top", "all", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_mistyped_option_gets_a_suggestion(pets):
    assert b"did you mean --measure?" in run("score", pets, "--mesure", "mi").stderr
    with pytest.raises(TypeError, match="did you mean 'text_field'"):
        termsift.score(pets, text_fields=["a"])


def test_a_result_that_was_saved_among_the_input_is_named():
    write_jsonl("corpus/pets.jsonl", PETS)
    output_of("score", "corpus", "-o", "corpus/scores.csv")
    assert "scores.csv has no field 'text' and looks like a result" in error_of("score", "corpus")


def test_a_space_before_a_quote_is_named():
    rows = "label,text\n" + "a,plain\nb,rows\n" * 9 + 'b, "one, two"\n'
    assert "line 20: the row has 3 fields, not 2; remove the space" in error_of(
        "score", write("spaced.csv", rows)
    )
