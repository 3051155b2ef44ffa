"""The controller's end of the journal, to which each process of a watched program appends."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorcase.model import wire
from tensorcase.recorder.agent.request import JOURNAL


class Reader:
    def __init__(self, folder: Path) -> None:
        self._path, self._position = folder / JOURNAL, 0
        self._path.touch()

    def news(self) -> Iterator[dict[str, Any]]:
        with self._path.open("rb") as file:
            file.seek(self._position)
            whole, newline, _ = file.read().rpartition(b"\n")  # the rest is still being written
        self._position += len(whole + newline)
        return map(wire.loads, whole.splitlines())
