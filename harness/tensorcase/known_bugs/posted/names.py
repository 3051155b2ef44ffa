"""The names that some statements define and use, whatever their scopes."""

import ast
import builtins
import itertools
import keyword
from collections.abc import Iterable

ALWAYS_THERE = {*dir(builtins), "__file__"}


def defined(nodes: Iterable[ast.AST]) -> set[str]:
    found = set()
    for node in (each for top in nodes for each in ast.walk(top)):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                found.add(name)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                found.add(name)
            case ast.ExceptHandler(name=str(name)):
                found.add(name)
            case ast.alias(name=module, asname=alias):
                found.add(alias or module.partition(".")[0])
    return found


def used(nodes: Iterable[ast.AST]) -> set[str]:
    every = (each for top in nodes for each in ast.walk(top))
    return {each.id for each in every if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Store)}


def undefined(nodes: list[ast.stmt]) -> set[str]:
    """Return the names that are used and never defined. After `from x import *`, none can be told to be."""
    known = defined(nodes)
    return set() if "*" in known else used(nodes) - known - ALWAYS_THERE


def called(call: ast.Call) -> str:
    """Return the last name of what is called, as `relu` in `F.relu(x)` and `ReLU` in `nn.ReLU()(x)`."""
    function = call.func
    if isinstance(function, ast.Call):
        return called(function)
    return getattr(function, "attr", None) or getattr(function, "id", "")


def callees(node: ast.AST) -> set[ast.expr]:
    """Return the expressions that are called."""
    return {each.func for each in ast.walk(node) if isinstance(each, ast.Call)}


def imported(tree: ast.Module) -> set[str]:
    return defined(each for each in tree.body if isinstance(each, (ast.Import, ast.ImportFrom)))


def unused(name: str, tree: ast.Module) -> str:
    """Return a name for a new variable: this one, or else this one with a number."""
    taken = defined([tree]) | used([tree]) | ALWAYS_THERE
    numbered = (f"{name}_{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken and not keyword.iskeyword(each))
