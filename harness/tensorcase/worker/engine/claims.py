"""A claim is one thing that should hold of a program: a rule, applied to one of its answers."""

from __future__ import annotations

import math
import os
from typing import Any, Callable, Iterator, NamedTuple

import numpy as np

from . import dtypes, excuses, modes
from .assert_lines import assertion
from .executor import Executor, Raised, Run
from .finite_differences import end_to_end
from .results import is_result
from .sensitivity import Sensitivity
from .tolerance import EPS, Comparison, Tolerance, compare, loosest


class Claim(NamedTuple):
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
    differs_from: tuple[Run, Run] | None = None  # a run whose answer must be another, and one whose answer is

    @property
    def distance(self) -> float | None:
        """That of a whole wrong answer from its reference's, as a share of that one's length."""
        if not (self.problem and self.reference):
            return self.estimate
        got, want = (run.values[self.target].astype("complex128").ravel() for run in (self.run, self.reference))
        share = float(np.linalg.norm(got - want) / np.linalg.norm(want)) if got.size == want.size else math.nan
        return share if math.isfinite(share) else None


def excused(target: str, run: Run, excuse: str) -> Claim:
    return Claim(target, None, run, excuse=excuse)


def about_values(target: str, comparison: Comparison, run: Run, want: Any, reference: Run | None = None) -> Claim:
    def line(run: Run) -> str:
        return assertion(run.readings[target], run.values[target], want, comparison)

    claim = Claim(target, comparison.problem, run, line, reference)
    return claim._replace(excuse=comparison.excuse, error=comparison.error, slight=comparison.slight)


def tolerance_of(executor: Executor, run: Run, name: str, reference: Run | None = None) -> Tolerance:
    """The tolerance of one of a run's answers."""
    program, description, traits = run.program, run.spelling.description, run.spelling.traits
    rounds_to = modes.EVERY[program.mode].rounds_to, description.rounds_to
    involved = {*program.dtypes, *run.dtypes.values(), *(reference.dtypes.values() if reference else ()), *rounds_to}
    if program.out_wider and any(dtypes.rank(dtype) < 2 for dtype in program.dtypes):
        involved.add("float32")  # in which integers are computed, before they are stored in `out`
    allows_tf32 = executor.adapter.device != "cpu" and os.environ.get("NVIDIA_TF32_OVERRIDE") != "0"
    is_derivative = not is_result(name) or modes.EVERY[program.mode].derives
    terms = _terms(run, name, is_derivative)
    separately = terms == 1 and not traits.isdisjoint(("elementwise", "exact"))
    is_exact = "exact" in traits and not is_derivative
    # A value that is only moved is rounded by the dtype that it is moved into, and no other.
    given = loosest([*run.dtypes.values(), *(reference.dtypes.values() if reference else ()), *rounds_to])
    return Tolerance(
        given if is_exact and given and not program.out_wider else loosest(involved),
        terms,
        description.precision,
        exact=is_exact,
        separately=separately,
        extreme=program.extreme,
        truncates="truncates" in traits and all(dtypes.rank(dtype) < 2 for dtype in program.dtypes),
        tf32=allows_tf32 and not separately and not involved.isdisjoint(("float32", "complex64")),
        trusts_nonfinite=bool(reference and reference.dtypes),
    )


def _terms(run: Run, name: str, is_derivative: bool) -> int:
    """The most values that may be summed into one element. Backward sums over what forward has broadcast."""
    traits = run.spelling.traits
    if not is_derivative and not traits.isdisjoint(("elementwise", "exact")):
        return 1
    largest = max(each.size for each in (*run.inputs.values(), *run.values.values()))
    return max(1, largest // max(1, run.values[name].size) if "elementwise" in traits else largest)


def against(executor: Executor, subject: Run, reference: Run, probed: Run | None = None) -> Iterator[Claim]:
    """Each answer that both runs have. Gradients are compared only if the results agree, or one bug would show as two.

    What rounding can do is measured on `probed`, where that is cheaper to run than the subject.
    """
    sensitivity = Sensitivity(executor, probed or subject, reference)
    results: list[Claim] = []
    for name, got in subject.values.items():
        if name not in reference.values or (not is_result(name) and any(each.problem for each in results)):
            continue
        want, tolerance = reference.values[name], tolerance_of(executor, subject, name, reference)
        if got.size == want.size == 1 and not executor.emitter.has_0d:
            want = want.reshape(got.shape)
        if not is_result(name) and tolerance.extreme:
            yield excused(name, subject, excuses.DTYPE_LIMITS)
            continue
        comparison = _compare(subject, name, want, tolerance, sensitivity)
        # Two calls that both round to float32 on the way agree only that far. The rule "float64" reports the cast.
        is_fine = tolerance.unit == EPS["float64"] and reference.dtypes
        if comparison.slight and is_fine and sensitivity.rounds_to_float32(name):
            comparison = _compare(subject, name, want, tolerance._replace(dtype="float32"), sensitivity)
        excuse = comparison.problem and _excuse(executor, subject, reference, name, tolerance, results)
        claim = excused(name, subject, excuse) if excuse else about_values(name, comparison, subject, want, reference)
        if is_result(name):
            results.append(claim)
        yield claim


def _compare(run: Run, name: str, want: Any, tolerance: Tolerance, sensitivity: Sensitivity) -> Comparison:
    got = run.values[name]
    is_of_integers = got.dtype.kind in "biu" and all(dtypes.rank(dtype) < 2 for dtype in run.program.dtypes)
    is_rounded = tolerance.dtype and not tolerance.exact and not is_of_integers
    return compare(got, want, tolerance, sensitivity.slacks(name, want, tolerance) if is_rounded else ())


def _excuse(
    executor: Executor, subject: Run, reference: Run, name: str, tolerance: Tolerance, results: list[Claim]
) -> str | None:
    """The freedom that lets this answer differ from its reference's, if there is one."""
    spelling, is_gradient = subject.spelling, not is_result(name)
    indices = [subject.results[number] for number in spelling.description.indices if number < len(subject.results)]
    is_tied = (is_gradient or name in indices) and "selects" in spelling.traits and has_ties(subject, tolerance.dtype)
    if is_tied and (name in indices or _only_shared_otherwise(subject, reference, tolerance)):
        return excuses.TIES
    if is_gradient and _is_near_overflow(reference, tolerance.dtype):
        return excuses.OVERFLOW
    if is_gradient and any(each.excuse == excuses.ILL_CONDITIONED for each in results):
        return excuses.ILL_CONDITIONED  # backward reuses them
    if reference.dtypes and _is_random(executor, reference, name, tolerance):
        return excuses.RANDOM
    return None


def has_ties(run: Run, dtype: str | None) -> bool:
    values = np.concatenate([np.ravel(run.inputs[name]) for name in run.program.data])
    if len(run.program.dtypes) > 1 and dtype:  # promotion may round neighbours together
        ordered = np.sort(values.real.astype("float64"))
        return bool((np.diff(ordered) <= EPS[dtype] * np.abs(ordered[1:])).any())
    return len(np.unique(values)) < values.size or bool((values != values).any())


def _only_shared_otherwise(subject: Run, reference: Run, tolerance: Tolerance) -> bool:
    """Whether each set of equal values gets the same gradient in all. How they share it is free."""
    data = list(subject.program.data)
    names = [f"{each}.grad" for each in data]
    if len(subject.program.dtypes) > 1 or any(name not in run.values for name in names for run in (subject, reference)):
        return True
    _, groups = np.unique(end_to_end([subject.inputs[each] for each in data]), return_inverse=True)
    got, want = (end_to_end([run.values[name] for name in names]).real for run in (subject, reference))
    if not got.size == want.size == groups.size or not np.isfinite(want).all():
        return True
    allowed = tolerance.relative * np.bincount(groups, np.abs(want)).max()
    return bool((np.abs(np.bincount(groups, got - want)) <= allowed).all())


def _is_near_overflow(run: Run, dtype: str | None) -> bool:
    """Whether backward, which multiplies the results, may overflow on its way."""
    top = 4000.0 if dtype == "float16" else 1e18
    return any((np.abs(run.values[name].astype("complex128")) >= top).any() for name in run.results)


def _is_random(executor: Executor, reference: Run, name: str, tolerance: Tolerance) -> bool:
    for _ in range(2):
        again = executor.run(reference.program).values.get(name)
        if again is None or compare(again, reference.values[name], tolerance).problem:
            return True
    return False
