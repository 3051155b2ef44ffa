"""The small language in which an operator's arguments are declared: `x=real(m, k), y=real(k, n), dim=axis(S)`.

Each argument is a Python expression, and may use those before it. docs/operators.md is the reference.
"""

import ast
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

from tensorcase.operators.choices import Choices

SHAPES = {"S": (0, 3, 5), "S1": (1, 3, 5), "S2": (2, 3, 5), "B": (0, 1, 2)}  # ranks: least, usual, most
# Below the unsigned dtypes; past int8, float16, int32 and float32; a fraction; and one that only float64 holds.
LIMITS = (-1, 200, 70_000, 2**40, 1e39, 2.25, 1 + 2**-27)
BUILTINS = {each.__name__: each for each in (len, list, max, min, range, sorted, sum, math.prod)} | {"inf": math.inf}


@dataclass(frozen=True)
class Declared:
    """An operand, before its dtype, layout and values are chosen."""

    shape: Sequence[int]
    domain: str
    dtypes: Sequence[str] = ()  # its own, as for an index; without them it is data, and takes the operator's
    grad: bool = True
    scalar: bool = False  # it may be a Python number
    raw: bool = False  # it is handed over as a NumPy array
    repeats: bool = True  # its elements may be equal, as a stride of 0 makes them


def real(*shape: int, **options: Any) -> Declared:
    return Declared(shape, "real", **options)


def positive(*shape: int, **options: Any) -> Declared:
    return Declared(shape, "positive", **options)


def unit(*shape: int, **options: Any) -> Declared:
    return Declared(shape, "U", **options)


def tensor(formula: str, *shape: int, **options: Any) -> Declared:
    return Declared(shape, formula, **{"repeats": False, **options})


def mask(*shape: int, dtypes: Sequence[str] = ("bool", "uint8")) -> Declared:
    return Declared(shape, "U > 0.4", dtypes)


def index(*shape: int, below: int, unique: bool = False, signed: bool = False, narrow: bool = True) -> Declared:
    """With `unique`, no index is repeated along the last axis."""
    if (below == 0 and 0 not in shape) or (unique and shape and shape[-1] > below):
        raise Impossible
    formula = f"np.floor(U * {2 * below}) - {below}" if signed else f"np.floor(U * {below})"
    if unique and shape:
        formula = f"{below - 1} - np.argsort(U)"
    narrower = ("int16", *(() if signed else ("uint8",))) if narrow and below < 128 else ()
    return Declared(shape, formula, ("int64", "int32", *narrower), repeats=not unique)


def put(shape: Sequence[int], axis: int, size: int) -> list[int]:
    changed = list(shape)
    changed[axis] = size
    return changed


NAMES = BUILTINS | {each.__name__: each for each in (real, positive, unit, tensor, mask, index, put)}


class Impossible(Exception):
    """These choices make no valid call."""


@functools.cache
def parse(signature: str) -> list[tuple[str, CodeType]]:
    call = ast.parse(f"f({signature})", mode="eval").body
    if not isinstance(call, ast.Call) or call.args or not all(keyword.arg for keyword in call.keywords):
        raise SyntaxError("each argument needs a name, as in x=real(n)")
    return [(str(each.arg), compile(ast.Expression(each.value), "<arguments>", "eval")) for each in call.keywords]


class Scope(dict[str, Any]):
    """Any name that is not yet known is a size to choose, or a whole shape."""

    def __init__(self, choices: Choices, least_rank: int) -> None:
        super().__init__(NAMES)
        self._choices, self._least_rank = choices, least_rank
        self._argument, self._picks = "", 0
        self._methods: tuple[str, ...] = ("pick", "axis", "broadcast")

    def __missing__(self, name: str) -> Any:
        if name in self._methods:  # not stored: the cycle would leave each check to the collector
            return getattr(self, name)
        if name not in SHAPES:
            return self._choices.size(name)
        least, usual, most = SHAPES[name]
        ranks = range(least if name == "B" else max(least, self._least_rank), most + 1)
        rank = self._choices.pick(name, "rank", ranks, ranks.index(usual))
        # Axes are named from the last, so that lowering the rank keeps the innermost.
        self[name] = [self._choices.size(f"{name}[{axis}]") for axis in range(-1, -rank - 1, -1)][::-1]
        return self[name]

    def evaluate(self, signature: str) -> dict[str, Any]:
        arguments = {}
        self._methods += ("number",) if "number(" in signature else ()  # elsewhere it may be the name of a size
        for name, code in parse(signature):
            self._argument, self._picks = name, 0
            self[name] = arguments[name] = eval(code, {"__builtins__": {}}, self)
        return arguments

    def pick(self, *options: Any) -> Any:
        return self._choices.pick(self._question(), "parameter", options)

    def number(self, usual: float) -> Any:
        return self._choices.pick(self._question(), "number", (usual, *(each for each in LIMITS if each != usual)))

    def _question(self) -> str:
        """Apart from this argument's other questions, and from that of the operands' dtype."""
        self._picks += 1
        return self._argument + "'" * (self._picks - (self._argument != "dtype"))

    def axis(self, shape: Sequence[int]) -> int:
        """The last axis is the simplest, since it outlives the others when the rank is lowered."""
        rank = len(shape)
        options = [-1, *range(rank - 1), *([rank - 1, -rank] if rank > 1 else [0])]
        chosen: int = self._choices.pick(self._argument, "parameter", options, usual=2 if rank > 2 else 0)
        return chosen

    def broadcast(self, shape: Sequence[int]) -> list[int]:
        """The shape itself, or one that broadcasts to it."""
        ways = {"whole": list(shape)}
        if len(shape) > self._least_rank or (shape and shape is self.get("B")):
            ways["less the first axis"] = list(shape[1:])
        ways |= {f"1 on axis {axis}": put(shape, axis, 1) for axis in range(-len(shape), 0)}
        if len(shape) > 1 and not self._least_rank:
            ways["no axes"] = []
        return ways[self.pick(*ways)]
