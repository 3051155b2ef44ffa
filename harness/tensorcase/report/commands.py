"""Commands that are shown for people to copy."""

import os
from typing import TYPE_CHECKING

from tensorcase.known_bugs import history
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.index import Folders
from tensorcase.runtime.environments.variables import as_options
from tensorcase.text import command_line

if TYPE_CHECKING:
    from tensorcase.report.night import Night, Shard


def to_run(bug: Bug, folders: Folders = ()) -> str:
    """On the newest release that is known to have it."""
    version, device = history.last_seen(bug) or ("latest", bug.devices[0])
    where = ["--env", f"{bug.framework}-{version}", *(["--device", device] if device != "cpu" else [])]
    return command_line(
        ["tensorcase", "run", bug.id, *where, *(word for each in folders for word in ("--catalogue", os.fspath(each)))]
    )


def to_run_again(name: str, shard: "Shard", night: "Night") -> str:
    case = night.cases.get(name, {})
    argument = name if case.get("in_corpus", True) else f"./{case.get('file') or f'{name}.py'}"
    version = night.results[name, shard.env, shard.device].version
    return command_line(["tensorcase", "run", argument, *_where(shard, version, night)])


def to_sweep_again(bug: Bug, shard: "Shard", night: "Night") -> str:
    mode = [] if bug.mode == "eager" else ["--mode", bug.mode]
    where = _where(shard, night.version(shard), night)
    return command_line(["tensorcase", "sweep", "--op", bug.op, *mode, *where, "--save", "found"])


def _where(shard: "Shard", version: str | None, night: "Night") -> list[str]:
    """`latest` moves on, so the command names the release that it was."""
    label = shard.env.partition("-")[2]
    env = f"{shard.framework}-{version.partition('+')[0]}" if label == "latest" and version else shard.env
    place = ["--python", "PYTHON"] if label.startswith("local") else ["--env", env]
    device = [] if shard.device == "cpu" else ["--device", shard.device]
    return [*place, *device, *as_options(night.environments[shard].get("variables") or {})]
