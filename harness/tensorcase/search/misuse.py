"""Calls that are wrong on purpose: an operand of another rank, an empty one, a Python number, or an empty list."""

import functools
from collections.abc import Sequence

from tensorcase.model import cause, dtypes
from tensorcase.model.program import Operand, Program
from tensorcase.operators.choices import Choices
from tensorcase.operators.signature import Impossible

# Each way, with the condition that a finding gets from it and the words for it.
WAYS = {
    "number": (cause.NUMBER, "is a Python number"),
    "fewer": (cause.RANK, "has an axis too few"),
    "more": (cause.RANK, "has an axis too many"),
    "none": (cause.RANK, "has no axes"),
    "empty": (cause.EMPTY, "is empty"),
}


def chosen(choices: Choices, program: Program, target: str | None) -> Program:
    """Only of the plain call. What it writes to stays as it is."""
    operands = tuple(name for name in program.operands if name != target)
    lists = tuple(name for name, value in program.parameters.items() if isinstance(value, list))
    misuse = choices.pick("misuse", "misuse", _offered(operands, lists)) if program.form == "call" else None
    if misuse is None:
        return program
    name, way = misuse
    program = program.with_grads([])._replace(misused=name)
    if name in lists:
        return program._replace(parameters={**program.parameters, name: []})
    return program._replace(operands={**program.operands, name: _spoilt(program.operands[name], way)})


@functools.cache
def _offered(operands: Sequence[str], lists: Sequence[str]) -> Sequence[tuple[str, str] | None]:
    return None, *((name, way) for name in operands for way in WAYS), *((name, "empty") for name in lists)


def _spoilt(operand: Operand, way: str) -> Operand:
    """A formula may need its own shape, so the values are plain ones. An index is 0, which is in range."""
    shape, domain = operand.shape, "0 * U" if operand.usual else "positive"
    if operand.dtype in dtypes.SCALARS or operand.storage or (not shape and way in ("fewer", "none")):
        raise Impossible
    if way == "number":
        return Operand((), "python-int", "1 + 0 * U")
    shapes = {"fewer": shape[1:], "more": (*shape, 2), "none": (), "empty": (0, *shape[1:])}
    return Operand(shapes[way], operand.dtype, domain, operand.usual, operand.raw)
