"""What a script defines and does at its top level, from its source."""

from __future__ import annotations

import ast
from typing import Iterable, Iterator, Mapping, NamedTuple, Union

FunctionNode = Union[ast.FunctionDef, ast.AsyncFunctionDef]
DefinitionNode = Union[FunctionNode, ast.ClassDef]

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
DECLARATIONS = (ast.Import, ast.ImportFrom, ast.Pass, ast.Global, ast.Delete)


class TopLevel(NamedTuple):
    """The statements that run when a script is started."""

    defined: Mapping[str, DefinitionNode]  # its functions and classes, by name
    actions: list[ast.stmt]  # the statements that do something

    def unused(self) -> dict[str, DefinitionNode]:
        """Return the definitions that no action uses, directly or through another definition."""
        unused = dict(self.defined)
        pending = {name for action in self.actions for name in names_read(action)}
        while pending:
            name = pending.pop()
            if name in unused:
                pending |= names_read(unused.pop(name))
        return unused


def top_level(tree: ast.Module) -> TopLevel:
    statements = list(_flattened(tree.body))
    defined = {each.name: each for each in statements if isinstance(each, DEFINITIONS)}
    applied: list[ast.stmt] = [  # a decorator of the script's own may call its function
        ast.Expr(ast.Call(one, [ast.Name(name, ast.Load())], []))
        for name, each in defined.items()
        for one in each.decorator_list
        if _calls_its_argument(defined.get(getattr(one, "id", "")))
    ]
    return TopLevel(defined, [*applied, *(each for each in statements if is_action(each, defined))])


def _calls_its_argument(decorator: DefinitionNode | None) -> bool:
    """Whether a decorator calls the function at once, and not only from a wrapper."""
    if not isinstance(decorator, FUNCTIONS) or not decorator.args.args:
        return False
    steps = [each for each in decorator.body if not isinstance(each, DEFINITIONS)]
    called = [node.func for each in steps for node in evaluated(each) if isinstance(node, ast.Call)]
    return any(getattr(each, "id", None) == decorator.args.args[0].arg for each in called)


def _flattened(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements that can run, with those of each `if` and `try` taken out of it."""
    for statement in body:
        if isinstance(statement, ast.If):
            yield ast.Assign([], statement.test)  # its condition is evaluated, as an assigned value is
            is_false = getattr(statement.test, "value", True) in (False, None)
            if not is_false and guarded_name(statement) in (None, "__main__"):
                yield from _flattened(statement.body)
            yield from _flattened(statement.orelse)
        elif isinstance(statement, ast.Try):
            handled = [each for handler in statement.handlers for each in handler.body]
            handling = [each for each in handled if not isinstance(each, ast.Raise)]
            yield from _flattened([*statement.body, *handling, *statement.orelse, *statement.finalbody])
        else:
            yield statement


def guarded_name(statement: ast.stmt) -> object:
    """Return what an `if` compares `__name__` with, or None for any other statement."""
    test = statement.test if isinstance(statement, ast.If) else None
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq):
        left, right = test.left, test.comparators[0]
        for one, other in (left, right), (right, left):
            if isinstance(one, ast.Name) and one.id == "__name__":
                return vars(other).get("value", vars(other).get("s"))  # Python 3.7 calls it `s`
    return None


def is_action(statement: ast.stmt, defined: Mapping[str, DefinitionNode]) -> bool:
    """Whether a statement does something.

    A definition, an import or a docstring does not. Nor does `main` without its brackets, or a call that only makes a
    coroutine or a generator.
    """
    if not isinstance(statement, ast.Expr):
        return not isinstance(statement, (*DEFINITIONS, *DECLARATIONS))
    value = statement.value
    called = defined.get(getattr(value.func, "id", "")) if isinstance(value, ast.Call) else None
    if isinstance(called, FUNCTIONS) and not called.decorator_list:
        return not (isinstance(called, ast.AsyncFunctionDef) or is_generator(called))
    return type(value).__name__ not in ("Constant", "Str", "Ellipsis", "Name")


def required_parameters(function: FunctionNode) -> list[str]:
    """Return the names of a function's positional parameters that have no default."""
    names = [each.arg for each in (*getattr(function.args, "posonlyargs", ()), *function.args.args)]
    return names[: len(names) - len(function.args.defaults)]


def is_generator(function: FunctionNode) -> bool:
    return any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in evaluated(function))


def evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a node and all within it, except for the functions that it defines."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*FUNCTIONS, ast.Lambda)):
            yield from evaluated(child)


def names_read(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}


def last_name(node: ast.AST | None) -> str:
    """Return the last part of a dotted name, as "exit" of `sys.exit`. It is empty for any other expression."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""
