"""Which statement a line belongs to, and the names that it reads and writes."""

from __future__ import annotations

import ast
import functools
import linecache
import re
from typing import Any, Iterator, NamedTuple

CAST = re.compile(r"astype|dtype|\.(to|type|cast)\(|\b(u?int|float)\d+\(|\.(byte|int|long|half|float|double)\(\)")
INERT = (ast.Raise, ast.Pass, ast.Break, ast.Continue, ast.FunctionDef, ast.AsyncFunctionDef)  # they make no array


class TracedStatement(NamedTuple):
    """One statement of the program, with the names in it that may lead to an array."""

    file: str
    line: int
    read: frozenset[str]
    written: frozenset[str]
    attributes: frozenset[str]  # and string constants, which may be keys
    cast_line: int | None  # the line in it that spells out a cast
    called: list[str]  # the attributes that it calls


def _own_nodes(node: Any) -> Iterator[Any]:
    """Yield the nodes of a statement. Of a compound statement, those are only its head's."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt):
            yield from _own_nodes(child)


def _base(target: Any) -> Any:
    """Return what a target of an assignment begins with, as `batch` in `batch.items[0]`."""
    return _base(target.value) if isinstance(target, (ast.Subscript, ast.Attribute)) else target


@functools.lru_cache(maxsize=None)
def by_line(file: str) -> dict[int, TracedStatement]:
    """Return a file's statements, by each line that they cover. There are none if it cannot be parsed."""
    lines = linecache.getlines(file)
    try:
        tree = ast.parse("".join(lines))
    except (SyntaxError, ValueError):
        return {}
    found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and not isinstance(node, INERT):
            nodes = list(_own_nodes(node))
            numbers = sorted({each.lineno for each in nodes if hasattr(each, "lineno")})
            statement = _described(nodes, file, numbers[0], _cast_line(numbers, lines))
            found.update(dict.fromkeys(range(numbers[0], numbers[-1] + 1), statement))
    return found


def _described(nodes: list[Any], file: str, line: int, cast_line: int | None) -> TracedStatement:
    """Describe a statement from its nodes, of which it is the first."""
    names = [node for node in nodes if isinstance(node, ast.Name)]
    stores = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    targets = {id(_base(node)) for node in stores}  # `batch[key] = ...` does not read the rest of the batch
    is_augmented = isinstance(nodes[0], ast.AugAssign)
    attributes = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
    constants = [vars(node).get("value", vars(node).get("s")) for node in nodes]  # Python 3.7 calls it `s`
    strings = [each for each in constants if isinstance(each, str)]
    return TracedStatement(
        file=file,
        line=line,
        read=frozenset(node.id for node in names if id(node) not in targets or is_augmented),
        written=frozenset(node.id for node in names if id(node) in targets),
        attributes=frozenset([*attributes, *strings]),
        cast_line=cast_line,
        called=[getattr(node.func, "attr", "") for node in nodes if isinstance(node, ast.Call)],
    )


def _cast_line(numbers: list[int], lines: list[str]) -> int | None:
    """Return the last of the lines with these numbers that spells out a cast, or None."""
    for number in reversed(numbers):
        code = lines[number - 1].partition("#")[0]
        if CAST.search(code):
            return number
    return None
