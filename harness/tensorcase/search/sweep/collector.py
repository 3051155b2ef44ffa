"""The findings of one sweep: the known ones as they replay, and each new failure turned into one, once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from tensorcase.known_bugs.findings import ids
from tensorcase.known_bugs.findings.store import Known
from tensorcase.model import modes, wording
from tensorcase.model.cause import Cause
from tensorcase.model.finding import Finding
from tensorcase.model.judgement import Failure, FailureSignature, Judgement, Trial
from tensorcase.model.program import Program
from tensorcase.operators.specification import short_name
from tensorcase.search import causes, confirmation
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check
from tensorcase.search.descriptions import describe
from tensorcase.search.investigation import REPLAYS, Attempt, Status, investigate, is_steady
from tensorcase.search.shrinker import Shrunk
from tensorcase.search.sweep.outcome import Entry, PartialOutcome
from tensorcase.search.sweep.replay import Replay
from tensorcase.streams import Progress

PATIENCE = 6  # times the limit, within which a large call that ends was only slow
MOST_ATTEMPTS = 4  # at steady failures alike that no script shows
# A failure that needs a new interpreter or a time limit costs as much as this many checks. So each new finding lets
# the search go on for that many, while such failures are put off. It starts with a lead, since the first
# checks find most.
LEAD, MOST_LEAD = 600, 3000
LEAST_SECONDS = 10  # that must be left for one that was put off: shrinking that is cut short would change its id


def _is_costly(failure: Failure) -> bool:
    return failure.rule in ("survives", "initialised", *confirmation.STRAY)


class Findings:
    """The collector of findings, which replays the known ones and investigates each new failure."""

    def __init__(
        self,
        checker: Checker,
        extras: Sequence[str],
        progress: Progress,
        *,
        needs_script: Callable[[Known], bool],
        on_new: Callable[[], None] = lambda: None,
    ) -> None:
        self._checker, self._extras, self._progress = checker, extras, progress
        self._needs_script, self._on_new = needs_script, on_new
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        self._known: dict[str, Known] = {}
        self._assumed: list[Finding] = []  # known ones that this run neither showed nor ruled out
        self._variants: dict[tuple[str, FailureSignature], list[Cause]] = defaultdict(list)  # that shrank to a finding
        self._screened: dict[tuple[str, FailureSignature], list[Cause]] = defaultdict(list)  # that only a screen has
        self._flaky: Counter[tuple[str, FailureSignature, Cause]] = Counter()
        self._unexplained: dict[tuple[str, FailureSignature], list[tuple[Cause, str]]] = defaultdict(list)
        self._unexamined: set[tuple[str, FailureSignature]] = set()
        self._put_off: list[tuple[Check, Failure]] = []
        self._suspected: dict[str, list[Cause]] = {}  # the features of the hangs among them
        self._lead = MOST_LEAD // 2  # checks
        self._undecided: list[str] = []
        self.unreplayed = 0

    def replay(self, known: Sequence[Known], seconds: float, *, alone: bool = False) -> None:
        replay = Replay(self._checker, self._extras, self._needs_script, alone=alone)
        for each, seen in replay.run(known, seconds):
            self._known[ids.derived(each.finding)] = each
            self.unreplayed += seen.is_cut_short
            if seen.lacks_script:
                self._without_script(seen.finding, seen.finding.cause)
            if seen.status:
                self._add(Entry(seen.finding, seen.status, seen.script))
                continue
            self._undecided += [] if seen.is_cut_short else [each.finding.id]
            if self._expected(each) == "reproduced" or (seen.finding.varies() and not seen.is_cut_short):
                self._assumed.append(seen.finding)  # it stands as it was recorded, so that meeting it again is no news

    def _expected(self, known: Known) -> str | None:
        return known.expected(str(self._checker.session.facts.version), self._checker.session.device)

    def _add(self, entry: Entry) -> None:
        if entry.news:
            self._checker.session.check_whole()
        self._entries[short_name(entry.finding.op)].append(entry)
        if entry.news:
            self._progress(entry.news[:200])
        if entry.status == "new":
            self._on_new()

    def _present(self, op: str) -> list[Finding]:
        shown = [entry.finding for entry in self._entries[short_name(op)] if entry.status in ("new", "known")]
        return shown + [each for each in self._assumed if short_name(each.op) == short_name(op)]

    def would_hang(self, check: Check) -> bool:
        """Whether a check has the cause of a hang, and so would only wait out the time limit."""
        op = check.program.op
        hangs = [each.cause for each in self._present(op) if (each.op, each.failure.outcome) == (op, "timeout")]
        return any(causes.features(check).issuperset(cause) for cause in (*hangs, *self._suspected.get(op, ())))

    def examine(self, check: Check, judgement: Judgement) -> None:
        for failure in judgement.failures:
            self._examine(check, causes.same(judgement.failures, failure) or failure)
        self._lead = max(0, self._lead - 1)

    def catch_up(self, *, at_end: bool) -> bool:
        """Examine one failure that was put off, if the search has slowed or ended. Hangs cost most, and come last."""
        if not self._put_off or (self._lead and not at_end):
            return False
        self._put_off.sort(key=lambda pair: pair[1].outcome == "timeout")
        self._suspected.clear()
        self._examine(*self._put_off[0], late=True)
        del self._put_off[0]
        return True

    def _can_wait(self, op: str, failure: Failure) -> bool:
        """Whether a failure may be put off. An operator's crash and exception may be one bug, and stay in order."""
        if _is_costly(failure) and self._lead and not self._checker.operators[op].emitter.compiles:
            return True
        earlier = (short_name(check.program.op) for check, _ in self._put_off)
        return failure.outcome != "wrong-result" and short_name(op) in earlier

    def _examine(self, check: Check, failure: Failure, *, late: bool = False) -> None:
        op, signature, features = check.program.op, failure.signature, causes.features(check, failure)
        for finding in [each for each in self._assumed if each.accounts_for(op, signature, features)]:
            if short_name(finding.op) == short_name(op):
                self._assumed.remove(finding)
                self._add(Entry(finding, "known"))
        if self._is_accounted_for(op, signature, features) or self._is_another_symptom(op, signature, features):
            return
        if any(variant <= features for variant in self._variants[op, signature]):
            return
        if check.program.mode != self._checker.mode and any(each <= features for each in self._screened[op, signature]):
            return
        attempts = self._unexplained.get((op, signature), [])
        if len(attempts) >= MOST_ATTEMPTS or any(cause <= features for cause, _ in attempts):
            return
        if not late and self._can_wait(op, failure):
            self._put_off.append((check, failure))
            if failure.outcome == "timeout":
                self._suspected.setdefault(op, []).append(features)
            return
        if self._checker.seconds_left <= (LEAST_SECONDS if late else 0):
            self._leave_unexamined(check, failure)
            return
        seen = self._flaky[op, signature, features]
        # Of those alike that came and went, the 1st, 2nd, 3rd, 5th, 9th and so on are replayed.
        if seen & (seen - 1) or not is_steady(self._checker, check.program, failure):
            self._flaky[op, signature, features] += 1
        elif not self._revive(op, signature, features):
            self._explain(check, failure)

    def _leave_unexamined(self, check: Check, failure: Failure) -> None:
        """Note a failure that will not be investigated.

        A hang is still replayed, which takes no time unless it repeats. Once one has, no other is waited for.
        """
        key = check.program.op, failure.signature
        if (
            failure.outcome == "timeout"
            and not self._unexamined
            and not is_steady(self._checker, check.program, failure)
        ):
            self._flaky[*key, causes.features(check)] += 1
        else:
            self._unexamined.add(key)

    def _revive(self, op: str, signature: FailureSignature, features: Cause) -> bool:
        """Take back that a known crash has gone, if another check with its cause dies alike. Return whether it did."""
        entries = self._entries[short_name(op)]
        for number, entry in enumerate(entries):
            is_crash = entry.finding.failure.outcome == "crash"
            if entry.status == "gone" and is_crash and entry.finding.accounts_for(op, signature, features):
                entries[number] = Entry(entry.finding, "known")
                self._progress(f"not gone after all: {op}, {entry.finding.message}"[:200])
                return True
        return False

    def _explain(self, check: Check, failure: Failure) -> None:
        """Turn a steady failure into a finding, or note why it is none."""
        op, signature, features = check.program.op, failure.signature, causes.features(check, failure)
        screen = modes.MODES[self._checker.mode].screen
        if screen and check.program.mode != screen and is_steady(self._checker, check.in_mode(screen).program, failure):
            check = check.in_mode(screen)
        status, finding, script = investigate(
            self._checker,
            check,
            failure,
            self._attempts(op, failure),
            extras=self._extras,
            review=partial(self._review, failure, features),
        )
        if status is Status.DISMISSED:
            return
        if status is Status.STALLED:
            self._flaky[op, signature, features] += 1
        elif finding is None:
            told = f"{failure.target} {wording.first_line(failure.text)}, and could not be shrunk"
            told += f". The check was {describe(check.program)}"
            self._leave_open(check.program, failure, features, told)
        elif status is Status.UNCONFIRMED:
            self._without_script(finding, finding.cause or features)
        else:
            if not finding.accounts_for(op, signature, features):
                self._variants[op, signature].append(features)
            self._accept(finding, script)

    def _attempts(self, op: str, failure: Failure) -> Iterator[Attempt]:
        """Yield a quick attempt, unless failures alike have come and gone; then careful ones, while there is time."""
        careful = Attempt(replays=REPLAYS, replays_the_minimum=True)
        is_flaky = any(each[:2] == (op, failure.signature) for each in self._flaky)
        yield careful if is_flaky else careful._replace(replays=0, shares_a_child=failure.rule != "survives")
        for attempt in careful, careful._replace(shrinks=False):
            if failure.outcome != "timeout" and self._checker.seconds_left > 0:
                yield attempt

    def _review(self, failure: Failure, features: Cause, shrunk: Shrunk) -> Shrunk | None:
        """Return the minimum in the sweep's own mode. None if a finding accounts for it, or only the screen has it."""
        op, signature = shrunk.check.program.op, failure.signature
        if self._is_accounted_for(op, signature, causes.features(shrunk.check, shrunk.failure)):
            self._variants[op, signature].append(features)
            return None
        if shrunk.check.program.mode == self._checker.mode:
            return shrunk
        check = shrunk.check.in_mode(self._checker.mode)
        (judgement,) = self._checker.run([Trial(check.program, causes.rules_for(failure))], seconds=0)
        if again := causes.same(judgement.failures, failure):
            return replace(shrunk, check=check, failure=again)
        self._screened[op, signature].append(shrunk.cause)
        return None

    def _is_accounted_for(self, op: str, signature: FailureSignature, features: Cause) -> bool:
        return any(each.accounts_for(op, signature, features) for each in self._present(op))

    def _is_another_symptom(self, op: str, signature: FailureSignature, cause: Cause) -> bool:
        """Whether a failure is a finding's other symptom. A stray read or write may differ from process to process."""
        _, stage, outcome, _ = signature
        alike = [each for each in self._present(op) if each.op == op and cause.issuperset(each.cause)]
        in_stage = [each for each in alike if each.failure.is_backward == (stage == "backward")]
        return any(each.stray and outcome == "crash" for each in alike) or any(
            {outcome, each.failure.outcome} == {"crash", "exception"} for each in in_stage
        )

    def _without_script(self, finding: Finding, cause: Cause) -> None:
        ending = self._checker.last_script
        told = f"{finding.message}; its script is {ending.words if ending else 'not written'}"
        self._leave_open(finding.check, finding.failure, cause, told)

    def _leave_open(self, program: Program, failure: Failure, cause: Cause, told: str) -> None:
        """Note a failure that no script shows, as flaky or as open.

        Every fork has the same heap, so a framework's stray read looks steady until a new interpreter tries it.
        """
        key, is_own = (program.op, failure.signature), self._checker.operators[program.op].file
        passed: object = None
        if failure.outcome == "timeout":
            passed = self._checker.first_replay_without(program, failure, 1, limit=PATIENCE * self._checker.limit)
            if passed:  # it may only be slow, and each one like it would cost as much
                self._variants[key].append(cause)
        ending = self._checker.last_script
        if failure.outcome == "crash" and not failure.is_backward and ending and ending.has_raised:
            program = program.with_grads([])  # where the gradient is refused, it is the call without one that has died
        passed = passed or self._checker.first_replay_without(program, failure, REPLAYS, fresh=not is_own)
        passed = passed or (not is_own and self._checker.reads_stray_memory(program, failure))
        if passed:
            self._flaky[*key, cause] += 1
        else:
            self._unexplained[key].append((cause, told))

    def _accept(self, finding: Finding, script: str) -> None:
        entries = self._entries[short_name(finding.op)]
        if known := self._known.get(finding.id):
            finding = known.claim(finding)

        def superseded(entry: Entry) -> bool:
            """Whether an entry is a narrower finding of this run: the same bug, met first by a longer way round."""
            old = entry.finding
            narrower = finding.accounts_for(old.op, old.failure.signature, old.cause)
            return old.id == finding.id or (narrower and entry.status == "new")

        entries[:] = [entry for entry in entries if not superseded(entry)]
        expected = self._expected(known) if known else "ok"
        self._add(Entry(finding, "new" if expected == "ok" else "known", script))
        if expected == "ok" and not _is_costly(finding.failure):
            self._lead = min(self._lead + LEAD, MOST_LEAD)

    def news(self) -> list[str]:
        return [entry.news for entries in self._entries.values() for entry in entries if entry.news]

    def outcome(self) -> PartialOutcome:
        """Return the findings, and what is left open. A failure that a later finding accounts for is no longer open."""
        unexplained = [
            f"{op}, {told}"
            for (op, signature), attempts in self._unexplained.items()
            for cause, told in attempts
            if not (self._is_accounted_for(op, signature, cause) or self._is_another_symptom(op, signature, cause))
        ]
        return PartialOutcome(
            entries=[entry for entries in self._entries.values() for entry in entries],
            unconfirmed=sorted({each[0] for each in self._flaky if not self._is_accounted_for(*each)}),
            unexplained=unexplained,
            unexamined=sorted({op for op, _ in self._unexamined} | {each.program.op for each, _ in self._put_off}),
            undecided=self._undecided,
            unreplayed=self.unreplayed,
        )
