"""A reference as source that stands alone, so that a worker can run it and a finding's script can show it."""

import ast
import copy
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

NAME = "reference"


@functools.cache
def of(reference: Callable[..., Any]) -> str:
    """Return source that defines a function under the name `reference`, after all that it uses. It needs only `np`."""
    blocks: dict[str, str] = {}
    definition = _plain_definition(reference)
    _add_what_is_used(definition, reference, blocks)
    definition.name = NAME
    return "\n\n\n".join([*blocks.values(), ast.unparse(definition)])


def needs_scipy(reference: Callable[..., Any]) -> bool:
    """Whether a reference takes a function from SciPy. No worker has that, so the controller computes its answers."""
    return "import scipy" in of(reference)


def _add_what_is_used(definition: ast.FunctionDef, function: Callable[..., Any], blocks: dict[str, str]) -> None:
    """Add the source of each global that a function uses, by its name. A module is imported inside the function."""
    for name in dict.fromkeys(_globals_in(definition, function)):
        value = function.__globals__[name]
        if name in blocks or name == "np":
            continue
        if isinstance(value, ModuleType):
            after_docstring = int(ast.get_docstring(definition) is not None)
            definition.body.insert(after_docstring, ast.Import([ast.alias(value.__name__)]))
        elif isinstance(value, FunctionType):
            helper = _plain_definition(value)
            helper.name, blocks[name] = name, ""
            _add_what_is_used(helper, value, blocks)
            blocks[name] = ast.unparse(helper)
            blocks[name] = blocks.pop(name)  # after the constants that its defaults may need
        else:
            blocks[name] = f"{name} = {ast.literal_eval(repr(value))!r}"


def _globals_in(definition: ast.FunctionDef, function: Callable[..., Any]) -> Iterator[str]:
    nodes = list(ast.walk(definition))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return (node.id for node in names if node.id in function.__globals__ and node.id not in own)


def _plain_definition(function: Callable[..., Any]) -> ast.FunctionDef:
    """Return a top-level function's definition, without its decorators and annotations."""
    definition = copy.deepcopy(_definitions(function.__module__)[function.__name__])
    return _ForTheWorker().visit_FunctionDef(definition)


@functools.cache
def _definitions(module: str) -> dict[str, ast.FunctionDef]:
    body = ast.parse(inspect.getsource(sys.modules[module])).body
    return {each.name: each for each in body if isinstance(each, ast.FunctionDef)}


class _ForTheWorker(ast.NodeTransformer):
    """It takes out what only the controller and the type checker need, and keeps to the syntax of Python 3.7."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        node.decorator_list, node.returns = [], None
        self.generic_visit(node)
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.Assign | None:
        return ast.copy_location(ast.Assign([node.target], node.value), node) if node.value else None

    def visit_Subscript(self, node: ast.Subscript) -> ast.Subscript:
        """`ast.unparse` would write `x[(0, *rest)]` without its parentheses, which only Python 3.11 allows."""
        self.generic_visit(node)
        if isinstance(node.slice, ast.Tuple) and any(isinstance(each, ast.Starred) for each in node.slice.elts):
            node.slice = ast.Call(ast.Name("tuple", ast.Load()), [ast.List(node.slice.elts, ast.Load())], [])
        return node
