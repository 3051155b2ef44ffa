"""The processes that a program has started, and which of them use a framework without being watched."""

import os
import time
from contextlib import suppress
from pathlib import Path

from tensorcase import frameworks
from tensorcase.recorder.agent.request import FOLDER_VARIABLE, REQUEST, STANDBY_NAME
from tensorcase.runtime.environments.recipes import FRAMEWORKS

SETTLING_SECONDS = 0.5  # for a program's helpers to notice that it has ended
NOT_JOINED = "it has another interpreter, or ignores or lacks the program's environment variables"


def descendants(pid: int) -> list[int]:
    found = []
    with suppress(OSError):  # it has just ended
        for thread in os.listdir(f"/proc/{pid}/task"):
            for child in map(int, _read(pid, f"task/{thread}/children").split()):
                found += [child, *descendants(child)]
    return found


class Census:
    """A search of a program's processes for those that the recorder could not follow."""

    def __init__(self, folder: Path) -> None:
        self._mark = os.fsencode((folder / REQUEST).resolve())  # the recorder maps this file
        self._variable = os.fsencode(f"{FOLDER_VARIABLE}={folder}\0")
        self._libraries = [frameworks.create(name, "cpu").native_library.encode() for name in FRAMEWORKS]
        self._settled: set[tuple[int, bytes]] = set()  # with the command line, which exec changes
        self.unwatched: dict[str, None] = {}

    def look(self, program: int) -> None:
        """Note each of the program's processes that has loaded a framework, and has no agent in it."""
        for pid in program, *descendants(program):
            words = _read(pid, "cmdline")
            if (pid, words) in self._settled:
                continue
            maps = _read(pid, "maps")
            if self._mark in maps:
                self._settled.add((pid, words))
            elif any(library in maps for library in self._libraries):
                self._settled.add((pid, words))
                self.unwatched[f"the process `{_name(words)}`: {NOT_JOINED}"] = None

    def look_for_survivors(self) -> None:
        """Note the Python processes that go on after the program. They have been orphaned, so all are searched."""
        everyone = [int(name) for name in os.listdir("/proc") if name.isdigit()]
        survivors = [pid for pid in everyone if self._variable in _read(pid, "environ")]
        survivors = [pid for pid in survivors if _read(pid, "comm").strip() != STANDBY_NAME.encode()]
        deadline = time.monotonic() + SETTLING_SECONDS
        while survivors := [pid for pid in survivors if b"python" in _read(pid, "cmdline")]:
            if time.monotonic() > deadline:
                break
            time.sleep(0.02)
        for pid in survivors:
            self.unwatched[f"the process `{_name(_read(pid, 'cmdline'))}`: it goes on after the program"] = None


def _read(pid: int, name: str) -> bytes:
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes()
    except OSError:
        return b""


def _name(command_line: bytes) -> str:
    """Return a process's program and script, without its other arguments, which may hold a secret."""
    program, *arguments = os.fsdecode(command_line).split("\0")
    scripts = [word for word in arguments if word.endswith(".py") and word.split() == [word]]
    return " ".join(os.path.basename(word) for word in [program.partition(" ")[0], *scripts[:1]])
