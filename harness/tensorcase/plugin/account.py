"""What the ledgers of cases and of sweeps share: taking in each item's payload, and knowing if any went missing."""

from abc import ABC, abstractmethod
from typing import Any

import pytest


class Account(ABC):
    def __init__(self) -> None:
        self.notes: list[str] = []
        self.unsaved = False
        self._lost = False  # an item failed without a word, as when its xdist worker is killed

    @abstractmethod
    def add(self, payload: dict[str, Any]) -> None: ...

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        payload = getattr(report, "tensorcase", {})
        self._lost |= report.failed and not payload
        self.add(payload)

    def _is_complete(self, session: pytest.Session) -> bool:
        finished = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        return finished and not (self._lost or session.shouldfail or session.shouldstop)

    def _refused(self, error: Exception) -> None:
        self.notes.append(f"error: {error}")
        self.unsaved = True
