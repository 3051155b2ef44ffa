"""The file that `--json` writes."""

import itertools
import json
import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tensorcase.errors import UsageError
from tensorcase.files import is_stream, write_whole
from tensorcase.known_bugs.cases import corpus
from tensorcase.known_bugs.cases.case import Case

SCHEMA = 1
MAX_BYTES = 500_000_000
SITE_DATA = "report.json"  # a site's own copy of what it shows, with the history
OWN_KEYS = {  # by command, a key that each of its results files has
    "run": "results",
    "sweep": "findings",
    "bisect": "changes",
    "capture": "operands",
    "audit": "findings",
    "triage": "matches",
    "list": "bugs",
}


def is_site_data(path: Path) -> bool:
    """A results file may have the same name."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        told = re.match(rb'\{\s*"schema": 1,\s*"command": "(\w+)"', file.read(200))  # a site's data can be large
    return told[1] == b"report" if told else _document(path).get("command") == "report"


def _is_replaceable(path: Path) -> bool:
    """Whether there is nothing there, an empty file, or a results file of ours."""
    if is_stream(path) or not path.exists() or (path.stat().st_size < 3 and not path.read_bytes().strip()):
        return True
    document = _document(path)
    return {OWN_KEYS.get(str(document.get("command"))), "written", "complete"} <= document.keys()


def _document(path: Path) -> dict[str, Any]:
    """Empty unless the file is a JSON object of our schema."""
    try:
        document = json.loads(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) and document.get("schema") == SCHEMA else {}


def check_writable(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Before the run, so that an hour's results are not lost to a typo."""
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
    """Whether it can be written in, or made. It is not made yet, since a user's program may expect to make it."""
    nearest = next(each for each in (path.absolute(), *path.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise UsageError(f"{option} {path}: cannot make it a folder, since {nearest} is a file")
    if not os.access(nearest, os.W_OK):
        raise UsageError(f"{option} {path}: permission denied")


def describe_case(case: Case) -> dict[str, Any]:
    """An entry of `cases`: with it, a report can be made on another machine."""
    told = {"summary": case.summary, "report": case.report, "workaround": case.workaround}
    in_corpus = case.path.resolve().is_relative_to(corpus.ROOT) or case.path.parent.name == corpus.EXTRACTED
    return {"id": case.id, "file": case.path.name, **told, "in_corpus": in_corpus, "source": case.source}


def begin(path: Path, command: str, **content: Any) -> None:
    """Say that the run is cut short before it starts, so that after a kill no earlier run passes for it."""
    if is_stream(path):
        return  # a stream holds no earlier run, and its reader wants one document
    try:
        write(path, command, complete=False, **content)
    except UsageError:
        if _is_replaceable(path):
            path.unlink(missing_ok=True)
        raise


def write(path: Path, command: str, *, complete: bool, **content: Any) -> None:
    """`complete` is false for a run that was cut short.

    If someone else's file has appeared there, the results go beside it, and UsageError says where.
    """
    written = datetime.now(UTC).isoformat(timespec="seconds")
    document = {"schema": SCHEMA, "command": command, "written": written, "complete": complete, **content}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        place = next(filter(_is_replaceable, _places(path)))
        write_whole(place, json.dumps(document, indent=1).encode() + b"\n")
    except OSError as error:
        raise UsageError(f"--json {path}: {error.strerror}") from None
    if place != path:
        raise UsageError(f"--json {path} was written by something else meanwhile, and was kept. Ours is {place}.")


def _places(path: Path) -> Iterator[Path]:
    yield path
    for number in itertools.count(1):
        yield path.with_stem(f"{path.stem}.tensorcase{number if number > 1 else ''}")
