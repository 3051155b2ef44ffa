"""A finding's script: the lines that ran, as a trigger and a control, each with its assertion."""

from __future__ import annotations

import re
import textwrap
import traceback
from typing import Iterator, NamedTuple

from ..frameworks import Adapter
from ..frameworks.emitter import mentions
from ..model import modes
from ..model.engine_messages import Script, WriteScript
from ..model.judgement import Failure, Trial
from ..model.messages import Error, Limits
from ..model.program import Program
from ..runtime.worker import child
from ..runtime.worker.pipes import Reporter
from . import batches, refusals, rules, unwritten
from .assert_lines import assertion
from .claims import Claim, Movement, tolerance_of
from .examination import Examination
from .executor import DeviceFailed, Executor, Run
from .facts import FORM_OF
from .rules import Rule
from .spelling import REFERENCE
from .tolerance import compare

FORWARD = ("setup", "forward")
WHOLE = (*FORWARD, "gradient", "backward")
HELPERS = {"form_of": FORM_OF, "is_refusal": refusals.IS_REFUSAL}


class Control(NamedTuple):
    """The lines of a call that is right, beside the trigger."""

    lines: list[str]
    program: Program | None = None  # None: no neighbouring call is right


def run(adapter: Adapter, request: WriteScript, limits: Limits) -> Script | Error:
    """Write a failure's script in a child. It is empty if that dies."""
    ending = child.run(write, adapter, request, limits)
    return ending.reports[0] if ending.reports else Script()


def write(adapter: Adapter, request: WriteScript, limits: Limits, reporter: Reporter[Script | Error]) -> None:
    """The child's task."""
    try:
        executor = batches.start(adapter, request.operators, lambda stage: None)
        executor.keeps_tensors = True
        unwritten.make_dirty()  # a reference that reads such memory then gives an answer that its control will not
        reporter.finish(_written(executor, request.trial, request.failure, request.neighbour, request.reseed))
    except DeviceFailed:  # as when the process dies
        reporter.finish(Script())
    except Exception:
        reporter.finish(Error(traceback.format_exc()))


def _written(executor: Executor, trial: Trial, failure: Failure, neighbour: Trial | None, reseed: bool) -> Script:
    """The script's functions. With `reseed`, the control has other values than the trigger."""
    rule, problem = rules.RULES[failure.rule], None
    if rule.raises:
        trigger = _until_it_raises(executor, trial.program, failure)
        control = neighbour and Control(_until_it_raises(executor, neighbour.program, failure), neighbour.program)
    else:
        exam, claim = _claim(executor, trial, rule, failure.target)
        if claim is None:
            return Script()
        trigger, problem = _asserting(exam, claim, claim.run, rule), claim.problem
        if reseed:
            trial, neighbour = _reseeded(trial), neighbour and _reseeded(neighbour)
            exam, claim = _claim(executor, trial, rule, failure.target)
        control = next(_controls(exam, rule, claim, neighbour), None) if claim else None
    if not control:
        last_resort = _twin if modes.EVERY[trial.program.mode].twin else _stopping_short
        control = last_resort(executor, trial.program, failure)
    bodies = {"trigger": _tidied(trigger), "control": _tidied(control.lines)}
    blocks = [f"def {name}(device):\n" + textwrap.indent("\n".join(lines), "    ") for name, lines in bodies.items()]
    at_hand = {**HELPERS, REFERENCE: executor.spelling(trial.program).description.reference}
    helpers = [source for name, source in at_hand.items() if source and re.search(rf"\b{name}\(", "\n".join(blocks))]
    return Script([*helpers, *blocks], control.program, problem)


def _tidied(lines: list[str]) -> list[str]:
    """The lines without a `result = out` that nothing reads."""
    return [
        line
        for number, line in enumerate(lines)
        if not re.fullmatch(r"result = \w+", line) or mentions("\n".join(lines[number + 1 :]), "result")
    ]


def _lines(run: Run, stages: tuple[str, ...]) -> list[str]:
    return [line.filled() for line in run.script.lines if line.stage in stages]


def _until_it_raises(executor: Executor, program: Program, failure: Failure) -> list[str]:
    """The lines of a call that raises or dies. They print its answer, since a lazy framework computes no other."""
    run = executor.run(program, before=failure.target)
    shown = [executor.emitter.gradient(run.spelling.variable(name)) for name in program.needing_grad]
    return [*_lines(run, WHOLE), f"print({', '.join(shown) if run.gradients and shown else 'result'})"]


def _claim(executor: Executor, trial: Trial, rule: Rule, target: str) -> tuple[Examination, Claim | None]:
    exam = Examination(executor, trial, thorough=True)
    claims = [claim for _, claim in rules.claims(exam, [rule.name]) if not claim.excuse]
    return exam, min(claims, key=lambda each: each.target != target, default=None)


def _asserting(exam: Examination, claim: Claim, run: Run, rule: Rule) -> list[str]:
    if rule.refuses:
        assert exam.twin.raised
        return [*_lines(run, FORWARD[:1]), *refusals.expecting(exam.twin.raised, _lines(run, FORWARD[1:]))]
    if rule.repeats:
        stages = WHOLE if claim.target.endswith(".grad") else FORWARD
        return unwritten.script(_lines(run, stages), run.readings[claim.target])
    if claim.change:
        return _differing(claim.target, claim.change, run)
    assert claim.assertion is not None
    needs_backward = claim.target.endswith(".grad") or rule.property == "memory"
    comment = f"  # {rule.worded(run.program)}" if rule.wording and claim.problem and run is claim.run else ""
    return [*_lines(run, WHOLE if needs_backward else FORWARD), claim.assertion(run) + comment]


def _differing(target: str, change: Movement, run: Run) -> list[str]:
    """Two calls, whose answers must not be the same."""
    stages = WHOLE if target.endswith(".grad") else FORWARD
    before, after = (f"np.ravel({each.readings[target]})[{change.element}]" for each in (change.before, run))
    differs = f'assert {after} != before, "other values gave the same answer"'
    return [*_lines(change.before, stages), f"before = {before}", "", *_lines(run, stages), differs]


def _reseeded(trial: Trial) -> Trial:
    """The trial with other values, unless it carries answers for these."""
    if trial.elsewhere or trial.expected:
        return trial
    return trial._replace(program=trial.program._replace(seed=trial.program.seed + 1))


def _controls(exam: Examination, rule: Rule, claim: Claim, neighbour: Trial | None) -> Iterator[Control]:
    """The calls that could serve as the control, the nearest first."""
    executor = exam.executor
    if claim.change:
        lines = _asserting(exam, claim, claim.change.control, rule)
        yield Control(["# A change that float32 can hold does show.", *lines])
    nearer = executor.run(rule.nearer(exam.program)) if rule.nearer else None
    if nearer and claim.target in nearer.values and _holds(claim, nearer):
        yield Control(_asserting(exam, claim, nearer, rule), nearer.program)
    reference = rule.reference and rule.reference(exam)
    if reference and (reference.accepted or rule.refuses):
        has_none = rule.property == "memory"  # a contiguous target has no surroundings
        lines = _as_it_is(executor, reference) if has_none else _asserting(exam, claim, reference, rule)
        yield Control(lines, reference.program)
    if neighbour:
        beside, own = _claim(executor, neighbour, rule, claim.target)
        if own and not own.problem:
            yield Control(_asserting(beside, own, own.run, rule), neighbour.program)
    if claim.reference and claim.reference.script.lines:
        yield Control(["# Where the right answer comes from.", *_asserting(exam, claim, claim.reference, rule)])


def _holds(claim: Claim, run: Run) -> bool:
    assert claim.assertion is not None
    exec(FORM_OF, run.script.names)
    try:
        exec(claim.assertion(run), run.script.names)
    except AssertionError:
        return False
    return True


def _as_it_is(executor: Executor, run: Run) -> list[str]:
    """The forward pass, held to the answer that it gives now."""
    name = run.results[0]
    want = run.values[name]
    comparison = compare(want, want, tolerance_of(executor, run, name))
    return [*_lines(run, FORWARD), assertion(run.readings[name], want, want, comparison)]


def _twin(executor: Executor, program: Program, failure: Failure) -> Control:
    """The same call outside its mode, for where no variation passes in it."""
    run = executor.run(modes.twin(program))
    return Control([*_lines(run, WHOLE if failure.is_backward else FORWARD), "print(result)"], run.program)


def _stopping_short(executor: Executor, program: Program, failure: Failure) -> Control:
    """All that comes before the step that fails, for where no variation of the call passes."""
    run = executor.run(program, before="backward" if failure.is_backward else "forward")
    shown = f"print({', '.join(map(run.spelling.variable, program.operands))})"
    lines = _as_it_is(executor, run) if failure.is_backward and run.results else [*_lines(run, FORWARD[:1]), shown]
    return Control(["# All but the step that fails.", *lines])
