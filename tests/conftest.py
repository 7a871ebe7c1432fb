import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.hadoop_cluster import CACHE, missing_tools, running_cluster
from tests.support import PETS, lacking, write_jsonl

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
os.environ["XDG_CACHE_HOME"] = str(CACHE)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pets():
    return write_jsonl("pets.jsonl", PETS)


@pytest.fixture(scope="session")
def shared():
    if "TERMSIFT_SHARED" not in os.environ:
        lacking("public data: set TERMSIFT_SHARED, as docs/development.md says")
    return Path(os.environ["TERMSIFT_SHARED"])


@pytest.fixture(scope="session")
def newsgroups(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("newsgroups")
    with tarfile.open(shared / "data/20news-bydate.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The variables that lead to real HDFS and YARN."""
    if missing := missing_tools():
        lacking(", ".join(missing))
    with running_cluster(tmp_path_factory.mktemp("hadoop")) as variables:
        yield variables


@pytest.fixture
def hadoop(cluster, monkeypatch):
    """Points termsift at the cluster, and gives a function that runs the `hadoop` command."""
    for name, value in cluster.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("MRJOB_CONF", os.devnull)
    return lambda *arguments: subprocess.check_output(
        [f"{cluster['HADOOP_HOME']}/bin/hadoop", *map(str, arguments)]
    )


@pytest.fixture(scope="session")
def java():
    if not shutil.which("java"):
        lacking("Java")
