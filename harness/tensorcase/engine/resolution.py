"""Whether a float64 call computes in float64, where no reference can tell.

Values of the kind "fine" differ from the usual ones by less than float32 can hold. An answer that varies smoothly with
its operands must show that difference.
"""

from __future__ import annotations

from typing import Any, Iterator

import numpy as np

from ..model.program import Operand, Program
from .claims import Claim, Movement
from .examination import Examination
from .executor import Run
from .probe import sizes

COARSE = 2.0**-12  # the share by which the values of the kind "coarse" differ from the usual ones
# Of the answer's size at that step, so that the fine step moves it by many roundings of float64.
LEAST_CHANGE = 2.0**-18


def claims(exam: Examination) -> Iterator[Claim]:
    fine, executor = exam.packed, exam.executor
    usual = executor.reference(_with_values(fine.program, "distinct"))
    for name, answer in fine.values.items():
        if fine.dtypes.get(name) != "float64" or np.shape(usual.values.get(name, [])) != answer.shape:
            continue
        is_unmoved = np.ravel(answer == usual.values[name])
        if not is_unmoved.any():
            continue
        coarse = executor.reference(_with_values(fine.program, "coarse"))
        for element in np.flatnonzero(is_unmoved & _varies_smoothly(exam, usual, coarse, name))[:1]:
            problem = "stays the same when the operands change by less than float32 can hold, but should follow them"
            yield Claim(name, problem, fine, slight=True, change=Movement(usual, coarse, int(element)))
            return


def _with_values(program: Program, kind: str) -> Program:
    def revised(operand: Operand) -> Operand:
        like = operand.like and revised(operand.like)
        return operand._replace(values=kind, like=like) if operand.values == "fine" else operand

    return program._replace(operands={name: revised(each) for name, each in program.operands.items()})


def _varies_smoothly(exam: Examination, usual: Run, coarse: Run, name: str) -> Any:
    """The elements that change with the coarse step, and half as much with half of it."""
    moved = [name for name, each in exam.packed.program.operands.items() if each.values == "fine"]
    moved.append("gradient")
    half = exam.executor.run(
        usual.program, dict.fromkeys(moved, lambda values: np.asarray(values * np.float64(1 + COARSE / 2)))
    )
    here = usual.values[name]
    if any(np.shape(each.values.get(name, [])) != here.shape for each in (coarse, half)):
        return False
    change, half_change = coarse.values[name] - here, half.values[name] - here
    largest = max(sizes(each).max(initial=1) for each in usual.values.values())  # a term of 1 may have cancelled
    is_large = np.abs(change) > LEAST_CHANGE * largest
    return np.ravel(is_large & (np.abs(change - 2 * half_change) < np.abs(change) / 8))
