import json
import os
import pty
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import termsift
from tests import reference
from tests.support import TERMSIFT, error_of, output_of, parse_scores, rows_of, write_jsonl

LABELS = ["a\tb", "a\nb", "a\rb", "=1+1", "<script>", "\x1b[31mred", 'say "hi", \\', "-1", "@x", "[bold]é"]
DOCUMENTS = [([label], f"w{index}") for index, label in enumerate(LABELS)]
EXPECTED = reference.score(DOCUMENTS)


def on_terminal(arguments, feed=lambda stdin: None):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(
        [*TERMSIFT, *arguments], stdin=subprocess.PIPE, stdout=theirs, stderr=theirs, env=environment
    )
    os.close(theirs)
    feed(process.stdin)
    process.stdin.close()
    screen = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
    os.close(ours)
    assert process.wait() == 0
    return screen.decode()


def test_a_terminal_has_numbered_classes_in_their_natural_order():
    path = write_jsonl("a.jsonl", [(number, f"key w{number}") for number in (2, 10, 1)])
    lines = on_terminal(["score", path, "--quiet"]).splitlines()
    assert [line.split()[0] for line in lines] == ["class", "1", "2", "10"]


def test_a_concordance_lines_up_on_a_terminal():
    path = write_jsonl("a.jsonl", [("a", "a long way to the key"), ("b", "my key here")])
    lines = on_terminal(["context", path, "--terms", "key", "--quiet"]).splitlines()
    assert lines[1].index("the  key") + 1 == lines[2].index("my  key")


def test_a_pipe_and_a_tsv_file_hold_exact_values():
    piped = output_of("score", write_jsonl("a.jsonl", DOCUMENTS))
    assert parse_scores(piped) == EXPECTED
    assert output_of("score", "a.jsonl", "-o", "OUT.TSV") == b""
    assert Path("OUT.TSV").read_bytes() == piped


def test_json_lines_and_parquet_hold_exact_values():
    termsift.score(DOCUMENTS, output="out.jsonl")
    termsift.score(DOCUMENTS, output="out.parquet")
    assert [
        tuple(json.loads(line).values()) for line in Path("out.jsonl").read_bytes().splitlines()
    ] == EXPECTED
    assert rows_of(pq.read_table("out.parquet")) == EXPECTED


def test_csv_guards_formulas_and_not_numbers():
    termsift.score(DOCUMENTS, output="out.csv")
    guarded = [("'" * (label in ("=1+1", "@x")) + label, *rest) for label, *rest in EXPECTED]
    assert parse_scores(Path("out.csv").read_bytes(), ",") == guarded


@pytest.mark.parametrize("suffix", ["tsv", "csv", "jsonl", "parquet"])
def test_an_empty_result_is_explained(suffix, capsys):
    assert len(termsift.score(DOCUMENTS, min_df=5, output=f"out.{suffix}")) == 0
    assert Path(f"out.{suffix}").exists()
    assert "try a lower `min_df`" in capsys.readouterr().err


def test_a_terminal_shows_columns_with_control_characters_escaped():
    screen = on_terminal(["score", write_jsonl("a.jsonl", DOCUMENTS), "--quiet"])
    assert "\x1b" not in screen
    header, *lines = screen.splitlines()
    assert len(lines) == len(LABELS)
    assert any(line.startswith("\\x1b[31mred") for line in lines)
    assert {line.index("positive") for line in lines} == {header.index("direction")}


def test_a_long_run_shows_progress_on_a_terminal(pets):
    def feed(stdin):
        for _ in range(2):
            stdin.write(pets.read_bytes() * 10_000)
            time.sleep(0.6)

    assert "counting" in on_terminal(["score", "-"], feed)
    assert "counting" not in on_terminal(["score", "-", "--quiet"], feed)


def test_an_output_that_is_an_input_is_refused(pets):
    before = pets.read_bytes()
    os.symlink(pets, "link.jsonl")
    for output in (pets, "link.jsonl"):
        assert "is an input" in error_of("score", pets, "-o", output, "--overwrite")
    with open(pets) as stdin:
        assert "is an input" in error_of("score", "-", "-o", pets, stdin=stdin)
    assert "is an input" in error_of("score", pets, "--stop-words", write_jsonl("w.tsv", []), "-o", "w.tsv")
    assert "holds an input" in error_of("count", pets, "-o", ".", "--overwrite")
    assert pets.read_bytes() == before


def test_an_output_that_cannot_be_written_is_refused_before_reading():
    assert ".tsv, .csv" in error_of("score", "/dev/zero", "-o", "out.xlsx")
    assert "does not exist" in error_of("score", "/dev/zero", "-o", "nowhere/out.tsv")
