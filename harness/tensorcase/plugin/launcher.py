"""Run pytest for a command, shut off from the user's own pytest configuration."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest.mock import patch

import pytest

from tensorcase.plugin import payloads
from tensorcase.plugin.items import ANCHOR
from tensorcase.plugin.payloads import Payload
from tensorcase.plugin.plan import PLAN, Plan
from tensorcase.runtime.environments import cache

ISOLATION = ["--noconftest", "-p", "no:cacheprovider", "-p", "no:terminal", "-p", "no:faulthandler", "--assert=plain"]


class Launched:
    """A pytest session that a command started. As its plugin, this hands it the plan and notes how it ended."""

    def __init__(self, plan: Plan, listener: Callable[[Payload], None]) -> None:
        self._plan = plan
        self._listener = listener
        self.config: pytest.Config
        self.interrupted = False
        self.faulted = False  # tensorcase itself failed
        self.refused = False  # pytest has printed a usage error

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        self.config = config
        config.stash[PLAN] = self._plan

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if payload := payloads.of(report):
            self._listener(payload)
        elif report.failed:
            self._fault(report.longreprtext)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._fault(report.longreprtext)

    def pytest_internalerror(self, excrepr: object) -> bool:
        self._fault(str(excrepr))
        return True

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = not self.faulted  # pytest stops after a collection error by the same means

    def _fault(self, text: str) -> None:
        self.faulted = True
        print(f"tensorcase itself failed:\n{text}", file=sys.stderr)


def launch(
    plan: Plan, paths: Sequence[Path], listener: Callable[[Payload], None], *, processes: int, grouped: bool
) -> Launched:
    """Carry out a plan with pytest.

    `listener` gets each item's payload as it finishes. `grouped` keeps an environment on one process.
    """
    launched = Launched(plan, listener)
    variables = {"PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with cache.scratch() as scratch, patch.dict(os.environ, variables):
        arguments = [
            *map(str, paths),
            "-c",
            str(ANCHOR),
            f"--rootdir={paths[0].parent}",
            f"--basetemp={scratch}/pytest",
        ]
        arguments += [*ISOLATION, "--capture=no", "--import-mode=importlib", "-p", "tensorcase.plugin"]
        if processes > 1:
            arguments += ["-p", "xdist.plugin", f"-n{processes}", f"--dist={'loadgroup' if grouped else 'load'}"]
        code = pytest.main(arguments, plugins=[launched])
    launched.refused = code == pytest.ExitCode.USAGE_ERROR
    launched.faulted |= code in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED)
    return launched
