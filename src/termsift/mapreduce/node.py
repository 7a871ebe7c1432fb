"""The first code that runs on a node: `python3 node.py SCRIPT ARGUMENTS...`, from the unpacked archive.

It uses only the standard library and old syntax, so that any Python 3 can say why it does not fit.
"""

import json
import os
import platform
import re
import runpy
import subprocess
import sys
from typing import Any

PYTHON_FILE = "python.json"
LEAST_VERSIONS_FILE = "least-versions.json"
# NumPy, pyarrow and what is compiled against them are packed in this subfolder, apart from the rest.
ARRAYS = "array_libraries"
# Another version of these may give other terms.
TERM_LIBRARIES = ("Stemmer", "regex")
# Names the command, as JSON in hexadecimal, whose input is a failed task's last words.
NOTE_COMMAND = "TERMSIFT_NOTE_COMMAND"
# As in storage/hadoop_command.py, which this file cannot import.
SMALL_JVM = "-Xms32m -Xmx256m -XX:CompressedClassSpaceSize=48m -XX:ReservedCodeCacheSize=48m"


def this_python() -> str:
    version = ".".join(map(str, sys.version_info[:2]))
    return " ".join([platform.python_implementation(), version, "on", sys.platform, platform.machine()])


def enter(folder: str, beside_spark: bool = False) -> str:
    """Puts the packed libraries before the node's own, or says what keeps them from working.

    Spark's worker may have loaded the node's NumPy and pyarrow already, and shares them with the user's code.
    So `beside_spark` those stay, if the node has them and they are new enough.
    """
    packed_for = str(_load(folder, PYTHON_FILE))
    advice = "; point the nodes at a matching Python, or install termsift on them and give --no-ship"
    if packed_for != this_python():
        return "a node has " + this_python() + ", but termsift was packed for " + packed_for + advice
    arrays = os.path.join(folder, ARRAYS)
    sys.path.insert(0, folder)
    sys.path.insert(len(sys.path) if beside_spark else 0, arrays)
    _forget_term_libraries(folder)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        for name, least in _load(folder, LEAST_VERSIONS_FILE).items():
            found = __import__(name).__version__
            if _numbers(found) < _numbers(least):
                problem = " ".join(["a node has", name, found, "and termsift needs", least, "or later"])
                return problem + "; upgrade it there, or set PYSPARK_PYTHON to a Python without it"
        __import__("termsift._kernel")
    except ImportError as error:
        return "the libraries do not load on a node (" + " ".join(str(error).split())[-200:] + ")" + advice
    _accept_numpy_2_pickles()
    return ""


def _load(folder: str, name: str) -> Any:
    with open(os.path.join(folder, name)) as file:
        return json.load(file)


def _numbers(version: str) -> "list[int]":
    return [int(number) for number in re.findall(r"\d+", version)]


def _forget_term_libraries(folder: str) -> None:
    """Spark reuses its workers, in which the user's own code may have imported the node's versions."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in TERM_LIBRARIES and folder not in str(getattr(module, "__file__", "")):
            del sys.modules[name]


def _accept_numpy_2_pickles() -> None:
    """The driver's arrays name modules that NumPy 1 has under `numpy.core`."""
    if sys.modules["numpy"].__version__.startswith("1."):
        for name in ("", ".multiarray", ".numeric"):
            sys.modules.setdefault("numpy._core" + name, sys.modules["numpy.core" + name])


def _note_command() -> "list[str]":
    return list(json.loads(bytes.fromhex(os.environ.get(NOTE_COMMAND, b"[]".hex())).decode()))


def hadoop_of_driver() -> "list[str]":
    command = _note_command()
    return command[: command.index("fs")] if command else []


def leave_note(note: str) -> None:
    """Hadoop keeps a task's own words in logs that the driver may not reach, so they go to HDFS too."""
    print(note, file=sys.stderr, flush=True)
    command = _note_command()
    if command:
        command[-1] += "-" + os.environ.get("mapreduce_task_attempt_id", "task")  # noqa: SIM112
        environment = dict(os.environ, _JAVA_OPTIONS=SMALL_JVM)
        subprocess.run(
            command, input=note.encode() + b"\n", stdout=subprocess.DEVNULL, env=environment, check=False
        )


if __name__ == "__main__":
    misfit = enter(os.path.abspath(sys.path.pop(0)))
    if misfit:
        leave_note("termsift-failure:" + json.dumps([misfit]))
        sys.exit(1)
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
