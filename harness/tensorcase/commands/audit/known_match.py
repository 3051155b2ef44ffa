"""The known finding or case that a finding in a user's program is. A wrong match is worse than none."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass

from packaging.version import Version

from tensorcase.commands.audit import expectations
from tensorcase.commands.audit.subjects import Subject
from tensorcase.known_bugs import known
from tensorcase.known_bugs.cases import corpus, reader
from tensorcase.known_bugs.cases.case import Case
from tensorcase.model import dtypes
from tensorcase.model.cause import SCALAR, Cause, of_form
from tensorcase.model.finding import Finding
from tensorcase.model.program import Program
from tensorcase.operators.specification import short_name
from tensorcase.search import causes
from tensorcase.search.checks import Check

# A real call meets conditions of these kinds, or does not, in ways that its check does not ask about.
UNASKED = ("parameter", "shape", "long", "no-gradient")
OF_LAYOUTS = re.compile("contiguous|strid|transposed|permuted|expanded|channels.last")


@dataclass(frozen=True)
class Match:
    id: str
    summary: str
    report: str | None
    free: list[str]  # the releases on which it was run and did not reproduce


def match(subject: Subject, check: Check, finding: Finding, version: str) -> Match | None:
    """`check` is the call as it was made, and `finding` what that shrank to."""
    if subject.call.record.custom and not subject.promises.catalogued:
        return None
    ops, device = expectations.catalogue_names(subject.framework, subject.op), subject.device
    cases = [each for each in _cases(subject.framework) if _is_the_case(each, ops, finding, version, device)]
    report = cases[0].report if len(cases) == 1 else None
    features = _features(subject, check)
    for each in _findings(subject.framework):
        if short_name(each.finding.op) not in ops or each.expected(version, device) == "ok":
            continue
        if any(_is_the_finding(one, finding, check.program, features) for one in (each.finding, *each.variants)):
            told = f"{each.finding.op}, {each.finding.message}"
            return Match(each.finding.id, told, each.report or report, _free(each.observed.get(device, {})))
    if len(cases) != 1:
        return None
    observed = {str(release): verdict for release, verdict in cases[0].observed.get(device, {}).items()}
    return Match(cases[0].id, cases[0].summary, report, _free(observed))


def asked(cause: Cause) -> Cause:
    """The conditions of a cause that the check of a real call can be held to."""
    return frozenset(each for each in cause if each.kind not in UNASKED)


def _features(subject: Subject, check: Check) -> Cause:
    """The conditions that the real call meets. Its spelling decides some, so its check does not ask about them."""
    call, features = subject.call, set(causes.features(check))
    if call.record.writes:
        features.add(of_form("in-place"))
    if call.record.name.startswith("__"):
        features.add(of_form("operator"))
    if len(call.operands) < len(call.record.arguments):
        features.add(SCALAR)
    return frozenset(features)


def _is_the_finding(old: Finding, new: Finding, program: Program, features: Cause) -> bool:
    """Operands have other names in the catalogue, but the same order."""
    renamed = dict(zip(old.check.operands, program.operands, strict=False))
    cause = {each._replace(subject=renamed.get(each.subject, each.subject)) for each in asked(old.cause)}
    stages = {(each.failure.is_backward, each.property, each.failure.outcome) for each in (old, new)}
    is_alike = old.failure.signature == new.failure.signature or (len(stages) == 1 and bool(cause))
    needs = {each.operand for each in new.cause if each.is_of_memory}
    return is_alike and cause <= features and needs <= {each.operand for each in cause}


def _is_the_case(case: Case, ops: set[str], finding: Finding, version: str, device: str) -> bool:
    """A case has no program to compare, so its summary must name the operator, the stage and the kind of cause."""
    symptom, summary = case.symptoms.get(device), case.summary.partition(". ")[0]
    if not symptom or symptom.outcome != "wrong-result" or case.expected(version, device) != "reproduced":
        return False
    names_it = any(re.search(rf"\._?{re.escape(op)}_?\(", case.source) and op in summary for op in ops)
    if not names_it or bool(re.search("gradient|backward", summary)) != finding.failure.is_backward:
        return False
    if any(each.is_of_memory for each in finding.cause):
        is_of_out = any(each.operand == "out" for each in finding.cause)
        return bool(OF_LAYOUTS.search(f"{summary} {case.workaround}")) and is_of_out == ("out=" in case.source)
    unusual = finding.check.dtypes - {"float32"}
    return any(dtype in summary or (dtypes.rank(dtype) == 1 and "integer" in summary) for dtype in unusual)


def _free(observed: Mapping[str, str]) -> list[str]:
    return sorted((release for release, verdict in observed.items() if verdict == "ok"), key=Version)


@functools.cache
def _findings(framework: str) -> list[known.Known]:
    return known.load(known.path_for(framework, None))


@functools.cache
def _cases(framework: str) -> list[Case]:
    return [reader.read(path) for path in corpus.paths() if path.parent.name == framework]
