"""The command lines that reproduce a bug, which are shown for people to copy."""

import os
from typing import TYPE_CHECKING

from tensorcase.known_bugs import timeline
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.index import Folders
from tensorcase.runtime.environments.variables import as_options
from tensorcase.text import command_line

if TYPE_CHECKING:  # `show` uses this module, and must start quickly
    from tensorcase.report.night import Night, Shard


def to_run(bug: Bug, folders: Folders = ()) -> str:
    """Return the command that runs a bug on the newest release that is known to have it."""
    version, device = timeline.last_seen(bug) or ("latest", bug.devices[0])
    where = ["--env", f"{bug.framework}-{version}", *(["--device", device] if device != "cpu" else [])]
    return command_line(
        ["tensorcase", "run", bug.id, *where, *(word for each in folders for word in ("--catalogue", os.fspath(each)))]
    )


def to_run_again(name: str, shard: "Shard", night: "Night") -> str:
    """Return the command that repeats one of a night's results."""
    case = night.cases.get(name)
    argument = name if case is None or case.in_corpus else f"./{case.file or f'{name}.py'}"
    version = night.results[name, shard.env, shard.device].version
    return command_line(["tensorcase", "run", argument, *_where(shard, version, night)])


def to_sweep_again(bug: Bug, shard: "Shard", night: "Night") -> str:
    """Return the command that sweeps a finding's operator again, as the night did."""
    mode = [] if bug.mode == "eager" else ["--mode", bug.mode]
    where = _where(shard, night.version(shard), night)
    return command_line(["tensorcase", "sweep", "--op", bug.op, *mode, *where, "--save", "found"])


def _where(shard: "Shard", version: str | None, night: "Night") -> list[str]:
    """Return the options that choose a shard's environment. `latest` moves on, so they name its release."""
    label = shard.env.partition("-")[2]
    env = f"{shard.framework}-{version.partition('+')[0]}" if label == "latest" and version else shard.env
    place = ["--python", "PYTHON"] if label.startswith("local") else ["--env", env]
    device = [] if shard.device == "cpu" else ["--device", shard.device]
    return [*place, *device, *as_options(night.environments[shard].variables)]
