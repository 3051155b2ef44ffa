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

    def call(given: Mapping[str, Any]) -> Any:
        return reference(
            **{name: each for name, each in {**defaults, **given}.items() if name in reference.__annotations__}
        )

    return _answers(call, program)


def of(reference: Callable[..., Any], defaults: Mapping[str, Value], program: Program) -> Expected:
    """Return those results as a worker takes them."""
    return _packed(lambda: answers(reference, defaults, program), program)


def of_source(source: str, reference: Callable[..., Any], program: Program) -> Expected:
    """Return the results of source in a program's names, which calls this function as `reference`."""
    return _packed(
        lambda: _answers(lambda given: eval(source, {"np": np, "reference": reference, **given}), program), program
    )


def _answers(call: Callable[[Mapping[str, Any]], Any], program: Program) -> dict[str, Array]:
    operands = program.widened().operands
    seeds = values.seeds(program, operands)
    arrays = {name: values.of(each, seeds[name]).cast(each.dtype).array for name, each in operands.items()}
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        returned = call({**program.parameters, **arrays})
    return {name: np.asarray(each) for name, each in name_results(returned).items()}


def _packed(compute: Callable[[], Mapping[str, Array]], program: Program) -> Expected:
    if program.longest >= LONGEST:
        return Expected(obstacle="its answer would be too long to send")
    try:
        return Expected(pack(compute()))
    except Exception as error:  # as in a worker, it then has no answer, and the summary says so if that is usual
        return Expected(obstacle=f"{type(error).__name__}: {error}")
