"""The messages of the job that runs a case or a plain script."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from .messages import WorkerJob


class RunCase(NamedTuple):
    """Run a case's control and trigger, or a plain script, once."""

    path: str
    plain: bool
    source: str = ""
    notebook: bool = False  # `source` is made of its cells
    origins: Sequence[str] = ()  # the folders from which the files that it names are copied
    fresh: bool = False  # in a new interpreter, and not in a fork that has the framework already
    trigger_seconds: float | None = None  # after which its trigger counts as hanging

    @property
    def job(self) -> WorkerJob[CaseReport]:
        return WorkerJob("runtime.worker.cases", CaseReport)


class Warm(NamedTuple):
    """Import these modules in the worker itself."""

    modules: Sequence[str]

    @property
    def job(self) -> WorkerJob[Warmed]:
        return WorkerJob("runtime.worker.warmth", Warmed)


class Warmed(NamedTuple):
    """The reply to `Warm`."""


class CaseEnding(NamedTuple):
    """How a case's code ended, and in which stage."""

    outcome: str = ""  # pass, wrong-result, exception, crash or timeout. Empty while it is not known
    stage: str = "start"  # then import, control and trigger
    exception: str | None = None  # the name of its class
    text: str = ""
    traceback: str = ""
    where: str | None = None  # such as "a thread", if it was not in the case's main line
    unsupported: bool = False  # it exited with 77, or every test in it was skipped
    missing: str | None = None  # a package that is not installed
    lacks_api: bool = False  # it named something that this release does not have
    fault: str | None = None  # why this ending says nothing about the framework
    idle: str | None = None  # why a script that passed has tested nothing


class CaseReport(NamedTuple):
    """What one run of a case did."""

    ending: CaseEnding
    message: str  # the ending in words, with the real reason if the framework had only printed that
    output: str  # of the ending's stage


class CaseLaunch(NamedTuple):
    """What the worker tells the child that runs a case."""

    request: RunCase
    file: str  # that holds the code. For a notebook it is not the request's path
    aside: str  # a folder of ours, which the case does not see


class Entered(NamedTuple):
    """A child's report that it has begun a stage, so that its death can be placed."""

    stage: str


class ChildExit(NamedTuple):
    """A note that one of a case's own processes has ended with a status other than 0."""

    stage: str
    code: int  # the status, or minus the signal
    strict: bool  # it is a failure even if no traceback was printed
    where: str = "a child process"
