"""One entry of the catalogue: a case, or a known finding."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from packaging.version import Version

from tensorcase.known_bugs.cases.case import expectation

as_version = functools.cache(Version)  # thousands of bugs name the same few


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
        from tensorcase.known_bugs import scripts

        return scripts.of([self])[self.id]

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
