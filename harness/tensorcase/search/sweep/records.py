"""What a sweep reports, in the form that its results file has. A report reads these, so they import nothing heavy.

A field has a default if a reader must do without it: an earlier release's file may lack the key.
"""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

Counts = dict[str, int]  # checks, by status
RAN = ("passed", "failed", "excused")


def ran(counts: Mapping[str, int]) -> int:
    """Return how many of these checks, counted by status, had their call accepted."""
    return sum(counts.get(status, 0) for status in RAN)


class Coverage(Struct, kw_only=True):
    """What a sweep did with one operator, over all its signatures and modes."""

    checks: int = 0
    ran: int
    refused: int
    failed: int = 0
    excused: dict[str, int] = {}  # checks, by the name of their first excuse
    backward: int = 0
    misuses: int = 0
    untested: bool = False
    refusal: str | None = None  # the first
    grid_finished: bool = False
    drawn_rounds: int = 0
    compared: dict[str, int] = {}  # with NumPy, by signature
    never_ran: dict[str, str] = {}  # each form or reference that was tried in vain, and why
    functions: dict[str, str] = {}  # of the framework, each as "ran", "refused" or "unreached"
    modes: dict[str, Counts] = {}
    forms: dict[str, Counts] = {}
    dtypes: dict[str, Counts]
    layouts: dict[str, Counts]


class CoverageEntry(Coverage):
    """An entry of `coverage`."""

    env: str
    op: str


class ApiCoverage(Struct):
    """How many of a release's public functions a sweep called, and why it left out each of the others."""

    functions: int
    swept: int
    left_out: dict[str, str]


class FindingEntry(Struct, kw_only=True):
    """An entry of `findings` or `gone`."""

    id: str = ""
    op: str
    env: str
    status: str = ""  # new, known or gone
    property: str
    outcome: str
    message: str = ""
    error: float | None = None  # of a wrong value, as a share of the right one
    slight: bool = False
    cause: list[str] = []
    check: dict[str, Any] = {}  # the program, in the form of the release that wrote it
    mode: str = "eager"
    group: str = ""
    stray: bool = False
    workaround: str | None = None
    others: dict[str, str] = {}  # what the framework of --against does with its call
    source: str | None = None  # its script
    script: str | None = None  # where that was saved
