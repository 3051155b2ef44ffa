"""A user's program: a script, a notebook or a module, with its arguments."""

import linecache
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import UNSET

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import notebook, reader
from tensorcase.recorder.agent.request import RunRequest
from tensorcase.recorder.location import Location


@dataclass(frozen=True)
class Launch:
    """What `python` is asked to run: a script or a module, with its arguments."""

    script: Path | None
    arguments: Sequence[str] = ()
    module: str | None = None
    cells: str | None = None  # a notebook's, as one script
    extras: Sequence[str] = ()  # the packages that its header asks for
    typed: str | None = None  # the script's path as it was given, which the program sees in argv

    def __str__(self) -> str:
        return self.module or str(self.script)

    def request(self, job: str) -> RunRequest:
        """Return the request to run it with this job, in the user's own HOME."""
        words = ["-m", self.module] if self.module else [self.typed or str(self.script)]
        return RunRequest(job, [*words, *self.arguments], self.cells, os.environ.get("HOME"))

    def quote(self, file: str, line: int) -> tuple[str, str]:
        """Return a line's place in words, and the code on it."""
        location = self.locate(file, line)
        if location.cell is UNSET:
            return f"{file}:{line}", linecache.getline(file, line).strip()
        code = str(self.cells).split("\n")[line - 1].strip()
        as_typed = re.sub(r"^display\(\((.*)\)\)", r"\1", code)
        return f"{file}, cell {location.cell}, line {location.line}", as_typed

    def locate(self, file: str, line: int) -> Location:
        """Return where the user sees a line that Python has named. In a notebook, that is within a cell."""
        if self.cells is not None and self.script is not None and file == os.path.abspath(self.script):
            for back, text in enumerate(reversed(self.cells.split("\n")[:line])):
                if start := re.fullmatch(r"# %% cell (\d+)", text):
                    return Location(file=file, cell=int(start[1]), line=back)
        return Location(file=file, line=line)


def from_command_line(words: Sequence[str], module: str | None) -> Launch:
    """Return the program that the words after a command's options name. Raises UsageError."""
    if module is not None:
        if not all(part.isidentifier() for part in module.split(".")):
            raise UsageError(f"-m {module}: that is not a module's name")
        return Launch(None, words, module, extras=["pytest"] if module == "pytest" else [])
    if not words:
        raise UsageError("name a script or a notebook, or give -m MODULE")
    script = Path(words[0])
    case = reader.read(script)
    shape = reader.outline_of(case.source, script)
    if shape and (shape.has_tests or shape.pair) and shape.idle:
        advice = f"Use -m pytest {script}" if shape.has_tests else "Use `run`"
        raise UsageError(f"the script is run as `python` does, which would run nothing of {script}. {advice}.")
    cells = case.source if notebook.is_one(script) else None
    return Launch(script, words[1:], cells=cells, extras=case.extras, typed=words[0])
