"""The messages that every worker knows: how it starts, how a job is asked of it, and its health check.

Each job has a request record and a reply record. The request's `job` names its handler and the class of its reply.
Those of cases are in case_messages.py and those of the engine in engine_messages.py, so that a worker that runs only
cases does not import the engine's records.
"""

from __future__ import annotations

from typing import Generic, Mapping, NamedTuple, Sequence, TypeVar

Reply = TypeVar("Reply", covariant=True)


class WorkerJob(Generic[Reply]):
    """What a class of requests asks for.

    `handler` is a module of ours, whose `run(adapter, request, limits)` returns a `reply` or an `Error`.
    """

    def __init__(self, handler: str, reply: type[Reply]) -> None:
        self.handler = handler
        self.reply = reply


class Limits(NamedTuple):
    """What a job's child may use. They are sent with each request."""

    scratch: str  # an empty folder to work in
    timeout: float  # seconds, less any wait for a core
    memory: float  # resident bytes of any one process


class Error(NamedTuple):
    """The reply of a worker that could not do what it was asked."""

    text: str


class Start(NamedTuple):
    """The first message to a worker, before it imports its framework."""

    confined: bool
    writable: Sequence[str]  # the folders that it may change even so, besides its own
    niceness: int = 0


class Started(NamedTuple):
    """The greeting of a worker that is ready for requests."""

    confinement: str | None  # None if that was not asked for, or if the system cannot


class Installation(NamedTuple):
    """What an environment holds, as seen from inside it."""

    version: str  # of the framework
    python: str
    platform: str
    packages: Mapping[str, str]
    from_source: bool
    architectures: Sequence[str]  # of the GPUs that it has kernels for, if it was started on one


class Health(NamedTuple):
    """Whether an environment computes. A failed check still tells what it had learnt by then."""

    error: str | None = None
    no_device: str | None = None  # why this build cannot use the GPU
    installation: Installation | None = None


class CheckHealth(NamedTuple):
    """Describe the environment, and compute a small product and its gradient in it."""

    gpu: str | None = None  # its description
    architecture: int = 0  # that GPU's, such as 90

    @property
    def job(self) -> WorkerJob[Health]:
        return WorkerJob("runtime.worker.health", Health)
