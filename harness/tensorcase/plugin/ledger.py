"""What the ledgers of cases and of sweeps share: taking in each item's payload, and knowing if any went missing."""

from abc import ABC, abstractmethod

import pytest

from tensorcase.plugin import payloads
from tensorcase.plugin.payloads import Payload


class Ledger(ABC):
    """A pytest plugin that gathers the items' payloads in the controller, and acts on them when the session ends."""

    def __init__(self) -> None:
        self.notes: list[str] = []  # lines for the summary
        self.unsaved = False  # something that the user asked for could not be written
        self._lost = False  # an item failed without a word, as when its xdist worker is killed

    @abstractmethod
    def add(self, payload: Payload) -> None:
        """Take in a payload, if it is of this ledger's kind."""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if payload := payloads.of(report):
            self.add(payload)
        elif report.failed:
            self._lost = True

    def _is_complete(self, session: pytest.Session) -> bool:
        """Whether every item ran, and told its result."""
        finished = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        return finished and not (self._lost or session.shouldfail or session.shouldstop)

    def _note_unsaved(self, error: Exception) -> None:
        self.notes.append(f"error: {error}")
        self.unsaved = True
