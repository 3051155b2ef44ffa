"""A module in a check: each call gets a copy in the operands' dtype, and some of its parameters are operands."""

import copy
import json
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from tensorcase.commands.check.callers_framework import CallersFramework
from tensorcase.engine.example import COPY_OF, STATE_OF
from tensorcase.model import dtypes

MOST_PARAMETERS = 6  # each costs several calls whenever rounding has to be measured
MOST_ELEMENTS = 70_000
STATE_READER = f'''def {STATE_OF}(module, paths):
    """The tensors that a module holds under these paths."""
    state = {{}}
    for path in paths:
        found = module
        for name in path.split("."):
            found = getattr(found, name, None)
        state[path] = found.detach() if hasattr(found, "detach") else found
    return state'''


class Parameter(NamedTuple):
    """One parameter of a module."""

    path: str  # as `named_parameters` gives it
    tensor: Any

    @property
    def elements(self) -> int:
        return int(math.prod(self.tensor.shape))


def parameters_to_follow(
    module: Any, usable: Sequence[Parameter], dtype: str | None, framework: CallersFramework
) -> list[Parameter]:
    """Choose the parameters whose gradients are checked: those of the user's own layers first, then the smallest."""
    emitter, packages = framework.adapter.emitter(), _packages(module, framework)
    floats = [each for each in usable if emitter.dtype(each.tensor) in dtypes.FLOATS]
    if not floats:
        return []

    def rank(parameter: Parameter) -> tuple[bool, int]:
        return packages.get(id(parameter.tensor)) == framework.name, parameter.elements

    common = dtype or emitter.dtype(floats[0].tensor)
    alike = [each for each in sorted(floats, key=rank) if emitter.dtype(each.tensor) == common]
    small = [each for each in alike if each.elements <= MOST_ELEMENTS and emitter.needs_grad(each.tensor)]
    if small or dtype:
        return small[:MOST_PARAMETERS]
    return alike[:1]  # the operands are all indices, so a parameter must carry the dtype


def has_padding(modules: Collection[Any], framework: CallersFramework) -> bool:
    """Whether any layer is an embedding with a padding row, which by design gets no gradient."""
    layers = _layers(modules, framework)
    return any(vars(each).get(name) is not None for each in layers for name in ("padding_idx", "_padding_idx"))


def _layers(modules: Collection[Any], framework: CallersFramework) -> list[Any]:
    """Return these modules and all the layers within them."""
    return [each for module in modules for each in framework.evaluate(framework.support.layers, module=module)]


def _packages(module: Any, framework: CallersFramework) -> dict[int, str]:
    """Return, by each parameter's id, the package that defines the layer which holds it."""
    return {
        id(parameter): type(layer).__module__.partition(".")[0]
        for layer in _layers([module], framework)
        for parameter in vars(layer).get("_parameters", {}).values()
    }


def copying(name: str, dtype: str, parameters: Mapping[str, str]) -> str:
    """Return an expression for a copy of the module of this name, with these operands as its parameters."""
    table = ", ".join(f"{path!a}: {operand}" for path, operand in parameters.items())
    return f"{COPY_OF}({name}, {dtype}, {{{table}}})"


def reading(name: str, paths: Sequence[str]) -> str:
    """Return an expression for these tensors of the module of this name. It needs STATE_READER."""
    return f"{STATE_OF}({name}, {json.dumps(list(paths))})"


def helper(modules: Collection[Any], dtype: str | None, framework: CallersFramework, *, dropout: bool) -> str:
    """Return the source of the function that `copying` calls. Tensors of other dtypes than this one keep theirs."""
    lines = [
        f"def {COPY_OF}(module, dtype, parameters):",
        '    """A copy in this dtype, with these tensors in place of its parameters of those names."""',
        "    import copy",
        "",
        f"    state = {framework.support.state}",
        f"    state = [each for each in state if str(each.dtype).rpartition('.')[2] == {dtype!r}]",
        f"    given = {{id(each): {framework.support.cast} for each in state}}",
        "    own = dict(module.named_parameters())",
        "    given.update({id(own[name]): each for name, each in parameters.items()})",
    ]
    if shared := _uncopyable(modules, framework):
        lines += [
            f"    shared = [vars(each).get(name) for each in {framework.support.layers} for name in {shared}]",
            "    given.update({id(each): each for each in shared})",
        ]
    if dropout:
        return "\n".join([*lines, "    return copy.deepcopy(module, given)"])
    lines += [
        "    module = copy.deepcopy(module, given)",
        f"    for each in {framework.support.layers}:  # no dropout; norms keep their mode",
        '        if "Norm" not in type(each).__name__:',
        f"            each.{framework.support.training} = False",
        "    return module",
    ]
    return "\n".join(lines)


def _uncopyable(modules: Collection[Any], framework: CallersFramework) -> list[str]:
    """Return the attributes that deepcopy refuses, such as a lock, or a result that a forward pass has kept."""
    layers = _layers(modules, framework)
    state = [each for module in modules for each in framework.evaluate(framework.support.state, module=module)]
    skipped = {id(each): each for each in (*layers, *state)}
    found = set()
    for name, value in (item for layer in layers for item in vars(layer).items()):
        try:
            copy.deepcopy(value, dict(skipped))
        except Exception:  # whatever its class raises
            found.add(name)
    return sorted(found)
