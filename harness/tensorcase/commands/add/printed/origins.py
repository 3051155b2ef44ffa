"""Where a printed value comes from, as far as the script's text tells."""

import ast
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from tensorcase.commands.add.meaning import INCIDENTAL
from tensorcase.commands.add.printed import quotes
from tensorcase.commands.add.printed.values import Place
from tensorcase.commands.add.reduction.controls import VIEWS
from tensorcase.known_bugs.posted import names

REFERENCE_LIBRARIES = ("np", "numpy", "scipy", "math", "cmath", "mpmath")
REFERENCE_WORDS = re.compile(
    r"(?<![a-z])(expect\w*|want|ref(erence)?|correct|truth|manual|eager|np|numpy|scipy)(?![a-z])|预期|期望|(?<!不)正确",
    re.IGNORECASE,
)
A_DISTANCE = re.compile(r"diff|error|\berr\b|delta|误差", re.IGNORECASE)


class Origin(NamedTuple):
    """What stands behind one printed expression."""

    operators: frozenset[str]  # that it is computed by, less those that only make, view or convert a value
    lists: frozenset[str]  # the source of each list that it is computed from
    own: frozenset[ast.AST]  # the assignments whose value it is
    behind: frozenset[ast.AST]  # all the statements that it is computed by
    is_a_reference: bool  # by its label or its variable's name, or because NumPy computes it

    def feeds(self, other: "Origin") -> bool:
        """Whether it is an operand of another."""
        return bool(self.own & (other.behind - other.own))


def of(place: Place, tree: ast.Module) -> Origin:
    line, behind = place.statement.lineno, set[ast.AST]()
    steps = list(_steps_back(place.node, line, tree))
    operators = frozenset(_operators(place.node, line, tree, behind))
    nodes = [each for top in (place.node, *behind) for each in ast.walk(top)]
    lists = frozenset(ast.unparse(each) for each in nodes if isinstance(each, ast.List))
    same_value = set(itertools.takewhile(lambda each: not isinstance(each, ast.Attribute), steps))
    own = frozenset(each for each in behind if getattr(each, "value", None) in same_value)
    return Origin(operators, lists, own, frozenset(behind), _is_a_reference(place.label, steps))


def _is_a_reference(label: str, steps: list[ast.expr]) -> bool:
    words = " ".join([label, *(each.id for each in steps if isinstance(each, ast.Name))])
    if A_DISTANCE.search(words) or quotes.role_in(label) == "wrong":
        return False
    last = steps[-1]
    library = ast.unparse(last).partition(".")[0]
    is_numpys = isinstance(last, ast.Call) and library in REFERENCE_LIBRARIES and _is_an_operator(names.called(last))
    return is_numpys or bool(REFERENCE_WORDS.search(words))


def _steps_back(node: ast.expr, line: int, tree: ast.Module) -> Iterator[ast.expr]:
    """Yield an expression, and each that it merely names or converts, back to the one that computes it."""
    yield node
    match node:
        case ast.Name(id=name) if isinstance(source := _definition(name, line, tree), ast.Assign):
            yield from _steps_back(source.value, source.lineno, tree)
        case ast.Call(func=ast.Attribute(value=owner, attr=method)) if not _is_an_operator(method):
            if ast.unparse(owner).partition(".")[0] not in names.imported(tree) or isinstance(owner, ast.Call):
                yield from _steps_back(owner, line, tree)
        case ast.Attribute(value=owner, attr="grad" | "data" | "shape"):
            yield from _steps_back(owner, line, tree)


def _operators(node: ast.AST, line: int, tree: ast.Module, visited: set[ast.AST]) -> Iterator[str]:
    own = (names.defined([tree]) | names.ALWAYS_THERE) - names.imported(tree)
    for each in ast.walk(node):
        if isinstance(each, ast.Call) and getattr(each.func, "id", None) not in own:
            yield from filter(_is_an_operator, [names.called(each)])
        elif isinstance(each, ast.Attribute) and each.attr == "grad":
            yield "grad"
        elif isinstance(each, ast.Name) and (source := _definition(each.id, line, tree)) and source not in visited:
            visited.add(source)
            yield from _operators(getattr(source, "value", source), source.lineno, tree, visited)


def _definition(name: str, line: int, tree: ast.Module) -> ast.stmt | None:
    """Return the last statement before a line that gives a name its value."""
    found: list[ast.stmt] = [
        each for each in ast.walk(tree) if isinstance(each, ast.Assign) and name in names.defined(each.targets)
    ]
    found += [each for each in tree.body if getattr(each, "name", None) == name]  # a function or a class
    return max((each for each in found if each.lineno < line), key=lambda each: each.lineno, default=None)


def _is_an_operator(name: str) -> bool:
    return bool(name) and not (INCIDENTAL.fullmatch(name) or VIEWS.fullmatch(name))
