"""The shared options, as one value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tensorcase import streams
from tensorcase.errors import UsageError
from tensorcase.plugin.launcher import Launched
from tensorcase.plugin.plan import DEFAULT_TIMEOUT, Plan, make_plan
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.selection import select
from tensorcase.text import printable

INTERRUPTED = 130


def progress(line: str) -> None:
    if not isinstance(line, streams.Brief):
        streams.tell(printable(line))


def check_seconds(option: str, seconds: float | None) -> None:
    """Refuse an option's value that is no positive number of seconds."""
    if seconds is not None and not 0 < seconds < math.inf:
        raise UsageError(f"{option} is {seconds:g}, but should be a positive number of seconds")


def exit_status(launched: Launched, of_results: int) -> int:
    if launched.interrupted:
        progress("Interrupted: the results are incomplete.")
        return INTERRUPTED
    return 2 if launched.refused else 3 if launched.faulted else of_results


@dataclass(frozen=True)
class Choice:
    """The options with which a command chooses its environments, and how it runs in them."""

    envs: Sequence[str] = ()
    matrix: str | None = None
    pythons: Sequence[str] = ()
    extras: Sequence[str] = ()
    framework: str | None = None
    device: str = "cpu"
    timeout: float = DEFAULT_TIMEOUT
    json_file: Path | None = None
    variables: Sequence[str] = ()

    def targets(self, more_extras: Sequence[str] = ()) -> list[Target]:
        return select(
            progress,
            envs=self.envs,
            matrix=self.matrix,
            pythons=self.pythons,
            extras=[*self.extras, *(() if self.pythons else more_extras)],
            framework=self.framework,
            device=self.device,
            variables=self.variables,
        )

    def plan(self, *, record: bool = False) -> Plan:
        return make_plan(
            self.targets(), device=self.device, timeout=self.timeout, record=record, json_file=self.json_file
        )
