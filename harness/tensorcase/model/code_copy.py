"""A copy of a user's code, as it travels to the controller. It is private: it holds whole files, and every text."""

from __future__ import annotations

import ast
from typing import Any, Iterator, Mapping, NamedTuple, Sequence

TEXT = "_text"  # `_text("...")` marks a text that is a value at run time, and so may have come from anywhere
BLANK, RESTORED = "blank", "restored"  # the script's functions that make an object again
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


class Uncopyable(Exception):
    """A script cannot have this object. The message says which, and why."""


class Import(NamedTuple):
    """An import that the copied code needs."""

    name: str  # that it binds
    line: str
    folder: str | None = None  # that must be on the path


class Statement(NamedTuple):
    """A statement that makes or changes one of the values which the copied code uses."""

    name: str | None  # that it binds or changes; None if it is needed for its effect
    source: str


class Definition(NamedTuple):
    """A function or a class, by its place in a file."""

    name: str  # that it is bound to
    file: str
    position: int  # among `definitions_in` that file
    keeps_decorators: bool
    defaults: Mapping[str, str]  # by parameter: source for its default value
    bases: Mapping[str, str]  # by position: the script's name for a base class that is out of scope
    passed: Mapping[str, str]  # a name of its own that the script has for something else, and the script's for it
    enclosed: Sequence[str]  # the variables that it takes from a function around it
    abstract: Sequence[str]  # the methods that it must have


class Copy(NamedTuple):
    """All that a script needs to define a user's function again."""

    imports: Sequence[Import]
    blocks: Sequence[Statement | Definition]  # each after those that it needs
    files: Mapping[str, str]
    roots: Sequence[str]  # names that are needed even if no line of the script mentions them
    options: Sequence[str]  # the marked texts that are a library's own words, as "mean" is
    literals: Sequence[str]  # those that the user's source spells out
    quoted_attributes: Sequence[str]  # those of its objects that a library has as a string


def definitions_in(node: ast.AST) -> Iterator[Any]:
    """Yield each function, class and lambda within a node, depth first, which is one order on every Python."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, DEFINITIONS):
            yield child
        yield from definitions_in(child)


def is_decorated(node: Any) -> bool:
    """Whether a definition has a decorator other than Python's own for methods, which may read its annotations."""
    names = [getattr(each, "id", None) for each in getattr(node, "decorator_list", ())]
    return any(name not in ("staticmethod", "classmethod", "property") for name in names)
