"""Run checks and scripts in an environment, within a budget."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tensorcase.cases import verdicts
from tensorcase.errors import Broken
from tensorcase.runner.session import Session
from tensorcase.sweep.causes import Failure
from tensorcase.sweep.checks import Check, Subject

Report = dict[str, Any]  # status, failures, reached and judged, from a worker

SCRIPT_SECONDS = 120.0


@dataclass(frozen=True)
class Trial:
    subject: Subject
    check: Check
    rules: Sequence[str] | None = None  # None: all


@dataclass
class Bench:
    session: Session
    other: Session | None  # the release of --against
    limit: float  # seconds for one call
    deadline: float = field(default=math.inf)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def run(
        self,
        trials: Sequence[Trial],
        *,
        seconds: float,
        until_failure: bool = False,
        limit: float | None = None,
        dirty: bool = False,
    ) -> list[Report]:
        """A report for each trial that there was time for, and always for the first.

        With `dirty`, new memory holds no zeros, so that a read of what was never written cannot pass by luck.
        """
        if not trials:
            return []
        checks = [{**trial.check, "rules": trial.rules, "limit": limit or self.limit} for trial in trials]
        if self.other and any(trial.rules is None or "release" in trial.rules for trial in trials):
            shown = self._ask(self.other, trials, [{**each, "rules": [], "show": True} for each in checks], seconds / 2)
            checks = [
                {**check, "elsewhere": report.get("values")} for check, report in zip(checks, shown, strict=False)
            ]
        return self._ask(self.session, trials, checks, seconds, until_failure, dirty)

    def _ask(
        self,
        session: Session,
        trials: Sequence[Trial],
        checks: list[Check],
        seconds: float,
        until_failure: bool = False,
        dirty: bool = False,
    ) -> list[Report]:
        subjects = {trial.subject.name: trial.subject for trial in trials}
        reply = session.ask(
            "checks",
            timeout=max(0, seconds) + self.limit + SCRIPT_SECONDS * 2,
            operators={name: subject.description() for name, subject in subjects.items()},
            checks=checks,
            seconds=seconds,
            until_failure=until_failure,
            dirty=dirty,
        )
        if "error" in reply:
            raise Broken(reply["error"])
        reports: list[Report] = reply["reports"]
        return reports

    def code(self, subject: Subject, check: Check, control: Check | None, failure: Failure) -> tuple[str | None, bool]:
        """A script's code, if it could be written; and whether the very same wrong numbers came up on the way."""
        if self.other and failure["rule"] == "release":
            check = self._with_other_answers(subject, check)
            control = control and self._with_other_answers(subject, control)
        request = {"check": check, "control": control, "rule": failure["rule"], "target": failure["target"]}
        reply = self.session.ask("script", timeout=SCRIPT_SECONDS, operator=subject.description(), **request)
        return reply["code"], reply["problem"] == failure["text"]

    def _with_other_answers(self, subject: Subject, check: Check) -> Check:
        assert self.other is not None
        asked = {**check, "rules": [], "limit": self.limit, "show": True}
        (report,) = self._ask(self.other, [Trial(subject, check)], [asked], 0)
        return {**check, "elsewhere": report.get("values")}

    def reproduces(self, subject: Subject, script: str, *, hangs: bool, fresh: bool) -> bool:
        least = subject.dialect.least_seconds
        timeout = max(least, self.limit) if hangs else SCRIPT_SECONDS + least
        return verdicts.of_text(script, self.session, timeout, fresh=fresh).verdict == "reproduced"
