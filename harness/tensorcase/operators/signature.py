"""An operator's parameters, and the small language of their domains: `x=real(m, k), y=real(k, n), dim=axis(S)`.

A user declares them in that text, and a built-in operator in its reference's annotations. docs/operators.md has both.
"""

import ast
import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any, NamedTuple

from tensorcase.model.program import Value
from tensorcase.operators.choices import Choices

SHAPES = {"S": (0, 3, 5), "S1": (1, 3, 5), "S2": (2, 3, 5), "B": (0, 1, 2)}  # ranks: least, usual, most
# Below the unsigned dtypes; past int8, float16, int32 and float32; a fraction; and one that only float64 holds.
LIMITS = (-1, 200, 70_000, 2**40, 1e39, 2.25, 1 + 2**-27)
METHODS = ("pick", "axis", "broadcast")  # with which a domain makes a choice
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


Argument = Declared | Value  # an operand, or the value of an option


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


REQUIRED = inspect.Parameter.empty  # in place of a default
GIVEN = ".given"  # ends the name of the question whether an optional operand is given


class Parameter(NamedTuple):
    """One operand or option of an operator."""

    name: str
    # What gives its value, or the `Declared` of an operand: an expression, or a function of the names in `needs`.
    domain: CodeType | Callable[..., Any]
    needs: Sequence[str] = ()  # other parameters, sizes, shapes, and the scope's ways to choose
    default: Any = REQUIRED
    is_optional_operand: bool = False  # it is usually None

    def fixed(self, value: Any) -> "Parameter":
        """Return this parameter with only one value."""
        return Parameter(self.name, lambda: value, default=self.default)

    def without(self, values: Sequence[Any]) -> "Parameter":
        """Return this option with a domain in which these values make no valid call."""
        domain = self.domain
        assert callable(domain)

        def narrowed(*needed: Any) -> Any:
            if (value := domain(*needed)) in values:
                raise Impossible
            return value

        return self._replace(domain=narrowed)


@functools.cache
def parse(signature: str) -> Sequence[Parameter]:
    """Return the parameters that a text declares. Each is a Python expression, and may use those before it."""
    call = ast.parse(f"f({signature})", mode="eval").body
    if not isinstance(call, ast.Call) or call.args or not all(keyword.arg for keyword in call.keywords):
        raise SyntaxError("each argument needs a name, as in x=real(n)")
    needs = ["number"] if "number(" in signature else []  # where it is not called, it may be the name of a size
    return [
        Parameter(str(each.arg), compile(ast.Expression(each.value), "<arguments>", "eval"), needs)
        for each in call.keywords
    ]


class Scope(dict[str, Any]):
    """The names that domains use. Any that is not yet known is a size to choose, or a whole shape."""

    def __init__(self, choices: Choices, least_rank: int) -> None:
        super().__init__(NAMES)
        self._choices, self._least_rank = choices, least_rank
        self._parameters: Mapping[str, Parameter] = {}
        self._arguments: dict[str, Argument] = {}
        self._argument, self._picks = "", 0
        self._methods: Sequence[str] = METHODS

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

    def evaluate(self, parameters: Sequence[Parameter]) -> dict[str, Argument]:
        """Choose every argument of a call. Raises Impossible."""
        self._parameters = {each.name: each for each in parameters}
        return {each.name: self._chosen(each) for each in parameters}

    def _chosen(self, parameter: Parameter) -> Argument:
        if parameter.name not in self._arguments:
            self[parameter.name] = self._arguments[parameter.name] = self._choose(parameter)
        return self._arguments[parameter.name]

    def _choose(self, parameter: Parameter) -> Any:
        name, domain = parameter.name, parameter.domain
        if parameter.is_optional_operand and not self._choices.pick(name + GIVEN, "parameter", (False, True)):
            return None
        if isinstance(domain, CodeType):
            self._argument, self._picks, self._methods = name, 0, (*METHODS, *parameter.needs)
            return eval(domain, {"__builtins__": {}}, self)
        needed = [self._needed(each) for each in parameter.needs]
        self._argument, self._picks = name, 0
        return domain(*needed)

    def _needed(self, name: str) -> Any:
        """Return what a function of a domain means by a name. It may need a later parameter."""
        if name in self._parameters:
            return self._chosen(self._parameters[name])
        return self.number if name == "number" else self[name]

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
        if len(shape) > 1:
            ways["one element"] = [1]
        return ways[self.pick(*ways)]
