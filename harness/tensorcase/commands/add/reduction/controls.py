"""The small changes that may make a failing script pass. The first that does is its control, and its workaround."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tensorcase.commands.add.meaning import INCIDENTAL
from tensorcase.commands.add.reduction import passes
from tensorcase.known_bugs.posted import edits, names
from tensorcase.known_bugs.posted.edits import Edit
from tensorcase.model import dtypes

# Calls that change only how a value is held or how a function is run.
WRAPPERS = re.compile(
    r"compile|script|trace|to_static|checkpoint|to|type|astype|cast|half|bfloat16|double|float|long|int|bool|byte"
    r"|conj|to_sparse\w*|to_mkldnn|eval|detach|requires_grad_"
)
VIEWS = re.compile(r"t|transpose|permute|expand\w*|broadcast_to|as_strided|narrow|unfold|movedim|swapaxes|diagonal|to")
DTYPES = {*dtypes.ALL, "half", "float", "double", "long", "int", "short", "cfloat", "cdouble"}
USUAL_DTYPES = ("float32", "float64", "int64")
EXPECTED = re.compile(r"expect|want|ref|truth|correct|[ar]tol|eps", re.IGNORECASE)
TOLERANCE = re.compile(r"\w*tol|eps|decimal|places|delta|equal_nan|check_\w+")
NONFINITE = re.compile(r"-?(float\('-?(nan|inf)'\)|\w+\.(nan|inf))", re.IGNORECASE)
LARGE = 1000
LONGEST_QUOTE = 60


class Control(NamedTuple):
    edit: Edit
    workaround: str = ""


def candidates(tree: ast.Module, assertion: ast.stmt | None) -> Iterator[Control]:
    """Yield the changes, those that keep a script's meaning first. None changes what an assertion expects."""
    fixed = set(_expectations(tree, assertion))
    nodes = [each for each in ast.walk(tree) if each not in fixed]
    is_written_out = assertion and any(_is_written_out(each, tree) for each in compared(assertion)[1:])
    numbers = [] if is_written_out else [_numbers]  # other operands would give that answer only by chance
    for changes in _copies, _unwrapped, _dtypes, _options, *numbers, _steps:
        for control in changes(nodes):
            yield control if control.workaround else control._replace(workaround=_in_words(tree, control.edit))


def without_elements(assertion: ast.stmt, positions: Sequence[int]) -> Iterator[Control]:
    """Yield the control that compares all the other elements of two lists. It is no workaround."""
    if len(operands := compared(assertion)) == 2:
        left_out = edits.expression(repr(list(positions)))
        yield Control({each: [edits.call("np.delete", each, left_out)] for each in operands})


def _in_words(tree: ast.Module, edit: Edit) -> str:
    """Return a workaround that quotes the least call or statement around an edit, before and after it."""
    changed = next(iter(edit))
    around = [each for each in ast.walk(tree) if isinstance(each, (ast.Call, ast.keyword, ast.stmt))]
    least = [each for each in around if each is not changed and changed in ast.walk(each)][-1]
    if len(ast.unparse(least)) > LONGEST_QUOTE:
        return f"Use {_quoted(edit[changed][0])} in place of {_quoted(changed)}."
    before = _quoted(least)
    with edits.applied(tree, edit):
        return f"Use {_quoted(least)} in place of {before}."


def _expectations(tree: ast.Module, assertion: ast.stmt | None) -> Iterator[ast.AST]:
    """Yield the nodes that say what is right, and those that a text is made of."""
    for node in ast.walk(tree):
        is_expected = isinstance(node, ast.Assign) and EXPECTED.search(ast.unparse(node.targets[0]))
        is_tolerance = isinstance(node, ast.keyword) and EXPECTED.fullmatch(node.arg or "")
        if isinstance(node, ast.JoinedStr) or (assertion and (is_expected or is_tolerance)):
            yield from ast.walk(node)
        if isinstance(node, ast.While):  # to end a loop of the script's own mends nothing of the framework's
            yield from ast.walk(node.test)
    if assertion:
        yield assertion
        yield from fixed_parts(assertion, tree)
        yield from (node for each in _written_answers(assertion, tree) for node in ast.walk(each))


def _written_answers(assertion: ast.stmt, tree: ast.Module) -> Iterator[ast.AST]:
    """Yield what an assertion compares and is written out, on either side, or in a variable that is there for that."""
    operands, inside = compared(assertion), set(ast.walk(assertion))
    yield from (each for each in operands if len(operands) > 1 and _is_plain_data(each, tree))
    read_elsewhere = names.used(each for each in ast.walk(tree) if isinstance(each, ast.Name) and each not in inside)
    as_they_are = {re.sub(r"\.(tolist|numpy|item)\(\)", "", ast.unparse(each)) for each in operands}
    only_there = as_they_are - read_elsewhere
    for each in ast.walk(tree):
        if (
            isinstance(each, ast.Assign)
            and names.defined(each.targets) & only_there
            and _is_plain_data(each.value, tree)
        ):
            yield each


def _is_plain_data(node: ast.expr, tree: ast.Module) -> bool:
    """Whether an expression is a literal, or a tensor that is made of one."""
    while isinstance(node, ast.Call) and re.fullmatch(r"(to_|as_?)?(tensor|array)", names.called(node)) and node.args:
        node = node.args[0]
    return isinstance(node, (ast.Constant, ast.List, ast.Tuple)) and _is_written_out(node, tree)


def fixed_parts(assertion: ast.stmt, tree: ast.Module) -> Iterator[ast.AST]:
    """Yield the nodes of an assertion's tolerances, and of the right answers that are written out in it."""
    nodes = list(ast.walk(assertion))
    tolerances = [each for each in nodes if isinstance(each, ast.keyword) and TOLERANCE.fullmatch(each.arg or "")]
    answers = [*compared(assertion)[1:], *(one for each in nodes for one in getattr(each, "comparators", ()))]
    for term in *tolerances, *(each for each in answers if _is_written_out(each, tree)):
        yield from ast.walk(term)


def _is_written_out(node: ast.expr, tree: ast.Module) -> bool:
    """Whether an expression reads no variable, and computes nothing."""
    variables = names.defined([tree]) - names.imported(tree)
    calls = [names.called(each) for each in ast.walk(node) if isinstance(each, ast.Call)]
    return not names.used([node]) & variables and all(map(INCIDENTAL.fullmatch, calls))


def compared(assertion: ast.stmt) -> list[ast.expr]:
    """Return the expressions that an assertion compares, or the one that it tests."""
    node = getattr(assertion, "test", None) or getattr(assertion, "value", None)
    while True:
        match node:
            case ast.Compare(left=left, comparators=others):
                return [left, *others]
            case ast.Call(func=ast.Attribute(value=first, attr="allclose" | "equal"), args=[second, *tolerances]) if (
                all(isinstance(each, ast.Constant) for each in tolerances)
            ):
                return [first, second]
            case ast.Call(args=[first, second, *_]):
                return [first, second]
            case ast.UnaryOp(operand=inner) | ast.Call(args=[inner]):
                node = inner
            case ast.Call(func=ast.Attribute(value=inner, attr="all" | "any" | "item")):
                node = inner
            case _:
                return [node] if isinstance(node, ast.expr) else []


def _quoted(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0].removesuffix(":")
    return f"`{text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + '...'}`"


def _instead(nodes: list[ast.expr], source: str) -> Control:
    return Control({each: [edits.expression(source)] for each in nodes})


def _copies(nodes: list[ast.AST]) -> Iterator[Control]:
    for node in nodes:
        is_sliced = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
        is_turned = isinstance(node, ast.Attribute) and node.attr in ("T", "mT")
        is_view = isinstance(node, ast.Call) and VIEWS.fullmatch(names.called(node))
        if isinstance(node, ast.expr) and (is_sliced or is_turned or is_view):
            for method in "contiguous", "clone":
                copy = ast.Call(ast.Attribute(node, method, ast.Load()), [], [])
                yield Control({node: [copy]}, f"Call .{method}() on {_quoted(node)}.")


def _unwrapped(nodes: list[ast.AST]) -> Iterator[Control]:
    for node in nodes:
        if isinstance(node, ast.Call) and WRAPPERS.fullmatch(names.called(node)):
            owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
            for operand in [*owner, *node.args[:1]] if not isinstance(node.func, ast.Call) else ():
                yield Control({node: [operand]}, f"Leave out the call of {names.called(node)}.")
        elif isinstance(node, ast.With):
            yield Control({node: node.body}, f"Leave out {_quoted(node)}.")
        elif isinstance(node, ast.FunctionDef):
            yield from (
                Control({each: ()}, f"Leave out the decorator {_quoted(each)}.") for each in node.decorator_list
            )


def _alike(nodes: list[ast.expr]) -> Iterator[list[ast.expr]]:
    """Yield each node alone, and before those all that are written alike."""
    groups = defaultdict(list)
    for node in nodes:
        groups[ast.unparse(node)].append(node)
    yield from (group for group in groups.values() if len(group) > 1)
    yield from ([each] for each in nodes)


def _dtypes(nodes: list[ast.AST]) -> Iterator[Control]:
    functions = names.callees(nodes[0])
    named: list[ast.expr] = [each for each in nodes if isinstance(each, ast.Attribute) and each.attr in DTYPES]
    named += [each for each in nodes if isinstance(each, ast.Constant) and each.value in DTYPES]
    for group in _alike([each for each in named if each not in functions]):
        for dtype in USUAL_DTYPES:
            yield _instead(group, re.sub(r"\w+(?='?$)", dtype, ast.unparse(group[0])))


def _options(nodes: list[ast.AST]) -> Iterator[Control]:
    flags: list[ast.expr] = [each for each in nodes if isinstance(each, ast.Constant) and type(each.value) is bool]
    for keyword in (each for each in nodes if isinstance(each, ast.keyword)):
        yield Control({keyword: ()}, f"Leave out {_quoted(keyword)}.")
    for group in _alike(flags):
        yield _instead(group, "False" if ast.unparse(group[0]) == "True" else "True")


def _numbers(nodes: list[ast.AST]) -> Iterator[Control]:
    """Yield ordinary numbers in place of the others, the oddest first."""
    expressions = [each for each in nodes if isinstance(each, ast.expr)]
    negative = [each for each in expressions if isinstance(each, ast.UnaryOp) and _number(each) is not None]
    within = {each.operand for each in negative if isinstance(each, ast.UnaryOp)}
    numbers = [each for each in expressions if _number(each) is not None and each not in within]
    odd = [each for each in numbers if not 0 < (_number(each) or 0) < LARGE]
    nonfinite = [each for each in expressions if NONFINITE.fullmatch(ast.unparse(each))]
    for group in [nonfinite, *_alike(nonfinite)] if nonfinite else ():
        yield _instead(group, "1.0")
    for group in _alike([each for each in expressions if ast.unparse(each) in ("[]", "()", "[[]]")]):
        yield from (_instead(group, each) for each in ("[1]", "[1.0]", "[[1.0]]", "[0]"))
    for group in [*_alike(odd), *_alike([each for each in numbers if each not in odd])]:
        value = _number(group[0])
        assert value is not None
        others = [1, 2, 0, 3] if group[0] in odd else [value + 1, value - 1 or 1, 1]
        for other in dict.fromkeys(type(value)(each) for each in others if each != value):
            yield _instead(group, repr(other))
    for each in (one for one in numbers if ast.unparse(one).isdigit()):
        yield _instead([each], f"{ast.unparse(each)}.0")
    if len(odd) > 1:
        yield Control({each: [ast.Constant(1)] for each in odd}, "Use 1 for each number that is huge, 0 or negative.")


def _number(node: ast.expr) -> float | None:
    """Return the value of a number that is written out. A power such as `2 ** 31` counts as LARGE."""
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand) if (inner := _number(operand)) is not None:
            return -inner
        case ast.BinOp(left=ast.Constant(value=int()), op=ast.Pow() | ast.LShift(), right=ast.Constant(value=int())):
            return LARGE
    return None


def _steps(nodes: list[ast.AST]) -> Iterator[Control]:
    """Yield the script less one step. Its last is what fails, so that goes only if it is a backward pass."""
    tree, free = nodes[0], set(nodes)
    assert isinstance(tree, ast.Module)
    last = set(ast.walk(tree.body[-1]))
    for statement in (each for body in passes.bodies(tree) for each in reversed(body) if each in free):
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=loss, attr="backward")) as call):
                yield Control({call: [loss]}, "Only its backward pass fails, so avoid taking its gradient.")
            case ast.Expr() | ast.AugAssign() | ast.Assign() if statement not in last:
                yield Control({statement: ()}, f"Leave out {_quoted(statement)}.")
