"""The controller's ledger of a run's cases: results, `--record`, `--json` and the exit status."""

import os
from collections import defaultdict
from pathlib import Path

import pytest

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import observations
from tensorcase.known_bugs.cases.result import SILENT, Result, exit_status
from tensorcase.plugin.ledger import Ledger
from tensorcase.plugin.payloads import CasePayload, Payload
from tensorcase.plugin.plan import PLAN, Plan, as_pytest_error, plan_of
from tensorcase.report import results_file, terminal
from tensorcase.report.documents import CaseEntry, EnvironmentEntry, RunResults
from tensorcase.runtime.session import Facts
from tensorcase.text import printable


class CaseLedger(Ledger):
    """The results of a session's cases."""

    def __init__(self) -> None:
        super().__init__()
        self.results: list[Result] = []
        self.facts: dict[str, Facts] = {}
        self._cases: dict[str, CaseEntry] = {}
        self._to_record: dict[str, list[Result]] = defaultdict(list)
        self._begun = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        plan = plan_of(session.config)
        if plan.json and plan.sweep is None and not (session.config.option.collectonly or session.testsfailed):
            self._begun = True
            with as_pytest_error():
                results_file.begin(Path(plan.json), self._document(plan, complete=False))

    def add(self, payload: Payload) -> None:
        if not isinstance(payload, CasePayload):
            return
        result, facts = payload.result, payload.facts
        self.results.append(result)
        self._cases[result.case] = payload.case
        if facts.name not in self.facts or not self.facts[facts.name].python:
            self.facts[facts.name] = facts
        if result.recorded:
            self._to_record[payload.path].append(result)
        elif payload.obstacle and result.verdict != "not-run":
            self.notes.append(f"not recorded: {result.case} on {result.env}: {payload.obstacle}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        plan = session.config.stash.get(PLAN, None)
        if plan is None or not (self.results or plan.cases or self._begun):
            return
        names = [target.name for target in plan.targets]
        self.results.sort(key=lambda result: (names.index(result.env), result.case))
        self._record(session.config.rootpath)
        complete = self._is_complete(session)
        try:
            if plan.json:
                results_file.write(Path(plan.json), self._document(plan, complete=complete))
        except UsageError as error:
            self._note_unsaved(error)
        if self.results and all(result.verdict in SILENT for result in self.results):
            self.notes.append("Nothing was tested: every result is not-run or unsupported.")
        if session.exitstatus == pytest.ExitCode.OK and (self.results or plan.cases) and self.status():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _record(self, root: Path) -> None:
        """Write the verdicts that `--record` accepted into their case files."""
        for relative, results in self._to_record.items():
            path = os.path.normpath(root / relative)
            try:
                if observations.record(Path(path), results):
                    self.notes.append(f"recorded in {path}")
            except (UsageError, OSError) as error:
                self._note_unsaved(error)

    def _document(self, plan: Plan, *, complete: bool) -> RunResults:
        """Return the results file. One that is cut short names every environment, for a report to show as missing."""
        planned = [target for target in plan.targets if target.name in self.facts or not complete]
        return RunResults(
            complete=complete,
            device=plan.device,
            environments=[EnvironmentEntry.of(self.facts.get(each.name) or Facts.foreseen(each)) for each in planned],
            results=self.results,
            cases=list(self._cases.values()),
        )

    def status(self) -> int:
        """Return the exit status of `tensorcase run`."""
        return 2 if self.unsaved else 3 if self._lost else exit_status(self.results)

    def summary(self, *, brief: bool = False) -> str:
        """Return the notes and the tables of verdicts. With `brief`, they fit a screen."""
        envs = list(dict.fromkeys(result.env for result in self.results))
        return "\n".join([*map(printable, self.notes), terminal.summary(self.results, envs, brief=brief)]).lstrip("\n")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.results:
            terminalreporter.section("tensorcase")
            terminalreporter.line(self.summary())


CASE_LEDGER = pytest.StashKey[CaseLedger]()
