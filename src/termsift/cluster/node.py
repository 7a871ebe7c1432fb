"""The first code that runs on a node: `python3 node.py SCRIPT ARGUMENTS...`, from the unpacked archive.

It uses only the standard library and old syntax, so that any Python 3 can say why it does not fit.
"""

import json
import os
import platform
import runpy
import subprocess
import sys

PYTHON_FILE = "python.json"
# Names the command, as JSON in hexadecimal, whose input is a failed task's last words.
NOTE_COMMAND = "TERMSIFT_NOTE_COMMAND"


def this_python() -> str:
    version = ".".join(map(str, sys.version_info[:2]))
    return " ".join([platform.python_implementation(), version, "on", sys.platform, platform.machine()])


def enter(folder: str) -> str:
    """Makes the packed libraries importable, or says what keeps them from working."""
    with open(os.path.join(folder, PYTHON_FILE)) as file:
        packed_for = str(json.load(file))
    advice = "; point the nodes at a matching Python, or install termsift on them and give --no-ship"
    if packed_for != this_python():
        return "a node has " + this_python() + ", but termsift was packed for " + packed_for + advice
    if folder not in sys.path:
        sys.path.insert(0, folder)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        for module in ("termsift._kernel", "numpy", "pyarrow"):
            __import__(module)
    except ImportError as error:
        return (
            "the packed libraries do not load on a node ("
            + " ".join(str(error).split())[-200:]
            + ")"
            + advice
        )
    return ""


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
        subprocess.run(command, input=note.encode() + b"\n", stdout=subprocess.DEVNULL, check=False)


if __name__ == "__main__":
    misfit = enter(os.path.abspath(sys.path.pop(0)))
    if misfit:
        leave_note("termsift-failure:" + json.dumps([misfit]))
        sys.exit(1)
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
