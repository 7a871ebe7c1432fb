"""Lets a job's file be given to spark-submit."""

import runpy
import sys


def run_command(*commands: str) -> None:
    """The first argument may name one of the commands. Otherwise the first is meant."""
    named = [] if sys.argv[1:2] and sys.argv[1] in commands else [commands[0]]
    sys.argv[1:] = [*named, *sys.argv[1:], "--engine", "spark"]
    runpy.run_module("termsift", run_name="__main__")
