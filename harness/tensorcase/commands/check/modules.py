"""A module in a check: each call gets a copy in the operands' dtype, and some of its parameters are operands."""

import copy
import json
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tensorcase.commands.check.frameworks import Framework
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


def parameters_to_follow(module: Any, usable: Mapping[str, Any], dtype: str | None, framework: Framework) -> list[str]:
    """Those whose gradients are checked: first of layers that are not the framework's, then the smallest."""
    emitter, owners = framework.adapter.emitter(), _owners(module, framework)
    floats = {path: each for path, each in usable.items() if emitter.dtype(each) in dtypes.FLOATS}
    sizes = {path: math.prod(each.shape) for path, each in floats.items()}

    def is_builtin(path: str) -> bool:
        return type(owners.get(id(floats[path]))).__module__.partition(".")[0] == framework.name

    ranked = sorted(floats, key=lambda path: (is_builtin(path), sizes[path]))
    common = dtype or next((emitter.dtype(floats[path]) for path in floats), None)
    alike = [path for path in ranked if emitter.dtype(floats[path]) == common]
    small = [path for path in alike if sizes[path] <= MOST_ELEMENTS and emitter.needs_grad(floats[path])]
    return small[:MOST_PARAMETERS] or ([] if dtype else alike[:1])  # with indices alone, one must carry the dtype


def has_padding(modules: Collection[Any], framework: Framework) -> bool:
    """An embedding gives its padding row no gradient, by design."""
    layers = [each for module in modules for each in framework.evaluate(framework.support.layers, module=module)]
    return any(vars(each).get(name) is not None for each in layers for name in ("padding_idx", "_padding_idx"))


def _owners(module: Any, framework: Framework) -> dict[int, Any]:
    layers = framework.evaluate(framework.support.layers, module=module)
    return {id(each): layer for layer in layers for each in vars(layer).get("_parameters", {}).values()}


def copying(name: str, dtype: str, parameters: Mapping[str, str]) -> str:
    table = ", ".join(f"{path!a}: {operand}" for path, operand in parameters.items())
    return f"{COPY_OF}({name}, {dtype}, {{{table}}})"


def reading(name: str, paths: Sequence[str]) -> str:
    """An expression for these tensors of the module of this name. It needs STATE_READER."""
    return f"{STATE_OF}({name}, {json.dumps(list(paths))})"


def helper(modules: Collection[Any], dtype: str | None, framework: Framework, *, dropout: bool) -> str:
    """The source of the function that `copying` calls. Tensors of other dtypes than this one keep theirs."""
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


def _uncopyable(modules: Collection[Any], framework: Framework) -> list[str]:
    """The attributes that deepcopy refuses, such as a lock, or a result that a forward pass has kept."""
    layers = [each for module in modules for each in framework.evaluate(framework.support.layers, module=module)]
    state = [each for module in modules for each in framework.evaluate(framework.support.state, module=module)]
    skipped, found = {id(each): each for each in (*layers, *state)}, set()
    for name, value in (item for layer in layers for item in vars(layer).items()):
        try:
            copy.deepcopy(value, dict(skipped))
        except Exception:  # whatever its class raises
            found.add(name)
    return sorted(found)
