"""The signal with which `--first-finding` stops every process that sweeps an environment."""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class FirstFinding:
    """The flag, shared by a sweep's processes, that one of them has a new finding."""

    file: Path | None = None  # exists once any of the processes has a new finding; None if there is only one
    _is_here: bool = False

    def announce(self) -> None:
        self._is_here = True
        if self.file:
            self.file.touch()

    @property
    def is_made(self) -> bool:
        return self._is_here or bool(self.file and self.file.exists())
