"""Where in a program a call was made: the user's own line, a library's, and the layer of the model."""

from __future__ import annotations

import functools
import inspect
import os
from types import CodeType, FrameType
from typing import Any, Sequence

from ... import frameworks
from ...frameworks import Emitter
from ...frameworks.hooks import Hooks
from ...model.recorded_call import CallSite, SourceLine
from ...model.source_files import is_installed, is_ours

PASSES_ON = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
DEEPEST_CHILD = 3


@functools.lru_cache(maxsize=None)
def owner_of(code: CodeType, package: str) -> str | None:
    """Return "user" or "library", or None for code that is ours, Python's, a framework's or a decorator's."""
    file = code.co_filename
    is_decorator = code.co_flags & PASSES_ON == PASSES_ON and code.co_freevars and code.co_argcount <= 1
    is_decorator = is_decorator and code.co_freevars != ("__class__",)
    if is_decorator or package in frameworks.NAMES or file.startswith("<") or is_ours(file):
        return None
    if "-packages" + os.sep in file:
        return "library"
    return None if is_installed(file) else "user"


def place_of(frame: FrameType | None, hooks: Hooks | None = None) -> CallSite:
    """Return the place of the call that led to this frame. Its layer costs more, and is found only with `hooks`."""
    lines: dict[str, SourceLine] = {}
    layers = []
    while frame and (hooks or "user" not in lines):
        code = frame.f_code
        owner = owner_of(code, str(frame.f_globals.get("__name__")).partition(".")[0])
        if "user" not in lines and owner and owner not in lines:
            lines[owner] = SourceLine(code.co_filename, frame.f_lineno)
        if hooks and code.co_varnames[:1] == ("self",) and isinstance(frame.f_locals.get("self"), hooks.layer_class):
            layers.append(frame.f_locals["self"])
        frame = frame.f_back
    library = lines.get("library")
    layer = _path(layers, hooks.emitter) if hooks and layers else None
    return CallSite(lines.get("user") or library, library if "user" in lines else None, layer)


def _path(layers: list[Any], emitter: Emitter) -> str:
    """Return the path and class of the innermost of the layers on the stack, which are given innermost first.

    A layer that is not its caller's child starts a model of its own.
    """
    parts: list[str] = []
    for inner, outer in zip(layers, layers[1:]):
        name = "" if inner is outer else _name_in(outer, inner, emitter, DEEPEST_CHILD)
        if name is None:
            break
        if name:
            parts.insert(0, name)
    return f"{'.'.join(parts)} ({type(layers[0]).__name__})".lstrip()


def _name_in(parent: Any, layer: Any, emitter: Emitter, depth: int) -> str | None:
    """Return a layer's path in its parent. A list or dict of layers is never called, so it may lie some levels down."""
    children = emitter.children(parent)
    for name, child in children.items():
        if child is layer:
            return str(name)
    for name, child in children.items():
        rest = _name_in(child, layer, emitter, depth - 1) if depth and child is not None else None
        if rest:
            return f"{name}.{rest}"
    return None


def names_for(values: Sequence[Any], first: int, frame: FrameType | None, emitter: Emitter) -> list[str]:
    """Name the arguments from number `first` on, as the caller's variables or its layer's attributes name them."""
    while frame and is_ours(frame.f_code.co_filename):
        frame = frame.f_back
    variables = dict(frame.f_locals) if frame and frame.f_locals is not frame.f_globals else {}
    layer = getattr(variables.get("self"), "__dict__", {})
    named = {name: each for attribute in emitter.layer_tensors for name, each in layer.get(attribute, {}).items()}
    named.update(variables)
    by_identity = {id(value): name.strip("_") for name, value in named.items() if name.strip("_").isidentifier()}
    return [by_identity.get(id(value), f"argument{number}") for number, value in enumerate(values, first)]
