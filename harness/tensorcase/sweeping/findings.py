"""A finding: a shrunk failure whose standalone script fails alone, with a passing control."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tensorcase.cases import writing
from tensorcase.sweeping import causes, wording, workarounds
from tensorcase.sweeping.checker import Checker, Code
from tensorcase.sweeping.operators import short_name
from tensorcase.sweeping.shrinking import Shrunk
from tensorcase.worker.engine import modes
from tensorcase.worker.engine.judgement import Failure
from tensorcase.worker.engine.program import Program, unusual
from tensorcase.worker.engine.rules import RULES

# Uninitialised memory often holds a harmless value, so one wrong answer that varies proves little.
FRESH_RUNS = {"wrong-result": 4, "crash": 1, "exception": 1}
SURVIVALS = 4
CONDITIONS = ("when ", "in the ", "under ")  # how a message that has any begins
STRAY = ("accepts-layout", "device-fault")  # their exceptions may come of a stray read or write


@dataclass(frozen=True)
class Finding:
    op: str
    property: str
    message: str
    workaround: str
    cause: Sequence[str]
    failure: Failure
    check: Program
    control: Program | None  # a neighbour that passes, for a rule that has no reference
    stray: bool = False  # it has been seen to come and go, with what happens to lie in memory
    by_machine: bool = False  # on one release, it has been seen on one machine and not on another

    def varies(self) -> bool:
        """If so, that it is there or not is never news."""
        return self.stray or self.by_machine

    def is_slight(self) -> bool:
        """Whether it only loses a few digits."""
        return self.failure.slight or self.failure.rule == "float64"

    def to_json(self) -> dict[str, Any]:
        programs = {"check": self.check.to_json(), "control": self.control and self.control.to_json()}
        fields = {**vars(self), "failure": unusual(self.failure), **programs}
        return {name: value for name, value in fields.items() if name not in ("stray", "by_machine") or value}

    @staticmethod
    def from_json(fields: Mapping[str, Any]) -> "Finding":
        programs = {key: fields[key] and Program.from_json(fields[key]) for key in ("check", "control")}
        return Finding(**{**fields, "failure": Failure(**fields["failure"]), **programs})

    def accounts_for(self, op: str, signature: str, features: frozenset[str]) -> bool:
        """Whether a failure of this operator, under the same name or another, is this finding again."""
        if signature != causes.signature(self.failure) or (op != self.op and not _spans_signatures(self)):
            return False
        return self.failure.outcome == "exception" or causes.with_gaps(features).issuperset(self.cause)


def _spans_signatures(finding: Finding) -> bool:
    """x[mask] and x[index] share their dtypes and their `out`, but each reads its operands in its own way."""
    by_operand = any(name.partition(" ")[0] in finding.check.operands for name in finding.cause)
    return finding.failure.outcome == "exception" or (bool(finding.cause) and not by_operand)


def key(finding: Finding) -> str:
    op = short_name(finding.op) if _spans_signatures(finding) else finding.op
    cause = [] if finding.failure.outcome == "exception" else finding.cause
    return _digest(finding, [op, causes.signature(finding.failure), *cause])


def _digest(finding: Finding, parts: list[str]) -> str:
    mode = [] if finding.check.mode == "eager" else [finding.check.mode]
    return hashlib.sha256(json.dumps([*parts, *mode]).encode()).hexdigest()[:8]


def group(finding: Finding) -> str:
    """Shared by the findings of several operators that have one cause: the same error, or the same mishandled form."""
    if finding.failure.outcome != "exception" and finding.check.form not in finding.cause:
        return key(finding)
    first = next(iter(finding.check.operands))
    cause = sorted(f"x {name.partition(' ')[2]}" if name.startswith(f"{first} ") else name for name in finding.cause)
    shared = [causes.signature(finding.failure), *([] if finding.failure.outcome == "exception" else cause)]
    return _digest(finding, shared)


def as_seen(finding: Finding, failure: Failure) -> Finding:
    """A known finding with this release's own numbers, wording and exception type."""
    old, now, message = finding.failure, causes.brief(failure), finding.message
    if (now.rule, now.target) != (old.rule, old.target):
        conditions, colon, _ = message.partition(": ") if message.startswith(CONDITIONS) else ("", "", "")
        by_rule = RULES[now.rule].property or finding.property
        return replace(
            finding, property=by_rule, failure=now, message=f"{conditions}{colon}{_told(now, finding.check)}"
        )
    for before, after in (old.type, now.type), (old.text, now.text):
        message = message.replace(before, after or "") if before else message
    return replace(finding, failure=now, message=message.removesuffix(_how_far(old)) + _how_far(now))


def _how_far(failure: Failure) -> str:
    if failure.error is None:
        return ""
    return f" ({'slightly ' if failure.slight else ''}{wording.off_by(failure.error)})"


def _told(failure: Failure, program: Program) -> str:
    rule = RULES[failure.rule]
    if failure.outcome == "wrong-result":
        what = f"the storage of {failure.target}" if rule.property == "memory" and not rule.repeats else failure.target
        return f"{what} {failure.text} {rule.worded(program)}".strip() + _how_far(failure)
    if failure.outcome == "exception":
        return f"{failure.target} raises {failure.type}: {failure.text}".removesuffix(": ")
    return f"{failure.target} {'is ' if failure.text.startswith('killed') else ''}{failure.text}"


def from_shrunk(shrunk: Shrunk) -> Finding:
    failure, program, conditions = causes.brief(shrunk.failure), shrunk.check.program, ", ".join(shrunk.phrases)
    by_cause = "layout" if any(map(causes.is_layout, shrunk.cause)) else "gradient" if failure.is_backward else "dtype"
    conditions = f"when {conditions}" if conditions and not conditions.startswith("in the") else conditions
    lead = ", ".join(filter(None, [modes.EVERY[program.mode].words, conditions]))
    control = shrunk.neighbour.program if shrunk.neighbour else None
    prop = RULES[failure.rule].property or by_cause
    return Finding(
        program.op,
        prop,
        f"{lead}: {_told(failure, program)}".removeprefix(": "),
        workarounds.NONE,
        shrunk.cause,
        failure,
        program,
        control,
    )


def confirm(checker: Checker, finding: Finding, extras: Sequence[str]) -> tuple[Finding, str] | None:
    """The finding with its workaround, and its script, if that fails alone, in a process of its own."""
    outcome, checker.last_script = finding.failure.outcome, ""
    # Memory that a kernel leaves unwritten may still hold the control's answer, so a second try gives it other values.
    for reseed in (False, True) if outcome == "wrong-result" else (False,):
        code = checker.code(finding.check, finding.control, finding.failure, reseed=reseed)
        if code is None:
            continue
        # A fork is a new process, but its heap is laid out as the worker's is. So what may depend on stray memory
        # must also fail in a new interpreter, which costs a whole import.
        steady = code.same_numbers or (outcome == "exception" and finding.failure.rule not in STRAY)
        runs = [False] if steady or outcome == "timeout" else [False, *[True] * FRESH_RUNS[outcome]]
        finding, text = _with_script(checker, finding, extras, code)
        if checker.operators[finding.op].operator.file:  # the worker has imported it already
            copied = checker.with_copy(finding.op, text, hangs=outcome == "timeout")  # that takes the first run
            text, runs = copied or text, [True] * (max(1, sum(runs)) - bool(copied))
        if all(checker.reproduces(finding.op, text, hangs=outcome == "timeout", fresh=fresh) for fresh in runs):
            return finding, text
    return None


def still_crashes(checker: Checker, finding: Finding, extras: Sequence[str]) -> bool:
    """A wild read or write is not fatal every time, so one survival does not show that it has been mended."""
    is_crash = finding.failure.outcome == "crash"
    code = checker.code(finding.check, finding.control, finding.failure, reseed=False) if is_crash else None
    text = code and _with_script(checker, finding, extras, code)[1]
    return any(text and checker.reproduces(finding.op, text, hangs=False, fresh=True) for _ in range(SURVIVALS))


def summary(finding: Finding) -> str:
    message = finding.message
    if len(finding.failure.text) == wording.MOST_TEXT:  # it was cut, perhaps inside a word
        message = f"{message.rpartition(' ')[0]} ..."
    message += "" if message.endswith(".") else "."
    return f"{finding.op}{',' if message.startswith(CONDITIONS) else ':'} {message}"


def _with_script(checker: Checker, finding: Finding, extras: Sequence[str], code: Code) -> tuple[Finding, str]:
    facts, device, failure = checker.session.facts, checker.session.device, finding.failure
    steps = checker.operators[finding.op].operator.steps
    finding = replace(finding, workaround=workarounds.between(finding.check, code.control, code.text, steps))
    note = "" if code.control else f" {workarounds.NONE}"
    return finding, writing.script(
        variables=facts.variables,
        dependencies=[checker.operators[finding.op].emitter.distribution, "numpy", *extras],
        fields={"op": short_name(finding.op), "workaround": finding.workaround, "devices": [device]},
        symptom=writing.symptom(failure.outcome, failure.type, failure.text),
        summary=summary(finding) + note,
        code=code.text,
        reproduced=(device, str(facts.version)) if facts.published else None,
    )
