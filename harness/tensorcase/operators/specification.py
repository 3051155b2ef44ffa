"""An operator as data: its `Specification` for all frameworks, and the `Operator` that adds frameworks' spellings."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tensorcase import frameworks
from tensorcase.frameworks.bindings import Binding
from tensorcase.model.dtypes import ALL
from tensorcase.model.program import Value
from tensorcase.operators.choices import Choices, Question, answering
from tensorcase.operators.signature import GIVEN, REQUIRED, Argument, Parameter, Scope, parse

TRAITS = {
    "elementwise": "each element of the result is computed on its own",
    "exact": "it only moves, selects or compares values, so it is right over a dtype's whole range",
    "full-range": "it rounds, but is right wherever the answer fits the dtype",
    "float-range": "so it is for floats, though an answer near 0 may be rounded at the size of 1",
    "whole-plane": "it is right for complex values of any size, and at the infinities of the real axis, as in C99",
    "non-finite": "its answer is defined where some elements are NaN or infinite, so it is judged there too",
    "finite": "finite operands give no NaN, even in a call whose answer no reference gives",
    "averages": "its answer lies among its inputs, so a float16 sum on the way must not overflow",
    "compound": "it subtracts or squares in its operands' dtype on the way, so small integers may wrap",
    "selects": "among equal values it may choose any, so with ties its indices and gradients are not compared",
    "truncates": "on integers it is meant to drop the fraction",
    "casts": "its result is not meant to have its operands' dtype",
    "by-dtype": "its meaning depends on the dtype, so a wider one is no reference",
    "own-gradient": "its gradient is by design absent, or not the one that finite differences give",
    "assigns": "it writes to its first operand",
    "stores": "it writes its other operands into a copy of its first, which keeps its dtype",
    "reshapes": "its in-place form changes only the shape or strides, and is not tried",
    "views": "its result must be a view, so it may refuse a layout that has no such view",
    "resamples": "it computes positions along an axis in floats, so its error grows with that axis's length",
    "by-layout": "its meaning depends on the layout, so a contiguous copy is no reference",
    "by-device": "several answers are right, and each device may choose its own, so the CPU is no reference",
    "as-asked": "its result has the dtype that its argument `dtype` names",
    "independent": "its operands never share memory, and it takes any mix of the dtypes that it takes alone",
    "builds": "all its statements but the last build a module, and stay outside a mode",
    "unchecked": "it is documented not to check its arguments, so it is given no invalid ones",
    "eager": "it is tried in no other mode",
    "leaves": "it takes values out of the framework, as into a file or NumPy, so it is tried only eagerly",
}

# What comes before a usual call: a framework's prefix of that kind, `x` for a method, and nothing for Python's syntax.
# A factory is a function that has no operand to take its device from, so it also gets the framework's `placement`.
CallKind = Literal["function", "factory", "functional", "method", "syntax"]


class Specification(NamedTuple):
    """What a built-in operator takes and promises, in every framework. `Operator` explains the other fields."""

    name: str
    parameters: Sequence[Parameter]
    kind: CallKind
    call: str  # the function's name, less a framework's prefix; or, of the kind "syntax", the whole source
    traits: Sequence[str] = ()
    numpy: str | None = None  # of a chain, which has this in place of a `reference`
    indices: Sequence[int] = ()
    dtypes: Sequence[str] = ALL
    forms: Mapping[str, str] = {}
    precision: float = 0.0
    steps: Mapping[str, str] = {}
    reference: Callable[..., Any] | None = None  # it returns None if nothing defines the answer
    settings: Mapping[str, Value] = {}  # the reference's keyword-only parameters, which are neither drawn nor passed


@dataclass(frozen=True)
class Operator:
    """One signature that a sweep can check: a specification with its bindings, or a user's declaration."""

    name: str  # its usual short name; as in getitem/mask where one operator has several signatures
    arguments: str | Sequence[Parameter]  # see signature.py
    spellings: Mapping[str, str]  # by framework: Python, with statements joined by "; "
    numpy: str | None = None  # given only where NumPy promises the same answer
    traits: Sequence[str] = ()
    indices: Sequence[int] = ()  # which of the results are indices
    dtypes: Sequence[str] = ALL  # the usual one first
    forms: Mapping[str, str] = field(default_factory=dict)  # further spellings that its frameworks share, such as x + y
    precision: float = 0.0  # a relative error that it has by design
    setup: str = ""  # code that the spellings need
    aka: Mapping[str, str] = field(default_factory=dict)  # its name in a framework that calls it something else
    # An argument that a spelling calls is a step: source in `x`, which is written out there. Here is each in NumPy.
    steps: Mapping[str, str] = field(default_factory=dict)
    reference: Callable[..., Any] | None = None  # the function that `numpy` calls by that name
    binding: Binding = field(default_factory=Binding)  # of a built-in one: its defaults, limits and conventions
    specification: Specification | None = None  # of a built-in one. It is the same for every framework
    common_name: str = ""  # its `name`, once that has been changed to a framework's own
    built_in: bool = False
    file: Path | None = None  # the user's file that declares it, whose names the spellings may use

    def __post_init__(self) -> None:
        self._refuse_unknown("trait", self.traits, TRAITS)
        if self.dtypes is not ALL:
            self._refuse_unknown("dtype", self.dtypes, ALL)
        self._refuse_unknown("framework", [*self.spellings, *self.aka], frameworks.NAMES)

    def _refuse_unknown(self, what: str, given: Sequence[str], allowed: Collection[str]) -> None:
        for each in given:
            if each not in allowed:
                raise ValueError(f"the operator {self.name} has {each!r}, which is no {what}")

    @property
    def parameters(self) -> Sequence[Parameter]:
        return parse(self.arguments) if isinstance(self.arguments, str) else self.arguments

    @property
    def defaults(self) -> dict[str, Value]:
        """The default of each parameter that has one."""
        return {each.name: each.default for each in self.parameters if each.default is not REQUIRED}

    def usual_arguments(self) -> Mapping[str, Argument]:
        """Return the arguments of the usual call."""
        return Scope(Choices(answering({})), least_rank=0).evaluate(self.parameters)

    def fullest_call(self) -> tuple[Mapping[str, Argument], Sequence[Question]]:
        """Return the usual arguments, but with every optional operand given, and the questions that chose them."""
        choices = Choices(lambda question: question.name.endswith(GIVEN) or question.usual)
        return Scope(choices, least_rank=0).evaluate(self.parameters), list(choices.questions.values())

    def named_for(self, framework: str) -> "Operator":
        """Return this operator under the name that a framework gives it."""
        short = short_name(self.name)
        return replace(self, name=self.name.replace(short, self.aka.get(framework, short), 1), common_name=self.name)


def short_name(name: str) -> str:
    """Return the operator's name in a signature's, as `getitem` in `getitem/mask`."""
    return name.partition("/")[0]
