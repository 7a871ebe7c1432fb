"""Prints the path of the script to give to spark-submit."""

from pathlib import Path

print(Path(__file__).with_name("submit") / "run_termsift.py")
