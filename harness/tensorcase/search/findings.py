"""A finding: a shrunk failure whose standalone script fails alone, with a passing control."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tensorcase.engine.rules import RULES
from tensorcase.model import modes, wording
from tensorcase.model.judgement import Failure
from tensorcase.model.program import Program
from tensorcase.model.wire import without_defaults
from tensorcase.operators.specification import short_name
from tensorcase.search import causes, workarounds
from tensorcase.search.shrinker import Shrunk

CONDITIONS = ("when ", "in the ", "under ")  # how a message that has any begins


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
        fields = {**vars(self), "failure": without_defaults(self.failure), **programs}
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


def summary(finding: Finding) -> str:
    message = finding.message
    if len(finding.failure.text) == wording.MOST_TEXT:  # it was cut, perhaps inside a word
        message = f"{message.rpartition(' ')[0]} ..."
    message += "" if message.endswith(".") else "."
    return f"{finding.op}{',' if message.startswith(CONDITIONS) else ':'} {message}"
