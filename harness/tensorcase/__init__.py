"""Minimal dtype and stride reproductions, run across framework releases. `__all__` is the whole Python API."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tensorcase import strategies
    from tensorcase.api.queries import bugs, triage
    from tensorcase.api.results import Audit, Comparison, Finding, Run, Sweep
    from tensorcase.api.runs import audit, compare, run, sweep
    from tensorcase.commands.check.api import check
    from tensorcase.commands.check.result import Checked
    from tensorcase.errors import Broken, UsageError
    from tensorcase.frameworks.advice import Advice
    from tensorcase.known_bugs.bug import Bug
    from tensorcase.known_bugs.cases.result import Result
    from tensorcase.known_bugs.triage.assessment import Triage

__all__ = [
    "Advice",
    "Audit",
    "Broken",
    "Bug",
    "Checked",
    "Comparison",
    "Finding",
    "Result",
    "Run",
    "Sweep",
    "Triage",
    "UsageError",
    "audit",
    "bugs",
    "check",
    "compare",
    "run",
    "strategies",
    "sweep",
    "triage",
]

# Each is imported on first use, so that the command starts quickly.
_HOMES = {
    "api.queries": ("bugs", "triage"),
    "api.results": ("Audit", "Comparison", "Finding", "Run", "Sweep"),
    "api.runs": ("audit", "compare", "run", "sweep"),
    "known_bugs.cases.result": ("Result",),
    "known_bugs.bug": ("Bug",),
    "commands.check.api": ("check",),
    "commands.check.result": ("Checked",),
    "errors": ("Broken", "UsageError"),
    "known_bugs.triage.assessment": ("Triage",),
    "frameworks.advice": ("Advice",),
}


def __getattr__(name: str) -> object:
    if name == "strategies":
        return importlib.import_module("tensorcase.strategies")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"tensorcase.{home}"), name)
    raise AttributeError(f"module 'tensorcase' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
