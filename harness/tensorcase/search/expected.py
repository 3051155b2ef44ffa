"""The answers of a reference that needs SciPy. The controller computes them, and they travel with the trial."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensorcase.engine.packing import pack
from tensorcase.engine.results import name_results
from tensorcase.model import values
from tensorcase.model.judgement import Expected
from tensorcase.model.program import LONGEST, Program, Value
from tensorcase.operators.definition import Array


def answers(reference: Callable[..., Any], defaults: Mapping[str, Value], program: Program) -> dict[str, Array]:
    """Return a reference's results for a program's values, by name. Raises what the reference raises."""
    operands = program.widened().operands
    seeds = values.seeds(program, operands)
    arrays = {name: values.of(each, seeds[name]).cast(each.dtype).array for name, each in operands.items()}
    given = {**defaults, **program.parameters, **arrays}
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        returned = reference(**{name: each for name, each in given.items() if name in reference.__annotations__})
    return {name: np.asarray(each) for name, each in name_results(returned).items()}


def of(reference: Callable[..., Any], defaults: Mapping[str, Value], program: Program) -> Expected:
    """Return those results as a worker takes them."""
    if program.longest >= LONGEST:
        return Expected(obstacle="its answer would be too long to send")
    try:
        return Expected(pack(answers(reference, defaults, program)))
    except Exception as error:  # as in a worker, it then has no answer, and the summary says so if that is usual
        return Expected(obstacle=f"{type(error).__name__}: {error}")
