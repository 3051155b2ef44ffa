"""What a case is, and what is expected of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from tensorcase.known_bugs.cases.stated_cause import StatedCause
from tensorcase.runtime.environments.versions import public

DEVICES = ("cpu", "cuda")
KINDS = ("bug", "misuse")
FAILURES = ("wrong-result", "crash", "timeout", "exception")  # worst first: a silent error is worse than a loud one
RECORDABLE = ("reproduced", "ok", "unsupported")
KILLED = "killed by SIGKILL"  # by our limit on memory, the kernel's or a person, and never by the framework


@dataclass(frozen=True)
class Symptom:
    """How a trigger is expected to fail: its outcome, and the exception types and patterns that may match."""

    outcome: str
    types: Sequence[str] = ()
    patterns: Sequence[str] = ()

    def matches(self, outcome: str, exception: str | None, text: str, output: str) -> bool:
        if outcome != self.outcome or (self.types and exception not in self.types):
            return False
        if text.startswith(KILLED):  # only a pattern that speaks of it, whatever was printed before
            return any(re.search(pattern, text) for pattern in self.patterns)
        if not self.patterns:
            return True
        return any(re.search(pattern, part) for pattern in self.patterns for part in (text, output or text))


@dataclass(frozen=True)
class Case:
    """A script that reproduces a bug or a misuse, as its header describes it."""

    path: Path
    framework: str | None  # None: a plain script that names no framework, and runs in any environment
    extras: Sequence[str] = ()
    plain: bool = False
    fresh: bool = False  # it needs an interpreter in which the framework has not been imported yet
    summary: str = ""
    report: str | None = None
    kind: str = "bug"
    workaround: str | None = None
    devices: Sequence[str] = DEVICES
    cpu_flags: Sequence[str] = ()  # instruction sets without which the bug cannot show
    symptoms: Mapping[str, Symptom] = field(default_factory=dict)  # by device
    observed: Mapping[str, Mapping[Version, str]] = field(default_factory=dict)  # by device
    source: str = field(default="", compare=False, repr=False)
    variables: Mapping[str, str] = field(default_factory=dict)
    op: str | None = None
    cause: StatedCause | None = None

    @property
    def id(self) -> str:
        return self.path.stem

    def runs_on(self, framework: str) -> bool:
        return self.framework in (None, framework)

    def expected(self, version: str | None, device: str) -> str | None:
        if self.plain:
            return "ok"
        return expectation(self.observed.get(device, {}), version) if version else None


def expectation(seen: Mapping[Version, str], version: str) -> str | None:
    """The verdict of an observed release, of one between two equal observations, or of one after the last."""
    release = public(version)
    before = max((each for each in seen if each <= release), default=None)
    after = min((each for each in seen if each >= release), default=before)
    if before is None or after is None or seen[before] != seen[after]:
        return None
    return seen[before]
