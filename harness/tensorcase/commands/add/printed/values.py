"""The values that a script prints: where it does so, and what they were on one release."""

import ast
import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import msgspec

from tensorcase.commands.add.printed import numbers
from tensorcase.commands.add.printed.numbers import Number, Numbers, Tolerance
from tensorcase.commands.add.trials import PROBE, Trial
from tensorcase.known_bugs.posted import edits, names
from tensorcase.known_bugs.posted.scripts import Script

MOST_PLACES = 60


@dataclass(frozen=True)
class Place:
    """An expression whose value a script prints."""

    statement: ast.Expr
    node: ast.expr
    label: str  # the text that is printed just before it


@dataclass(frozen=True)
class Value:
    """What one place printed on one of its turns; or one member of that, if it was a tuple of tensors."""

    place: int
    turn: int
    index: int | None
    dtype: str  # empty for Python's own numbers and lists
    shape: tuple[int, ...]
    texts: tuple[str, ...] | None = None  # a sample if there are many, and None if there are too many

    @property
    def key(self) -> tuple[int, int, int | None]:
        """What it is known by on any release."""
        return self.place, self.turn, self.index

    @cached_property
    def numbers(self) -> list[Number]:
        return [numbers.read(each) for each in self.texts or ()]

    @property
    def is_whole(self) -> bool:
        return len(self.numbers) == math.prod(self.shape)

    @property
    def is_finite(self) -> bool:
        return all(map(cmath.isfinite, self.numbers))

    def tolerance(self, right: Numbers, dtype: str = "") -> Tolerance:
        """Return how far it may be from some numbers, which are of this dtype."""
        return numbers.tolerance(self.numbers, right, is_half="float16" in self.dtype + dtype)

    def misses(self, right: Numbers) -> tuple[int, ...]:
        """Return the positions of its numbers that are further from these than rounding explains."""
        return self.tolerance(right).misses(self.numbers, right)

    def agrees_with(self, other: "Value") -> bool:
        tolerance = self.tolerance(other.numbers, other.dtype)
        return (
            self.shape == other.shape
            and len(self.numbers) == len(other.numbers)
            and not tolerance.misses(self.numbers, other.numbers)
        )


def places(tree: ast.Module) -> list[Place]:
    """Return what a script prints, and the bare expressions at its top level, which a notebook would show."""
    printing = [each for each in ast.walk(tree) if isinstance(each, ast.Expr) and (_prints(each) or each in tree.body)]
    found, label = list[Place](), ""
    for statement in sorted(printing, key=lambda each: each.lineno):
        for piece in _pieces(statement):
            if isinstance(piece, ast.Constant):
                label = f"{label} {piece.value!s}"
            else:
                is_a_dtype = isinstance(piece, ast.Attribute) and piece.attr == "dtype"  # which its tensor's log has
                found.append(Place(statement, getattr(piece, "value", piece) if is_a_dtype else piece, label))
                label = ""
    return found[:MOST_PLACES]


def _prints(statement: ast.Expr) -> bool:
    return isinstance(statement.value, ast.Call) and names.called(statement.value) in ("print", "pprint")


def _pieces(statement: ast.Expr) -> Iterator[ast.expr]:
    for argument in getattr(statement.value, "args", []) if _prints(statement) else [statement.value]:
        match argument:
            case ast.JoinedStr(values=pieces):
                yield from (each.value if isinstance(each, ast.FormattedValue) else each for each in pieces)
            case ast.Call(func=ast.Attribute(value=ast.Constant() as text, attr="format"), args=fields):
                yield from (each for each in (text, *fields) if not isinstance(each, ast.Starred))
            case ast.Starred():
                continue
            case _:
                yield argument


def printing(script: Script) -> Script:
    """Return a script that prints its last variable, if it ends by setting that and prints nothing."""
    tree = ast.parse(script.source)
    match tree.body[-1:]:
        case [ast.Assign(targets=[ast.Name(id=name)])] if not places(tree):
            return script._replace(source=f"{script.source}print({name})\n")
    return script


def watched(script: Script) -> Script:
    """Return a script that logs each value that it prints."""
    tree = ast.parse(script.source)
    calls = {
        each.node: [edits.call(f"{PROBE}.printed", ast.Constant(number), each.node)]
        for number, each in enumerate(places(tree))
    }
    edits.apply(tree, calls)
    return script._replace(source=ast.unparse(tree) + "\n")


def of(trial: Trial) -> list[Value]:
    """Return what a watched script printed, in that order."""
    return [msgspec.json.decode(each, type=Value) for each in trial.probed.get("printed", ())]
