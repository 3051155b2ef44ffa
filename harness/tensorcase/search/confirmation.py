"""Confirm a finding: its script must fail alone, after a passing control."""

from collections.abc import Sequence
from functools import partial

from tensorcase.known_bugs.cases import writer
from tensorcase.model.finding import NO_WORKAROUND, Finding
from tensorcase.model.judgement import Failure
from tensorcase.operators.specification import short_name
from tensorcase.search import workarounds
from tensorcase.search.checker import Checker, Code

# Uninitialised memory often holds a harmless value, so one wrong answer that varies proves little.
FRESH_RUNS = {"wrong-result": 4, "crash": 1, "exception": 1}
SURVIVALS = 4
STRAY = ("accepts-layout", "device-fault")  # their exceptions may come of a stray read or write


def confirm(checker: Checker, finding: Finding, extras: Sequence[str]) -> tuple[Finding, str] | None:
    """The finding with its workaround, and its script, if that fails alone, in a process of its own."""
    outcome, checker.last_script = finding.failure.outcome, None
    hangs = outcome == "timeout"
    # Memory that a kernel leaves unwritten may still hold the control's answer, so a second try gives it other values.
    for reseed in (False, True) if outcome == "wrong-result" else (False,):
        code = checker.code(finding.check, finding.control, finding.failure, reseed=reseed)
        if code is None:
            continue
        # A fork is a new process, but its heap is laid out as the worker's is. So what may depend on stray memory
        # must also fail in a new interpreter, which costs a whole import.
        steady = code.same_numbers or (outcome == "exception" and finding.failure.rule not in STRAY)
        forks = 1
        interpreters = 0 if steady or hangs else FRESH_RUNS[outcome]
        finding, text = _with_script(checker, finding, extras, code)
        if checker.operators[finding.op].file:  # the worker has imported it already
            forks, interpreters = 0, max(1, interpreters)
            if copied := checker.with_copy(finding.op, text, hangs=hangs):  # that takes the first run
                text, interpreters = copied, interpreters - 1
        reproduces = partial(checker.reproduces, finding.op, text, hangs=hangs)
        fails_in_forks = all(reproduces(fresh=False) for _ in range(forks))
        if fails_in_forks and all(reproduces(fresh=True) for _ in range(interpreters)):
            return finding, text
    return None


def still_crashes(checker: Checker, finding: Finding, extras: Sequence[str]) -> bool:
    """Whether a known crash comes back in any of a few new interpreters. A wild access is not fatal every time."""
    is_crash = finding.failure.outcome == "crash"
    code = checker.code(finding.check, finding.control, finding.failure, reseed=False) if is_crash else None
    text = code and _with_script(checker, finding, extras, code)[1]
    return any(text and checker.reproduces(finding.op, text, hangs=False, fresh=True) for _ in range(SURVIVALS))


def _with_script(checker: Checker, finding: Finding, extras: Sequence[str], code: Code) -> tuple[Finding, str]:
    """The finding with the workaround that its control shows, and its script."""
    steps = checker.operators[finding.op].description.steps
    workaround = workarounds.between(finding.check, code.control, code.text, steps)
    finding = finding._replace(workaround=workaround)
    told = finding.summary() if code.control else f"{finding.summary()} {NO_WORKAROUND}"
    script = as_case(checker, finding.op, code, finding.failure, summary=told, workaround=workaround, extras=extras)
    return finding, script


def as_case(
    checker: Checker,
    op: str,
    code: Code,
    failure: Failure,
    *,
    summary: str,
    workaround: str,
    extras: Sequence[str] = (),
) -> str:
    """The code under a case's header, which says that it reproduces on the checker's release."""
    facts, device = checker.session.facts, checker.session.device
    return writer.script(
        variables=facts.variables,
        dependencies=[checker.operators[op].emitter.distribution, "numpy", *extras],
        op=short_name(op),
        workaround=workaround,
        devices=[device],
        symptom=writer.symptom(failure.outcome, failure.type, failure.text),
        summary=summary,
        code=code.text,
        reproduced=(device, str(facts.version)) if facts.published else None,
    )
