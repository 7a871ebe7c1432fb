"""The outputs of PageRank's iterations. Each is the next one's input, and only the last is kept."""

import json
from typing import Any

from termsift.jobs.streaming.launcher import Launcher
from termsift.storage.names import PARTS
from termsift.storage.uris import literal, plain_path
from termsift.storage.workspace import Workspace


class Rounds:
    def __init__(self, launcher: Launcher, workspace: Workspace, folder: str) -> None:
        self._launcher, self._workspace, self._folder = launcher, workspace, folder

    def place(self, number: int) -> str:
        return f"{self._folder}/round-{number}"

    def records(self, number: int) -> str:
        return f"{literal(self.place(number))}/part-*"

    def totals(self, number: int) -> list[Any]:
        """As each reducer left them."""
        return list(
            map(json.loads, self._launcher.lines_of(f"{literal(self.place(number))}/{PARTS}/totals-*"))
        )

    def resume(self, most: int | None) -> int:
        """The last round that an earlier run finished, or 0. It removes the others."""
        folder = plain_path(self._folder)
        files = self._launcher.storage.at(folder)
        numbers = {
            int(name.removeprefix("round-"))
            for name in files.names_in(folder) or ()
            if name.startswith("round-")
        }
        whole = [number for number in numbers if files.entry(f"{folder}/round-{number}/_SUCCESS")]
        last = max((number for number in whole if most is None or number <= most), default=0)
        for number in numbers - {last}:
            self.remove(number)
        return last

    def remove(self, number: int) -> None:
        self._workspace.remove(self.place(number))

    def discard(self) -> None:
        self._workspace.remove(self._folder)
