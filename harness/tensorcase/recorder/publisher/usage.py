"""What a run of a script used of the copy in it: which parts of its functions ran, and which attributes were read."""

import ast
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from tensorcase.model.code_copy import RESTORED
from tensorcase.recorder.publisher.source import Block

COMPILERS = {"jit", "script", "compile", "triton", "numba", "njit", "to_static"}  # these run the source elsewhere
# Each use is written at once, since the script may be about to crash.
NOTING = """
def _note(word, seen=set(), os=__import__("os")):
    if word not in seen:
        seen.add(word)
        descriptor = os.open({path!r}, os.O_WRONLY | os.O_APPEND)
        os.write(descriptor, ("%s\\n" % word).encode())
        os.close(descriptor)
"""
NOTING_READS = f"""
def {RESTORED}(_instance, _plain={RESTORED}, _watched=set(), **attributes):
    kind = type(_instance)
    if kind not in _watched:
        _watched.add(kind)
        with __import__("contextlib").suppress(TypeError):  # a native class
            kind.__getattribute__ = lambda self, name, read=kind.__getattribute__: _note(name) or read(self, name)
    return _plain(_instance, **attributes)
"""


class Stretch(NamedTuple):
    """Statements that run one after another: from the start of a body, or from the end of a compound statement."""

    body: list[ast.stmt]
    start: int
    function: ast.FunctionDef | None  # if it is this function's first


class Usage(NamedTuple):
    """What one run used of a copy."""

    ran: set[int]  # the numbers of the stretches
    read: set[str]  # the names of the attributes

    @staticmethod
    def load(path: Path) -> "Usage":
        words = path.read_text().splitlines()
        return Usage({int(each) for each in words if each.isdigit()}, set(words))


def stretches(blocks: Sequence[Block]) -> list[Stretch]:
    """Return the stretches of the user's functions, in a fixed order. A compiled function and its callees have none."""
    own = [statement for block in blocks if block.is_the_users for statement in block.statements]
    functions = [node for statement in own for node in ast.walk(statement) if isinstance(node, ast.FunctionDef)]
    compiled = [each for each in functions if any(map(_is_a_compiler, each.decorator_list))]
    for function in compiled:  # it grows
        called = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
        compiled += [each for each in functions if each.name in called and each not in compiled]
    return [each for statement in own for each in _within(statement, compiled, in_function=False)]


def _is_a_compiler(decorator: ast.expr) -> bool:
    dotted = ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
    return not COMPILERS.isdisjoint(dotted.split("."))


def _within(node: ast.AST, compiled: Sequence[ast.AST], *, in_function: bool) -> Iterator[Stretch]:
    if node in compiled:
        return
    function = node if isinstance(node, ast.FunctionDef) else None
    in_function = bool(function) or (in_function and not isinstance(node, ast.ClassDef))
    for name in ("body", "orelse", "finalbody") if in_function else ():
        body = getattr(node, name, None)
        if isinstance(body, list) and body:
            yield Stretch(body, 0, function)
            ends = (number for number, each in enumerate(body[:-1], 1) if _may_leave(each))
            yield from (Stretch(body, number, None) for number in ends)
    for child in ast.iter_child_nodes(node):
        yield from _within(child, compiled, in_function=in_function)


def _may_leave(statement: ast.stmt) -> bool:
    leaves = (ast.Return, ast.Raise, ast.Continue, ast.Break)
    return not isinstance(statement, ast.FunctionDef) and any(isinstance(each, leaves) for each in ast.walk(statement))


def instrumented(blocks: Sequence[Block], path: Path) -> list[Block]:
    """Return a copy of the blocks that writes to this file what it uses."""
    noting = deepcopy(list(blocks))
    for number, stretch in reversed(list(enumerate(stretches(noting)))):
        stretch.body[stretch.start : stretch.start] = ast.parse(f"_note({number})").body
    next(each for each in noting if each.name == RESTORED).statements += ast.parse(NOTING_READS).body
    return [Block(None, ast.parse(NOTING.format(path=str(path))).body), *noting]
