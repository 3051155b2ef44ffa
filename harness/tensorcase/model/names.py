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
    """Return the names that a spelling binds itself, by an assignment or as a lambda's parameters."""
    lambdas = {node.arg for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.arg)}
    return lambdas | {node.id for node in _names(spelling) if not isinstance(node.ctx, ast.Load)}


def free(spelling: str, arguments: Iterable[str]) -> set[str]:
    """Return the names that a spelling takes from outside, other than these arguments."""
    return {node.id for node in _names(spelling)} - bound(spelling) - set(arguments)


def called(spelling: str) -> set[str]:
    """Return the plain names that a spelling calls."""
    calls = [node.func for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.Call)]
    return {each.id for each in calls if isinstance(each, ast.Name)}


def paths_called(spelling: str) -> list[list[str]]:
    """Return the dotted name of each call, as ["torch", "linalg", "inv"].

    That of a method of what is no name, as in `x[0].view()`, begins with "".
    """

    def path(node: ast.AST) -> list[str]:
        return [*path(node.value), node.attr] if isinstance(node, ast.Attribute) else [getattr(node, "id", "")]

    return [path(node.func) for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.Call)]


@functools.lru_cache(maxsize=4096)
def inlined(spelling: str, name: str, step: str) -> str:
    """Return the spelling with `step`, which is source in `x`, in place of each `name(VARIABLE)`."""
    return re.sub(rf"(?<![\w.]){name}\((\w+)\)", lambda found: renamed(step, {"x": found.group(1)}), spelling)


def without_keywords(spelling: str, values: Iterable[str]) -> str:
    """Return the spelling without each keyword argument that is one of these names, or the attribute that it names."""
    for name in values:
        argument = rf"\w+=(?:{name}|getattr\(\w+, {name}\))"
        spelling = re.sub(rf", {argument}(?=[,)])|(?<=\(){argument}(, |(?=\)))", "", spelling)
    return spelling


def attributes(spelling: str, owner: str) -> set[str]:
    """Return the attributes that a spelling takes of the name `owner`."""
    nodes = [node for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.Attribute)]
    return {node.attr for node in nodes if getattr(node.value, "id", None) == owner}


def renamed(spelling: str, names: Mapping[str, str]) -> str:
    """Return the spelling with each of these names replaced by its new one."""
    text = spelling.encode()  # the parser counts bytes
    places = [(node.col_offset, node.id) for node in _names(spelling)]
    places += [(node.col_offset, node.arg) for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.arg)]
    for start, name in sorted(places, reverse=True):
        if name in names:
            text = text[:start] + names[name].encode() + text[start + len(name.encode()) :]
    return text.decode()


def dodging(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """Return a new name for each of these, which is none of those that are taken."""
    new, used = {}, {*names, *taken}
    for name in sorted(names):
        new[name] = name
        while new[name] in used:
            new[name] += "_"
        used.add(new[name])
    return new


@functools.lru_cache(maxsize=None)
def used(spelling: str) -> set[str]:
    """Return every name in a spelling."""
    return {node.id for node in _names(spelling)}


def statements(spelling: str) -> list[str]:
    """Return a spelling's statements. It is split at each `;` that is not in a string."""
    tokens = tokenize.generate_tokens(io.StringIO(spelling).readline)
    cuts = [-1, *(token.start[1] for token in tokens if token.string == ";"), len(spelling)]
    return list(filter(None, (spelling[start + 1 : end].strip() for start, end in zip(cuts, cuts[1:]))))
