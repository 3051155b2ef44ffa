"""The freedoms that excuse an answer once it has differed from its reference."""

from __future__ import annotations

from typing import Collection

import numpy as np

from ..model import excuses
from .executor import Executor, Run
from .finite_differences import end_to_end
from .results import is_result
from .tolerance import EPS, Tolerance, compare, loosest


def excuse(
    executor: Executor, subject: Run, reference: Run, name: str, tolerance: Tolerance, after: Collection[str | None]
) -> str | None:
    """The freedom that lets this answer differ from its reference's, if there is one.

    `after` are the excuses of the results that were judged before it.
    """
    spelling, is_gradient = subject.spelling, not is_result(name)
    indices = [subject.results[number] for number in spelling.description.indices if number < len(subject.results)]
    is_tied = (is_gradient or name in indices) and has_ties(subject)
    if is_tied and (name in indices or _only_shared_otherwise(subject, reference, tolerance)):
        return excuses.TIES
    if is_gradient and _is_near_overflow(reference, tolerance.dtype):
        return excuses.OVERFLOW
    if is_gradient and _has_underflowed(subject, reference, name, tolerance):
        return excuses.UNDERFLOW
    if is_gradient and excuses.ILL_CONDITIONED in after:
        return excuses.ILL_CONDITIONED  # backward reuses them
    if reference.dtypes and _is_random(executor, reference, name, tolerance):
        return excuses.RANDOM
    return None


def has_ties(run: Run) -> bool:
    """Whether an operator that selects among its values is given equal ones."""
    if "selects" not in run.spelling.traits or not run.program.data:
        return False
    dtype = loosest([*run.program.dtypes, *run.dtypes.values()])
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


def _has_underflowed(subject: Run, reference: Run, name: str, tolerance: Tolerance) -> bool:
    """Whether tiny operands gave a result below the dtype's range, from which backward may start. No NaN is excused."""
    if "tiny" not in subject.program.kinds or tolerance.separately or not np.isfinite(subject.values[name]).all():
        return False
    sizes = (np.abs(reference.values[each].astype("complex128")) for each in reference.results)
    return any(((each > 0) & (each < float(tolerance.limits.tiny))).any() for each in sizes)


def _is_random(executor: Executor, reference: Run, name: str, tolerance: Tolerance) -> bool:
    for _ in range(2):
        again = executor.run(reference.program).values.get(name)
        if again is None or compare(again, reference.values[name], tolerance).problem:
            return True
    return False
