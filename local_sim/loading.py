"""Finds the job in a script as mrjob does: it is the class on which the script calls `run`."""

import inspect
import io
import os
import runpy
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from types import ModuleType
from typing import Any, NoReturn
from unittest.mock import patch

from mrjob.job import MRJob

from termsift.errors import TermsiftError, cause_of

MODULE = "termsift_simulated_job"


class _Started(BaseException):
    """Ends the script where it would launch its job. The script's own `except Exception` lets it pass."""

    def __init__(self, job: type[MRJob]) -> None:
        self.job = job


def _start(job: Any) -> NoReturn:
    raise _Started(job if inspect.isclass(job) else type(job))


def load_job(script: str, arguments: Sequence[str]) -> type[MRJob]:
    path = os.path.abspath(script)
    try:
        with (
            patch.object(MRJob, "run", classmethod(_start)),
            patch.object(MRJob, "execute", _start),
            patch.object(sys, "argv", [script, *arguments]),
            patch.object(sys, "path", [os.path.dirname(path), *sys.path]),
            redirect_stdout(io.TextIOWrapper(io.BytesIO())),  # ours may carry the job's output
        ):
            names = runpy.run_path(script, run_name="__main__")
    except _Started as started:
        return _in_module_at(path, started.job)
    except SystemExit as error:
        raise TermsiftError(f"nothing ran: {script} exits ({error.code}) before it starts a job") from None
    except Exception as error:
        raise TermsiftError(f"cannot load {script}: {type(error).__name__}: {cause_of(error)}") from None
    jobs = [
        name
        for name, each in names.items()
        if inspect.isclass(each) and issubclass(each, MRJob) and each.__module__ == "__main__"
    ]
    if not jobs:
        raise TermsiftError(f"nothing ran: {script} must define one MRJob and call its run()")
    raise TermsiftError(
        f'nothing ran: {script} never starts its job; end it with: if __name__ == "__main__": {jobs[-1]}.run()'
    )


def _in_module_at(path: str, job: type[MRJob]) -> type[MRJob]:
    """mrjob finds the files that a job ships through the module of its class, and `__main__` is ours again."""
    if job.__module__ == "__main__":
        sys.modules[MODULE] = ModuleType(MODULE)
        sys.modules[MODULE].__file__ = path
        job.__module__ = MODULE
    return job
