"""What a script defines and does at its top level, from its source."""

from __future__ import annotations

import ast
from typing import Any, Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
DECLARATIONS = (ast.Import, ast.ImportFrom, ast.Pass, ast.Global, ast.Delete)


def parts(tree: ast.Module) -> tuple[dict[str, Any], list[Any]]:
    """What it defines, and the statements that do something."""
    statements = list(_top_level(tree.body))
    defined = {each.name: each for each in statements if isinstance(each, DEFINITIONS)}
    return defined, [
        each for each in statements if not (isinstance(each, DEFINITIONS) or starts_nothing(each, defined))
    ]


def never_used(actions: list[Any], defined: dict[str, Any]) -> dict[str, Any]:
    pending, unused = {name for each in actions for name in names_read(each)}, dict(defined)
    while pending:
        name = pending.pop()
        if name in unused:
            pending |= names_read(unused.pop(name))
    return unused


def _top_level(body: Iterable[Any]) -> Iterator[Any]:
    """The statements that can run, with those of each `if` and `try` taken out of it."""
    for statement in body:
        if isinstance(statement, ast.If):
            is_false = getattr(statement.test, "value", True) in (False, None)
            is_dead = is_false or guards(statement) not in (None, "__main__")
            yield ast.Assign([], statement.test)
            yield from _top_level([*([] if is_dead else statement.body), *statement.orelse])
        elif isinstance(statement, ast.Try):
            handled = [each for handler in statement.handlers for each in handler.body]
            handling = [each for each in handled if not isinstance(each, ast.Raise)]
            yield from _top_level([*statement.body, *handling, *statement.orelse, *statement.finalbody])
        else:
            yield statement


def guards(statement: Any) -> Any:
    """What an `if` compares `__name__` with."""
    test = getattr(statement, "test", None)
    if isinstance(statement, ast.If) and isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq):
        for one, other in (test.left, test.comparators[0]), (test.comparators[0], test.left):
            if getattr(one, "id", None) == "__name__":
                return vars(other).get("value", vars(other).get("s"))  # Python 3.7 calls it `s`
    return None


def starts_nothing(statement: Any, defined: dict[str, Any]) -> bool:
    """A docstring; `main` without its brackets; or a call that only makes a coroutine or a generator."""
    if not isinstance(statement, ast.Expr):
        return isinstance(statement, DECLARATIONS)
    value = statement.value
    called = defined.get(getattr(value.func, "id", "")) if isinstance(value, ast.Call) else None
    if isinstance(called, FUNCTIONS) and not called.decorator_list:
        return isinstance(called, ast.AsyncFunctionDef) or yields(called)
    return type(value).__name__ in ("Constant", "Str", "Ellipsis", "Name")


def required(function: Any) -> list[str]:
    names = [each.arg for each in (*getattr(function.args, "posonlyargs", ()), *function.args.args)]
    return names[: len(names) - len(function.args.defaults)]


def yields(function: Any) -> bool:
    return any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in evaluated(function))


def evaluated(node: Any) -> Iterator[Any]:
    """Without the bodies of the functions that it defines."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*FUNCTIONS, ast.Lambda)):
            yield from evaluated(child)


def names_read(node: Any) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}
