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
from tests.support import ROOT, run, write, write_records

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ON_CLUSTERS = ("hadoop.md", "spark.md")
RUN_ELSEWHERE = ("ag_news/", "$STREAMING_JAR", "pip install")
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


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in ON_CLUSTERS], ids=lambda page: page.name
)
def test_examples(page):
    for language, code in blocks(page):
        if language == "console":
            command, _, shown = code.removeprefix("$ ").partition("\n")
            printed = subprocess.run(
                command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
            ).stdout
            assert " ".join(shown.removesuffix("...\n").split()) in " ".join(printed.split())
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
        finished = subprocess.run(
            [home / "bin/inside", *command], capture_output=True, text=True, check=False, timeout=600
        )
        assert finished.returncode == 0, (command, finished.stderr[-4000:])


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
