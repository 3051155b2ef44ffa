"""The folder of `--out`, which may hold anything else. Only files that a report wrote are replaced or removed."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from tensorcase import signals
from tensorcase.errors import UsageError
from tensorcase.report.results_file import SITE_DATA, is_site_data

ENTRIES = ("groups", "releases", "cases", "sweeps", "static", "summary.md", "porting.html", "index.html", SITE_DATA)
SHARED = ("groups", "releases")  # a folder of the user's may have such a name, and only gains pages
PARTIAL = ".tensorcase-partial-"
OUR_MARK = re.compile(rb"tensorcase nightly</title>|\A# tensorcase: |\A/\* Written by tensorcase report")
UNMARKED = ("7fa7db7eb90bfe60", "eada6a4d6cb2e545")  # the start of the SHA-256 of the first release's two static files


def check(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise UsageError(f"--out {out} is not a folder")
    is_ours = is_site_data(out / SITE_DATA) or any(out.glob(f"{PARTIAL}*"))
    if not is_ours and (taken := [name for name in ENTRIES if name not in SHARED and (out / name).exists()]):
        raise UsageError(f"--out {out} is not a report, and its {taken[0]} would be replaced. Name another folder.")


@contextmanager
def replacing(out: Path, listed: Collection[str]) -> Iterator[Path]:
    """An empty folder to write the site in. Once that is whole, it takes the place of the `listed` files."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=PARTIAL) as name:
            new, old = Path(name, "new"), Path(name, "old")
            for left in set(out.glob(f"{PARTIAL}*")) - {out / new.parent.name}:  # by a report that was killed
                shutil.rmtree(left)
            for folder in new, old:
                folder.mkdir()
            yield new
            with signals.undisturbed():
                _swap(out, new, old, listed)
    except OSError as error:
        raise UsageError(f"--out {out}: {error.strerror}") from None


def _swap(out: Path, new: Path, old: Path, listed: Collection[str]) -> None:
    """Killed midway, it shows no front page rather than two nights mixed, and the history is still last night's."""
    names = sorted((path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file()), key=_order)
    for name in names:
        if os.path.lexists(out / name) and not _is_ours(out / name):
            raise UsageError(f"--out {out}: no report wrote its {name}, which would be replaced. Name another folder.")
    for folder in {(out / name).parent for name in names}:
        folder.mkdir(exist_ok=True)
    inside = [name for name in listed if name.partition("/")[0] in ENTRIES and ".." not in name.split("/")]
    for number, name in enumerate(sorted({*inside, *names} - {SITE_DATA}, key=_order, reverse=True)):
        if _is_ours(out / name):
            os.replace(out / name, old / str(number))
    for name in names:
        os.replace(new / name, out / name)


def _order(name: str) -> tuple[int, str]:
    return ENTRIES.index(name.partition("/")[0]), name


def _is_ours(path: Path) -> bool:
    """A list is not enough: a site's report.json may have been copied among someone's own files."""
    if path.name == SITE_DATA or not path.is_file():
        return is_site_data(path)
    with path.open("rb") as file:
        start = file.read(1 << 16)
    return bool(OUR_MARK.search(start)) or hashlib.sha256(start).hexdigest().startswith(UNMARKED)
