"""The controller's account of a sweep: findings, coverage, `--save`, `--record`, `--json` and the exit status."""

from collections import defaultdict
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from tensorcase.errors import UsageError
from tensorcase.known_bugs import known
from tensorcase.known_bugs.cases import writer
from tensorcase.operators.specification import short_name
from tensorcase.plugin.account import Account
from tensorcase.plugin.plan import PLAN, Plan, as_pytest_error, plan_of
from tensorcase.report import reach, results_file, sweep_summary
from tensorcase.runtime.environments.versions import public
from tensorcase.runtime.session import Facts
from tensorcase.search.sweep.collector import VERDICTS
from tensorcase.search.sweep.outcome import Outcome
from tensorcase.text import counted, printable


class SweepLedger(Account):
    def __init__(self) -> None:
        super().__init__()
        self.outcomes: dict[str, Outcome] = {}
        self._scripts: dict[tuple[str, str], str] = {}
        self._accepted: set[tuple[str, str]] = set()
        self._declared = False  # the operators are a user's own
        self._is_replay = False
        self.misuse: str | None = None  # what a worker found wrong with their file

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        plan = plan_of(session.config)
        if plan.json and plan.sweep and not (session.config.option.collectonly or session.testsfailed):
            with as_pytest_error():
                results_file.begin(Path(plan.json), "sweep", **self._content(plan, complete=False))

    def add(self, payload: dict[str, Any]) -> None:
        if "sweep" in payload:
            facts = Facts(**payload["facts"])
            self.outcomes.setdefault(facts.name, Outcome(facts)).add(payload["sweep"])
            self.misuse = self.misuse or payload["sweep"].get("misuse")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        plan = session.config.stash.get(PLAN, None)
        if plan is None or plan.sweep is None or session.config.option.collectonly:
            return
        self.outcomes = {each.name: self.outcomes[each.name] for each in plan.targets if each.name in self.outcomes}
        self._declared, self._is_replay = bool(plan.sweep.operators_file), plan.sweep.replay
        complete = self._is_complete(session) and not self.misuse
        for step in self._save_scripts, self._record, lambda plan: self._write_json(plan, complete=complete):
            try:
                step(plan)
            except (UsageError, OSError) as error:
                self._refused(error)
        if session.exitstatus == pytest.ExitCode.OK and self.outcomes and self.status():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _save_scripts(self, plan: Plan) -> None:
        if not (plan.sweep and plan.sweep.save):
            return
        for name, outcome in self.outcomes.items():
            for entry in outcome.entries:
                if entry.script:
                    key = entry.finding.id
                    stem = f"sweep-{name}-{short_name(entry.finding.op)}-{key}"
                    path = writer.save_among(Path(plan.sweep.save), stem, entry.script)
                    self._scripts[name, key] = str(path.absolute())
        self.notes.append(f"{counted(len(self._scripts), 'case')} saved in {plan.sweep.save}")
        shown = [each for o in self.outcomes.values() for each in o.entries if each.status in ("new", "known")]
        if unsaved := sorted({short_name(each.finding.op) for each in shown if not each.script}):
            self.notes.append(f"Not saved, since the script of a known finding passed this time: {', '.join(unsaved)}.")

    def _record(self, plan: Plan) -> None:
        if not (plan.record and plan.sweep):
            return
        for name, outcome in self.outcomes.items():
            facts = outcome.facts
            if not facts.published:
                self.notes += [f"not recorded: {name} is not a published release"] * bool(outcome.entries)
                continue
            # A difference between two releases is a fact about neither alone.
            entries = [entry for entry in outcome.entries if entry.finding.failure.rule != "release"]
            seen = [(each.finding, VERDICTS[each.status], each.script) for each in entries]
            path = known.path_for(facts.framework, plan.sweep.operators_file)
            if seen and known.record(path, seen, str(public(str(facts.version))), plan.device):
                self.notes.append(f"{name}: recorded in {path}")
            self._accepted |= {(name, entry.finding.id) for entry in entries}

    def _write_json(self, plan: Plan, *, complete: bool) -> None:
        if plan.json:
            results_file.write(Path(plan.json), "sweep", complete=complete, **self._content(plan, complete=complete))

    def _content(self, plan: Plan, *, complete: bool) -> dict[str, Any]:
        assert plan.sweep is not None
        planned = [target for target in plan.targets if target.name in self.outcomes or not complete]
        outcomes = [self.outcomes.get(target.name) or Outcome(Facts.foreseen(target)) for target in planned]
        coverage = [
            {"env": o.facts.name, "op": op, **counts} for o in outcomes for op, counts in sorted(o.coverage.items())
        ]
        return {
            "device": plan.device,
            "seed": plan.sweep.seed,
            "budget": plan.sweep.budget,
            "environments": [asdict(outcome.facts) | outcome.shortfalls() for outcome in outcomes],
            "checks": sum(each["checks"] for each in coverage),
            "operators": sorted({each["op"] for each in coverage if each["checks"]}),
            "findings": [each for outcome in outcomes for each in outcome.listed(("new", "known"), self._scripts)],
            "gone": [each for outcome in outcomes for each in outcome.listed(("gone",), self._scripts)],
            "coverage": coverage,
        }

    def status(self) -> int:
        outcomes = self.outcomes.values()
        if self.unsaved or self.misuse:
            return 2
        if self._lost or any(outcome.broken or outcome.unexplained for outcome in outcomes):
            return 3
        if not any(map(self._tried_anything, outcomes)) or (self._declared and self._never_ran_anywhere()):
            return 3
        news = [(o.facts.name, entry.finding.id) for o in outcomes for entry in o.entries if entry.news]
        if not self._accepted.issuperset(news):
            return 1
        return 0 if self._has_looked() else 3

    def _tried_anything(self, outcome: Outcome) -> bool:
        return (
            any(each.status != "unsupported" for each in outcome.entries) if self._is_replay else bool(outcome.tested)
        )

    def _never_ran_anywhere(self) -> set[str]:
        """One release may lack a form; but if all that ran its operator do, it is misspelt."""
        by_operator = defaultdict(list)
        for outcome in self.outcomes.values():
            for op in outcome.tested:
                by_operator[op].append(set(outcome.coverage[op]["never_ran"]))
        return {name for first, *rest in by_operator.values() for name in first.intersection(*rest)}

    def _has_looked(self) -> bool:
        outcomes = self.outcomes.values()
        if self._is_replay:
            return not any(each.unreplayed for each in outcomes)
        if any(each.stopped_by == "first-finding" for each in outcomes):  # and --record has accepted that finding
            return False
        tested, chosen = (
            {op for each in outcomes for op in each.tested},
            {op for each in outcomes for op in each.coverage},
        )
        if self._declared and tested != chosen:
            return False
        return not any(each.unexamined or reach.of(each.coverage).thin for each in outcomes) and not all(
            each.lacking_modes for each in outcomes
        )

    def summary(self) -> str:
        describe = partial(sweep_summary.describe, scripts=self._scripts, is_replay=self._is_replay)
        parts = [describe(outcome) for outcome in self.outcomes.values()]
        return printable("\n".join(["\n\n".join(parts), *self.notes]))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.outcomes:
            terminalreporter.section("tensorcase sweep")
            terminalreporter.line(self.summary())


SWEEP_LEDGER = pytest.StashKey[SweepLedger]()
