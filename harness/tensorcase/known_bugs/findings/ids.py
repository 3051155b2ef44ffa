"""The id and the group that a finding is given when it is first found.

They are hashes, so that two sweeps that meet one bug give it one id. Results files and sites refer to them, so what
is hashed must not change. A known finding's line stores both, and what is stored wins.
"""

import hashlib
import json
from collections.abc import Sequence

from tensorcase.model.cause import names_of, of_form
from tensorcase.model.finding import Finding
from tensorcase.operators.specification import short_name


def assigned(finding: Finding) -> Finding:
    """The finding with an id and a group. It keeps either if it has one."""
    return finding._replace(id=finding.id or derived(finding), group=finding.group or _group(finding))


def derived(finding: Finding) -> str:
    """The id that a sweep gives this bug if it does not know it, whatever id the finding has."""
    op = short_name(finding.op) if finding.spans_signatures() else finding.op
    cause = [] if finding.failure.outcome == "exception" else names_of(finding.cause)
    return _digest(finding, [op], cause)


def _group(finding: Finding) -> str:
    """A hash that several operators share if they raise the same error, or mishandle the same form in the same way."""
    if finding.failure.outcome == "exception":
        return _digest(finding, [], [])
    if of_form(finding.check.form) not in finding.cause:
        return finding.id or derived(finding)
    first = next(iter(finding.check.operands), None)  # each operator has its own name for it
    cause = [each._replace(subject="x") if each.operand == first else each for each in finding.cause]
    return _digest(finding, [], sorted(each.name for each in cause))


def _digest(finding: Finding, op: Sequence[str], cause: Sequence[str]) -> str:
    signature = finding.failure.signature
    failure = " ".join([signature.rule, signature.stage, signature.outcome, *signature.gist])
    mode = [] if finding.check.mode == "eager" else [finding.check.mode]
    return hashlib.sha256(json.dumps([*op, failure, *cause, *mode]).encode()).hexdigest()[:8]
