"""The writing of the file that `--json` names. Nothing is replaced but a results file of ours."""

import itertools
import json
import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from tensorcase.errors import UsageError
from tensorcase.files import is_stream, write_whole
from tensorcase.report.documents import BY_COMMAND, SCHEMA, Document

MAX_BYTES = 500_000_000
SITE_DATA = "report.json"


def is_site_data(path: Path) -> bool:
    """Whether the file is a site's data. Its name does not tell, since a results file may have the same."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        told = re.match(rb'\{\s*"schema": 1,\s*"command": "(\w+)"', file.read(200))  # a site's data can be large
    return told[1] == b"report" if told else _command_and_keys(path)[0] == "report"


def _is_replaceable(path: Path) -> bool:
    """Whether there is nothing there, an empty file, or a results file of any of our releases."""
    if is_stream(path) or not path.exists() or (path.stat().st_size < 3 and not path.read_bytes().strip()):
        return True
    command, keys = _command_and_keys(path)
    return command in BY_COMMAND and {BY_COMMAND[command].OWN_KEY, "written", "complete"} <= keys


def _command_and_keys(path: Path) -> tuple[str, set[str]]:
    """Return a file's `command` and its top-level keys. Both are empty unless it is a JSON object of our schema."""
    try:
        raw = json.loads(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    except (ValueError, RecursionError):
        return "", set()
    if isinstance(raw, dict) and raw.get("schema") == SCHEMA:
        return str(raw.get("command")), set(raw)
    return "", set()


def check_writable(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse a path that `--json` must not or cannot write. Call it first, so that no run is lost to a typo."""
    if path.is_dir():
        raise UsageError(f"--json {path} is a folder. Name a file.")
    if path.suffix in (".py", ".ipynb") or path.resolve() in map(Path.resolve, inputs):
        raise UsageError(f"--json {path} would overwrite an input. Name the results file, as in --json results.json.")
    if not is_stream(path) and is_site_data(path):
        raise UsageError(f"--json {path} would overwrite a site's history. Name another file.")
    if not _is_replaceable(path):
        raise UsageError(f"--json {path} exists, and is not a results file. Remove it, or name another.")
    if not is_stream(path):
        check_folder(path.parent, f"--json {path}:")
    elif not os.access(path, os.W_OK):
        raise UsageError(f"--json {path}: permission denied")


def check_folder(path: Path, option: str) -> None:
    """Refuse a folder that cannot be written in or made. It is not made yet: a program may expect to make it."""
    nearest = next(each for each in (path.absolute(), *path.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise UsageError(f"{option} {path}: cannot make it a folder, since {nearest} is a file")
    if not os.access(nearest, os.W_OK):
        raise UsageError(f"{option} {path}: permission denied")


def begin(path: Path, document: Document) -> None:
    """Write the document as cut short before the run starts, so that after a kill no earlier run passes for it."""
    if is_stream(path):
        return  # a stream holds no earlier run, and its reader wants one document
    try:
        write(path, msgspec.structs.replace(document, complete=False))
    except UsageError:
        if _is_replaceable(path):
            path.unlink(missing_ok=True)
        raise


def write(path: Path, document: Document) -> None:
    """Write the document, stamped with the time.

    If someone else's file has appeared there, the results go beside it, and UsageError says where.
    """
    written = datetime.now(UTC).isoformat(timespec="seconds")
    # msgspec's own encoder would write NaN as null, and refuse a lone surrogate.
    text = json.dumps(msgspec.to_builtins(msgspec.structs.replace(document, written=written)), indent=1)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        place = next(filter(_is_replaceable, _places(path)))
        write_whole(place, text.encode() + b"\n")
    except OSError as error:
        raise UsageError(f"--json {path}: {error.strerror}") from None
    if place != path:
        raise UsageError(f"--json {path} was written by something else meanwhile, and was kept. Ours is {place}.")


def _places(path: Path) -> Iterator[Path]:
    yield path
    for number in itertools.count(1):
        yield path.with_stem(f"{path.stem}.tensorcase{number if number > 1 else ''}")
