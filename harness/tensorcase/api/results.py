"""What `tensorcase.run`, `sweep`, `audit` and `compare` return. The fields are those of their results files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tensorcase.known_bugs.cases.result import Result
from tensorcase.report.documents import (
    AuditFinding,
    AuditWarning,
    CallDifference,
    CaseDifference,
    NoteEntry,
    UncheckedEntry,
)


@dataclass(frozen=True)
class Finished:
    """A command that has finished, with what it printed and its results file."""

    status: int  # the command's exit status
    summary: str  # what it printed
    document: Mapping[str, Any] = field(repr=False)  # the whole results file

    @property
    def ok(self) -> bool:
        """Whether something was tested, and all was as expected."""
        return self.status == 0

    def __bool__(self) -> bool:
        """So that `assert tensorcase.run(...)` can fail."""
        return self.ok


@dataclass(frozen=True)
class Run(Finished):
    """What a run of cases came to: a result for each case in each environment."""

    results: Sequence[Result]


@dataclass(frozen=True)
class Finding:
    """A bug that a sweep met or replayed in one environment."""

    id: str
    op: str
    env: str
    status: str  # new, known or gone
    property: str
    outcome: str
    message: str
    workaround: str
    mode: str
    group: str
    source: str | None = field(repr=False)  # its script. A known finding has one only with `save`
    script: str | None  # where that was saved


@dataclass(frozen=True)
class Sweep(Finished):
    """What a sweep came to: how many checks it made, its findings, and the known ones that have gone."""

    checks: int
    findings: Sequence[Finding]
    gone: Sequence[Finding]


@dataclass(frozen=True)
class Audit(Finished):
    """What an audit came to: the wrong calls of a program, its accidents, and how much of it was judged."""

    findings: Sequence[AuditFinding]
    warnings: Sequence[AuditWarning]
    unchecked: Sequence[UncheckedEntry]
    share_checked: float  # of the calls that compute
    program: int  # the program's own exit status
    stderr: str = field(repr=False)  # where its traceback is, if it failed


@dataclass(frozen=True)
class Comparison(Finished):
    """What a comparison came to: where the two sides part, and how much of them was compared."""

    differences: Sequence[CallDifference] | Sequence[CaseDifference]  # the second, without a program
    compared: int
    share_compared: float
    notes: Sequence[NoteEntry]
