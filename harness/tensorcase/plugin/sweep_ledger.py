"""The controller's ledger of a sweep: findings, coverage, `--save`, `--record`, `--json` and the exit status."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import pytest
from msgspec import structs

from tensorcase.errors import UsageError
from tensorcase.known_bugs import differences
from tensorcase.known_bugs.cases import writer
from tensorcase.known_bugs.findings import store
from tensorcase.operators.specification import short_name
from tensorcase.plugin.ledger import Ledger
from tensorcase.plugin.payloads import Payload, SweepPayload
from tensorcase.plugin.plan import PLAN, Plan, as_pytest_error, plan_of
from tensorcase.report import reach, results_file, sweep_summary
from tensorcase.report.documents import SweepResults, SweptEnvironment
from tensorcase.runtime.environments.versions import public
from tensorcase.runtime.session import Facts
from tensorcase.search.sweep.outcome import VERDICTS, SweepOutcome
from tensorcase.search.sweep.records import CoverageEntry
from tensorcase.text import counted, printable


class SweepLedger(Ledger):
    """What a session's sweep came to in each environment."""

    def __init__(self) -> None:
        super().__init__()
        self.outcomes: dict[str, SweepOutcome] = {}
        self._scripts: dict[tuple[str, str], str] = {}  # the paths of the saved ones, by environment and finding
        self._accepted: set[tuple[str, str]] = set()  # by --record
        self._declared = False  # the operators are a user's own
        self._is_replay = False
        self._conventions = ""  # of the chosen operators, in a sweep against another framework
        self.misuse: str | None = None  # what a worker found wrong with their file

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        plan = plan_of(session.config)
        if plan.json and plan.sweep and not (session.config.option.collectonly or session.testsfailed):
            with as_pytest_error():
                results_file.begin(Path(plan.json), self._document(plan, complete=False))

    def add(self, payload: Payload) -> None:
        if isinstance(payload, SweepPayload):
            self.outcomes.setdefault(payload.facts.name, SweepOutcome(payload.facts)).add(payload.outcome)
            self.misuse = self.misuse or payload.outcome.misuse

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        plan = session.config.stash.get(PLAN, None)
        if plan is None or plan.sweep is None or session.config.option.collectonly:
            return
        self.outcomes = {each.name: self.outcomes[each.name] for each in plan.targets if each.name in self.outcomes}
        self._declared = bool(plan.sweep.operators_file)
        self._is_replay = plan.sweep.replay
        if peers := plan.sweep.peers:
            chosen = [each.common_name for several in plan.sweep.operators(min(peers)).values() for each in several]
            self._conventions = sweep_summary.describe_conventions(chosen, peers.keys())
        complete = self._is_complete(session) and not self.misuse
        for step in self._save_scripts, self._record, lambda plan: self._write_json(plan, complete=complete):
            try:
                step(plan)
            except (UsageError, OSError) as error:
                self._note_unsaved(error)
        if session.exitstatus == pytest.ExitCode.OK and self.outcomes and self.status():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _save_scripts(self, plan: Plan) -> None:
        """Write each finding's script into the folder of `--save`."""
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
        """For `--record`, add what was seen to the known findings."""
        if not (plan.record and plan.sweep):
            return
        keeps_comparison = plan.device == "cpu" and all(each.facts.published for each in self.outcomes.values())
        for name, outcome in self.outcomes.items():
            facts = outcome.facts
            if not facts.published:
                if outcome.entries:
                    self.notes.append(f"not recorded: {name} is not a published release")
                continue
            # A difference between two releases is a fact about neither alone.
            entries = [entry for entry in outcome.entries if entry.finding.failure.rule != "release"]
            findings = [each.finding if keeps_comparison else each.finding._replace(others={}) for each in entries]
            seen = [
                (finding, VERDICTS[each.status], each.script) for finding, each in zip(findings, entries, strict=True)
            ]
            path = store.path_for(facts.framework, plan.sweep.operators_file)
            if seen and store.record(path, seen, str(public(str(facts.version))), plan.device):
                self.notes.append(f"{name}: recorded in {path}")
            self._accepted |= {(name, entry.finding.id) for entry in entries}
        comparison = self._comparison()
        if comparison.dtypes and keeps_comparison:
            differences.record(comparison)
            self.notes.append(f"The differences are recorded in {differences.PATH}")

    def _comparison(self) -> differences.Comparison:
        return sum((each.comparison for each in self.outcomes.values()), differences.Comparison())

    def _write_json(self, plan: Plan, *, complete: bool) -> None:
        if plan.json:
            results_file.write(Path(plan.json), self._document(plan, complete=complete))

    def _document(self, plan: Plan, *, complete: bool) -> SweepResults:
        """Return the results file. One that is cut short names every environment, for a report to show as missing."""
        assert plan.sweep is not None
        planned = [target for target in plan.targets if target.name in self.outcomes or not complete]
        outcomes = [self.outcomes.get(target.name) or SweepOutcome(Facts.foreseen(target)) for target in planned]
        coverage = [
            CoverageEntry(outcome.facts.name, op, **structs.asdict(counts))
            for outcome in outcomes
            for op, counts in sorted(outcome.coverage.items())
        ]
        return SweepResults(
            complete=complete,
            device=plan.device,
            seed=plan.sweep.seed,
            budget=plan.sweep.budget,
            environments=[_environment(outcome) for outcome in outcomes],
            checks=sum(each.checks for each in coverage),
            operators=sorted({each.op for each in coverage if each.checks}),
            findings=[each for outcome in outcomes for each in outcome.listed(("new", "known"), self._scripts)],
            gone=[each for outcome in outcomes for each in outcome.listed(("gone",), self._scripts)],
            coverage=coverage,
            differences=self._comparison().differences,
        )

    def status(self) -> int:
        """Return the exit status of `tensorcase sweep`."""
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

    def _tried_anything(self, outcome: SweepOutcome) -> bool:
        return (
            any(each.status != "unsupported" for each in outcome.entries) if self._is_replay else bool(outcome.tested)
        )

    def _never_ran_anywhere(self) -> set[str]:
        """Return the forms that no release ran. One may lack a form, but if all do, it is misspelt."""
        by_operator = defaultdict(list)
        for outcome in self.outcomes.values():
            for op in outcome.tested:
                by_operator[op].append(set(outcome.coverage[op].never_ran))
        return {name for first, *rest in by_operator.values() for name in first.intersection(*rest)}

    def _has_looked(self) -> bool:
        """Whether the sweep looked at enough to be called green."""
        outcomes = self.outcomes.values()
        if self._is_replay:
            return not any(each.unreplayed for each in outcomes)
        if any(each.stopped_by == "first-finding" for each in outcomes):  # and --record has accepted that finding
            return False
        if any(each.compared is not None and not any(each.compared.values()) for each in outcomes):
            return False
        tested = {op for each in outcomes for op in each.tested}
        chosen = {op for each in outcomes for op in each.coverage}
        if self._declared and tested != chosen:
            return False
        return not any(each.unexamined or reach.of(each.coverage).thin for each in outcomes) and not all(
            each.lacking_modes for each in outcomes
        )

    def summary(self) -> str:
        """Return the findings and totals of each environment, and then the notes."""
        describe = partial(sweep_summary.describe, scripts=self._scripts, is_replay=self._is_replay)
        parts = [describe(outcome) for outcome in self.outcomes.values()]
        if found := self._comparison().differences:
            parts.append(sweep_summary.describe_differences(found))
        return printable("\n".join(["\n\n".join(filter(None, [*parts, self._conventions])), *self.notes]))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.outcomes:
            terminalreporter.section("tensorcase sweep")
            terminalreporter.line(self.summary())


def _environment(outcome: SweepOutcome) -> SweptEnvironment:
    return structs.replace(
        SweptEnvironment.of(outcome.facts),
        broken=outcome.broken,
        not_run=outcome.not_run,
        unconfirmed=outcome.unconfirmed,
        unexplained=outcome.unexplained,
        unexamined=outcome.unexamined,
        undecided=outcome.undecided,
        unreplayed=outcome.unreplayed,
        lacking_modes=outcome.lacking_modes,
        api=outcome.api,
        stopped_by=outcome.stopped_by,
    )


SWEEP_LEDGER = pytest.StashKey[SweepLedger]()
