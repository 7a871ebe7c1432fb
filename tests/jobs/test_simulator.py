"""`termsift simulate` on other people's jobs."""

import gzip
import textwrap
from pathlib import Path

import pytest

import termsift
from termsift.local_sim.splits import make_splits
from tests.support import ROOT, error_of, output_of, run, write

WORD_COUNT = ROOT / "examples/jobs/word_count.py"
CASES = ROOT / "tests/cases/jobs"


def job(body):
    header = "import os\nfrom mrjob.job import MRJob\nfrom mrjob.step import MRStep\nclass Job(MRJob):\n"
    return write(
        "job.py",
        header + textwrap.indent(textwrap.dedent(body), "    ") + "\nif __name__ == '__main__': Job.run()",
    )


def lines_of(simulation):
    return sorted(b"".join(simulation.parts).decode().splitlines())


def test_the_report_shows_what_a_combiner_saves():
    write("a.txt", "to be or not to be\n" * 10)
    finished = run(
        "simulate", WORD_COUNT, "a.txt", "--reducers", 2, "--trace", "--check", "--runs", 2, "-o", "out"
    )
    report = " ".join(finished.stderr.decode().split())
    for words in (
        "map output 60 records",
        "combine output 8 records",
        "words / lines: 10",
        '"be" 12',
        "same under 2",
    ):
        assert words in report
    assert sorted(path.name for path in Path("out").iterdir()) == ["_SUCCESS", "part-00000", "part-00001"]
    assert "out exists" in error_of("simulate", WORD_COUNT, "a.txt", "-o", "out")


@pytest.mark.parametrize("delimiter", ["", "\n"])
def test_every_line_is_in_exactly_one_split(delimiter):
    path = str(write("a.txt", b"\xef\xbb\xbfone\r\ntwo\rthree\n\nfour\r\nlast"))
    settings = {"textinputformat.record.delimiter": delimiter}
    expected = (
        [b"one\r", b"two\rthree", b"", b"four\r", b"last"]
        if delimiter
        else [b"one", b"two", b"three", b"", b"four", b"last"]
    )
    for maps in range(1, 30):
        splits = sorted(make_splits([path], settings, maps), key=lambda split: split.start)
        assert [line for split in splits for line in split.lines(settings)] == expected


def test_a_mean_used_as_combiner_is_caught():
    write("in/1.txt", "x\nxx\n")
    write("in/2.txt", "xxxxxx\n")
    message = error_of("simulate", ROOT / "examples/jobs/wrong_mean.py", "in", "--check", "--quiet")
    assert "--seed 1" in message
    assert 'the key "length" gives 3.75, against 3.0' in message
    assert lines_of(termsift.simulate(ROOT / "examples/jobs/wrong_mean.py", "in", seed=1)) == [
        '"length"\t3.75'
    ]


@pytest.mark.parametrize(
    "methods",
    [
        "def combiner(self, key, values): yield key + '!', sum(values)\n"
        "def reducer(self, key, values): yield key, sum(values)",
        "def reducer(self, key, values): yield key, next(values)",
    ],
    ids=["a combiner changes keys", "a reducer needs sorted values"],
)
def test_other_faults_are_caught(methods):
    script = job("def mapper(self, _, line): yield 'k', int(line)\n" + methods)
    with pytest.raises(termsift.TermsiftError, match=r'seed=\d.*the key "k'):
        termsift.simulate(script, write("a.txt", "\n".join("123456789")), check=True)


def test_sorted_values_commands_files_and_options():
    write("suffix.txt", "!")
    script = job("""
        SORT_VALUES = True
        FILES = ["suffix.txt"]
        def configure_args(self):
            super().configure_args()
            self.add_passthru_arg("--key")
        def tag(self, _, line): yield self.options.key, line + open("suffix.txt").read()
        def join(self, key, values): yield key, "".join(values)
        def steps(self):
            first = MRStep(mapper_pre_filter="grep -v x", mapper=self.tag, reducer=self.join)
            return [first, MRStep(mapper_cmd="tr a A")]
    """)
    write("a.txt.gz", gzip.compress(b"c\nx\na\nb\n"))
    # SORT_VALUES makes both fields the key in every step, so the last step adds a tab and an empty value.
    assert (
        run("simulate", script, "a.txt.gz", "--reducers", 3, "--", "--key", "k").stdout
        == b'"k"\t"A!b!c!"\t\n'
    )


def test_whole_files_for_mapper_raw():
    script = job("def mapper_raw(self, path, uri): yield os.path.basename(uri), os.path.getsize(path)")
    assert lines_of(termsift.simulate(script, [write("a.bin", "123"), write("b.bin", "1")])) == [
        '"a.bin"\t3',
        '"b.bin"\t1',
    ]


def test_a_failed_attempt_is_retried_and_its_counters_are_dropped():
    script = job("""
        def mapper(self, _, line):
            self.increment_counter("g", "lines")
            yield line, 1 / int(os.environ["mapreduce_task_attempt_id"][-1])
    """)
    [step] = termsift.simulate(script, write("a.txt", "x\n"), conf={"mapreduce.job.maps": 1}).steps
    assert (step.failed_attempts, step.counters) == (1, {("g", "lines"): 1})


def test_a_reducer_without_input_gives_nothing():
    script = job("def reducer_final(self): yield 'total', 0")
    assert termsift.simulate(script, write("a.txt", ""), reducers=2).parts == [b"", b""]


def test_jobs_that_hadoop_would_fail():
    write("a.txt", "x\n")
    assert "job.py, line 5: ZeroDivisionError" in error_of(
        "simulate", job("def mapper(self, _, line): yield 1 / 0"), "a.txt"
    )
    counting = job("def mapper(self, _, line):\n    for n in range(121): self.increment_counter('g', str(n))")
    assert "121 counters" in error_of("simulate", counting, "a.txt")
    assert "allows 50" in error_of("simulate", counting, "a.txt", "--conf", "mapreduce.job.counters.max=50")
    assert "no such input" in error_of("simulate", WORD_COUNT, write("_hidden", "x"))
    assert "must define one MRJob" in error_of("simulate", write("plain.py", ""), "a.txt")


@pytest.mark.parametrize("name", ["two_classes.py", "no_guard.py"])
def test_the_job_is_the_one_that_the_script_starts(name):
    write("a.txt", "ax\nb\nay\n")
    assert output_of("simulate", CASES / name, "a.txt") == b'"a"\t2\n"b"\t1\n'


def test_a_script_may_start_the_base_class_or_an_instance():
    script = job("def mapper(self, _, line): yield 'base', 1")
    source = script.read_text().replace("if __name__", "class Other(Job): mapper = None\nif __name__")
    for start in ("Job.run()", "Job().execute()"):
        write(script, source.replace("Job.run()", start))
        assert lines_of(termsift.simulate(script, write("a.txt", "x\n"))) == ['"base"\t1']


@pytest.mark.parametrize("check", [[], ["--check"]])
def test_a_script_that_never_starts_its_job(check):
    message = error_of("simulate", CASES / "no_main.py", write("a.txt", "x\n"), *check)
    assert "nothing ran" in message
    assert "J.run()" in message


def test_a_check_of_no_output_is_no_proof():
    script = job("def mapper(self, _, line): return ()")
    with pytest.raises(termsift.TermsiftError, match="nothing to compare"):
        termsift.simulate(script, write("a.txt", "x\n"), check=True, runs=1)


def test_a_printed_line_is_named():
    write("a.txt", "x\n")
    assert "mapper 0 printed 'seen x' at prints.py, line 5" in error_of(
        "simulate", CASES / "prints.py", "a.txt"
    )
    script = job("def reducer(self, key, values):\n    print('debug')\n    yield 'lines', len(list(values))")
    finished = run("simulate", script, "a.txt")
    assert sorted(finished.stdout.splitlines()) == [b'"lines"\t1', b"debug\t"]
    assert b"reducer 0 printed 'debug' at job.py, line 6" in finished.stderr
