"""Where a pasted traceback says that its error was raised."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tensorcase.frameworks import phrases
from tensorcase.runtime.environments.recipes import FRAMEWORKS

MOST_LINES = 400
MOST_CHARACTERS = 500  # of one line
# As Python, IPython, pytest and Rich begin a frame.
FRAME = re.compile(r"File \S|(Cell|Input) In ?\[|<ipython-input-|\S{1,300}\.py(:\d{1,9}:?)? in ")
IN_A_FRAMEWORK = re.compile(
    rf"[/\\]({'|'.join(FRAMEWORKS)})[/\\][^\"]{{0,200}}\.py|<decorator-gen|[/\\](decorator|contextlib)\.py"
)
POINTED_AT = re.compile(r"-{1,9}> ?\d")
BACKWARD = re.compile(rf"run_backward|\bbackward\(|{phrases.pooled().backward_frame}")


@dataclass(frozen=True)
class Place:
    """Where a traceback says that an error was raised."""

    line: str = ""  # the last line of code that is not a framework's own
    inside: str = ""  # the frameworks' frames after it
    stack: str = ""  # every frame's file, function and code

    @property
    def known(self) -> bool:
        return bool(self.line or self.inside)

    @property
    def backward(self) -> bool:
        return bool(BACKWARD.search(f"{self.line}\n{self.inside}"))

    @property
    def in_a_model(self) -> bool:
        return bool(re.search(r"\bin (\w+\.)?forward\b", self.stack))

    @property
    def calls(self) -> list[str]:
        """The functions and methods that the line calls. `self.linear(x)` is a module, which would have frames."""
        return re.findall(r"(?<!self)\.(\w{1,80})\(", self.line)


def place(before: Sequence[str]) -> Place:
    """`before` are the lines up to the error."""
    frames: list[list[str]] = []
    for line in (each[:MOST_CHARACTERS] for each in before[-MOST_LINES:]):
        if "Traceback (most recent" in line:
            frames.clear()
        elif FRAME.match(line):
            frames.append([line])
        elif frames and line.strip("^~ "):
            frames[-1].append(line)
    last = max((n for n, frame in enumerate(frames) if not IN_A_FRAMEWORK.search(frame[0])), default=-1)
    inside = [line for frame in frames[last + 1 :] for line in (_short(frame[0]), *_code(frame))]
    stack = [line for frame in frames for line in (re.split(r"[/\\]", frame[0])[-1], *_code(frame))]
    return Place(" ".join(_code(frames[last])) if last >= 0 else "", "\n".join(inside), "\n".join(stack))


def _short(heading: str) -> str:
    """Without the folders above the framework, whose names are the user's."""
    found = list(IN_A_FRAMEWORK.finditer(heading))
    return heading[found[-1].start() :] if found else heading


def _code(frame: Sequence[str]) -> Sequence[str]:
    return [line for line in frame[1:] if POINTED_AT.match(line)] or frame[1:12]
