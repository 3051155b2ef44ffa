"""What the controller asks of one run of a user's program. It lies in a private folder, with the run's other files."""

from __future__ import annotations

import json
import os
from typing import NamedTuple, Sequence

FOLDER_VARIABLE = "TENSORCASE_RECORDED_FOLDER"
PREFIX_VARIABLE = "TENSORCASE_RECORDED_PREFIX"  # sitecustomize.py reads it before it can import this
FIRST_PROCESS_VARIABLE = "TENSORCASE_RECORDED_PID"
# The files in that folder.
REQUEST = "request"
JOURNAL = "journal"
IMPORTED = "imported"  # it exists once a framework has been imported
STACK = "stack"  # as faulthandler writes it
VALUES = "values"  # a folder, with the real values of the calls that are waiting to be judged
LAST_CALL = "last-call"  # the call that is being made, in case the process dies in it
STANDBY = "standby"  # a pipe, which asks for a standby of capture's. It is removed once one is listening to it

STANDBY_SIGNAL = "SIGURG"  # which a process without the agent ignores
STANDBY_NAME = "tensorcase-wait"  # of its process


class Watch(NamedTuple):
    """What capture's second run looks out for. Each of the three costs time."""

    framework: str
    backward: bool = True
    optimizer: bool = True
    crash: bool = True
    crash_lines: Sequence[int] = ()  # if any are given, it is ready only for one in a call on such a line


class Role(NamedTuple):
    """A run's part in a comparison. The first side writes to a pipe and to shared memory, and the second reads."""

    framework: str
    is_first: bool
    pipe: int  # these two are inherited descriptors
    memory: int
    is_port: bool = False  # the two are different programs, or of different frameworks
    is_across_frameworks: bool = False
    draws_alike: bool = True  # from one state, their generators give the same numbers
    device: str = ""  # if one was chosen


class RunRequest(NamedTuple):
    """The program to run, and how to watch it."""

    job: str  # the folder here whose job.py runs in each process: audit, capture or compare
    words: Sequence[str]  # what follows `python` on the command line
    cells: str | None = None  # if the first word is a notebook: its cells, as one script
    home: str | None = None  # the user's, in place of the one that a cached environment sets
    has_budget: bool = False
    confined: bool = False
    watch: Watch | None = None
    side: Role | None = None
    timeout: float = 30.0  # seconds, for a fork that repeats a call

    def save(self, folder: str) -> None:
        with open(os.path.join(folder, REQUEST), "w") as file:
            json.dump(self._asdict(), file)

    @staticmethod
    def load(folder: str) -> RunRequest:
        with open(os.path.join(folder, REQUEST)) as file:
            request = RunRequest(**json.load(file))
        return request._replace(
            watch=request.watch and Watch(*request.watch), side=request.side and Role(*request.side)
        )
