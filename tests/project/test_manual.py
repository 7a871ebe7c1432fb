"""Every block of code in the README and the manual runs.

test_formats.py runs the commands for public corpora and test_hadoop.py the plain streaming commands, as they
also check the answers. test_install.py and .ci/run take the README's first steps.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest

import termsift
from termsift.options.commands import COMMANDS
from tests.object_store import finished
from tests.support import ROOT, run, write, write_records

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ON_CLUSTERS = ("hadoop.md", "spark.md")
GUIDE, BUCKET = ROOT / "docs/guide.md", "s3://my-crawl"
RUN_ELSEWHERE = ("ag_news/", "$STREAMING_JAR", "pip install", "20news-bydate", BUCKET)
NOTEBOOK = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
rows = [(stars, f"title {stars}", (f"body {stars}",)) for stars in (1, 5)]
spark.createDataFrame(rows, "stars int, title string, review struct<body: string>").write.parquet("reviews")
"""


def blocks(page):
    found = re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)
    return [(language, code) for language, code in found if not any(sign in code for sign in RUN_ELSEWHERE)]


@pytest.fixture(autouse=True)
def as_in_a_clone(in_empty_folder, monkeypatch):
    for folder in ("examples", "jobs"):
        shutil.copytree(ROOT / folder, folder)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")


def in_shell(command):
    return subprocess.run(["sh", "-c", f"({command}) 2>&1"], stdout=subprocess.PIPE, check=False)


def require_as_shown(code, run_command=in_shell):
    """A terminal aligns the columns that a pipe parts by tabs, so any white space is alike. `...` is any text."""
    command, shown = re.split(r"(?<!\\)\n", code.removeprefix("$ "), maxsplit=1)
    result = run_command(command)
    printed = " ".join(result.stdout.decode().split())
    assert re.fullmatch(
        ".*".join(map(re.escape, " ".join(shown.split()).split("..."))).replace(r"\ .*", ".*"), printed
    ), printed
    assert (result.returncode != 0) == shown.startswith("termsift: ")


def test_the_readme_opens_with_a_true_result(shared):
    Path("20news-bydate.tar.gz").symlink_to(shared / "data/20news-bydate.tar.gz")
    require_as_shown(re.search(r"```console\n(.*?)```", PAGES[0].read_text(), re.DOTALL)[1])


def test_the_guide_to_a_bucket(bucket):
    for path in Path("examples/sites").iterdir():
        bucket.put(f"pages/{path.name}", path.read_bytes())
    found = [
        code for code in re.findall(r"```console\n(.*?)```", GUIDE.read_text(), re.DOTALL) if BUCKET in code
    ]
    assert len(found) == 5
    for code in found:
        require_as_shown(
            code.replace(BUCKET, bucket.uri),
            lambda command: finished(bucket.start("sh", "-c", f"({command}) 2>&1")),
        )


def test_the_examples_are_those_that_their_script_makes():
    subprocess.run([sys.executable, "examples/generate.py"], check=True)
    for name in ("kettles.csv", "tickets.jsonl", "sites/part-0.warc", "sites/part-1.warc"):
        assert Path(name).read_bytes() == Path("examples", name).read_bytes()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in ON_CLUSTERS], ids=lambda page: page.name
)
def test_examples(page):
    for language, code in blocks(page):
        if language == "console":
            require_as_shown(code)
        elif language == "toml":
            reviews = [
                {"title": "a", "review": {"body": f"loving w{stars}"}, "stars": stars} for stars in (1, 5)
            ]
            assert (
                len(
                    termsift.score(
                        write_records("reviews.jsonl", reviews), config=write("options.toml", code)
                    )
                )
                == 2
            )
        elif language != "text":  # such a block shows a command for a real cloud
            subprocess.run(
                {"python": [sys.executable, "-c", code], "sh": ["sh", "-ec", code]}[language], check=True
            )


@pytest.mark.slow
@pytest.mark.parametrize("name", ON_CLUSTERS)
def test_examples_on_a_cluster(name, hadoop, monkeypatch):
    home, spark = Path(os.environ["HADOOP_HOME"]), Path(pyspark.__file__).parent
    write(
        "conf/spark-defaults.conf",
        f"spark.yarn.jars local:{spark}/jars/*\nspark.executor.memoryOverhead 1g\nspark.yarn.maxAppAttempts 1\n",
    )
    for variable, value in {"SPARK_HOME": spark, "SPARK_CONF_DIR": Path("conf").resolve()}.items():
        monkeypatch.setenv(variable, str(value))
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    hadoop("fs", "-mkdir", "-p", "/data/reviews")
    hadoop("fs", "-put", "-f", "examples/hobbies.jsonl", "/data/reviews")
    code_of = {
        language: [code for own, code in blocks(ROOT / "docs" / name) if own == language]
        for language in ("sh", "python")
    }
    commands = [["sh", "-ec", code] for code in code_of["sh"]]
    if code_of["python"]:
        commands.append([sys.executable, "-c", NOTEBOOK + "".join(code_of["python"])])
    for command in commands:
        hadoop("fs", "-rm", "-r", "-f", "/tables")
        result = subprocess.run(
            [home / "bin/inside", *command], capture_output=True, text=True, check=False, timeout=600
        )
        assert result.returncode == 0, (command, result.stderr[-4000:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert anchor in [
                title.lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", target.read_text(), re.M)
            ]


def test_the_records_of_the_walk_through_are_those_of_the_job():
    traced = run("simulate", "jobs/chi_square.py", "examples/pets.jsonl", "--trace")
    printed = {" ".join(line.split()) for line in (traced.stderr + traced.stdout).decode().splitlines()}
    shown = [
        line
        for language, code in blocks(ROOT / "docs/hadoop.md")
        if language == "text"
        for line in code.splitlines()
    ]
    assert len(shown) == 19
    assert [line for line in shown if " ".join(line.split()) not in printed] == []


def test_every_flag_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    options = [option for command in COMMANDS.values() for option in command.options.values()]
    spelled = {option.name if option.only_in == "python" else option.flag for option in options}
    assert [each for each in spelled - {"--output"} if each not in manual] == []
