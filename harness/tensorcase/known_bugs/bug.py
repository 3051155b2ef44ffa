"""One entry of the catalogue, which is a case or a known finding, and its standalone script."""

import functools
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from tensorcase.known_bugs.cases import header, writer
from tensorcase.known_bugs.cases.case import expectation

as_version = functools.cache(Version)  # thousands of bugs name the same few
OTHERS = {
    "right": "gets this call right",
    "wrong": "gets this call wrong too",
    "refuses": "refuses this call",
    "lacks": "lacks an option, dtype or layout of this call",
}


class Clues(NamedTuple):
    """How its failure looks in a log."""

    symptoms: Sequence[tuple[str, Sequence[str]]] = ()  # of a case: each outcome, with its patterns
    calls: Sequence[str] = ()  # those in a case's script, or in the spelling of a finding's operator
    text: str = ""  # of a finding: its error's first line, or the signal
    backward: bool = False
    form: str = "call"


class Bug(NamedTuple):  # not a frozen dataclass: thousands are made at each start, and tuples are made faster
    """A case or a finding. `observed` holds what was run: by device and release, a verdict."""

    id: str
    kind: str  # case or finding
    framework: str
    op: str
    outcome: str
    summary: str
    workaround: str | None
    group: str
    observed: Mapping[str, Mapping[str, str]]
    devices: Sequence[str] = ("cpu",)
    report: str | None = None
    searched: str | None = None  # the day on which a search of the tracker found no report
    misuse: bool = False  # the framework is right to refuse
    mode: str = "eager"
    varies_with: str | None = None  # "stray memory" or "the processor", if one release has it only at times
    others: Mapping[str, str] = {}  # by another framework and its release: right, wrong, refuses or lacks
    rank: int = 0  # the worst and most ordinary have the lowest
    path: str = ""
    line: int = 0  # of a finding, in its file
    clues: Clues = Clues()

    @property
    def affected_devices(self) -> list[str]:
        """Those on which it has reproduced, or else all on record. That it passes on another tells of no fix."""
        return [device for device, seen in self.observed.items() if "reproduced" in seen.values()] or [*self.observed]

    @property
    def releases(self) -> dict[str, str]:
        """The verdict on each recorded release, oldest first. It is `reproduced` if it is so on any device."""
        pairs = [pair for device in self.affected_devices for pair in self.observed[device].items()]
        return dict(sorted(pairs, key=lambda pair: (as_version(pair[0]), pair[1] == "reproduced")))

    @property
    def script(self) -> str | None:
        """A standalone case that shows it. None for a finding that has none on record."""
        return scripts_of([self])[self.id]

    def expected(self, version: str, device: str | None = None) -> str | None:
        """The verdict that the record implies for a release; None if it implies none."""
        if device is None:
            verdicts = [self.expected(version, each) for each in self.affected_devices]
            return "reproduced" if "reproduced" in verdicts else next(filter(None, verdicts), None)
        seen = self.observed.get(device, {})
        return expectation({as_version(each): verdict for each, verdict in seen.items()}, version)


def bare(name: str, framework: str) -> str:
    """A finding's id or group, as a sweep gives it. The catalogue adds the framework where two have the same."""
    return name.removeprefix(f"{framework}-") if len(name) == len(framework) + 9 else name


def scripts_of(bugs: Iterable[Bug]) -> dict[str, str | None]:
    """Each bug's standalone script, by its id. A file of findings is read once for all of them."""

    @functools.cache
    def lines(path: str) -> list[str]:
        return Path(path).read_text("utf-8-sig", errors="replace").splitlines()

    def script(bug: Bug) -> str | None:
        if bug.line:
            return _stored_script(bug, lines(bug.path)[bug.line - 1])
        return header.read(Path(bug.path)).source

    return {bug.id: script(bug) for bug in bugs}


def _stored_script(bug: Bug, line: str) -> str | None:
    """The script in a finding's line, with the finding's observations if they are that script's own.

    They are not if some release needed another check, or if the machine decides whether it shows.
    """
    fields = json.loads(line)
    if not (script := fields.get("script")):
        return None
    devices = header.parse(Path(bug.path), script.encode()).texts(("tool", "tensorcase", "devices"))
    observed = {device: seen for device, seen in bug.observed.items() if device in devices}
    return writer.with_observations(script, {} if bug.varies_with or fields.get("variants") else observed)


def why_no_script(bug: Bug) -> str:
    if bug.varies_with:
        return f"It comes and goes with {bug.varies_with}, and no script is on record for it."
    return "No script is on record for it. Its sweep stores one, with --record."


def elsewhere(others: Mapping[str, str]) -> str:
    """What the other frameworks do with a finding's call, in sentences. It is empty if none has been asked."""
    return " ".join(f"{name} {OTHERS[verdict]}." for name, verdict in others.items())
