"""Which tensors of a module a call writes: its buffers, its parameters and those that are plain attributes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..model.engine_messages import CallModules
from ..model.program import Program
from .executor import Executor, Moves


def written(executor: Executor, program: Program, modules: CallModules) -> dict[str, list[str]]:
    """The paths that are written in each copy, less those of operands.

    Other values are tried too, since a module that has met the example before may write what it holds already.
    """
    found: dict[str, set[str]] = {copy: set() for copy in modules.copies.values()}
    executor.keeps_tensors = True
    for moves in ({}, _other_values(program)) if found else ():
        run = executor.run(program, moves)
        names = run.script.names
        operands = {id(names.get(run.spelling.variable(name))) for name in program.operands}
        for name, copy in modules.copies.items() if run.accepted else ():
            before = _tensors(executor, modules, names[name])
            for path, tensor in _tensors(executor, modules, names[run.spelling.variable(copy)]).items():
                if id(tensor) not in operands and not _are_equal(executor, modules, tensor, before.get(path)):
                    found[copy].add(path)
    executor.keeps_tensors = False
    return {copy: sorted(paths) for copy, paths in found.items() if paths}


def _other_values(program: Program) -> Moves:
    """Floats a little nearer to 0, and integers in another order. Each stays in its domain."""

    def moved(values: Any) -> Any:
        return np.asarray(values * 0.875 if values.dtype.kind in "fc" else np.roll(values, 1), values.dtype)

    first = next(iter(program.operands))
    return dict.fromkeys([first, *program.data], moved)


def _tensors(executor: Executor, modules: CallModules, module: Any) -> dict[str, Any]:
    found = {}
    for prefix, layer in executor.emitter.evaluate(modules.named_layers, module=module):
        own = vars(layer)
        for name, value in {**own, **own.get("_parameters", {}), **own.get("_buffers", {})}.items():
            if executor.emitter.is_dense(value):
                found[f"{prefix}.{name}" if prefix else name] = value
    return found


def _are_equal(executor: Executor, modules: CallModules, a: Any, b: Any) -> bool:
    if b is None or executor.emitter.dtype(a) != executor.emitter.dtype(b):
        return False
    return bool(executor.emitter.evaluate(modules.equal, a=a, b=b))
