"""The same built-in operator in another framework, and whether a call of the one is a call of the other."""

import functools
from collections import defaultdict
from collections.abc import Mapping

from tensorcase.model.program import Program, Value
from tensorcase.operators import built_in
from tensorcase.operators.specification import Operator


@functools.cache
def by_name() -> Mapping[str, Mapping[str, Operator]]:
    """Return each framework's operator, by the common name of each signature that several frameworks have."""
    found: dict[tuple[str, object], dict[str, Operator]] = defaultdict(dict)
    for operator in built_in.operators():
        if operator.specification:
            found[operator.name, operator.specification.reference] |= dict.fromkeys(operator.spellings, operator)
    return {name: group for (name, _), group in found.items() if len(group) > 1}


def of(operator: Operator, framework: str) -> Operator | None:
    """Return the operator of that framework which has the same specification, under its name there."""
    group = by_name().get(operator.common_name or operator.name, {})
    return group[framework].named_for(framework) if {framework, *operator.spellings} <= group.keys() else None


def translated(program: Program, ours: Operator, theirs: Operator) -> Program | None:
    """Return a program of one operator as its counterpart's, or None if that has no such call.

    A step is source in one framework, so only the usual one has a counterpart.
    """
    if not _takes(theirs, program):
        return None
    steps = {
        name: value for name, value in program.parameters.items() if isinstance(value, str) and value in ours.steps
    }
    if any(value != next(iter(ours.steps)) for value in steps.values()):
        return None
    parameters = {**program.parameters, **{name: next(iter(theirs.steps)) for name in steps}}
    return program._replace(op=theirs.name, parameters=parameters)


def _takes(operator: Operator, program: Program) -> bool:
    """Whether an operator has every option that a counterpart's program has, with that value."""
    binding, defaults = operator.binding, operator.defaults
    given: dict[str, object] = {**defaults, **program.parameters, **program.operands}
    only = {name: defaults[name] for name in binding.lacks.split()} | dict(binding.fixed)
    if any(given.get(name) != value for name, value in only.items()):
        return False
    return not any(given.get(name) in values for name, values in binding.refuses.items())


def differing_conventions(one: Operator, other: Operator) -> dict[str, Value]:
    """Return the other's value of each of the reference's settings for which two counterparts have their own."""
    names = one.binding.conventions.keys() | other.binding.conventions.keys()
    return {name: other.defaults[name] for name in sorted(names) if one.defaults[name] != other.defaults[name]}
