"""Whether an exception only says that the framework lacks a name that its caller used.

The same words also come from a slip in the script's own code, and from a bug inside the framework. So what lacks the
name must belong to the framework, and the code that asked for it must not.
"""

from __future__ import annotations

import ast
import linecache
import os
import re
import sys
import traceback
import types
from contextlib import suppress
from typing import Any, Iterator

from ... import frameworks

OF_THE_SCRIPT = ("__main__", "__mp_main__", "builtins")
FORWARDERS = ("__getattr__", "__getattribute__")
TENSORS = ("Tensor", "Parameter", "EagerParamBase", "Var")
OF_MODULE = re.compile(r"module '([\w.]+)' has no attribute")
OF_OBJECT = re.compile(r"(type object )?'([\w.]+)'(?: '\w+')?(?: object)? has no attribute '(\w+)'")
REFUSED_KEYWORD = re.compile(r"unexpected keyword argument ['\"](\w+)|'(\w+)' is an invalid keyword argument")
# A native function with several signatures lists them: torch's words, and then pybind11's.
SIGNATURES = re.compile(r"invalid combination of arguments.*?but expected(.*)|are supported:(.*)Invoked with", re.S)
UNLISTED_KEYWORDS = ("axis", "keepdims", "x", "a", "x1", "x2")  # NumPy's, which torch takes but does not list


def is_cause(error: BaseException, path: str) -> bool:
    """Whether a missing API caused this error of the script at `path`."""
    if not isinstance(error, (AttributeError, ImportError, TypeError)):
        return False
    steps = list(traceback.walk_tb(error.__traceback__))
    callers = [number for number, (frame, _) in enumerate(steps) if _is_caller(frame, path)]
    if not callers:
        return False
    caller, line = steps[callers[-1]]
    inside = [frame for frame, _ in steps[callers[-1] + 1 :]]
    source = "".join(linecache.getlines(caller.f_code.co_filename))
    if isinstance(error, TypeError):
        return _lacks_keyword(str(error), source, caller, line, inside)
    if not all(map(_only_forwards, inside)):
        return False
    if isinstance(error, ImportError):
        is_absent = isinstance(error, ModuleNotFoundError) or "cannot import name" in str(error)
        return is_absent and _is_framework(error.name)
    return _lacks_attribute(error, source)


def _is_framework(module: object) -> bool:
    """Whether a module is a framework's. Its native part counts too, as `_k2` and `jittor_core` do."""
    return re.sub("^_|_core$", "", str(module).partition(".")[0]) in frameworks.NAMES


def _is_caller(frame: types.FrameType, path: str) -> bool:
    """Whether a frame is of the script, its helpers or another library, and not code that a framework generated."""
    file, module = frame.f_code.co_filename, frame.f_globals.get("__name__")
    if _is_framework(module) or module == "decorator":  # Paddle wraps its functions with that package
        return False
    return file.startswith(os.path.join(os.path.dirname(path), "")) or "-packages" + os.sep in file


def _only_forwards(frame: types.FrameType) -> bool:
    return frame.f_code.co_name in FORWARDERS or "importlib" in frame.f_code.co_filename


def _belongs_to_framework(value: Any) -> bool:
    if isinstance(value, types.ModuleType):
        return _is_framework(value.__name__)
    if isinstance(value, types.BuiltinMethodType) and value.__self__ is not None:
        return _belongs_to_framework(value.__self__)
    if isinstance(value, (types.FunctionType, types.MethodType, types.BuiltinFunctionType)):
        return _is_framework(value.__module__) or (value.__module__ is None and _is_exported(value))
    kind = value if isinstance(value, type) else getattr(value, "__objclass__", type(value))
    return _is_framework(kind.__module__) or (kind.__name__ in TENSORS and _is_exported(kind))


def _is_exported(value: Any) -> bool:
    """Whether a framework has it under its own name. Some native classes and functions name no module."""
    return any(vars(sys.modules[name]).get(value.__name__) is value for name in frameworks.NAMES if name in sys.modules)


def _lacks_attribute(error: AttributeError, source: str) -> bool:
    message = str(error)
    of_module = OF_MODULE.match(message)
    if of_module:
        return _is_framework(of_module.group(1))
    of_object = OF_OBJECT.match(message)
    if not of_object:
        return False
    of_class, owner, name = of_object.groups()
    if re.search(rf"\.{name}\s*=[^=]|setattr\(.*['\"]{name}['\"]", source):  # the script set it, and it has been lost
        return False
    kinds = _owners(error, owner.rpartition(".")[2])
    if any(kind.__module__ in OF_THE_SCRIPT and not _belongs_to_framework(kind) for kind in kinds):
        return False
    is_method = bool(of_class or re.search(rf"\.{name}\(", source))
    return any(_belongs_to_framework(kind) and (is_method or not _holds_data(kind)) for kind in kinds)


def _owners(error: AttributeError, name: str) -> list[type]:
    """Return the classes that may lack the attribute. Before Python 3.10 only a name is known, which several share."""
    owner = getattr(error, "obj", None)
    kind = owner if isinstance(owner, type) else type(owner)
    return [kind] if kind.__name__ == name else [each for each in _classes() if each.__name__ == name]


def _holds_data(kind: type) -> bool:
    """Whether its instances have attributes of their own, as a layer's `weight` is. A bug can lose one of those."""
    return bool(kind.__dictoffset__) and kind.__name__ not in TENSORS and not issubclass(kind, types.ModuleType)


def _classes() -> Iterator[type]:
    """Yield every class in the process."""
    seen: set[int] = set()
    pending: list[type] = [object]
    while pending:
        kind = pending.pop()
        if id(kind) not in seen:
            seen.add(id(kind))
            pending += type.__subclasses__(kind)
            yield kind


def _lacks_keyword(
    message: str, source: str, caller: types.FrameType, line: int, inside: list[types.FrameType]
) -> bool:
    """Whether the framework refused one of the call's keywords. One that it took, and then passed on, is its bug."""
    taken = {name for frame in inside for name in _parameters(frame.f_code)}
    for call in _calls_on(line, source):
        refused = _refused(message, set(_keywords(call, caller)))
        if refused - taken and _calls_framework(call.func, caller, source):
            return True
    return False


def _parameters(code: types.CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def _calls_on(line: int, source: str) -> Iterator[ast.Call]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Call):
                lines = [getattr(part, "lineno", node.lineno) for part in ast.walk(node)]
                if min(lines) <= line <= max(lines):
                    yield node


def _keywords(call: ast.Call, frame: types.FrameType) -> Iterator[str]:
    for keyword in call.keywords:
        if keyword.arg:
            yield keyword.arg
        else:
            unpacked = _value(keyword.value, frame)
            if isinstance(unpacked, dict):
                yield from unpacked


def _refused(message: str, keywords: set[str]) -> set[str]:
    """Return those of the keywords that no signature takes."""
    listed = SIGNATURES.search(message)
    if listed:  # each signature may complain of a keyword that another has
        signatures = re.sub("didn't match because.*", "", listed.group(1) or listed.group(2))
        given = {name for name in keywords if f"{name}=" in message}
        return given - {*re.findall(r"\w+", signatures), *UNLISTED_KEYWORDS}
    named = REFUSED_KEYWORD.search(message)
    if named:
        return keywords & set(named.groups())
    return keywords if "takes no keyword arguments" in message else set()


def _calls_framework(callee: ast.expr, frame: types.FrameType, source: str) -> bool:
    value = _value(callee, frame)
    if value is not None:
        return _belongs_to_framework(value)
    # It is a method of a value that is gone, as in `(x + y).sort(...)`, so the names that made that value decide.
    method = getattr(callee, "attr", "forward")
    if re.search(rf"\bdef {method}\(", source):
        return False
    names = (node for node in ast.walk(callee) if isinstance(node, ast.Name))
    return any(_belongs_to_framework(_value(name, frame)) for name in names)


def _value(node: ast.expr, frame: types.FrameType) -> Any:
    """Return the value of a dotted name, or None for any other expression, which is never run again."""
    if isinstance(node, ast.Name):
        return frame.f_locals.get(node.id, frame.f_globals.get(node.id))
    if isinstance(node, ast.Attribute):
        owner = _value(node.value, frame)
        if owner is not None:
            with suppress(Exception):
                return getattr(owner, node.attr)
    return None
