"""Where in a program a call was made: the user's own line, a library's, and the layer of the model."""

from __future__ import annotations

import functools
import inspect
import os
from types import CodeType, FrameType
from typing import Any, Sequence

from ... import frameworks
from ...model.recorded_call import Line, Place
from ...model.source_files import is_installed, is_ours

PASSES_ON = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


@functools.lru_cache(maxsize=None)
def _owner(code: CodeType, package: str) -> str | None:
    """None for a frame that nobody would look at: ours, Python's, a framework's or a decorator's."""
    file = code.co_filename
    is_decorator = code.co_flags & PASSES_ON == PASSES_ON and code.co_freevars and code.co_argcount <= 1
    is_decorator = is_decorator and code.co_freevars != ("__class__",)
    if is_decorator or package in frameworks.NAMES or file.startswith("<") or is_ours(file):
        return None
    return "library" if "-packages" + os.sep in file else None if is_installed(file) else "user"


def of(frame: FrameType | None, layer_class: type | None = None) -> Place:
    lines: dict[str | None, Line] = {}
    layers = []
    while frame and (layer_class or "user" not in lines):
        code = frame.f_code
        owner = _owner(code, str(frame.f_globals.get("__name__")).partition(".")[0])
        if "user" not in lines:
            lines.setdefault(owner, Line(code.co_filename, frame.f_lineno))
        if layer_class and code.co_varnames[:1] == ("self",) and isinstance(frame.f_locals.get("self"), layer_class):
            layers.append(frame.f_locals["self"])
        frame = frame.f_back
    library = lines.get("library")
    return Place(lines.get("user") or library, library if "user" in lines else None, _path(layers))


def _path(layers: list[Any]) -> str | None:
    """`layers` are those on the stack, innermost first. One that is not its caller's child starts a new model."""
    parts: list[str] = []
    for inner, outer in zip(layers, layers[1:]):
        name = "" if inner is outer else _name_in(outer, inner, 3)
        if name is None:
            break
        parts[:0] = [name] if name else []
    return f"{'.'.join(parts)} ({type(layers[0]).__name__})".lstrip() if layers else None


def _name_in(parent: Any, layer: Any, depth: int) -> str | None:
    """A list or dict of layers is never called itself, so a child may lie some levels down."""
    children = vars(parent).get("_modules") or vars(parent).get("_sub_layers") or {}
    direct = next((name for name, child in children.items() if child is layer), None)
    deeper = (
        (name, _name_in(child, layer, depth - 1)) for name, child in children.items() if depth and child is not None
    )
    return direct or next((f"{name}.{rest}" for name, rest in deeper if rest), None)


def names_for(values: Sequence[Any], frame: FrameType | None, first: int) -> list[str]:
    """For arguments that an operator has no names for: those of the caller's variables, or of its layer's."""
    while frame and is_ours(frame.f_code.co_filename):
        frame = frame.f_back
    variables = dict(frame.f_locals) if frame and values and frame.f_locals is not frame.f_globals else {}
    layer = getattr(variables.get("self"), "__dict__", {})
    named = {**layer.get("_buffers", {}), **layer.get("_parameters", {}), **variables}
    by_identity = {id(value): name.strip("_") for name, value in named.items() if name.strip("_").isidentifier()}
    return [by_identity.get(id(value), f"argument{number}") for number, value in enumerate(values, first)]
