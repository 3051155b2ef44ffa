"""The claims about a program in a mode, which hold it to its twin."""

from __future__ import annotations

import itertools
import re
from typing import Iterator

import numpy as np

from ..frameworks import phrases
from ..model import dtypes, excuses, modes
from .claims import Claim, about_values, against, excused, tolerance_of
from .examination import Examination
from .facts import fact
from .finite_differences import MARGIN, PRECISION, Differences, feels_a_step
from .freedoms import has_ties
from .probe import Probe
from .sensitivity import slacks
from .tolerance import Slack, compare

TANGENT_STEPS = 2.0**-16, 2.0**-13.3  # a tangent is as large as 4
CLEAR = re.compile(
    r"not (yet |currently |been )?(implement|support|allow|register|differentiable)|unsupported|n't (yet )?support"
    r"|NotImplemented|data.?dependent|only supports? |CANNOT be used"
    f"|{phrases.pooled().overwritten}|{phrases.pooled().not_in_mode}",
    re.I,
)


def only_the_mode_raises(exam: Examination) -> bool:
    """Whether a call raises in a mode and not outside it.

    A mode may refuse an operator, if it says so. It may not refuse only some of the dtypes and layouts.
    """
    raised, program = exam.subject.raised, exam.program
    if not raised or raised.stage == "setup" or exam.twin.raised or program.extreme or program.shared:
        return False
    told = f"{raised.type}: {raised.original}"
    if re.search(exam.executor.emitter.modes[program.mode].fell_back, told):
        return False
    if not CLEAR.search(told):
        return True
    ordinary = program.widened("float32")._replace(gradient_like=None)
    return ordinary != program and not exam.executor.reference(ordinary).raised


def refusal(exam: Examination) -> Iterator[Claim]:
    """The claim that a mode should refuse what an eager call does."""
    error = exam.twin.raised
    assert error is not None
    problem = f"is given, though an eager call is refused: {error.text.strip().splitlines()[0][:150]}"
    yield Claim("result", problem, exam.subject)


def same_form(exam: Examination) -> Iterator[Claim]:
    """The claims that each answer has its twin's dtype and shape.

    Autocast chooses its results' dtypes, and a result that is constant has no tangent.
    """
    run, twin = exam.subject, exam.twin
    for name, dtype in twin.dtypes.items():
        shape = twin.values[name].shape
        if name.endswith(".grad"):
            if name not in run.values and exam.mode.backward and not run.raised and np.any(twin.values[name] != 0):
                gradient = exam.executor.emitter.gradient(run.spelling.variable(name[: -len(".grad")]))
                exists = (
                    f"{gradient} is not None" if run.gradients else exam.executor.emitter.has_history(run.results[0])
                )
                yield fact(name, "is missing, but should be there", run, f'{exists}, "{name} is missing"')
        elif name in run.dtypes:
            got = run.dtypes[name], run.values[name].shape
            want = got[0] if exam.mode.rounds_to and {got[0], dtype} <= set(dtypes.FLOATS) else dtype, shape
            problem = None if got == want else "is {} of shape {}, but should be {} of shape {}".format(*got, *want)
            condition = f"form_of({name})[1] == {shape}" if got[0] == want[0] else f"form_of({name}) == {want!r}"
            yield fact(name, problem, run, f"{condition}, form_of({name})")


def stated_dtypes(exam: Examination) -> Iterator[Claim]:
    """The claims that each result has the dtype that its graph states, for which the next kernel is chosen."""
    run = exam.subject
    for name, (source, stated) in run.stated.items():
        problem = None if stated == run.dtypes[name] else f"is {run.dtypes[name]}, but its graph says {stated}"
        yield fact(name, problem, run, f"{name}.dtype == {source}.dtype, {source}.dtype")


def same_strides(exam: Examination) -> Iterator[Claim]:
    """The claims that each result has its twin's strides. That of an axis of size 1 means nothing."""
    run, twin = exam.subject, exam.twin
    for name in sorted(run.strides.keys() & twin.strides.keys()):
        got, want, shape = run.strides[name], twin.strides[name], twin.values[name].shape
        axes = [axis for axis, size in enumerate(shape) if size > 1]
        problem = f"has strides {got}, but should have {want}" if any(got[a] != want[a] for a in axes) else None
        condition = f"[{name}.stride(axis) for axis in {axes}] == {[want[axis] for axis in axes]}"
        condition = f"{name}.stride() == {want}" if len(axes) == len(shape) else condition
        yield fact(name, problem, run, f"{condition}, {name}.stride()")


def same_views(exam: Examination) -> Iterator[Claim]:
    """The claims that a result is a view where its twin is, so that a later write to it has the same effect."""
    run, twin = exam.subject, exam.twin
    for name in sorted(run.viewed.keys() & twin.viewed.keys()):
        for operand in sorted(set(run.viewed[name]) ^ set(twin.viewed[name]))[:1]:
            is_view = operand in twin.viewed[name]
            problem = (
                f"is a copy of {operand}, but should be a view"
                if is_view
                else f"is a view of {operand}, but should be a copy"
            )
            shares = exam.executor.emitter.same_memory(name, run.spelling.variable(operand))
            yield fact(name, problem, run, shares if is_view else shares.replace(" == ", " != "))


def freedom(exam: Examination) -> str | None:
    """The excuse for values that differ from the twin's."""
    eager = exam.eager
    if exam.mode.rounds_to and eager.program.extreme:
        return excuses.DTYPE_LIMITS
    return eager.freedom or eager.lossy_convention


def same_values(exam: Examination) -> Iterator[Claim]:
    return against(exam.executor, exam.subject, exam.twin, probed=exam.twin)


def has_slopes(exam: Examination) -> bool:
    return "own-gradient" not in exam.traits and feels_a_step(exam.subject)


def lacks_slopes(exam: Examination) -> str | None:
    """The excuse for a derivative that may not be the only right one at these values."""
    program = exam.program
    if program.extreme:
        return excuses.DTYPE_LIMITS
    if not program.kinds.isdisjoint(("zeros", "halves")):
        return excuses.KINK
    return excuses.TIES if has_ties(exam.subject) else None


def tangents(exam: Examination) -> Iterator[Claim]:
    """The claims that hold forward AD to finite differences along the tangents that were given."""
    run, executor = exam.subject, exam.executor
    wide = executor.reference(exam.program.eager().widened().with_grads([]))
    given = {name: run.inputs[name + modes.SECOND] for name in run.program.needing_grad}
    direction = {name: each.astype(np.result_type(each, "float64")) for name, each in given.items()}
    probe = Probe(executor, run)
    for name in run.results:
        got, here = run.values[name], wide.values.get(name)
        if here is None or here.shape != got.shape or here.dtype.name not in ("float64", "complex128"):
            continue
        differences = Differences(executor, wide, [name])
        first, second = (differences.careful(direction, step) for step in TANGENT_STEPS)
        want = np.where(np.isfinite(here), first.value.reshape(got.shape), np.nan)
        doubt = np.max([first.uncertainty, second.uncertainty, np.abs(first.value - second.value)], axis=0)
        scale = np.abs(want[np.isfinite(want)]).max(initial=0)
        measured = Slack(MARGIN * doubt + PRECISION * scale, singular=doubt > scale / 100)
        tolerance = tolerance_of(executor, run, name)
        comparison = compare(got, want, tolerance, itertools.chain([measured], slacks(probe, name, want, tolerance)))
        if comparison.excuse == excuses.ILL_CONDITIONED:
            yield excused(name, run, excuses.KINK)
        else:
            yield about_values(name, comparison, run, want)
