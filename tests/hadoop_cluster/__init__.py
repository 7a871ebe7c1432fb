"""Real HDFS and YARN on one machine, for tests and benchmarks.

Hadoop listens on every interface and runs anyone's commands, so the daemons live in a private network
namespace. The cluster's `hadoop` command enters it, so callers need not. Tasks get a Python with nothing
installed. As on a real cluster, the daemons, the tasks and whoever submits a job are three users.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from xml.sax.saxutils import escape

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("TERMSIFT_CACHE", HERE.parent.parent / ".cache"))
JVM = "--add-opens=java.base/java.lang=ALL-UNNAMED -Djava.net.preferIPv4Stack=true -XX:+UseSerialGC"
DAEMONS_USER, USER = "hdfs", "analyst"
QUICK_START = "-XX:TieredStopAtLevel=1"
DAEMONS = [
    "hdfs.server.namenode.NameNode",
    "hdfs.server.datanode.DataNode",
    "yarn.server.resourcemanager.ResourceManager",
    "yarn.server.nodemanager.NodeManager",
    "mapreduce.v2.hs.JobHistoryServer",
]
LOG_SETTINGS = """\
log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{2}: %m%n
log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
"""


def missing_tools():
    lacking = [tool for tool in ("java", "mvn", "unshare", "nsenter", "ip") if not shutil.which(tool)]
    if not lacking and subprocess.run(["unshare", "-rn", "true"], check=False).returncode:
        return ["the right to make a network namespace"]
    return lacking


def jars():
    folder = CACHE / "hadoop-3.4.2"
    if not folder.exists():
        draft = folder.with_name("hadoop-draft")
        goal = ["dependency:copy-dependencies", "-DexcludeClassifiers=tests", f"-DoutputDirectory={draft}"]
        subprocess.run(["mvn", "-q", "-B", "-f", HERE / "pom.xml", *goal], check=True)
        draft.rename(folder)
    return folder


def bare_python(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return Path(folder, "bin/python3")


def site_settings(home, class_path, short_tasks):
    snapshot = f"-XX:SharedArchiveFile={home}/classes.jsa -cp {jars()}/*:{home}/etc:." if short_tasks else ""
    for_tasks = f"{JVM} {QUICK_START} {snapshot}" if short_tasks else JVM
    data = home / "data"
    return {
        "core": {
            "fs.defaultFS": "hdfs://localhost:9000",
            "hadoop.tmp.dir": data,
            "hadoop.user.group.static.mapping.overrides": f"{USER}=users;{DAEMONS_USER}=daemons",
            # viewfs://spam/data and viewfs://ham/data differ only in their authority, as two buckets do.
            "fs.viewfs.mounttable.spam.link./data": "hdfs://localhost:9000/buckets/spam",
            "fs.viewfs.mounttable.ham.link./data": "hdfs://localhost:9000/buckets/ham",
        },
        "hdfs": {"dfs.replication": 1, "dfs.heartbeat.interval": 1, "dfs.namenode.safemode.extension": 0},
        "yarn": {
            "yarn.resourcemanager.hostname": "localhost",
            "yarn.resourcemanager.scheduler.class": (
                "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler"
            ),
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 200,
            # An application master and two tasks. Every container is rounded up to the same size.
            "yarn.nodemanager.resource.memory-mb": 6144,
            "yarn.scheduler.minimum-allocation-mb": 2048,
            "yarn.nodemanager.aux-services": "mapreduce_shuffle",
            "yarn.node-attribute.fs-store.root-dir": f"file://{data}/attributes",
            "yarn.nodemanager.log-dirs": home / "logs",
            "yarn.nodemanager.env-whitelist": "JAVA_HOME,HADOOP_HOME,HADOOP_CONF_DIR,PATH,LANG",
            "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
            "yarn.application.classpath": class_path.replace(":", ","),
        },
        "mapred": {
            "mapreduce.framework.name": "yarn",
            "yarn.app.mapreduce.am.staging-dir": "/user",
            "mapreduce.jobhistory.done-dir": "/history",
            "mapreduce.jobhistory.intermediate-done-dir": "/history-intermediate",
            "mapreduce.application.classpath": class_path.replace(":", ","),
            "mapreduce.admin.map.child.java.opts": for_tasks,
            "mapreduce.admin.reduce.child.java.opts": for_tasks,
            "yarn.app.mapreduce.am.command-opts": f"-Xmx512m {JVM} {QUICK_START} {snapshot}",
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 200,
            "mapreduce.job.reduce.slowstart.completedmaps": 1,
            "mapreduce.client.completion.pollinterval": 200,
            "mapreduce.client.progressmonitor.pollinterval": 200,
            "mapreduce.client.submit.file.replication": 1,
            "mapreduce.map.speculative": "false",
            "mapreduce.reduce.speculative": "false",
        },
    }


def write_script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def install(home, short_tasks):
    etc = home / "etc"
    for name in ("hdfs", "datanode", "static"):
        (etc / "webapps" / name).mkdir(parents=True)
    (etc / "log4j.properties").write_text(LOG_SETTINGS)
    class_path = f"{etc}:{jars()}/*"
    for name, settings in site_settings(home, class_path, short_tasks).items():
        rows = (
            f"<property><name>{key}</name><value>{escape(str(value))}</value></property>"
            for key, value in settings.items()
        )
        (etc / f"{name}-site.xml").write_text("\n".join(["<configuration>", *rows, "</configuration>"]))
    (home / "hadoop-streaming.jar").symlink_to(next(jars().glob("hadoop-streaming-*.jar")))

    java = f"java {JVM} {QUICK_START} -Xmx1g -cp '{class_path}' org.apache.hadoop."
    # Clients start sooner from a snapshot of their classes, which takes no folder before the jars.
    client = f"java {JVM} {QUICK_START} -Xmx1g ${{SNAPSHOT:--XX:SharedArchiveFile}}={home}/classes.jsa $HADOOP_OPTS"
    client += (
        f" -Dlog4j.configuration=file:{etc}/log4j.properties -cp '{jars()}/*':${{HADOOP_CONF_DIR:-{etc}}}"
    )
    write_script(
        home / "bin/inside",
        f'[ "$(readlink /proc/self/ns/net)" = "$(cat {home}/network)" ] && exec "$@"\n'
        f'exec nsenter -t "$(cat {home}/pid)" --user --net --uts --preserve-credentials "$@"',
    )
    write_script(
        home / "bin/hadoop",
        'case "$1" in\n'
        "  version) main=util.VersionInfo ;; fs) main=fs.FsShell ;;\n"
        "  jar) main=util.RunJar ;; job) main=mapred.JobClient ;;\n"
        f'esac\nshift\nexec {home}/bin/inside {client} org.apache.hadoop.$main "$@"',
    )
    write_script(
        home / "bin/daemons",
        f"set -e\nip link set lo up\nhostname localhost\nreadlink /proc/self/ns/net > {home}/network\n"
        f"{java}{DAEMONS[0]} -format > {home}/format.log 2>&1\n"
        + "".join(f"{java}{name} > {home}/{name.rpartition('.')[2]}.log 2>&1 &\n" for name in DAEMONS)
        + "read -r until_the_pipe_closes",
    )


@contextmanager
def running_cluster(home, short_tasks=False):
    """Gives the variables that lead to the cluster. Everything in it ends with its first process."""
    home.mkdir(parents=True, exist_ok=True)
    install(home, short_tasks)
    settings = {
        "JAVA_HOME": str(Path(shutil.which("java")).resolve().parent.parent),
        "HADOOP_HOME": str(home),
        "HADOOP_CONF_DIR": str(home / "etc"),
        "HADOOP_USER_NAME": USER,
    }
    path = f"{bare_python(home / 'python').parent}:{os.environ['PATH']}"
    isolate = [
        "unshare",
        "--map-root-user",
        "--net",
        "--uts",
        "--pid",
        "--fork",
        "--kill-child",
        "--mount-proc",
    ]
    environment = {**settings, "PATH": path, "LANG": "C.UTF-8", "HADOOP_USER_NAME": DAEMONS_USER}
    with subprocess.Popen(
        [*isolate, home / "bin/daemons"], stdin=subprocess.PIPE, env=environment
    ) as daemons:
        (home / "pid").write_text(str(daemons.pid))
        deadline = time.monotonic() + 180
        while not _is_up(home):
            if daemons.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the cluster did not start; its logs are in {home}")
            time.sleep(0.5)
        shell = [home / "bin/hadoop", "fs"]
        snapshot = {"SNAPSHOT": "-XX:ArchiveClassesAtExit"}
        for words, user, extra in [
            (["-chmod", "777", "/"], DAEMONS_USER, {}),
            (["-mkdir", "-p", f"/user/{USER}"], USER, {}),
            (["-put", home / "pid", "/first"], USER, snapshot),
        ]:
            variables = environment | extra | {"HADOOP_USER_NAME": user}
            subprocess.run([*shell, *words], env=variables, stdout=subprocess.DEVNULL, check=True)
        yield settings


def _is_up(home):
    signs = {"NodeManager": "Registered with ResourceManager", "DataNode": "Successfully sent block report"}
    logs = {name: home / f"{name}.log" for name in signs}
    return all(logs[name].exists() and sign in logs[name].read_text() for name, sign in signs.items())
