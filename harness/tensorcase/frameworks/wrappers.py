"""The wrappers that put a handler between a program and a framework's operators, which can still be pickled."""

from __future__ import annotations

import ctypes
import functools
import inspect
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any, Callable, Iterable, Mapping, NamedTuple, Tuple

from .. import frameworks
from .adapter import Operators


class Callee(NamedTuple):
    """A function that a program calls, and how a script would spell it."""

    function: Callable[..., Any]
    prefix: str  # how a script spells its owner; empty for a method
    name: str
    owner: Any = None  # what must be defined or loaded before it can be called, if the framework alone will not do


Keywords = Mapping[str, object]  # of a program's call
Handler = Callable[[Callee, Tuple[Any, ...], Keywords], Any]  # it makes the call, and returns what that does

# What a function's code is replaced with. It must have as many free variables as the function's closure has cells.
DIVERSION = """
def enclosing({cells}):
    def watched(*arguments, _handler, _callee, **keywords):
        return _handler(_callee, arguments, keywords)
        [{cells}]
    return watched
"""


def wrap(places: Iterable[Operators], handler: Handler) -> None:
    """Have each call of these operators go to the handler. One that is in several places is known by the first."""
    for owner, prefix, names in places:
        was_sequence = isinstance(owner, type) and _item_slot(owner).value
        for name in sorted(names, key=functools.partial(_is_an_alias, owner)):
            with suppress(AttributeError, TypeError, ValueError):
                _wrap_one(owner, Callee(getattr(owner, name), prefix, name), handler)
        if isinstance(owner, type) and not was_sequence:
            for kind in [owner, *owner.__subclasses__()]:
                _item_slot(kind).value = None


def _is_an_alias(owner: Any, name: str) -> bool:
    return not name.startswith("__") and getattr(getattr(owner, name, None), "__name__", name) != name


def _wrap_one(owner: Any, callee: Callee, handler: Handler) -> None:
    function = callee.function
    if isinstance(function, FunctionType) and function.__code__.co_filename == __file__:
        return  # it is heard already
    if isinstance(function, FunctionType) and is_a_frameworks(function):
        _divert(function, callee, handler)
    else:
        setattr(owner, callee.name, _wrapper(owner, callee, handler))


def is_a_frameworks(definition: Any) -> bool:
    """Whether a function or class is a framework's own."""
    return str(definition.__module__).partition(".")[0] in frameworks.NAMES


def _divert(function: FunctionType, callee: Callee, handler: Handler) -> None:
    """Change a function's code, and not the name that leads to it: pickle and the framework know it by identity."""
    original = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    for attribute in (*functools.WRAPPER_ASSIGNMENTS, "__kwdefaults__"):
        with suppress(AttributeError):
            setattr(original, attribute, getattr(function, attribute))
    vars(original).update(vars(function))
    function.__code__ = _diversion(len(function.__closure__ or ()))
    function.__kwdefaults__ = {"_handler": handler, "_callee": callee._replace(function=original)}
    vars(function).update(__wrapped__=original, __signature__=inspect.signature(original))


@functools.lru_cache(maxsize=None)
def _diversion(count: int) -> CodeType:
    """Return DIVERSION's code for a function with this many cells."""
    cells = [f"cell{number}" for number in range(count)]
    defined: dict[str, Callable[..., FunctionType]] = {}
    exec(compile(DIVERSION.format(cells=", ".join(cells)), __file__, "exec"), defined)
    return defined["enclosing"](*cells).__code__


def _wrapper(owner: Any, callee: Callee, handler: Handler) -> Callable[..., Any]:
    """Return a stand-in for a native function. It is pickled by the name under which it is put."""

    def watched(*arguments: Any, **keywords: Any) -> Any:
        return handler(callee, arguments, keywords)

    with suppress(AttributeError):
        functools.update_wrapper(watched, callee.function)
    if inspect.isclass(owner):
        watched.__module__, watched.__qualname__ = owner.__module__, f"{owner.__qualname__}.{callee.name}"
    else:
        watched.__module__, watched.__qualname__ = owner.__name__, callee.name
    return watched


def _item_slot(kind: type) -> ctypes.c_void_p:
    """Return a class's `tp_as_sequence->sq_item`. Wrapping __getitem__ fills it, and breaks tensor([tensor])."""
    word = ctypes.sizeof(ctypes.c_void_p)
    methods = ctypes.c_void_p.from_address(id(kind) + object.__basicsize__ + 11 * word).value
    return ctypes.c_void_p.from_address(methods + 3 * word) if methods else ctypes.c_void_p()
