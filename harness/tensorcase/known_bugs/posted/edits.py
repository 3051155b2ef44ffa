"""Edits of a syntax tree. Each is made in place and can be undone, so a node stays the same object throughout."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

Edit = Mapping[
    Any, Sequence[ast.AST]
]  # by node, what takes its place. Only a member of a list may have none or several
Undo = list[tuple[ast.AST, str, object]]


def apply(tree: ast.AST, edit: Edit) -> Undo:
    """Make an edit. A replacement may hold the node that it replaces."""
    undo: Undo = []
    for parent in list(ast.walk(tree)):
        for name, old in ast.iter_fields(parent):
            new: object
            if isinstance(old, ast.AST) and old in edit:
                new = edit[old][0]
            elif isinstance(old, list) and any(each in edit for each in old):
                members = [one for each in old for one in edit.get(each, [each])]
                needs_one = name in ("body", "finalbody") and not isinstance(parent, ast.Module)
                new = members or ([ast.Pass()] if needs_one else [])
            else:
                continue
            undo.append((parent, name, old))
            setattr(parent, name, new)
    return undo


def revert(undo: Undo) -> None:
    for parent, name, old in reversed(undo):
        setattr(parent, name, old)


@contextmanager
def applied(tree: ast.AST, edit: Edit) -> Iterator[None]:
    """Have an edit in place for the length of a block."""
    undo = apply(tree, edit)
    try:
        yield
    finally:
        revert(undo)


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(expression(function), list(arguments), [])


def assignment(target: ast.expr, value: ast.expr) -> ast.Assign:
    return ast.Assign([target], value, lineno=0)
