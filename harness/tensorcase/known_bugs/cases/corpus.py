"""The project's own cases, and the cases that a command line names."""

import difflib
import os
from collections.abc import Sequence
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import reader
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.cases.reader import read
from tensorcase.runtime.environments.recipes import FRAMEWORKS

SUFFIXES = (".py", ".ipynb")
PACKAGE = Path(__file__).resolve().parents[2]
INSTALLED = (PACKAGE / "corpus").is_dir()
ROOT = PACKAGE / "corpus" if INSTALLED else PACKAGE.parents[1] / "cases"
EXTRACTED = "tensorcase-findings"  # the name of a folder in which findings' scripts are put to be run


def paths() -> list[Path]:
    found = [path for framework in FRAMEWORKS for path in _scripts(ROOT / framework)]
    if not found:
        raise UsageError(f"there are no cases in {ROOT}. Install tensorcase again.")
    return found


def is_installed(path: Path) -> bool:
    return INSTALLED and path.resolve().is_relative_to(ROOT)


def find(arguments: Sequence[str]) -> list[Case]:
    """Each argument is a file, a folder, a case's id, or the start of some ids. With none, the whole corpus."""
    found = [path for argument in arguments for path in _paths_for(argument)] if arguments else paths()
    cases = [read(path) for path in {path.resolve(): path for path in found}.values()]
    imported = {name for case in cases for name in reader.imports(case.source)}
    named = {Path(argument).expanduser() for argument in arguments}
    cases = [case for case in cases if case.path in named or not (case.id in imported and _only_defines(case))] or cases
    refuse_duplicates(cases)
    return cases


def _only_defines(case: Case) -> bool:
    """In a folder, such a file is the other scripts' helper."""
    shape = reader.outline_of(case.source, case.path) if case.plain else None
    return bool(shape and shape.idle and not (shape.has_tests or shape.pair))


def refuse_duplicates(cases: Sequence[Case]) -> None:
    first: dict[str, Path] = {}
    for case in cases:
        if first.setdefault(case.id, case.path) != case.path:
            raise UsageError(f"{first[case.id]} and {case.path} have the same id, {case.id}. Rename one.")


def _paths_for(argument: str) -> list[Path]:
    path = Path(argument).expanduser()
    if os.path.isfile(path):
        return [path]
    if argument and os.path.isdir(path):
        if not (scripts := _scripts(path)):
            raise UsageError(f"{argument} holds no cases or scripts")
        return scripts
    known = {each.stem: each for each in paths()}
    if argument in known:
        return [known[argument]]
    if family := [each for name, each in known.items() if name.startswith(f"{argument}-")]:
        return family
    close = difflib.get_close_matches(argument[:100], known, cutoff=0.4)
    raise UsageError(
        f"{argument!r} is neither a file nor a case or a finding." + (f" Nearest: {', '.join(close)}." if close else "")
    )


def _scripts(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names or Path(parent).resolve() == ROOT / "properties":
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".")]
        paired = {name.removesuffix(".py") + ".ipynb" for name in names if name.endswith(".py")}
        scripts = [name for name in set(names) - paired if name.endswith(SUFFIXES) and not name.startswith((".", "__"))]
        found += [Path(parent, name) for name in scripts if name != "conftest.py"]
    return sorted(found)
