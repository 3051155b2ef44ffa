"""A script's working folder: empty, but for copies of the files beside it. The originals are never at risk."""

from __future__ import annotations

import fnmatch
import os
import re
import shutil
from contextlib import suppress
from typing import Iterator, Sequence

from ....model.case_messages import CaseEnding

NAMED, UNNAMED = (200_000_000, 2000), (20_000_000, 500)  # the most bytes and files
LITERAL = re.compile(r"""(?=["']([^"'\n\0]{1,200})["'])""")
PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[sd]|^(?=\.\w+$)")
ABOUT_PATHS = re.compile(r"open|load|read|path|dir|root|glob|walk|folder|file|dataset|pretrained", re.I)
NOT_FOUND = re.compile(
    r"no such file|not found|not exist|(can't|cannot|could not|failed to|unable to) (open|find)", re.I
)
ADVICE = "A script runs in a folder of its own, which is empty but for copies of up to 200 MB of the files beside it."
# What else a script has at a terminal, and not here: (the exception, a pattern for its traceback, what to say)
LACKS = [
    ("EOFError", r"EOF when reading a line", "it reads standard input, and gets none"),
    ("SystemExit", r"argparse\.py", "it needs arguments, and gets none. Give them defaults."),
    (
        "IndexError",
        r"argv\[\d+\].*\n(?: +[~^]+\n)?IndexError",
        "it needs arguments, and gets none. Give them defaults.",
    ),
    ("NameError", r"name '(get_ipython|In|Out)'", "it needs Jupyter itself. Write that line in plain Python."),
    ("KeyError", r"os(\.py|>)\", line \d+, in __getitem__", "it needs an environment variable, and gets none of yours"),
    ("OSError", r"AF_UNIX path too long", "its folder's path is too long for a socket. Shorten TENSORCASE_HOME."),
]


def fill(scratch: str, source: str, origins: Sequence[str], plain: bool) -> list[str]:
    """Copy what it names, from its own folder or else the user's. Gives the paths that it names and did not get."""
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
    room = list(NAMED)
    for origin in origins:
        for name in [*sorted(starts), *matched]:
            _copy(origin, name, scratch, room)
    room = list(UNNAMED)  # a name may also come from a listing, a library or a file of settings
    for name in sorted(beside, key=lambda each: os.path.isdir(os.path.join(origins[0], each))) if plain else ():
        _copy(origins[0], name, scratch, room)
    about_paths = "\n".join(line for line in text.splitlines() if ABOUT_PATHS.search(line))
    paths = {*matched, *_literals(about_paths), *(each for each in _literals(text) if re.search(r"[./]", each))}
    return [] if "__file__" in text else _left_out(sorted(paths - {".."}), scratch, origins)


def _literals(text: str) -> set[str]:
    return {os.path.normpath(each) for each in LITERAL.findall(text) if not os.path.isabs(each)}


def blame(ending: CaseEnding, left_out: Sequence[str], scratch: str, origins: Sequence[str], plain: bool) -> str | None:
    """Why a failure may be the doing of where the script ran, if it may."""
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
    def exists(folder: str, path: str) -> bool:
        return os.path.exists(os.path.join(folder, path))

    return [path for path in paths if not exists(scratch, path) and any(exists(origin, path) for origin in origins)]


def _siblings(source: str, folder: str) -> Iterator[str]:
    for name in set(re.findall(r"(?m)^[ \t]*(?:from|import)[ \t]+(\w+)", source)):
        with suppress(OSError), open(os.path.join(folder, f"{name}.py"), errors="replace") as file:
            yield file.read(1_000_000)


def _copy(origin: str, name: str, scratch: str, room: list[int]) -> None:
    """All of it or none: half a data set would fail in its own way."""
    if os.path.lexists(os.path.join(scratch, name)):
        return
    files, folders, size, pending = [], [], 0, [name]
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
        if size > room[0] or len(files) + len(folders) + len(pending) > room[1] or path == scratch:
            return
    room[:] = room[0] - size, room[1] - len(files) - len(folders)
    for relative in folders:
        os.mkdir(os.path.join(scratch, relative))
    for relative in files:
        with suppress(FileNotFoundError, PermissionError):
            shutil.copy(os.path.join(origin, relative), os.path.join(scratch, relative))
