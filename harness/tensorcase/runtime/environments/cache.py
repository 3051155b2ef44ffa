"""The cache folder: where environments live, who is using them, and removing them."""

import json
import math
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, ReadWriteLock, Timeout

from tensorcase.errors import Broken
from tensorcase.files import disk_usage, readable_size, write_whole
from tensorcase.runtime.environments import limits
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.streams import Detail, Progress

MARKER = "built.json"
NAME = rf"({'|'.join(FRAMEWORKS)})-\d+(\.\d+)*((a|b|rc|\.post|\.dev)\d+)*(\+[a-z.]+|\+cu\d+)?"
PARTS = {"home", "work", "conda", "venv", "python", "with", "files.json"}  # of a build, before it has its marker
DEFAULT_MAX_GB = 30.0
WAITING_SECONDS = 60
LEAST_FREE_BYTES = 4_000_000
ADVICE_WHEN_FULL = "Use `tensorcase env remove`, or move TENSORCASE_HOME."


Record = TypeVar("Record")


class Marker(msgspec.Struct, frozen=True):
    """What a finished build writes last. An environment is built again if it no longer matches."""

    recipe: str  # a fingerprint of the recipe that it was built from
    root: str  # the folder that it was built in, since a venv does not survive a move


@contextmanager
def scratch() -> Iterator[Path]:
    """Yield an empty folder. A lock beside it is held while it is in use, so that one left by a kill can be told."""
    lock = cache_folder("tmp") / f"{os.urandom(4).hex()}.lock"
    with FileLock(lock):
        try:
            with tempfile.TemporaryDirectory(dir=lock.parent, prefix=lock.stem, ignore_cleanup_errors=True) as path:
                yield Path(path)
        finally:
            lock.unlink(missing_ok=True)


def clear_abandoned_scratch() -> None:
    for lock in cache_folder("tmp").glob("[0-9a-f]" * 8 + ".lock"):
        with suppress(OSError), FileLock(lock, timeout=0):  # Timeout is an OSError
            for path in lock.parent.glob(lock.stem + "[a-z0-9_]" * 8):
                shutil.rmtree(path)
            lock.unlink()


def check_space() -> None:
    """Raise Broken if the cache's disk is full. A kernel would fail to compile, and that would look like a bug."""
    usage = shutil.disk_usage(cache_folder())
    if usage.total and usage.free < LEAST_FREE_BYTES:
        raise Broken(f"the disk that holds {cache_folder()} is full. {ADVICE_WHEN_FULL}")


def entries() -> list[Path]:
    """Return every environment's folder, whole or not."""
    named = (path for path in cache_folder("envs").iterdir() if re.fullmatch(NAME, path.name))
    return sorted(path for path in named if path.is_dir() and is_ours(path))


def is_ours(root: Path) -> bool:
    """Whether tensorcase made this folder. TENSORCASE_HOME may have an `envs` of its own, as conda's folder has."""
    try:
        names = {name for name in os.listdir(root) if not name.endswith(".partial")}
    except FileNotFoundError:
        return True
    return MARKER in names or names <= PARTS


def read_record(path: Path, kind: type[Record]) -> Record | None:
    """Return the record in a JSON file of the cache, or None if the file is missing or damaged."""
    try:
        # msgspec's own parser refuses the lone surrogates that stand for a path which is not UTF-8.
        return msgspec.convert(json.loads(path.read_bytes()), kind)
    except (FileNotFoundError, ValueError, msgspec.ValidationError):
        return None


def write_record(path: Path, record: object) -> None:
    write_whole(path, json.dumps(msgspec.to_builtins(record)).encode())


def marker(root: Path) -> Marker | None:
    """Return an environment's marker. Without one, the folder holds nothing that can be used."""
    return read_record(root / MARKER, Marker)


def last_used(root: Path) -> float:
    try:
        return (root / MARKER).stat().st_mtime
    except FileNotFoundError:
        return 0.0


def _use_lock(name: str) -> ReadWriteLock:
    return ReadWriteLock(cache_folder("locks") / f"{name}.use", is_singleton=False)


@contextmanager
def using(name: str) -> Iterator[None]:
    """Keep an environment from being removed. Any number of processes may hold this at once."""
    with _use_lock(name).read_lock():
        yield


@contextmanager
def building(name: str, progress: Progress) -> Iterator[None]:
    """Hold the right to build an environment, after waiting for any other process that has it."""
    lock = FileLock(cache_folder("locks") / f"{name}.build")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        progress(Detail(f"{name}: waiting for another process that is building it"))
        while not lock.is_locked:
            try:
                lock.acquire(timeout=WAITING_SECONDS)
            except Timeout:
                progress(f"{name}: still being built")
    try:
        yield
    finally:
        lock.release()


def is_being_built(name: str) -> bool:
    try:
        with FileLock(cache_folder("locks") / f"{name}.build", timeout=0):
            return False
    except Timeout:
        return True


def delete(root: Path) -> None:
    (root / MARKER).unlink(missing_ok=True)  # first, so that a removal cut short leaves nothing that looks built
    if root.exists():
        shutil.rmtree(root)


def remove(root: Path) -> bool:
    """Remove an environment unless it is in use, and return whether it was removed."""
    try:
        with _use_lock(root.name).write_lock(timeout=0.2):
            delete(root)
    except Timeout:
        return False
    return True


def cap() -> float:
    """Return the most bytes that environments may occupy."""
    return limits.gigabytes("TENSORCASE_MAX_GB", DEFAULT_MAX_GB)


def make_room(name: str, needed: float, progress: Progress) -> None:
    """Evict the least recently used environments until `needed` more bytes fit under the cap."""
    if cap() == math.inf:
        return
    if needed > cap():
        raise Broken(f"it needs about {readable_size(needed)}, but TENSORCASE_MAX_GB allows {readable_size(cap())}")
    sizes = {root: disk_usage(root) for root in entries()}
    for root in sorted(sizes, key=last_used):
        if sum(sizes.values()) + needed <= cap():
            return
        if root.name != name and remove(root):
            progress(f"{name}: evicted {root.name} ({readable_size(sizes.pop(root))}) to stay under the disk cap")
    if sum(sizes.values()) + needed > cap():
        progress(f"{name}: going over the disk cap for now, since the other environments are in use")
