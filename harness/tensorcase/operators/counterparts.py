"""The same built-in operator in another framework, and whether a call of the one is a call of the other."""

import functools
from collections.abc import Mapping

from tensorcase.model.program import Program, Value
from tensorcase.operators.built_in import BUILT_IN
from tensorcase.operators.specification import Operator


@functools.cache
def by_specification() -> Mapping[int, Mapping[str, Operator]]:
    """Return each framework's operator, for the identity of each specification."""
    found: dict[int, dict[str, Operator]] = {}
    for operator in BUILT_IN:
        if operator.specification:
            found.setdefault(id(operator.specification), {}).update(dict.fromkeys(operator.spellings, operator))
    return found


def of(operator: Operator, framework: str) -> Operator | None:
    """Return the operator of that framework which has the same specification, under its name there."""
    found = by_specification().get(id(operator.specification), {}).get(framework)
    return found and found.named_for(framework)


def takes(operator: Operator, program: Program) -> bool:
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
