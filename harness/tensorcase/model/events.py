"""The events of the journal: what the processes of a user's program tell the controller while they run."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Union

from .partings import Parted, Remark, Tally
from .recorded_call import CallSite, FailedCall, Gradient, RecordedCall
from .samples import SampleClosed, Sampled

# Where an exception went uncaught.
PROGRAM, CHILD, THREAD, DAEMON_THREAD = "the program", "a child process", "a thread", "a daemon thread"
THREADS = THREAD, DAEMON_THREAD


class Confined(NamedTuple):
    """The launcher has tried to confine the program, and starts it only if it could."""

    kind: str | None  # None if this system has no confinement


class FrameworkImported(NamedTuple):
    """A process has imported a framework."""

    framework: str


class CallsCounted(NamedTuple):
    """A process has made this many calls since it last told."""

    calls: int


class NewKind(NamedTuple):
    """The first call of a kind has returned. Each process has kinds of its own."""

    id: str
    call: RecordedCall
    computes: bool = True  # it does not only give a view, or take data in or out
    is_readable: bool = True  # the framework lets its values be read without changing the program's results


class KindsCounted(NamedTuple):
    """A process has made this many calls of each kind since it last told."""

    calls: Mapping[str, int]


class NotSampled(NamedTuple):
    """A call of a kind was due to be sampled, and could not be."""

    id: str
    reason: str


class PartLeftOut(NamedTuple):
    """A sample of a kind lacks some of what its call computed."""

    id: str
    reason: str


class KindSeen(NamedTuple):
    """A call of a kind was made at a new place, or its gradient arrived in a new layout."""

    id: str
    place: CallSite
    gradient: Gradient | None = None


class Accident(NamedTuple):
    """A call that the framework got right, but that is seldom what a program means."""

    kind: str  # docs/audit.md lists them
    op: str
    place: CallSite
    message: str
    step: int = 0  # of training, from 0


class Withdrawn(NamedTuple):
    """The program has dealt with an accident at once, so it was meant."""

    accident: Accident


class Unseen(NamedTuple):
    """A part of the program cannot be recorded."""

    what: str


class Uncaught(NamedTuple):
    """An exception has ended the program, or one of its tests, threads or processes."""

    kind: str  # its class's name
    where: str = PROGRAM
    time: float = 0.0  # on the monotonic clock
    test: str | None = None
    exited: bool = False  # the program caught it, and exited
    is_an_interrupt: bool = False  # the program's own handler of SIGINT raised it. Only audit asks
    # Only capture asks for the rest.
    text: str = ""
    traceback: str = ""
    not_a_tensors: bool = False  # as a missing file is not
    deliberate: bool = False  # a `raise` or an `assert` outside the framework
    backward: bool = False  # it may have come from a backward pass
    optimizer: bool = False  # it came from an optimizer's own code
    crash: bool = False  # it may tell of a worker that died
    call: FailedCall | None = None  # the operator's that raised it, if calls are recorded

    @property
    def may_be_an_operators(self) -> bool:
        return not (self.not_a_tensors or self.deliberate)


class ExitChosen(NamedTuple):
    """The program has called `sys.exit` with a failing status, and not for an exception."""


class ProgramEnded(NamedTuple):
    """The first process has run its exit handlers, so it did not die."""


class RecorderFault(NamedTuple):
    """The recorder itself has failed in a process, and records no more there."""

    traceback: str


Event = Union[
    Confined,
    FrameworkImported,
    CallsCounted,
    NewKind,
    KindSeen,
    KindsCounted,
    NotSampled,
    PartLeftOut,
    Sampled,
    SampleClosed,
    Accident,
    Withdrawn,
    Unseen,
    Uncaught,
    ExitChosen,
    ProgramEnded,
    RecorderFault,
    Parted,
    Remark,
    Tally,
]
