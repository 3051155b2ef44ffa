"""The names in a spelling, which is one line of Python."""

from __future__ import annotations

import ast
import functools
import io
import re
import tokenize
from typing import Iterable, Mapping


def _names(spelling: str) -> list[ast.Name]:
    return [node for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.Name)]


def bound(spelling: str) -> set[str]:
    """Those that it assigns to itself."""
    lambdas = {node.arg for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.arg)}
    return lambdas | {node.id for node in _names(spelling) if not isinstance(node.ctx, ast.Load)}


def free(spelling: str, arguments: Iterable[str]) -> set[str]:
    return {node.id for node in _names(spelling)} - bound(spelling) - set(arguments)


def called(spelling: str) -> set[str]:
    calls = [node.func for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.Call)]
    return {each.id for each in calls if isinstance(each, ast.Name)}


def paths_called(spelling: str) -> list[list[str]]:
    """As ["torch", "linalg", "inv"]. A method of what is no name, as in `x[0].view()`, begins with ""."""

    def path(node: ast.AST) -> list[str]:
        return [*path(node.value), node.attr] if isinstance(node, ast.Attribute) else [getattr(node, "id", "")]

    return [path(node.func) for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.Call)]


@functools.lru_cache(maxsize=4096)
def inlined(spelling: str, name: str, step: str) -> str:
    """With `step`, which is source in `x`, in place of each `name(VARIABLE)`."""
    return re.sub(rf"(?<![\w.]){name}\((\w+)\)", lambda found: renamed(step, {"x": found.group(1)}), spelling)


def attributes(spelling: str, owner: str) -> set[str]:
    nodes = [node for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.Attribute)]
    return {node.attr for node in nodes if getattr(node.value, "id", None) == owner}


def renamed(spelling: str, names: Mapping[str, str]) -> str:
    text = spelling.encode()  # the parser counts bytes
    places = [(node.col_offset, node.id) for node in _names(spelling)]
    places += [(node.col_offset, node.arg) for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.arg)]
    for start, name in sorted(places, reverse=True):
        if name in names:
            text = text[:start] + names[name].encode() + text[start + len(name.encode()) :]
    return text.decode()


def dodging(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """A new name for each of these, which is none of those that are taken."""
    new, used = {}, {*names, *taken}
    for name in sorted(names):
        new[name] = next(each for each in (name + "_" * count for count in range(1, len(used) + 2)) if each not in used)
        used.add(new[name])
    return new


@functools.lru_cache(maxsize=None)
def used(spelling: str) -> set[str]:
    return {node.id for node in _names(spelling)}


def statements(spelling: str) -> list[str]:
    """Split at each `;` that is not in a string."""
    tokens = tokenize.generate_tokens(io.StringIO(spelling).readline)
    cuts = [-1, *(token.start[1] for token in tokens if token.string == ";"), len(spelling)]
    return list(filter(None, (spelling[start + 1 : end].strip() for start, end in zip(cuts, cuts[1:]))))
