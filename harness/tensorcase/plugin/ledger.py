"""The controller's account of a run's cases: results, `--record`, `--json` and the exit status."""

import os
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from tensorcase.cases import recording
from tensorcase.cases.result import SILENT, Result, exit_status
from tensorcase.errors import UsageError
from tensorcase.plugin.plan import PLAN, Plan
from tensorcase.report import results_file, terminal
from tensorcase.runner.session import Facts


class Ledger:
    def __init__(self) -> None:
        self.results: list[Result] = []
        self.facts: dict[str, Facts] = {}
        self._cases: dict[str, dict[str, Any]] = {}
        self.notes: list[str] = []
        self.unsaved = False
        self._to_record: dict[str, list[Result]] = defaultdict(list)
        self._lost = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        payload = getattr(report, "tensorcase", {})
        if "result" not in payload:
            self._lost |= report.failed and not payload
            return
        result, facts = Result(**payload["result"]), Facts(**payload["facts"])
        self.results.append(result)
        self._cases[result.case] = payload["case"]
        if facts.name not in self.facts or not self.facts[facts.name].python:
            self.facts[facts.name] = facts
        if result.recorded:
            self._to_record[payload["path"]].append(result)
        elif payload["obstacle"] and result.verdict != "not-run":
            self.notes.append(f"not recorded: {result.case} on {result.env}: {payload['obstacle']}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        plan = session.config.stash.get(PLAN, None)
        if plan is None or not (self.results or plan.cases):
            return
        names = [target.name for target in plan.targets]
        self.results.sort(key=lambda result: (names.index(result.env), result.case))
        finished = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        self._save(
            plan,
            session.config.rootpath,
            complete=finished and not (self._lost or session.shouldfail or session.shouldstop),
        )
        if self.results and all(result.verdict in SILENT for result in self.results):
            self.notes.append("Nothing was tested: every result is not-run or unsupported.")
        if session.exitstatus == pytest.ExitCode.OK and self.status():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _save(self, plan: Plan, root: Path, *, complete: bool) -> None:
        for relative, results in self._to_record.items():
            path = os.path.normpath(root / relative)
            try:
                if recording.record(Path(path), results):
                    self.notes.append(f"recorded in {path}")
            except (UsageError, OSError) as error:
                self._refused(error)
        if plan.json:
            environments = [asdict(self.facts[target.name]) for target in plan.targets if target.name in self.facts]
            results_content = {"environments": environments, "results": [asdict(result) for result in self.results]}
            try:
                results_file.write(
                    Path(plan.json), "run", complete=complete, **results_content, cases=list(self._cases.values())
                )
            except UsageError as error:
                self._refused(error)

    def _refused(self, error: Exception) -> None:
        self.notes.append(f"error: {error}")
        self.unsaved = True

    def status(self) -> int:
        return 2 if self.unsaved else 3 if self._lost else exit_status(self.results)

    def summary(self) -> str:
        envs = list(dict.fromkeys(result.env for result in self.results))
        return "\n".join([*map(terminal.printable, self.notes), terminal.summary(self.results, envs)]).lstrip("\n")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.results:
            terminalreporter.section("tensorcase")
            terminalreporter.line(self.summary())


LEDGER = pytest.StashKey[Ledger]()
