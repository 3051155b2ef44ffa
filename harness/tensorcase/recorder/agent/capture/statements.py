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
    file: str
    line: int
    read: frozenset[str]
    written: frozenset[str]
    attributes: frozenset[str]  # and string constants, which may be keys
    cast_line: int | None  # the line in it that spells out a cast
    called: list[str]  # the attributes that it calls


def _own_nodes(node: Any) -> Iterator[Any]:
    """Of a compound statement, only its head."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt):
            yield from _own_nodes(child)


def _base(target: Any) -> Any:
    return _base(target.value) if isinstance(target, (ast.Subscript, ast.Attribute)) else target


@functools.lru_cache(maxsize=None)
def by_line(file: str) -> dict[int, TracedStatement]:
    lines = linecache.getlines(file)
    try:
        tree = ast.parse("".join(lines))
    except (SyntaxError, ValueError):
        return {}
    found = {}
    for statement in (node for node in ast.walk(tree) if isinstance(node, ast.stmt) and not isinstance(node, INERT)):
        nodes = list(_own_nodes(statement))
        numbers = sorted({node.lineno for node in nodes if hasattr(node, "lineno")})
        names = [node for node in nodes if isinstance(node, ast.Name)]
        stores = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
        targets = {id(_base(node)) for node in stores}  # `batch[key] = ...` does not read the rest of the batch
        augmented = isinstance(statement, ast.AugAssign)
        strings = (vars(node).get("value", vars(node).get("s")) for node in nodes)  # Python 3.7 calls it `s`
        called = [getattr(node.func, "attr", "") for node in nodes if isinstance(node, ast.Call)]
        described = TracedStatement(
            file,
            numbers[0],
            frozenset(node.id for node in names if id(node) not in targets or augmented),
            frozenset(node.id for node in names if id(node) in targets),
            frozenset(
                [
                    *(node.attr for node in nodes if isinstance(node, ast.Attribute)),
                    *(s for s in strings if isinstance(s, str)),
                ]
            ),
            next((number for number in reversed(numbers) if CAST.search(lines[number - 1].partition("#")[0])), None),
            called,
        )
        found.update(dict.fromkeys(range(numbers[0], numbers[-1] + 1), described))
    return found
