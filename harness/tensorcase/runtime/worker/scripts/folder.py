"""A script's working folder: empty, but for copies of the files beside it. The originals are never at risk."""

from __future__ import annotations

import fnmatch
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from typing import Iterator, Sequence

from ....model.case_messages import CaseEnding

LITERAL = re.compile(r"""(?=["']([^"'\n\0]{1,200})["'])""")
PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[sd]|^(?=\.\w+$)")
ABOUT_PATHS = re.compile(r"open|load|read|path|dir|root|glob|walk|folder|file|dataset|pretrained", re.I)
NOT_FOUND = re.compile(
    r"no such file|not found|not exist|(can't|cannot|could not|failed to|unable to) (open|find)", re.I
)
ADVICE = "A script runs in a folder of its own, which is empty but for copies of up to 200 MB of the files beside it."
NO_ARGUMENTS = "it needs arguments, and gets none. Give them defaults."
# What else a script has at a terminal, and not here: (the exception, a pattern for its traceback, what to say)
LACKS = [
    ("EOFError", r"EOF when reading a line", "it reads standard input, and gets none"),
    ("SystemExit", r"argparse\.py", NO_ARGUMENTS),
    ("IndexError", r"argv\[\d+\].*\n(?: +[~^]+\n)?IndexError", NO_ARGUMENTS),
    ("NameError", r"name '(get_ipython|In|Out)'", "it needs Jupyter itself. Write that line in plain Python."),
    ("KeyError", r"os(\.py|>)\", line \d+, in __getitem__", "it needs an environment variable, and gets none of yours"),
    ("OSError", r"AF_UNIX path too long", "its folder's path is too long for a socket. Shorten TENSORCASE_HOME."),
]


@dataclass
class Allowance:
    """How much more may be copied."""

    size: int  # bytes
    entries: int  # files and folders


def fill(scratch: str, source: str, origins: Sequence[str], plain: bool) -> list[str]:
    """Copy the files that a script names, from its own folder or else the user's.

    Returns the paths that it names and did not get.
    """
    if not origins:
        return []
    text = re.sub(r"(?m)^\s*#.*", "", "\n".join([source, *_siblings(source, origins[0])]))
    starts = {each.split("/")[0] for each in _literals(text)} - {".", ".."}
    patterns = {PLACEHOLDER.sub("*", each) for each in starts}
    patterns = {each for each in patterns if "*" in each and re.search(r"\w", each)}
    beside = []
    with suppress(PermissionError):
        beside = sorted(name for name in os.listdir(origins[0]) if not name.endswith(".py") and name[0] != ".")
    matched = [name for each in patterns for name in fnmatch.filter(beside, each)]

    room = Allowance(size=200_000_000, entries=2000)
    for origin in origins:
        for name in [*sorted(starts), *matched]:
            _copy(origin, name, scratch, room)
    if plain:  # a name may also come from a listing, a library or a file of settings
        room = Allowance(size=20_000_000, entries=500)
        for name in sorted(beside, key=lambda each: os.path.isdir(os.path.join(origins[0], each))):
            _copy(origins[0], name, scratch, room)

    if "__file__" in text:
        return []
    about_paths = "\n".join(line for line in text.splitlines() if ABOUT_PATHS.search(line))
    paths = {*matched, *_literals(about_paths), *(each for each in _literals(text) if re.search(r"[./]", each))}
    return _left_out(sorted(paths - {".."}), scratch, origins)


def _literals(text: str) -> set[str]:
    """Return each quoted text that could be a relative path."""
    return {os.path.normpath(each) for each in LITERAL.findall(text) if not os.path.isabs(each)}


def blame(ending: CaseEnding, left_out: Sequence[str], scratch: str, origins: Sequence[str], plain: bool) -> str | None:
    """Say why a failure may be the doing of where the script ran, if it may."""
    if NOT_FOUND.search(ending.text):
        left_out = [*_left_out(re.findall(r"[^\s'\"`:,]*[^\s'\"`:,.]", ending.text), scratch, origins), *left_out]
    if left_out:
        return f"it fails without {left_out[0]}. {ADVICE} Open this by its full path, or from `__file__`."
    if "AF_UNIX path too long" in ending.text:
        return "its working folder's path is too long for a socket. Give TENSORCASE_HOME a shorter one."
    if plain and ending.exception == "FileNotFoundError":
        return f"it needs a file that is not there. {ADVICE}"
    lacks = (told for kind, sign, told in LACKS if ending.exception == kind and re.search(sign, ending.traceback))
    return next(lacks, None) if plain else None


def _left_out(paths: Sequence[str], scratch: str, origins: Sequence[str]) -> list[str]:
    """Return those of the paths that exist where the script came from, and not in its working folder."""

    def exists(folder: str, path: str) -> bool:
        return os.path.exists(os.path.join(folder, path))

    return [path for path in paths if not exists(scratch, path) and any(exists(origin, path) for origin in origins)]


def _siblings(source: str, folder: str) -> Iterator[str]:
    """Yield the source of each module beside the script that it imports."""
    for name in set(re.findall(r"(?m)^[ \t]*(?:from|import)[ \t]+(\w+)", source)):
        with suppress(OSError), open(os.path.join(folder, f"{name}.py"), errors="replace") as file:
            yield file.read(1_000_000)


def _copy(origin: str, name: str, scratch: str, room: Allowance) -> None:
    """Copy a file or a folder if all of it fits. Half a data set would fail in its own way."""
    if os.path.lexists(os.path.join(scratch, name)):
        return
    files, folders = [], []
    size = 0
    pending = [name]
    while pending:
        relative = pending.pop()
        path = os.path.join(origin, relative)
        try:
            if os.path.isdir(path):
                folders.append(relative)
                pending += [os.path.join(relative, each) for each in os.listdir(path)]
            elif os.path.isfile(path):
                files.append(relative)
                size += os.path.getsize(path)
        except OSError:  # it is not ours to read
            return
        if size > room.size or len(files) + len(folders) + len(pending) > room.entries or path == scratch:
            return
    room.size -= size
    room.entries -= len(files) + len(folders)
    for relative in folders:
        os.mkdir(os.path.join(scratch, relative))
    for relative in files:
        with suppress(FileNotFoundError, PermissionError):
            shutil.copy(os.path.join(origin, relative), os.path.join(scratch, relative))
