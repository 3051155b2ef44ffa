"""Tell a user's failed assertion from a guard, such as `assert x.is_contiguous()`, which says what a function takes.

The message cannot tell them apart: it may be empty, and pytest fills it with source that may mention strides.
So the condition is read. It is a guard if its value comes from asking for a layout or a dtype.
"""

from __future__ import annotations

import ast
import builtins
import dis
import linecache
import re
import traceback
from types import CodeType, FrameType
from typing import Iterator, Mapping, Sequence

from ..model.source_files import STANDARD_LIBRARY
from .transcript import FILE

QUERY = re.compile(
    r"is_\w*contiguous\w*|[cf]_contiguous|strides?|get_strides|(storage_)?offset|data_ptr|dim_order|is_conj|is_neg"
    r"|dtype|element_size|itemsize|is_floating_point|is_complex|[A-Z]\w+Tensor"
)
DESCRIBING = ("dim", "size", "numel", "ndimension", "is_tensor")  # calls that a guard may have beside its query
FUNCTIONS = (ast.FunctionDef, ast.Lambda)
MOST_STEPS = 4  # through variables and helper functions

Sources = Mapping[str, str]  # by file name, of code that has no file


def is_users_code(frame: FrameType, framework: str) -> bool:
    """Whether this frame's code is neither ours, Python's, NumPy's nor the framework's."""
    package, file = str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code.co_filename
    is_pythons = file.startswith((STANDARD_LIBRARY, "<frozen")) and "-packages" not in file
    is_others = package in (framework, "numpy", "tensorcase", "tensorcase_worker") or package.startswith("namedtuple_")
    return not (is_pythons or is_others or file == FILE)


def has_failed(error: Exception, framework: str, sources: Sources) -> bool:
    """Whether this is a user's assertion that is no guard: a statement, or a call such as `assert_close`."""
    if not isinstance(error, AssertionError):
        return False
    steps = list(traceback.walk_tb(error.__traceback__))
    users = [number for number, (frame, _) in enumerate(steps) if is_users_code(frame, framework)]
    if not users:
        return False
    below = steps[users[-1] + 1 :]
    if below and not any("assert" in frame.f_code.co_name.lower() for frame, _ in below):
        return False  # the framework's own check of its arguments
    for frame, line in (steps[number] for number in reversed(users)):
        scope = _Scope(frame.f_code, frame.f_globals, sources)
        if scope.tree is None:
            return not any(map(QUERY.fullmatch, _names_on(frame.f_code, line)))
        conditions = scope.conditions(line)
        if any(map(scope.asks, conditions)):
            return False
        if not any(_is_passed_in(each, frame) for each in conditions):
            break
    return True


def _is_passed_in(condition: ast.AST, frame: FrameType) -> bool:
    """Whether the caller worked the condition out, as for `require(condition, message)`."""
    name = getattr(condition.operand if isinstance(condition, ast.UnaryOp) else condition, "id", "")
    parameters = frame.f_code.co_varnames[: frame.f_code.co_argcount]
    return name in parameters and isinstance(frame.f_locals.get(name), bool)


def _names_on(code: CodeType, line: int) -> Iterator[str]:
    """The attributes that one line reads, for code without source."""
    starts, current = dict(dis.findlinestarts(code)), None
    for instruction in dis.get_instructions(code):
        current = starts.get(instruction.offset, current)
        if current == line and instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            yield instruction.argval


class _Scope:
    """The source of one function."""

    def __init__(self, code: CodeType, names: Mapping[str, object], sources: Sources) -> None:
        self._names, self._sources = names, sources
        self.tree = _definition(code, sources.get(code.co_filename) or "".join(linecache.getlines(code.co_filename)))
        self._nodes = list(ast.walk(self.tree)) if self.tree else []

    def conditions(self, line: int) -> Sequence[ast.AST]:
        """The expressions that decided that the statement on this line raises."""
        statements = [each for each in self._nodes if isinstance(each, ast.stmt) and _spans(each, line)]
        raising = [each for each in statements if isinstance(each, (ast.Assert, ast.Raise, ast.Expr))]
        last = (raising or statements or [self.tree])[-1]  # the innermost, since the walk is breadth first
        if isinstance(last, ast.Assert) and not isinstance(last.test, ast.Constant):
            return [last.test]
        if isinstance(last, (ast.Assert, ast.Raise)):
            branches = [each for each in self._nodes if isinstance(each, ast.If) and each.lineno <= line]
            enclosing = [each for each in branches if _spans(each, line)]
            return [each.test for each in enclosing[-1:] or branches]
        call = last.body if isinstance(last, ast.Lambda) else getattr(last, "value", None)
        return call.args[:2] if isinstance(call, ast.Call) else []

    def asks(self, node: ast.AST, steps: int = MOST_STEPS) -> bool:
        """Whether this expression's value comes from a layout or a dtype, and not from a tensor's elements."""
        if isinstance(node, ast.Attribute) and QUERY.fullmatch(node.attr):
            return True
        if isinstance(node, ast.Name):
            return node.id == "dtype" or (steps > 0 and any(self.asks(e, steps - 1) for e in self._assigned(node.id)))
        if isinstance(node, ast.Call):
            return self._call_asks(node, steps)
        if isinstance(node, ast.BoolOp):
            others = [each for each in node.values if not self.asks(each, steps)]
            return len(others) < len(node.values) and not any(map(_computes, others))
        return any(self.asks(each, steps) for each in _origins(node))

    def _call_asks(self, call: ast.Call, steps: int) -> bool:
        name = getattr(call.func, "id", "")
        if getattr(call.func, "attr", "") == "type":
            return not call.args  # with one, it is a cast
        if hasattr(builtins, name):
            return any(self.asks(each, steps) for each in call.args)
        code = getattr(self._names.get(name), "__code__", None)
        if code is None or not steps:
            return self.asks(call.func, steps)
        helper = _Scope(code, getattr(self._names[name], "__globals__", {}), self._sources)
        return any(helper.asks(each, steps - 1) for each in helper._answers())

    def _assigned(self, name: str) -> Iterator[ast.AST]:
        """What this variable is given. For a function that is defined here, that is what it returns."""
        for node in self._nodes:
            if isinstance(node, ast.Assign):
                targets = [each for target in node.targets for each in getattr(target, "elts", [target])]
                if any(getattr(each, "id", "") == name for each in targets):
                    yield node.value
            elif isinstance(node, ast.FunctionDef) and node.name == name and node is not self.tree:
                yield from _answers_of(node)

    def _answers(self) -> Sequence[ast.AST]:
        return _answers_of(self.tree) if self.tree else []


def _answers_of(function: ast.AST) -> Sequence[ast.AST]:
    """What a function returns; and if that is only constants, what chooses among them."""
    if isinstance(function, ast.Lambda):
        return [function.body]
    nodes = list(ast.walk(function))
    returned = [each.value for each in nodes if isinstance(each, ast.Return) and each.value]
    if all(isinstance(getattr(each, "value", None), bool) for each in returned):
        return [each.test for each in nodes if isinstance(each, ast.If)]
    return returned


def _origins(node: ast.AST) -> Sequence[ast.AST]:
    """The parts from which an expression takes its value. A key, as in `TOLERANCES[x.dtype]`, only chooses."""
    if isinstance(node, (ast.Attribute, ast.Subscript)):
        return [node.value]
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, (ast.GeneratorExp, ast.ListComp, ast.SetComp)):
        return [node.elt, *(each.iter for each in node.generators)]
    return list(ast.iter_child_nodes(node))


def _computes(node: ast.AST) -> bool:
    """Whether it makes a call that may read a tensor's elements."""
    called = [each.func for each in ast.walk(node) if isinstance(each, ast.Call)]
    return not all(getattr(e, "attr", "") in DESCRIBING or hasattr(builtins, getattr(e, "id", "")) for e in called)


def _spans(node: ast.AST, line: int) -> bool:
    lines = [each.lineno for each in ast.walk(node) if hasattr(each, "lineno")]
    return bool(lines) and min(lines) <= line <= max(lines)


def _definition(code: CodeType, source: str) -> ast.AST | None:
    """The innermost function of this source that has the code's first line."""
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):
        return None
    named = (
        each for each in nodes if isinstance(each, FUNCTIONS) and getattr(each, "name", "<lambda>") == code.co_name
    )
    found = [each for each in named if _spans(each, code.co_firstlineno)]
    return found[-1] if found else None
