"""Where the source of a live function or class is, and which objects its free names stand for."""

from __future__ import annotations

import ast
import enum
import functools
import inspect
import linecache
import sys
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any, Collection, Iterator, Mapping, NamedTuple

from ...model.code_copy import Uncopyable, definitions_in, is_decorated

MADE_WITH_THE_CLASS = ("_abc_impl", "_backward_cls", "_backward_function")
PLAIN = (type(None), bool, int, float, str, bytes, tuple, list, dict)


class Found(NamedTuple):
    """The source of a function or class, with the scope in which it was defined."""

    file: str
    text: str  # of the whole file
    position: int  # among `definitions_in` that file
    node: Any
    keeps_decorators: bool
    scope: Mapping[str, Any]  # its globals, with its closure over them
    enclosed: list[str]  # the names in its closure
    function: FunctionType | None = None  # if it is one, and has no decorator
    local_names: frozenset[str] = frozenset()

    @property
    def nodes(self) -> list[Any]:
        """The nodes that a copy of it evaluates."""
        return list(_evaluated(self.node, self.keeps_decorators, own_defaults=self.function is None))

    @property
    def needs(self) -> dict[str, Any]:
        """The objects that its free names stand for."""
        names = {each.id for each in self.nodes if isinstance(each, ast.Name)} - self.local_names
        return {name: self.scope[name] for name in sorted(names) if name in self.scope}

    def paths_from(self, name: str) -> list[list[str]]:
        """Return the chain of attributes that it reads at each use of a name. An empty one uses the whole object."""
        nodes = self.nodes
        attributes = [each for each in nodes if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Load)]
        outer = {each.value: each for each in attributes}
        paths: list[list[str]] = []
        node: Any
        for node in (each for each in nodes if isinstance(each, ast.Name) and each.id == name):
            paths.append([])
            while node in outer:
                node = outer[node]
                paths[-1].append(node.attr)
        return paths


def find(value: Any) -> Found:
    """Find the source of a function or class. Raises Uncopyable."""
    return _of_class(value) if inspect.isclass(value) else _of_function(value)


def find_decorated(scope: Mapping[str, Any], name: str) -> Found | None:
    """Find the `def` that a decorator turned into this global, which may be no function any more."""
    file = str(scope.get("__file__"))
    text, nodes = _source(file)
    for position, node in enumerate(nodes):
        if isinstance(node, ast.FunctionDef) and node.name == name and not node.col_offset and is_decorated(node):
            names = _arguments(node)
            return Found(file, text, position, node, keeps_decorators=True, scope=scope, enclosed=[], local_names=names)
    return None


def changed_attributes(value: Any, found: Found) -> dict[str, Any]:
    """Return the attributes of a class or function that the program has set, so that its source may not give them."""
    if inspect.isclass(value) and issubclass(value, (tuple, enum.Enum)):
        return {}
    body = found.node.body if inspect.isclass(value) else []
    defined = {each.name for each in body if isinstance(each, (ast.FunctionDef, ast.ClassDef))}
    spelt = {}
    for statement in (each for each in body if isinstance(each, ast.Assign)):
        with suppress(ValueError, TypeError):
            spelt[getattr(statement.targets[0], "id", None)] = repr(ast.literal_eval(statement.value))

    def is_from_source(name: str, each: Any) -> bool:
        if name.endswith("__") or name in MADE_WITH_THE_CLASS:
            return True
        if inspect.isfunction(each):
            return str(inspect.unwrap(each).__qualname__).startswith(f"{value.__qualname__}.")
        is_descriptor = hasattr(type(each), "__get__")
        return is_descriptor or name in defined or (type(each) in PLAIN and spelt.get(name) == repr(each))

    return {name: each for name, each in vars(value).items() if not is_from_source(name, each)}


def _of_function(value: Any) -> Found:
    inner = inspect.unwrap(value)
    file = inner.__code__.co_filename if isinstance(inner, FunctionType) else ""
    text, nodes = _source(file)
    positions = [number for number, each in enumerate(nodes) if _defines(each, inner.__code__)]
    if len(positions) > 1:  # lambdas on one line
        positions = [number for number in positions if _has_this_body(nodes[number], inner.__code__)]
    if not positions:
        raise Uncopyable(f"Python has no source for {value.__qualname__}")
    node = nodes[positions[-1]]
    if inner is not value and not getattr(node, "decorator_list", None):
        raise Uncopyable(f"{value.__qualname__} was wrapped after it was defined")
    closure = dict(_closure(inner))
    scope = {**inner.__globals__, **closure}
    return Found(
        file,
        text,
        positions[-1],
        node,
        keeps_decorators=inner is not value,
        scope=scope,
        enclosed=list(closure),
        function=inner if inner is value else None,
        local_names=_locals([inner], node),
    )


def _of_class(owner: type) -> Found:
    """Find a class's source. A method tells which of several classes of one name it is, and in which cell."""
    methods, module = list(_methods(owner)), sys.modules.get(owner.__module__)
    file = methods[0].__code__.co_filename if methods else getattr(module, "__file__", "")
    text, nodes = _source(file)
    positions = [
        number
        for number, each in enumerate(nodes)
        if isinstance(each, ast.ClassDef) and each.name == owner.__name__
        if not methods or any(_defines(inner, methods[0].__code__) for inner in definitions_in(each))
    ]
    if not positions:
        raise Uncopyable(f"Python has no source for {owner.__qualname__}")
    closure = {name: each for method in methods for name, each in _closure(method)}
    scope = {**(methods[0].__globals__ if methods else vars(module)), **closure}
    node = nodes[positions[-1]]
    return Found(
        file,
        text,
        positions[-1],
        node,
        keeps_decorators=True,
        scope=scope,
        enclosed=list(closure),
        local_names=_locals(methods, node),
    )


def _source(file: str) -> tuple[str, list[Any]]:
    """Return a file's text, and the definitions in it."""
    text = "".join(linecache.getlines(file))
    return text, _parsed(text)


@functools.lru_cache(maxsize=16)
def _parsed(text: str) -> list[Any]:
    try:
        return list(definitions_in(ast.parse(text)))
    except (SyntaxError, ValueError):  # the file has changed
        return []


def _defines(node: Any, code: CodeType) -> bool:
    """Whether a node has the name and the first line of this code."""
    if isinstance(node, ast.ClassDef) or getattr(node, "name", "<lambda>") != code.co_name:
        return False
    return bool(code.co_firstlineno == min(each.lineno for each in [node, *getattr(node, "decorator_list", ())]))


def _has_this_body(node: Any, code: CodeType) -> bool:
    """Whether a lambda's node is the source of this code.

    From Python 3.11, code knows its columns. Before that, its names and constants must tell.
    """
    if not hasattr(code, "co_positions"):
        compiled = compile(ast.Expression(node), "<lambda>", "eval")
        own = next(each for each in compiled.co_consts if isinstance(each, CodeType))
        return _fingerprint(own) == _fingerprint(code)
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    spans = [((line or 0, left or 0), (last or 0, right)) for line, last, left, right in code.co_positions() if right]
    return any(start <= first and last <= end for first, last in spans[-2:])


def _fingerprint(code: CodeType) -> object:
    constants = [each for each in code.co_consts if not isinstance(each, (CodeType, str))]
    return code.co_varnames, {*code.co_names, *code.co_freevars}, constants


def _closure(function: FunctionType) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # it has no value yet
            if name != "__class__":
                yield name, cell.cell_contents


def _methods(owner: type) -> Iterator[FunctionType]:
    """Yield the methods that were written in a class's body, as a dataclass's __init__ was not."""
    for each in vars(owner).values():
        function = getattr(each, "fget", None) or getattr(each, "__func__", each)
        function = inspect.unwrap(function) if isinstance(function, FunctionType) else None
        if isinstance(function, FunctionType) and function.__qualname__.startswith(f"{owner.__qualname__}."):
            code = function.__code__
            if any(_defines(node, code) for node in _source(code.co_filename)[1]):
                yield function


def _locals(functions: list[FunctionType], node: Any) -> frozenset[str]:
    """Return the names that are only ever local variables, and so need no global that is called the same."""
    codes = [function.__code__ for function in functions]
    outer = {name for code in codes for name in code.co_freevars}
    local: set[str] = set()
    for code in codes:  # it grows
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        local.update(code.co_varnames, code.co_cellvars)
        outer.update(code.co_names)
    outer.update(each.id for each in _outside_bodies(node) if isinstance(each, ast.Name))
    return frozenset(local - outer)


def _outside_bodies(node: Any) -> Iterator[Any]:
    """Yield the nodes of a definition that are evaluated when it is defined."""
    yield node
    for child in _children(node, ["body"] if isinstance(node, (ast.FunctionDef, ast.Lambda)) else []):
        yield from _outside_bodies(child)


def _arguments(node: Any) -> frozenset[str]:
    return frozenset(each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg))


def _evaluated(node: Any, decorators: bool, *, own_defaults: bool = True, annotations: bool = False) -> Iterator[Any]:
    """Yield the nodes that a copy of a definition keeps.

    It keeps annotations only below a decorator, and may be given its defaults as values.
    """
    yield node
    if isinstance(node, ast.FunctionDef):
        annotations = decorators and is_decorated(node)
    left_out = set()
    if not decorators:
        left_out.add("decorator_list")
    if not annotations:
        left_out.update(["annotation", "returns"])
    if not own_defaults:
        left_out.add("args")
    for child in _children(node, left_out):
        yield from _evaluated(child, True, annotations=annotations)


def _children(node: Any, left_out: Collection[str]) -> Iterator[Any]:
    """Yield a node's children, except those in these fields."""
    values = (value for field, value in ast.iter_fields(node) if field not in left_out)
    for value in values:
        yield from (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, ast.AST))
