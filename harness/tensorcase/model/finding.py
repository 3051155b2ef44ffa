"""A finding: a shrunk failure whose standalone script fails alone, after a passing control."""

from __future__ import annotations

import builtins
from typing import Any, Mapping, NamedTuple

from . import wording
from .cause import Cause, Condition, in_order, with_gaps
from .judgement import Failure, FailureSignature
from .program import Program
from .wire import without_defaults

NO_WORKAROUND = "No neighbouring call is right."


class Finding(NamedTuple):
    """One bug of one operator, with the least check that shows it."""

    id: str  # given once, when it is first found, and stored from then on
    group: str  # shared by the findings of several operators that have one cause
    op: str
    property: str
    circumstances: str  # its mode and cause in words, as in "under vmap, when x is expanded". It may have none
    problem: str  # its failure in words
    workaround: str
    cause: Cause
    failure: Failure
    check: Program
    control: Program | None  # a neighbour that passes, for a rule that has no reference
    stray: bool = False  # it has been seen to come and go, with what happens to lie in memory
    by_machine: bool = False  # on one release, it has been seen on one machine and not on another
    others: Mapping[str, str] = {}  # what another framework does with its call, as in {"torch 2.0.1": "right"}

    @builtins.property
    def message(self) -> str:
        return f"{self.circumstances}: {self.problem}" if self.circumstances else self.problem

    def summary(self) -> str:
        """Return its operator and message as one sentence."""
        message = self.message
        if len(self.failure.text) == wording.MOST_TEXT:  # it was cut, perhaps inside a word
            message = f"{message.rpartition(' ')[0]} ..."
        if not message.endswith("."):
            message += "."
        return f"{self.op}, {message}" if self.circumstances else f"{self.op}: {message}"

    def varies(self) -> bool:
        """Whether one release has it only at times. If so, that it is there or not is never news."""
        return self.stray or self.by_machine

    def spans_signatures(self) -> bool:
        """Whether it stands for every signature of its operator, and not only for the one that it was found in.

        x[mask] and x[index] share their dtypes and their `out`, but each reads its operands in its own way.
        """
        # `each.name` is a name collision: the condition `values` is taken for one about an operand called `values`.
        # It is kept so that the ids of known findings stay the same.
        by_operand = any((each.operand or each.name) in self.check.operands for each in self.cause)
        return self.failure.outcome == "exception" or (bool(self.cause) and not by_operand)

    def accounts_for(self, op: str, signature: FailureSignature, features: Cause) -> bool:
        """Whether a failure of this operator, under the same name or another, is this finding again."""
        if signature != self.failure.signature or (op != self.op and not self.spans_signatures()):
            return False
        return self.failure.outcome == "exception" or self.cause <= with_gaps(features)

    def to_json(self) -> dict[str, Any]:
        """Return the JSON object that it is stored and sent as."""
        return {
            **without_defaults(self),
            "cause": [without_defaults(each) for each in in_order(self.cause)],
            "failure": without_defaults(self.failure),
            "check": self.check.to_json(),
            "control": self.control and self.control.to_json(),
        }

    @staticmethod
    def from_json(fields: Mapping[str, Any]) -> Finding:
        return Finding(**fields)._replace(
            cause=frozenset(Condition(**each) for each in fields["cause"]),
            failure=Failure(**fields["failure"]),
            check=Program.from_json(fields["check"]),
            control=fields["control"] and Program.from_json(fields["control"]),
        )
