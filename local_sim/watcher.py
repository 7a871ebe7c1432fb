"""Runs a task and reports the first line that it prints: `python watcher.py SCRIPT ARGUMENTS...`.

mrjob writes records as bytes to `sys.stdout.buffer`. Any text on `sys.stdout` is therefore the job's own
`print`, and Hadoop takes it for a record. It is passed on unchanged, so that it does the harm it would do there.
The job may name any Python, so this uses only the standard library.
"""

import json
import os
import runpy
import sys
from typing import Any, TextIO

MARK = "termsift-printed:"
LONGEST = 80


class WatchedOutput:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._text, self._place = stream, "", ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if text and not self._place:
            caller = sys._getframe(1)
            self._place = f"{os.path.basename(caller.f_code.co_filename)}, line {caller.f_lineno}"
        if len(self._text) < LONGEST:
            self._text += text
        return self._stream.write(text)

    def report(self) -> None:
        if self._place:
            line = self._text.partition("\n")[0][:LONGEST]
            print("\n" + MARK + json.dumps([line, self._place]), file=sys.stderr)


if __name__ == "__main__":
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
    sys.stdout = output = WatchedOutput(sys.stdout)
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        output.report()
