"""The known finding or case that a finding in a user's program is. A wrong match is worse than none."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

from packaging.version import Version

from tensorcase.commands.audit import expectations
from tensorcase.commands.audit.subject import AuditSubject
from tensorcase.known_bugs.cases import corpus, reader
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.cases.stated_cause import StatedCause
from tensorcase.known_bugs.findings import store
from tensorcase.model import dtypes
from tensorcase.model.cause import SCALAR, SLIGHT, Cause, Condition, of_dtype, of_form, with_gaps
from tensorcase.model.finding import Finding
from tensorcase.model.program import Program
from tensorcase.operators.operator_names import folded
from tensorcase.operators.specification import short_name
from tensorcase.search import causes
from tensorcase.search.checks import Check

# A real call meets conditions of these kinds, or does not, in ways that its check does not ask about.
UNASKED = ("parameter", "shape", "long", "no-gradient")
OF_VALUES = (
    "values",
    "zeros",
    "scale",
    "nonfinite",
)  # nor these, since its values are drawn from the range of the real ones
IN_PLACE, OPERATOR = of_form("in-place"), of_form("operator")
OF_SPELLING = (IN_PLACE, OPERATOR, SCALAR)  # shrinking keeps these, so it cannot tell whether a failure needs them


@dataclass(frozen=True)
class Match:
    """A known finding or case, as an audit tells of it."""

    id: str
    summary: str
    report: str | None
    free: list[str]  # the releases on which it was run and did not reproduce


def match(subject: AuditSubject, check: Check, finding: Finding, version: str) -> Match | None:
    """Return the known bug that a finding is, or None. `check` is the call as it was made, before it shrank."""
    if subject.call.record.custom and not subject.expected.catalogued:
        return None
    ops, device = expectations.catalogue_names(subject.framework, subject.op), subject.device
    features = _features(subject, check)
    cases = [each for each in _cases(subject.framework) if _has_wrong_result(each, ops, version, device)]
    cases = [each for each in cases if has_cause(each.cause, finding, check.program, features)]
    report = cases[0].report if len(cases) == 1 else None
    for each in _findings(subject.framework):
        if short_name(each.finding.op) not in ops or each.expected(version, device) == "ok":
            continue
        alike = (one for one in (each.finding, *each.variants) if _has_the_options(subject, one))
        if any(_is_the_finding(one, finding, check.program, features) for one in alike):
            told = f"{each.finding.op}, {each.finding.message}"
            return Match(each.finding.id, told, each.report or report, _free(each.observed.get(device, {})))
    if len(cases) != 1:
        return None
    observed = {str(release): verdict for release, verdict in cases[0].observed.get(device, {}).items()}
    return Match(cases[0].id, cases[0].summary, report, _free(observed))


def asked(cause: Cause) -> Cause:
    """Return the conditions of a cause that the check of a real call can be held to."""
    return frozenset(each for each in cause if each.kind not in UNASKED)


def _features(subject: AuditSubject, check: Check) -> Cause:
    """Return the conditions that the real call meets, with those that its spelling decides and no check asks about."""
    call, features = subject.call, set(causes.features(check))
    if call.record.writes:
        features.add(IN_PLACE)
    if call.record.name.startswith("__"):
        features.add(OPERATOR)
    if len(call.operands) < len(call.record.arguments):
        features.add(SCALAR)
    return frozenset(features)


def _has_the_options(subject: AuditSubject, old: Finding) -> bool:
    """Whether the real call has each option that a known finding needs, as far as its options are known."""
    if subject.reference is None:
        return True
    given = subject.reference.options
    for name in (each.subject for each in old.cause if each.kind == "parameter"):
        needed = old.check.parameters.get(name)
        if name not in given or (isinstance(needed, (bool, str)) and given[name] != needed):
            return False
    return True


def _is_the_finding(old: Finding, new: Finding, program: Program, features: Cause) -> bool:
    """Whether the real call meets a known finding's conditions, and fails in the same way."""
    # Operands have other names in the catalogue, but the same order.
    cause = _renamed(asked(old.cause), dict(zip(old.check.operands, program.operands, strict=False)))
    stages = {(each.failure.is_backward, each.property, each.failure.outcome) for each in (old, new)}
    is_alike = old.failure.signature == new.failure.signature or (len(stages) == 1 and bool(cause))
    needs = {each.operand for each in new.cause if each.is_of_memory}
    return is_alike and cause <= features and needs <= {each.operand for each in cause}


def _has_wrong_result(case: Case, ops: set[str], version: str, device: str) -> bool:
    """Whether the case is a wrong result of one of these operators, which this release is known to give."""
    symptom = case.symptoms.get(device)
    if not symptom or symptom.outcome != "wrong-result" or case.expected(version, device) != "reproduced":
        return False
    return folded(case.op or "") in map(folded, ops)


def has_cause(stated: StatedCause | None, finding: Finding, program: Program, features: Cause) -> bool:
    """Whether the real call meets a case's conditions, and its failure needs those and no others.

    A case has no program to compare. So if its cause has nothing that shrinking could confirm, it matches nothing.
    """
    if not stated or finding.failure.outcome != "wrong-result" or stated.stage != finding.failure.signature.stage:
        return False
    first = {} if "x" in program.operands else {"x": next(iter(program.operands), "x")}
    conditions = {each for each in _renamed(asked(stated.conditions), first) if each.kind not in OF_VALUES}
    if not conditions <= features | {of_dtype(each.dtype) for each in program.operands.values()}:
        return False
    needed = causes.essence(_coarse(each) for each in conditions if each not in OF_SPELLING)
    if not program.data:  # no other dtype was tried
        needed = frozenset(each for each in needed if each.kind != "dtype")
    found = asked(finding.cause) - {SLIGHT}
    same_topics = {(each.kind, each.subject) for each in needed} == {(each.kind, each.subject) for each in found}
    return bool(found) and same_topics and found <= with_gaps(needed)


def _renamed(cause: Cause, operands: Mapping[str, str]) -> Cause:
    """Return the cause with these other names for its operands."""
    return frozenset(each._replace(subject=operands.get(each.operand, each.subject)) for each in cause)


def _coarse(condition: Condition) -> Condition:
    """Return a case's condition as a finding would have it, with a dtype's group for the dtype."""
    is_one_dtype = condition.kind == "dtype" and condition.detail in dtypes.ALL
    return of_dtype(dtypes.group(condition.detail)) if is_one_dtype else condition


def _free(observed: Mapping[str, str]) -> list[str]:
    """Return the releases that are free of a bug, oldest first."""
    return sorted((release for release, verdict in observed.items() if verdict == "ok"), key=Version)


@functools.cache
def _findings(framework: str) -> list[store.Known]:
    return store.load(store.path_for(framework, None))


@functools.cache
def _cases(framework: str) -> list[Case]:
    return [reader.read(path) for path in corpus.paths() if path.parent.name == framework]
