"""A claim is one thing that should hold of a program: a rule, applied to one of its answers."""

from __future__ import annotations

import math
import os
from typing import Any, Callable, Iterator, NamedTuple

import numpy as np

from ..model import dtypes, excuses, modes
from ..model.value_kinds import SOME_NONFINITE
from . import freedoms
from .assert_lines import assertion
from .executor import Executor, Raised, Run
from .probe import Probe
from .results import is_result
from .sensitivity import slacks
from .tolerance import EPS, Comparison, Tolerance, compare, loosest


class Movement(NamedTuple):
    """A claim that one element of an answer differs from that of an earlier run."""

    before: Run
    control: Run  # whose element does differ
    element: int


class Claim(NamedTuple):
    """One rule's verdict on one answer, with what a script needs in order to repeat it."""

    target: str  # "result", "result[1]", "x.grad", the operand whose memory it is, or the stage that raised
    problem: str | None
    run: Run
    assertion: Callable[[Run], str] | None = None  # the claim as a line of a script, about that run or its reference
    reference: Run | None = None
    raised: Raised | None = None
    excuse: str | None = None  # why it neither holds nor fails
    error: float | None = None  # of the worst element, as a share of its size
    slight: bool = False  # a loss of a few digits, and no gross error
    estimate: float | None = None  # of `distance`, where there is no reference
    change: Movement | None = None  # in place of an assertion on one run
    shapes_differ: bool = False  # a comparison of values found another shape

    @property
    def distance(self) -> float | None:
        """The distance of a whole wrong answer from its reference, as a share of the reference's length."""
        if not (self.problem and self.reference):
            return self.estimate
        got, want = (run.values[self.target].astype("complex128").ravel() for run in (self.run, self.reference))
        share = float(np.linalg.norm(got - want) / np.linalg.norm(want)) if got.size == want.size else math.nan
        return share if math.isfinite(share) else None


def excused(target: str, run: Run, excuse: str) -> Claim:
    """A claim that neither holds nor fails."""
    return Claim(target, None, run, excuse=excuse)


def about_values(target: str, comparison: Comparison, run: Run, want: Any, reference: Run | None = None) -> Claim:
    """The claim that a comparison of values makes."""

    def line(run: Run) -> str:
        return assertion(run.readings[target], run.values[target], want, comparison)

    claim = Claim(target, comparison.problem, run, line, reference, shapes_differ=comparison.shapes)
    return claim._replace(excuse=comparison.excuse, error=comparison.error, slight=comparison.slight)


def tolerance_of(executor: Executor, run: Run, name: str, reference: Run | None = None) -> Tolerance:
    """The tolerance of one of a run's answers."""
    program, description, traits = run.program, run.spelling.description, run.spelling.traits
    rounds_to = modes.EVERY[program.mode].rounds_to, description.rounds_to
    of_answers = {*run.dtypes.values(), *(reference.dtypes.values() if reference else ()), *rounds_to}
    involved = program.dtypes | of_answers
    has_integers = any(dtype in dtypes.INTEGERS for dtype in program.dtypes)
    if has_integers and (program.out_wider or not is_result(name) or "elementwise" not in traits):
        involved.add("float32")  # a step that takes only integers gives it
    allows_tf32 = executor.adapter.device != "cpu" and os.environ.get("NVIDIA_TF32_OVERRIDE") != "0"
    is_derivative = not is_result(name) or modes.EVERY[program.mode].derives
    terms = _terms(run, name, is_derivative)
    separately = terms == 1 and not traits.isdisjoint(("elementwise", "exact"))
    is_exact = "exact" in traits and not is_derivative
    # A value that is only moved is rounded by the dtype that it is moved into, and no other.
    given = loosest(of_answers)
    return Tolerance(
        given if is_exact and given and not program.out_wider else loosest(involved),
        terms,
        description.precision,
        exact=is_exact,
        separately=separately,
        extreme=program.extreme,
        is_mostly_ordinary=program.extreme and program.kinds.issubset(SOME_NONFINITE),
        truncates="truncates" in traits and all(dtypes.rank(dtype) < 2 for dtype in program.dtypes),
        tf32=allows_tf32 and not separately and not involved.isdisjoint(("float32", "complex64")),
        nan_is_undefined="infinite" in program.kinds,
        trusts_nonfinite=bool(reference and reference.dtypes),
    )


def _terms(run: Run, name: str, is_derivative: bool) -> int:
    """The most values that may be summed into one element. Backward sums over what forward has broadcast."""
    traits = run.spelling.traits
    if not is_derivative and not traits.isdisjoint(("elementwise", "exact")):
        return 1
    largest = max(each.size for each in (*run.inputs.values(), *run.values.values()))
    if "elementwise" in traits:
        operand = run.inputs.get(name[: -len(".grad")], run.values[name])  # whose size a thinned gradient has lost
        return max(1, largest // max(1, operand.size))
    if run.program.is_large:  # an element of a product of matrices sums about a row of an operand
        return min(largest, max(run.program.longest, int(4 * largest / math.sqrt(run.values[name].size or 1))))
    return max(1, largest)


def against(executor: Executor, subject: Run, reference: Run, probed: Run | None = None) -> Iterator[Claim]:
    """Compare each answer that both runs have.

    Gradients are compared only if the results agree, or one bug would show as two. What rounding can do is measured on
    `probed`, where that is cheaper to run than the subject.
    """
    probe = Probe(executor, probed or subject)
    results: list[Claim] = []
    for name in subject.values:
        if name not in reference.values or (not is_result(name) and any(each.problem for each in results)):
            continue
        tolerance, earlier = tolerance_of(executor, subject, name, reference), [each.excuse for each in results]
        if not is_result(name) and tolerance.extreme:
            yield excused(name, subject, excuses.DTYPE_LIMITS)
            continue
        want = _wanted(executor, subject, reference, name)
        comparison = _compare(probe, subject.values[name], name, want, tolerance, reference)
        excuse = comparison.problem and freedoms.excuse(executor, subject, reference, name, tolerance, earlier)
        claim = excused(name, subject, excuse) if excuse else about_values(name, comparison, subject, want, reference)
        if is_result(name):
            results.append(claim)
        yield claim


def _wanted(executor: Executor, subject: Run, reference: Run, name: str) -> Any:
    """The reference's answer, as the subject can give it."""
    got, want = subject.values[name], reference.values[name]
    if got.size == want.size == 1 and not executor.emitter.has_0d:
        want = want.reshape(got.shape)
    is_cast = "bool" in subject.program.dtypes or not subject.spelling.traits.isdisjoint(("casts", "as-asked"))
    return np.asarray(want != 0) if got.dtype == bool and is_cast else want  # True + True is True


def _compare(probe: Probe, got: Any, name: str, want: Any, tolerance: Tolerance, reference: Run) -> Comparison:
    is_of_integers = got.dtype.kind in "biu" and all(dtypes.rank(dtype) < 2 for dtype in probe.subject.program.dtypes)
    if is_of_integers or tolerance.exact or not tolerance.dtype:
        return compare(got, want, tolerance)
    comparison = compare(got, want, tolerance, slacks(probe, name, want, tolerance, reference))
    # Two calls that both round to float32 on the way agree only that far. The rule "float64" reports the cast.
    if comparison.slight and tolerance.unit == EPS["float64"] and reference.dtypes and probe.rounds_to_float32(name):
        return _compare(probe, got, name, want, tolerance._replace(dtype="float32"), reference)
    return comparison
