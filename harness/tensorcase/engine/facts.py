"""The claims that need no tolerance: about exceptions, memory, dtypes and shapes."""

from __future__ import annotations

from typing import Any, Iterator, Sequence

import numpy as np

from ..model import dtypes, views
from ..model.thinning import MOST_COMPARED
from . import gradients
from .assert_lines import assertion
from .claims import Claim
from .examination import Examination
from .executor import Run
from .results import NONE
from .tolerance import Comparison, shown

MODERATE = 1e4  # real values, unlike generated ones, may be of any size
FORM_OF = """def form_of(value):
    if hasattr(value, "shape"):
        return str(value.dtype).rpartition(".")[2], tuple(value.shape)
    if isinstance(value, (tuple, list)):
        return [form_of(each) for each in value]
    if hasattr(value, "items"):
        return {key: form_of(each) for key, each in value.items()}
    if hasattr(value, "__slots__"):
        return {name: form_of(getattr(value, name, None)) for name in value.__slots__}
    return form_of(vars(value)) if hasattr(value, "__dict__") else type(value).__name__"""


def fact(target: str, problem: str | None, run: Run, condition: str) -> Claim:
    """A claim that a script asserts as this condition."""
    return Claim(target, problem, run, lambda _: f"assert {condition}")


def raised(exam: Examination) -> Iterator[Claim]:
    """The claim that the call should not have raised."""
    error = exam.subject.raised
    assert error is not None
    yield Claim(error.stage, f"{error.type}: {error.text}", exam.subject, raised=error)


def fails_its_assertion(exam: Examination) -> bool:
    """Whether a user's assertion fails that holds for the same values in another layout or dtype."""
    raised = exam.subject.raised
    if not (raised and raised.is_assertion and raised.stage == "forward"):
        return False
    return any(run.accepted for run in _same_values(exam, dtypes.FLOATS[:2]))


def has_results(exam: Examination) -> Iterator[Claim]:
    """The claims that a function gives a tensor, and not None or the like, wherever another layout or dtype does."""
    run = exam.subject
    if not run.unread or ("by-dtype" in exam.traits and not exam.program.strided):
        return
    right = with_most_results(exam).results
    for name, kind in run.unread.items():
        if any(each == name or each.startswith((f"{name}[", f"{name}.")) for each in right):
            condition = f"{name} is not None" if kind == NONE else f'type({name}).__name__ != "{kind[len("a ") :]}"'
            problem = f"is {kind}, but should hold a tensor or a number"
            yield fact(name, problem, run, condition)


def with_most_results(exam: Examination) -> Run:
    """The run of the same values that gives most. Half precision may be slow, so it is asked only as a last resort."""
    floats = dtypes.FLOATS[:2] if exam.subject.results else dtypes.FLOATS
    return max(_same_values(exam, floats), key=lambda run: len(run.results))


def _same_values(exam: Examination, floats: Sequence[str]) -> Iterator[Run]:
    """The contiguous run, if the program is strided; else its runs in these dtypes."""
    if exam.program.strided:
        return iter([exam.packed])
    return (exam.executor.reference(exam.program.widened(dtype)) for dtype in floats)


def inputs(exam: Examination) -> Iterator[Claim]:
    """The claims that the operands which the call only reads are unchanged."""
    return (_unchanged(exam.subject, name) for name in exam.subject.memory if name not in exam.subject.written)


def surroundings(exam: Examination) -> Iterator[Claim]:
    """The claims that the storage around each written view is unchanged."""
    return (_unchanged(exam.subject, name) for name in exam.subject.memory if name in exam.subject.written)


def _unchanged(run: Run, name: str) -> Claim:
    reading, got, want = run.memory[name]
    comparison = Comparison()
    if got.shape != want.shape:
        condition = f"np.shape({reading}) == {want.shape}"
        return fact(name, f"has shape {got.shape}, but should have {want.shape}", run, condition)
    if got.tobytes() != want.tobytes():
        for first in np.flatnonzero((got != want) & ((got == got) | (want == want)))[:1]:
            problem = f"holds {shown(got.flat[first])}, but should hold {shown(want.flat[first])}"
            comparison = Comparison(problem, element=int(first), uniform=name not in run.written)
    return Claim(name, comparison.problem, run, lambda _: assertion(reading, got, want, comparison))


def same_form(exam: Examination) -> Iterator[Claim]:
    """The claim that a layout changes neither the results' number, nor their dtypes, nor their axes of size 1.

    Any other difference in shape is told with the values.
    """
    runs = exam.subject, exam.packed
    got, want = ({name: (run.dtypes.get(name), run.values[name].shape) for name in run.results} for run in runs)
    problem = None
    if got.keys() != want.keys():
        problem = f"has the parts {', '.join(got)}, but should have {', '.join(want)}"
    elif got != want and all(runs[0].values[n].squeeze().shape == runs[1].values[n].squeeze().shape for n in got):
        name = next(name for name in got if got[name] != want[name])
        told = (f"{dtype or 'no tensor'} of shape {shape}" for dtype, shape in (got[name], want[name]))
        problem = "{} {}, but should be {}".format("is" if name == "result" else f"has {name} as", *told)
    yield Claim("result", problem, exam.subject, lambda _: _form_assertion(runs[1]))


def _form_assertion(right: Run) -> str:
    names: dict[str, Any] = {}
    exec(FORM_OF, names)
    return f"assert form_of(result) == {names['form_of'](right.script.names['result'])!r}, form_of(result)"


def gradient_form(exam: Examination) -> Iterator[Claim]:
    """The claims that each gradient has its operand's dtype and shape."""
    run = exam.subject
    for name in exam.program.needing_grad:
        target, operand, variable = f"{name}.grad", exam.program.operands[name], run.spelling.variable(name)
        if target in run.values:
            is_thinned = exam.program.thinned and views.count(operand.shape) > MOST_COMPARED
            got = f"{run.dtypes[target]} of shape {operand.shape if is_thinned else run.values[target].shape}"
            want = f"{operand.dtype} of shape {operand.shape}"
            problem = None if got == want else f"is {got}, but should be {want}"
            gradient = exam.executor.emitter.gradient(variable)
            ours, its = (f"{each}.dtype, tuple({each}.shape)" for each in (gradient, variable))
            yield fact(target, problem, run, f"({ours}) == ({its})")


def has_gradient(exam: Examination) -> Iterator[Claim]:
    """The claims that each operand which the result depends on gets a gradient."""
    run, emitter = exam.subject, exam.executor.emitter
    inexact = [name for name in exam.program.incoming or run.results if run.dtypes.get(name) in dtypes.INEXACT]
    for name in exam.program.needing_grad if inexact else ():
        target = f"{name}.grad"
        if target in run.values or gradients.smoothly_depends(exam, inexact, name):
            gradient = emitter.gradient(run.spelling.variable(name))
            exists = f"{gradient} is not None" if run.gradients else emitter.has_history(inexact[0])
            problem = None if target in run.values else f"is missing, but the result depends on {name}"
            yield fact(target, problem, run, f'{exists}, "{target} is missing"')


def must_be_finite(exam: Examination) -> bool:
    """Whether the operator promises a number here: its operands have elements, and none is near a dtype's limits."""
    if "finite" not in exam.traits or not exam.program.kinds <= {"negative", "zeros"}:
        return False
    inputs = exam.subject.inputs.values()
    return all(each.size and np.abs(each).max() < MODERATE for each in inputs) and exam.packed.accepted


def finite(exam: Examination) -> Iterator[Claim]:
    """The claims that no result holds a NaN."""
    run = exam.packed
    for name in run.results:
        has_nan = bool((run.values[name] != run.values[name]).any())
        problem = "holds nan, but should be a number, since its operands are finite" if has_nan else None
        yield fact(name, problem, run, f"not np.isnan({run.readings[name]}).any()")
