"""A healthy worker for a target, and the facts about its environment."""

import re
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from tensorcase.errors import Broken, NotRun
from tensorcase.model.messages import CheckHealth, Error, Reply
from tensorcase.runtime.connection import HEARTBEAT_SECONDS, START_SECONDS, Request, Worker, WorkerLost
from tensorcase.runtime.environments import cache, gpus, inventory, releases, variables
from tensorcase.runtime.environments.environment import Environment
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.provider import provide
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.environments.versions import built_on, public
from tensorcase.runtime.worker.exceptions import WITHHELD
from tensorcase.streams import Progress, heartbeat_line

HEALTH_SECONDS = 600


class JobFailed(Broken):
    """A worker's job raised. `error` is the worker's own text, without what the message adds to it."""

    def __init__(self, message: str, error: str = "") -> None:
        super().__init__(message)
        self.error = error


@dataclass(frozen=True)
class Facts:
    """An entry of `environments` in a results file. What could not be learnt is None."""

    name: str
    framework: str
    version: str | None
    python: str | None = None
    packages: dict[str, str] = field(default_factory=dict)
    platform: str | None = None
    executable: str | None = None
    shims: list[str] = field(default_factory=list)
    from_source: bool = False
    variables: Mapping[str, str] = field(default_factory=dict)
    gpu: str | None = None
    notice: str | None = None  # why `latest` or `nightly` may not be the newest build

    @staticmethod
    def foreseen(target: Target) -> "Facts":
        """Return what is known before the environment starts."""
        shown = variables.shown(target.variables)
        return Facts(target.name, target.framework, target.version, variables=shown, notice=target.notice)

    @property
    def published(self) -> bool:
        """Whether the version names a published release: source and nightly builds borrow a number."""
        if self.version is None or self.from_source:
            return False
        version = Version(self.version)
        # A published wheel's local part names only its hardware, as in +cpu or +cu118.
        hardware = re.fullmatch(r"(cpu|cu|cuda|rocm|xpu)[\w.]*", version.local or "cpu")
        return bool(hardware) and any(version.release) and releases.is_final(self.framework, self.version)


class Session:
    """A target's worker. Its environment is built, started and checked at first use, and again after a loss."""

    def __init__(
        self,
        target: Target,
        device: str,
        progress: Progress,
        slot: int = 0,
        *,
        confined: bool = False,
        niceness: int = 0,
    ) -> None:
        """`slot` tells the processes of one run apart, so that they can take different GPUs."""
        self.target = target
        self.device = device
        self.slot = slot
        self._progress = progress
        self._confined, self._niceness = confined, niceness
        self.facts = Facts.foreseen(target)
        self._stack = ExitStack()
        self._worker: Worker | None = None
        self._roots: Sequence[Path] = ()
        self.failure: Broken | NotRun | None = None

    def start(self) -> Worker:
        """Return the worker, started if need be. Raises Broken or NotRun, and the same again on each later call."""
        if self.failure:
            raise self.failure
        if self._worker is None:
            try:
                if self.device == "cuda" and not self.target.interpreter:
                    gpus.require()
                with _machine_faults():
                    cache.check_space()
                    environment = self.hold()
                    self._roots = environment.roots
                    environment = self._with_variables(environment)
                    worker = Worker(
                        environment, self.device, self._heartbeat, confined=self._confined, niceness=self._niceness
                    )
                    self._worker = self._stack.enter_context(closing(worker))
                    self._examine(self._worker, environment, self.device)
            except (Broken, NotRun) as error:
                self.close()
                self.failure = error
                raise
        return self._worker

    def hold(self) -> Environment:
        """Return the environment, built if need be and safe from removal until `close`, without starting a worker."""
        with _machine_faults():
            return self._stack.enter_context(provide(self.target, self._check_build, self._progress))

    @property
    def confinement(self) -> str | None:
        """How its worker is confined. None if that was not asked for, or if the system cannot."""
        return self.start().confinement

    def ask(self, request: Request[Reply], *, timeout: float, explain: Callable[[str], str] = str) -> Reply:
        """The worker's reply, without the run's secrets. An error is raised as JobFailed, in the words of `explain`.

        A worker that is lost is replaced, once: only a second loss is likely to be the job's own doing.
        """
        try:
            reply = self._ask(request, timeout)
        except WorkerLost as loss:
            self._progress(f"{self.target.name}: {str(loss).splitlines()[0]}; starting another")
            reply = self._ask(request, timeout)
        if secrets := variables.credentials(self.target.variables).values():
            reply = _without(secrets, reply)
        if isinstance(reply, Error):
            raise JobFailed(explain(reply.text), reply.text)
        return reply

    def _ask(self, request: Request[Reply], timeout: float) -> Reply | Error:
        try:
            with _machine_faults():
                return self.start().ask(request, timeout=timeout)
        except Broken:
            self.close()
            raise

    def check_whole(self) -> None:
        """Raise Broken if a file of the environment has vanished. The next start then builds it again.

        It is asked before a change of verdict is believed.
        """
        for root in self._roots:
            if gone := inventory.vanished(root):
                self.close()
                raise Broken(f"{root / gone} vanished during the run. Run it again, and it is built anew.")

    def close(self) -> None:
        self._worker = None
        self._stack.close()

    def _heartbeat(self, seconds: float) -> None:
        line = f"{self.target.name}:   {seconds:.0f} s into the import (a first one may compile for minutes)"
        self._progress(heartbeat_line(line, seconds, HEARTBEAT_SECONDS))

    def _check_build(self, environment: Environment) -> None:
        with closing(Worker(environment, "cpu", self._heartbeat)) as worker:
            self._examine(worker, environment, "cpu")

    def _with_variables(self, environment: Environment) -> Environment:
        for_gpu = {**gpus.driver_paths(), **gpus.turn(self.slot)} if self.device == "cuda" else {}
        return replace(environment, variables={**environment.variables, **for_gpu, **self.target.variables})

    def _examine(self, worker: Worker, environment: Environment, device: str) -> None:
        """Run the health check, and keep what it learns in `facts` even if it fails."""
        gpu = next(iter(gpus.visible()), None) if device == "cuda" else None
        timeout = HEALTH_SECONDS + (START_SECONDS if device == "cuda" else 0)  # the import may be the child's
        health = worker.health(CheckHealth(str(gpu), gpu.architecture) if gpu else CheckHealth(), timeout=timeout)
        self.facts = replace(
            Facts.foreseen(self.target),
            version=environment.version,
            executable=str(environment.executable),
            shims=list(environment.shims),
            gpu=str(gpu) if gpu else None,
        )
        if found := health.installation:
            self.facts = replace(
                self.facts,
                version=found.version,
                python=found.python,
                platform=found.platform,
                packages=dict(found.packages),
                from_source=found.from_source,
            )
        if health.error:
            raise Broken(f"{self.target.name} failed its health check: {health.error.strip()[-2000:]}")
        if found:
            self.facts = replace(self.facts, version=_checked_version(self.facts, environment.version))
        if health.no_device:
            raise NotRun(health.no_device)


def _without(secrets: Collection[str], value: Any) -> Any:
    """Return a worker's reply, or a part of one, with the secrets withheld. A case may have printed them."""
    if isinstance(value, dict):
        return {key: _without(secrets, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without(secrets, each) for each in value]
    if hasattr(value, "_fields"):
        return value._make(_without(secrets, each) for each in value)
    if isinstance(value, str):
        for secret in secrets:
            value = value.replace(secret, WITHHELD)
    return value


def _checked_version(facts: Facts, wanted: str | None) -> str:
    """Return the environment's version. Raises Broken if it is not the one that is wanted.

    A dated build may import as its release without the date, or as 0.0.0. Its wheel says which it is.
    """
    version = str(facts.version)
    names = FRAMEWORKS[facts.framework].distributions
    wheel = next((facts.packages[name] for name in names if name in facts.packages), "")
    if built_on(wheel) and (wanted or version.startswith("0.0.0")):
        version = wheel
    try:
        imported = public(version)
    except InvalidVersion:
        raise Broken(f"{facts.framework} gives its version as {version!r}") from None
    if wanted and imported != public(wanted):
        raise Broken(f"{facts.name} imports version {imported}, but should hold {wanted}")
    return version


@contextmanager
def _machine_faults() -> Iterator[None]:
    """Turn a lack of room, processes or permission into Broken, since it says nothing about a bug."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:  # the lock on an environment in use is a database
        raise Broken(f"cannot work in {cache_folder()}: {error}") from None


class Sessions:
    """A run's sessions. One is open at a time, so that finished environments hold no memory and can be evicted."""

    def __init__(self, device: str, progress: Progress, slot: int = 0) -> None:
        self._device, self._progress, self._slot = device, progress, slot
        self._current: Session | None = None
        self._failed: list[Session] = []  # kept, so that a build that failed is not tried again for each case

    def get(self, target: Target, extras: Sequence[str] = (), variables: Mapping[str, str] | None = None) -> Session:
        """Return the session for a target with a case's own `extras` and `variables`. The run's variables win."""
        target = replace(target, variables={**(variables or {}), **target.variables})
        if extras and not target.interpreter:
            target = replace(target, extras=sorted({*target.extras, *extras}))
        if self._current is None or self._current.target != target:
            self.close()
            known = (session for session in self._failed if session.target == target)
            self._current = next(known, None) or Session(target, self._device, self._progress, self._slot)
        return self._current

    def close(self) -> None:
        if self._current:
            self._current.close()
            if self._current.failure and self._current not in self._failed:
                self._failed.append(self._current)
        self._current = None
