"""Every bug, worst first. Each file's entries are kept in the cache until the file or our own code changes."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tensorcase.errors import UsageError
from tensorcase.files import write_whole
from tensorcase.known_bugs.bug import Bug, Clues
from tensorcase.known_bugs.cases import corpus
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.recipes import FRAMEWORKS

VARIABLE = "TENSORCASE_CATALOGUE"
FILE = "catalogue-index.json"
READERS = ("known_bugs", "model", "operators")  # the packages whose code decides what an entry holds

Folders = Sequence[str | os.PathLike[str]]


def load(folders: Folders = ()) -> list[Bug]:
    """`folders` are the user's own, which add to those of the variable. What they hold replaces ours of the same id."""
    named = [*filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)), *(os.fspath(each) for each in folders)]
    ours = [*map(str, corpus.paths()), *_files(str(corpus.ROOT / "findings"))]
    theirs = [file for folder in named for file in _given(folder)]
    entries = _entries(list(dict.fromkeys([*ours, *theirs])))
    bugs = {_identity(bug): bug for file in ours for bug in entries.pop(file)}
    own: dict[tuple[str, str], Bug] = {}
    for bug in (bug for found in entries.values() for bug in found):
        if (first := own.setdefault(_identity(bug), bug)) is not bug:
            raise UsageError(f"{first.path} and {bug.path} both hold the id {bug.id}. Rename one, or leave it out.")
    return in_order(list((bugs | own).values()))


def in_order(bugs: Sequence[Bug]) -> list[Bug]:
    """A finding's id does not depend on its framework, so where two have the same, each gets its framework's name.

    A case joins the group of a finding with the same operator and report.
    """
    ids = Counter(bug.id for bug in bugs)
    groups = Counter(group for group, _ in {(bug.group, bug.framework) for bug in bugs})
    named = [
        bug._replace(
            id=f"{bug.framework}-{bug.id}" if ids[bug.id] > 1 else bug.id,
            group=f"{bug.framework}-{bug.group}" if groups[bug.group] > 1 else bug.group,
        )
        if ids[bug.id] > 1 or groups[bug.group] > 1
        else bug
        for bug in bugs
    ]
    linked = {(bug.report, bug.op): bug.group for bug in named if bug.report and bug.kind == "finding"}
    named = [
        bug._replace(group=linked.get((bug.report, bug.op), bug.group)) if bug.report and bug.kind == "case" else bug
        for bug in named
    ]
    sizes = Counter(bug.group for bug in named)
    return sorted(named, key=lambda bug: (bug.rank, not bug.clues.backward, -sizes[bug.group], bug.op, bug.id))


def _identity(bug: Bug) -> tuple[str, str]:
    return bug.id, bug.framework if bug.kind == "finding" else ""


def _given(folder: str) -> list[str]:
    path = os.path.realpath(os.path.expanduser(folder))
    if not os.path.exists(path):
        raise UsageError(f"--catalogue or {VARIABLE} names {folder}, which does not exist")
    return [path] if os.path.isfile(path) else sorted(_files(path))


def _files(folder: str) -> Iterator[str]:
    findings = [f"{name}.jsonl" for name in FRAMEWORKS]
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if (name.endswith((".py", ".findings.jsonl")) or name in findings) and not name.startswith("."):
                yield os.path.join(parent, name)


def _entries(files: Sequence[str]) -> dict[str, list[Bug]]:
    code = [_stamp(file) for package in READERS for file in sorted(_files(str(corpus.PACKAGE / package)))]
    kept, stamps = _kept(code), {file: _stamp(file) for file in files}
    found = {file: kept[file][1] for file in files if file in kept and kept[file][0] == stamps[file]}
    if len(found) < len(files):
        from tensorcase.known_bugs import entries  # late: it takes longer than all the rest

        found = {file: found[file] if file in found else entries.read(Path(file)) for file in files}
        known = {file: pair for file, pair in kept.items() if file not in found and os.path.exists(file)}
        with suppress(OSError, UsageError):  # without a cache it is only slower
            content = {**known, **{file: (stamps[file], found[file]) for file in files}}
            write_whole(cache_folder() / FILE, json.dumps({"code": code, "files": content}).encode())
    return found


def _kept(code: list[list[int]]) -> dict[str, tuple[list[int], list[Bug]]]:
    """Nothing, if the file is absent or damaged."""
    with suppress(OSError, UsageError, ValueError, TypeError, KeyError, AttributeError):
        stored: Any = json.loads((cache_folder() / FILE).read_bytes())
        if stored["code"] == code:
            return {
                file: (stamp, [Bug._make([*row[:-1], Clues._make(row[-1])]) for row in rows])
                for file, (stamp, rows) in stored["files"].items()
            }
    return {}


def _stamp(file: str) -> list[int]:
    try:
        status = os.stat(file)
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror}") from None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
