"""Write what was seen into a case's header, leaving the rest of the file as it is."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import tomlkit
from filelock import FileLock
from packaging.version import Version

from tensorcase.errors import UsageError
from tensorcase.files import write_whole
from tensorcase.known_bugs.cases import corpus, header, notebook, reader
from tensorcase.known_bugs.cases.case import RECORDABLE, Case
from tensorcase.known_bugs.cases.result import Result
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.versions import public
from tensorcase.runtime.session import Facts


def check_writable(case: Case) -> None:
    if corpus.is_installed(case.path):
        raise UsageError(f"--record does not write into an installed case. Copy {case.path} and record the copy.")
    if not case.plain and notebook.is_one(case.path):
        raise UsageError(f"--record does not write into a notebook. Save {case.path} as a script.")
    if not case.plain and not all(os.access(path, os.W_OK) for path in (case.path, case.path.resolve().parent)):
        raise UsageError(f"--record cannot write {case.path}: permission denied")


def obstacle(case: Case, result: Result, facts: Facts) -> str | None:
    """Why a result cannot be recorded, if it cannot."""
    if case.plain:
        return "a plain script has no [tool.tensorcase] table to record in"
    if result.verdict not in RECORDABLE:
        return f"only {', '.join(RECORDABLE)} are recorded"
    if not facts.published:
        return f"{facts.framework} {facts.version} is not a published release"
    return None


def record(path: Path, results: Sequence[Result]) -> bool:
    """Returns whether the file changed."""
    with FileLock(cache_folder("locks") / "record"):  # two runs may record different releases in one file
        before = path.read_bytes()
        block = header.parse(path, before)
        case = reader.from_header(block)
        observed = {device: dict(seen) for device, seen in case.observed.items()}
        for result in results:
            observed[result.device][public(str(result.version))] = result.verdict
        if observed == case.observed:
            return False
        changed = {device: seen for device, seen in observed.items() if seen != case.observed[device]}
        after = _splice(before, block, _with_observations("\n".join(block.lines) + "\n", changed))
        if reader.from_header(header.parse(path, after)) != replace(case, observed=observed):
            raise UsageError(f"{path}: cannot record without disturbing the header. Use `observed.cpu = {{ ... }}`.")
        write_whole(path, after)
        return True


def _with_observations(text: str, observed: dict[str, dict[Version, str]]) -> list[str]:
    for device, seen in observed.items():
        document = tomlkit.parse(text)
        ours = document["tool"]["tensorcase"]
        lists = {
            verdict: [str(version) for version in sorted(seen) if seen[version] == verdict] for verdict in RECORDABLE
        }
        fields = [
            f"{verdict} = {tomlkit.item(versions).as_string()}" for verdict, versions in lists.items() if versions
        ]
        line = f"observed.{device} = {{ {', '.join(fields)} }}"
        if "observed" not in ours or (device not in ours["observed"] and _is_dotted(text)):
            text = _add_line(text, line)
        else:
            ours["observed"][device] = tomlkit.parse(line)["observed"][device]
            text = document.as_string()
    return text.rstrip("\n").split("\n")


def _is_dotted(text: str) -> bool:
    return any(line.lstrip().startswith("observed.") for line in text.split("\n"))


def _add_line(text: str, line: str) -> str:
    """At the end of the fields of [tool.tensorcase] itself, before any other table."""
    lines = text.rstrip("\n").split("\n")
    start = next((n for n, each in enumerate(lines) if "".join(each.split()).startswith("[tool.tensorcase]")), None)
    if start is None:
        return f"{text}[tool.tensorcase]\n{line}\n"
    end = next((n for n in range(start + 1, len(lines)) if lines[n].lstrip().startswith("[")), len(lines))
    while not lines[end - 1].strip():
        end -= 1
    return "\n".join([*lines[:end], line, *lines[end:], ""])


def _splice(data: bytes, block: header.Header, content: list[str]) -> bytes:
    lines = data.splitlines(keepends=True)
    start, end = block.first - 1, block.first - 1 + len(block.lines)
    newline = lines[start - 1][len(lines[start - 1].rstrip(b"\r\n")) :]
    as_saved = dict(zip(block.lines, lines[start:end], strict=True))
    lines[start:end] = [as_saved.get(line) or f"# {line}".rstrip().encode() + newline for line in content]
    return b"".join(lines)
