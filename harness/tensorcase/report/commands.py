"""Commands that are shown for people to copy."""

import os
import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tensorcase.known_bugs import history
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.index import Folders
from tensorcase.runtime.environments.variables import as_options

if TYPE_CHECKING:
    from tensorcase.report.night import Night, Shard


def joined(words: Iterable[str]) -> str:
    """For any POSIX shell. A control character cannot be shown or pasted, so `printf` makes it."""
    return " ".join(shlex.quote(word) if word.isprintable() else f"\"$(printf '{_in_octal(word)}')\"" for word in words)


def _in_octal(word: str) -> str:
    def is_plain(position: int, character: str) -> bool:
        return character.isprintable() and character not in "'%\\" and (position, character) != (0, "-")

    return "".join(
        each if is_plain(position, each) else "".join(f"\\{byte:03o}" for byte in _bytes(each))
        for position, each in enumerate(word)
    )


def _bytes(character: str) -> bytes:
    return os.fsencode(character) if "\udc80" <= character <= "\udcff" else character.encode(errors="replace")


def to_run(bug: Bug, folders: Folders = ()) -> str:
    """On the newest release that is known to have it."""
    version, device = history.last_seen(bug) or ("latest", bug.devices[0])
    where = ["--env", f"{bug.framework}-{version}", *(["--device", device] if device != "cpu" else [])]
    return joined(
        ["tensorcase", "run", bug.id, *where, *(word for each in folders for word in ("--catalogue", os.fspath(each)))]
    )


def to_run_again(name: str, shard: "Shard", night: "Night") -> str:
    case = night.cases.get(name, {})
    argument = name if case.get("in_corpus", True) else f"./{case.get('file') or f'{name}.py'}"
    version = night.results[name, shard.env, shard.device].version
    return joined(["tensorcase", "run", argument, *_where(shard, version, night)])


def to_sweep_again(bug: Bug, shard: "Shard", night: "Night") -> str:
    mode = [] if bug.mode == "eager" else ["--mode", bug.mode]
    where = _where(shard, night.version(shard), night)
    return joined(["tensorcase", "sweep", "--op", bug.op, *mode, *where, "--save", "found"])


def _where(shard: "Shard", version: str | None, night: "Night") -> list[str]:
    """`latest` moves on, so the command names the release that it was."""
    label = shard.env.partition("-")[2]
    env = f"{shard.framework}-{version.partition('+')[0]}" if label == "latest" and version else shard.env
    place = ["--python", "PYTHON"] if label.startswith("local") else ["--env", env]
    device = [] if shard.device == "cpu" else ["--device", shard.device]
    return [*place, *device, *as_options(night.environments[shard].get("variables") or {})]
