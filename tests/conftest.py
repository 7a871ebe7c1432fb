import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests import object_store, quick_spark
from tests.hadoop_cluster import CACHE, missing_tools, running_cluster, write_script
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
    with running_cluster(tmp_path_factory.mktemp("hadoop"), short_tasks=True) as variables:
        yield variables


@pytest.fixture
def hadoop(java, cluster, monkeypatch):
    """Points termsift at the cluster, and gives a function that runs the `hadoop` command."""
    for name, value in cluster.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("MRJOB_CONF", os.devnull)
    return lambda *arguments: subprocess.check_output(
        [f"{cluster['HADOOP_HOME']}/bin/hadoop", *map(str, arguments)]
    )


@pytest.fixture
def java(monkeypatch):
    if not shutil.which("java"):
        lacking("Java")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", quick_spark.java_options())


@pytest.fixture(scope="session")
def store():
    if missing := object_store.missing_tools():
        lacking(", ".join(missing))
    with object_store.running_store() as running:
        yield running


@pytest.fixture
def bucket(store):
    """A new one, on a server that has no faults and has logged no requests."""
    store.faults()
    store.forget_requests()
    yield store.new_bucket()
    store.faults()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the tests of the Hadoop cluster, so that only one is started."""
    for item in items:
        if "cluster" in item.fixturenames or "hadoop" in item.name:
            item.add_marker(pytest.mark.xdist_group("hadoop"))


@pytest.fixture
def own_disks(java, tmp_path, tmp_path_factory):
    """Under these variables, Spark's Python workers see neither the working folder nor the driver's temporary one."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        lacking("the right to make a mount namespace")
    python, scratch = tmp_path_factory.mktemp("node") / "python", tmp_path_factory.mktemp("driver")
    inner = f'mount -t tmpfs none {tmp_path}; mount -t tmpfs none {scratch}; exec {sys.executable} "$@"'
    write_script(python, f"exec unshare -rm sh -ec '{inner}' python \"$@\"")
    return {"PYSPARK_PYTHON": str(python), "PYSPARK_DRIVER_PYTHON": sys.executable, "TMPDIR": str(scratch)}


@pytest.fixture
def quick_builds(monkeypatch):
    """For tests of installing, which compile the kernel and hardly run it."""
    monkeypatch.setenv("CXXFLAGS", "-O0")
