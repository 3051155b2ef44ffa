"""Whether a release has each known finding. One has gone only when its own check passes, and its script does too."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from tensorcase.known_bugs.cases import header, reader
from tensorcase.known_bugs.findings.store import Known
from tensorcase.model.finding import Finding
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.runtime.environments.versions import public
from tensorcase.search import causes, confirmation, findings
from tensorcase.search.checker import Checker


class Seen(NamedTuple):
    """What a replay showed of one known finding."""

    finding: Finding
    status: str | None = None  # an entry's; None if the replay neither showed it nor ruled it out
    script: str | None = None
    is_cut_short: bool = False
    lacks_script: bool = False  # its check fails, against the record, and its script does not


@dataclass(frozen=True)
class Replay:
    """The replay of known findings on one release, in one mode."""

    checker: Checker
    extras: Sequence[str]
    needs_script: Callable[[Known], bool]
    alone: bool  # no search follows, so there is time to hold each first verdict on a release to its script

    def run(self, known: Sequence[Known], seconds: float) -> Iterator[tuple[Known, Seen]]:
        known = [each for each in known if each.finding.op in self.checker.operators]
        known = [each for each in known if each.finding.check.mode == self.checker.mode]
        stored = [finding for each in known for finding in (each.finding, *each.variants)]
        trials = [Trial(finding.check, causes.rules_for(finding.failure)) for finding in stored]
        judgements = iter(self.checker.run(trials, seconds=seconds, dirty=True))
        for each in known:
            replays = list(zip((each.finding, *each.variants), judgements, strict=False))
            failing = [pair for pair in replays if causes.same(pair[1].failures, pair[0].failure)]
            if failing or len(replays) > len(each.variants):
                yield each, self._judge(each, *(failing or replays)[0])
            else:
                yield each, Seen(each.finding, is_cut_short=True)

    def _judge(self, known: Known, stored: Finding, judgement: Judgement) -> Seen:
        expected = known.expected(str(self._release), self.checker.session.device)
        # Another failure of the same check is another bug, which the grid will meet.
        again = causes.same(judgement.failures, stored.failure)
        finding = findings.as_seen(stored, again) if again else stored
        finding = finding._replace(stray=known.finding.stray, by_machine=known.finding.by_machine)
        fails, script = bool(again), None
        surprising = expected == ("ok" if fails else "reproduced") and not finding.varies()
        is_first = self.alone and self._release not in self._record(known)
        if (surprising or is_first) and self.checker.seconds_left <= 0:
            return Seen(known.finding, is_cut_short=True)
        if surprising or (fails and self.needs_script(known)):
            if confirmed := confirmation.confirm(self.checker, finding, self.extras):
                fails, (finding, script) = True, confirmed
            elif surprising:
                fails = expected != "ok" and confirmation.still_crashes(self.checker, finding, self.extras)
            finding = finding._replace(stray=finding.stray or (fails and not again))
        if fails and is_first and not (script or self._script_fails(known, finding)):
            return Seen(finding)
        if fails:
            return Seen(finding, "new" if expected == "ok" and not finding.varies() else "known", script)
        is_cleared = judgement.status in ("passed", "refused") or _holds_beside_an_excuse(judgement, stored.failure)
        if finding.varies() or not is_cleared:
            return Seen(finding, lacks_script=bool(again))
        if judgement.status == "refused" and expected != "reproduced" and not self._came_earlier(known):
            return Seen(finding, "unsupported")
        if is_first and judgement.status != "refused" and self._verdict(known) not in ("ok", None):
            return Seen(finding)
        return Seen(finding, "gone" if expected == "reproduced" else "absent")

    @property
    def _release(self) -> Version:
        return public(str(self.checker.session.facts.version))

    def _record(self, known: Known) -> dict[Version, str]:
        return {Version(each): verdict for each, verdict in known.observed.get(self.checker.session.device, {}).items()}

    def _came_earlier(self, known: Known) -> bool:
        """Whether an earlier release has the bug. If so a refusal is its fix, and if not the call is yet to come."""
        return any(verdict == "reproduced" and each < self._release for each, verdict in self._record(known).items())

    def _script_fails(self, known: Known, finding: Finding) -> bool:
        """Whether its stored script fails, or else one written for this release, whose numbers and words may differ."""
        return self._verdict(known) == "reproduced" or bool(confirmation.confirm(self.checker, finding, self.extras))

    def _verdict(self, known: Known) -> str | None:
        """Return the verdict on its stored script, or None if it has none for this device."""
        if not known.script or self.checker.session.device not in _devices_of(known.script):
            return None
        op, hangs = known.finding.op, known.finding.failure.outcome == "timeout"
        return self.checker.verdict(op, known.script, hangs=hangs, fresh=bool(self.checker.operators[op].file))


def _holds_beside_an_excuse(judgement: Judgement, failure: Failure) -> bool:
    return judgement.status == "excused" and [failure.rule, failure.target] in judgement.judged


def _devices_of(script: str) -> Sequence[str]:
    return header.parse(Path("script.py"), script.encode()).texts((*reader.OURS, "devices")) or ["cpu", "cuda"]
