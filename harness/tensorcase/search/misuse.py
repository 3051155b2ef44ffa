"""Calls that are wrong on purpose, in an operand or an option. Any answer or refusal will do, but no crash."""

import functools
import math
from collections.abc import Mapping, Sequence

from tensorcase.model import cause, dtypes
from tensorcase.model.cause import Condition
from tensorcase.model.program import HUGE, HUGE_INDEX, Operand, Program, Value
from tensorcase.operators.choices import Choices
from tensorcase.operators.signature import Impossible, put

# Each way to spoil an operand, with the condition that a finding gets from it and the words for it.
WAYS = {
    "number": (cause.NUMBER, "is a Python number"),
    "fewer": (cause.RANK, "has an axis too few"),
    "more": (cause.RANK, "has an axis too many"),
    "none": (cause.RANK, "has no axes"),
    "empty": (cause.EMPTY, "is empty"),
    "hollow": (cause.EMPTY, "has an empty last axis"),
}
INDICES = {"below": -HUGE_INDEX, "above": HUGE_INDEX}  # far outside any operand
# The wrong values of an option, by its type. -9 is no axis either.
NUMBERS: Mapping[type, Mapping[str, float]] = {
    int: {"zero": 0, "negative": -9, "huge": HUGE, "greatest": 2**63 - 1, "least": -(2**63)},
    float: {"0.0": 0.0, "-9.0": -9.0, "infinity": math.inf},
}
RESIZED = ("short", "long")  # one axis has size 1, or is one longer. The axis follows, as in "short 0"
# A guard on one argument may look at another, so some misuses are also made in all at once.
OPERANDS, OPTIONS = "every operand", "every integer option"
TOGETHER = [(OPERANDS, "empty"), (OPERANDS, "none"), (OPTIONS, "zero"), (OPTIONS, "huge"), (OPTIONS, "greatest")]

Misuse = tuple[str, str]  # an argument, and the way in which it is spoilt


def chosen(choices: Choices, program: Program, target: str | None, defaults: Mapping[str, Value]) -> Program:
    """Return the program with the misuse that is chosen, if any. What it writes to stays as it is."""
    if program.form != "call":
        return program
    options = {**defaults, **program.parameters}
    operands = tuple((name, len(each.shape), each.usual) for name, each in program.operands.items() if name != target)
    kinds = tuple((name, isinstance(each, list), _type_of(each)) for name, each in options.items())
    misuse = choices.pick("misuse", "misuse", _offered(operands, kinds))
    if misuse is None:
        return program
    name, way = misuse
    program = program.with_grads([])._replace(misused=name)
    if name == OPERANDS or name in program.operands:
        spoilt = {each: _spoilt(program.operands[each], way) for each, _, _ in operands if name in (each, OPERANDS)}
        return program._replace(operands={**program.operands, **spoilt})
    names = [each for each, _, kind in kinds if kind is int] if name == OPTIONS else [name]
    wrong = {each: _spoilt_option(options[each], way) for each in names}
    return program._replace(parameters={**program.parameters, **wrong})


def described(program: Program, name: str, way: str) -> tuple[Condition, str]:
    """Return the condition that a misused program meets, and that in words."""
    if name == OPTIONS:
        return Condition("invalid", "options"), f"{name} is {NUMBERS[int][way]}"
    if way in WAYS:
        return WAYS[way][0], f"{name} {WAYS[way][1]}"
    if way in INDICES:
        return Condition("invalid", name), f"{name} is out of range"
    if name in program.parameters:
        return Condition("invalid", name), f"{name} is {program.parameters[name]}"
    return Condition("invalid", name), f"{name} has shape {program.operands[name].shape}"


def _type_of(value: Value) -> type | None:
    """Return the type of an option, or that of all its items if it is a list."""
    types = {type(each) for each in (value if isinstance(value, list) else [value])}
    return types.pop() if len(types) == 1 else None


@functools.cache
def _offered(
    operands: Sequence[tuple[str, int, str | None]], options: Sequence[tuple[str, bool, type]]
) -> Sequence[Misuse | None]:
    """Return the misuses of operands, given with their rank and index dtype; and of options, with what each is."""
    misuses: list[Misuse | None] = [None]
    for name, rank, index_dtype in operands:
        resized = [f"{way} {axis}" for way in RESIZED for axis in range(rank)]
        indices = INDICES if index_dtype in ("int64", "int32") else ()
        misuses += [(name, way) for way in (*WAYS, *indices, *resized)]
    for name, is_list, kind in options:
        misuses += [(name, "empty")] if is_list else []
        misuses += [(name, way) for way in NUMBERS.get(kind, ())]
    counts = {OPERANDS: len(operands), OPTIONS: sum(kind is int for _, _, kind in options)}
    return [*misuses, *((name, way) for name, way in TOGETHER if counts[name] > 1)]


def _spoilt_option(value: Value, way: str) -> Value:
    if way == "empty":
        return []
    wrong = {**NUMBERS[int], **NUMBERS[float]}[way]
    return [wrong] * len(value) if isinstance(value, list) else wrong


def _spoilt(operand: Operand, way: str) -> Operand:
    """A formula may need its own shape, so the values are plain ones. An index is 0, which is in range."""
    shape, domain = operand.shape, "0 * U" if operand.usual else "positive"
    if operand.dtype in dtypes.SCALARS or operand.storage or (not shape and way in ("fewer", "none")):
        raise Impossible
    if way == "number":
        return Operand((), "python-int", "1 + 0 * U")
    if way in INDICES:
        return Operand(shape, str(operand.usual), f"{INDICES[way]} + 0 * U", operand.usual, operand.raw)
    return Operand(_spoilt_shape(shape, way), operand.dtype, domain, operand.usual, operand.raw)


def _spoilt_shape(shape: tuple[int, ...], way: str) -> tuple[int, ...]:
    change, _, axis = way.partition(" ")
    if change in RESIZED:
        return tuple(put(shape, int(axis), 1 if change == "short" else shape[int(axis)] + 1))
    if way in ("empty", "hollow"):
        return (0, *shape[1:]) if way == "empty" else (*shape[:-1], 0)
    return {"fewer": shape[1:], "more": (*shape, 2), "none": ()}[way]
