"""The findings of one sweep: replaying the known ones, and turning each new failure into one, once."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from tensorcase.envs.cache import Progress
from tensorcase.sweep import causes, findings
from tensorcase.sweep.bench import Bench, Report, Trial
from tensorcase.sweep.causes import Failure
from tensorcase.sweep.checks import Draft, Subject
from tensorcase.sweep.findings import Finding
from tensorcase.sweep.known import Known
from tensorcase.sweep.operators import short_name
from tensorcase.sweep.shrinking import Shrinker, rules_for

MOST_ATTEMPTS = 2  # at failures alike that do not recur


@dataclass(frozen=True)
class Entry:
    finding: Finding
    status: str  # new, known, gone; or absent, where the release was not expected to have it
    script: str | None = None

    @property
    def news(self) -> str | None:
        return f"{self.status}: {self.finding.op}, {self.finding.message}" if self.status in ("new", "gone") else None


class Casebook:
    def __init__(self, bench: Bench, extras: Sequence[str], progress: Progress, *, scripts_for_known: bool) -> None:
        self._bench, self._extras, self._progress = bench, extras, progress
        self._scripts_for_known = scripts_for_known
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        self._known: dict[str, Known] = {}
        self._variants: dict[tuple[str, str], list[frozenset[str]]] = defaultdict(list)  # that shrank to a finding
        self._attempts: Counter[tuple[str, str]] = Counter()
        self._unexamined: set[tuple[str, str]] = set()
        self.unreplayed = 0

    def replay(self, known: Sequence[Known], subjects: Mapping[str, Subject]) -> None:
        """A known finding has gone only when its own check passes, and its script does too."""
        known = [each for each in known if each.finding.op in subjects]
        self._known = {findings.key(each.finding): each for each in known}
        trials = [Trial(subjects[f.op], f.check, rules_for(f.failure)) for f in (each.finding for each in known)]
        reports = self._bench.run(trials, seconds=self._bench.seconds_left / 2, dirty=True)
        self.unreplayed = len(known) - len(reports)
        for each, trial, report in zip(known, trials, reports, strict=False):
            self._judge_replay(each, trial.subject, report)

    def _judge_replay(self, known: Known, subject: Subject, report: Report) -> None:
        expected = self._expected(known)
        # Another failure of the same check is another bug, which the grid will meet.
        signature = causes.signature(known.finding.failure)
        again = [failure for failure in report["failures"] if causes.signature(failure) == signature]
        finding = findings.as_seen(known.finding, again[0]) if again else known.finding
        fails, script = bool(again), None
        surprising = expected == ("ok" if fails else "reproduced")
        if surprising or (fails and self._scripts_for_known):
            if self._bench.seconds_left <= 0:
                self.unreplayed += 1
                return
            if confirmed := findings.confirm(self._bench, subject, finding, self._extras):
                fails, script = True, confirmed[1]
            elif surprising:
                fails = expected != "ok" and findings.still_crashes(self._bench, subject, finding, self._extras)
        if fails:
            self._add(Entry(finding, "new" if expected == "ok" else "known", script))
        elif report["status"] in ("passed", "refused"):
            self._add(Entry(finding, "gone" if expected == "reproduced" else "absent"))

    def _expected(self, known: Known) -> str | None:
        return known.expected(str(self._bench.session.facts.version), self._bench.session.device)

    def _add(self, entry: Entry) -> None:
        if entry.news:
            self._bench.session.check_whole()
        self._entries[short_name(entry.finding.op)].append(entry)
        if entry.news:
            self._progress(entry.news[:200])

    def _present(self, op: str) -> list[Finding]:
        return [entry.finding for entry in self._entries[short_name(op)] if entry.status in ("new", "known")]

    def would_hang(self, draft: Draft) -> bool:
        """Each further check with the cause of a hang would only wait out the time limit."""
        hangs = [each for each in self._present(draft.subject.name) if each.failure["outcome"] == "timeout"]
        return any(causes.features(draft).issuperset(each.cause) for each in hangs if each.op == draft.subject.name)

    def examine(self, draft: Draft, failure: Failure) -> None:
        op, signature, features = draft.subject.name, causes.signature(failure), causes.features(draft)
        if any(each.accounts_for(op, signature, features) for each in self._present(op)):
            return
        if any(variant <= features for variant in self._variants[op, signature]):
            return
        if self._bench.seconds_left <= 0:
            self._unexamined.add((op, signature))
            return
        if self._attempts[op, signature] >= MOST_ATTEMPTS:
            return
        shrunk = Shrinker(self._bench, draft, failure).shrink()
        if shrunk:
            finding = findings.from_shrunk(shrunk)
            if any(each.accounts_for(op, signature, causes.features(shrunk.draft)) for each in self._present(op)):
                self._variants[op, signature].append(features)
                return
            if confirmed := findings.confirm(self._bench, draft.subject, finding, self._extras):
                if not finding.accounts_for(op, signature, features):
                    self._variants[op, signature].append(features)
                self._accept(*confirmed)
                return
        self._attempts[op, signature] += 1

    def _accept(self, finding: Finding, script: str) -> None:
        entries = self._entries[short_name(finding.op)]

        def superseded(entry: Entry) -> bool:
            """A narrower finding of this run was the same bug, met first by a longer way round."""
            old = entry.finding
            narrower = finding.accounts_for(old.op, causes.signature(old.failure), frozenset(old.cause))
            return findings.key(old) == findings.key(finding) or (narrower and entry.status == "new")

        entries[:] = [entry for entry in entries if not superseded(entry)]
        known = self._known.get(findings.key(finding))
        expected = self._expected(known) if known else "ok"
        self._add(Entry(finding, "new" if expected == "ok" else "known", script))

    def news(self) -> list[str]:
        return [entry.news for entries in self._entries.values() for entry in entries if entry.news]

    def as_json(self) -> dict[str, Any]:
        return {
            "findings": [asdict(entry) for entries in self._entries.values() for entry in entries],
            "unconfirmed": sorted({op for op, _ in +self._attempts}),
            "unexamined": sorted({op for op, _ in self._unexamined}),
            "unreplayed": self.unreplayed,
        }
