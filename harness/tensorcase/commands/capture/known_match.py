"""The known case that a captured failure is. A message is not enough: many a misuse has the words of some bug."""

from collections.abc import Callable

from tensorcase.commands.capture.observer import RunEnding
from tensorcase.commands.capture.reducer import Reduced
from tensorcase.known_bugs import index
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.cases import corpus, reader
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.triage import matcher, paste
from tensorcase.model import real_layouts
from tensorcase.model.recorded_call import FailedCall, RecordedArray
from tensorcase.recorder.agent.request import Watch
from tensorcase.recorder.launch import Launch
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.search import calls
from tensorcase.search.calls import NamedCall

SAME_KERNEL = {"cross_entropy": "nll_loss"}


def known_cases(
    reduced: Reduced, failed: FailedCall, framework: str, run: Callable[[Launch, Watch], RunEnding]
) -> list[Case]:
    """Return the known cases that a captured failure is.

    Each has its symptom, and has a trigger that fails in the same kind of call when `run` watches it.
    """
    result, same = reduced.result, []
    for path in corpus.paths():
        if path.parent.name not in (framework, *FRAMEWORKS[framework].builds_on):
            continue
        case = reader.read(path)
        symptom = case.symptoms.get(result.device)
        if not symptom or (path.parent.name == framework and case.expected(result.version, result.device) == "ok"):
            continue
        if symptom.matches(str(result.outcome), result.exception, result.message, result.traceback + result.output):
            trigger = f'__name__ = "case"\nexec({case.source!r})\ntrigger({result.device!r})\n'
            ending = run(Launch(path, cells=trigger), Watch(framework))
            fails_alike = ending.status and ending.call and _error_type(ending.call) == _error_type(failed)
            if fails_alike and ending.call and _is_same(reduced, calls.from_record(ending.call.call)):
                same.append(case)
    return same if len({case.report for case in same}) == 1 else []  # two bugs that only their values tell apart


def _error_type(failed: FailedCall) -> str | None:
    return failed.error.type if failed.error else None


def _is_same(reduced: Reduced, theirs: NamedCall) -> bool:
    """Whether a case's call is of the same operator and stage, and has the same fault."""
    ours, fault = reduced.call, reduced.fault
    if SAME_KERNEL.get(ours.op, ours.op) != SAME_KERNEL.get(theirs.op, theirs.op):
        return False
    if (calls.GRADIENT in ours.operands) != (calls.GRADIENT in theirs.operands):
        return False
    if fault.aspect == "values":  # which a case's call does not tell
        return False
    if fault.aspect == "shape":
        return all(_outline(each) == _outline(_counterpart(name, ours, theirs)) for name, each in ours.operands.items())
    other = _counterpart(fault.operand, ours, theirs)
    if other is None:
        return False
    if fault.aspect == "layout":
        return real_layouts.has_own_layout(other)
    return other.dtype == ours.operands[fault.operand].dtype


def _counterpart(name: str, ours: NamedCall, theirs: NamedCall) -> RecordedArray | None:
    """Return their operand that stands for one of ours. A method and its symbol name their operands differently."""
    by_place = dict(zip(ours.operands, theirs.operands.values(), strict=False))
    return theirs.operands.get(name) or by_place.get(name)


def _outline(operand: RecordedArray | None) -> object:
    """Return an operand's dtype, and which of its axes are empty."""
    return operand and (operand.dtype, [min(size, 1) for size in operand.shape])


def known_findings(reduced: Reduced, framework: str) -> list[Bug]:
    """Return the known findings of the same operator that the case's own failure matches."""
    report = paste.read(reduced.result.output + reduced.result.traceback, framework)
    own = [bug for bug in index.load() if (bug.kind, bug.op) == ("finding", reduced.call.op)]
    return matcher.among(report, own)
