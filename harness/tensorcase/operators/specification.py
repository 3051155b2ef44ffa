"""An operator is data: its arguments, its spelling in each framework, and what it promises."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tensorcase.model.dtypes import ALL
from tensorcase.runtime.environments.recipes import FRAMEWORKS

TRAITS = {
    "elementwise": "each element of the result is computed on its own",
    "exact": "it only moves, selects or compares values, so it is right over a dtype's whole range",
    "full-range": "it rounds, but is right wherever the answer fits the dtype",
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
    "eager": "it is tried in no other mode",
    "leaves": "it takes values out of the framework, as into a file or NumPy, so it is tried only eagerly",
}


@dataclass(frozen=True)
class Operator:
    name: str  # its usual short name; as in getitem/mask where one operator has several signatures
    arguments: str  # see signature.py
    spellings: Mapping[str, str]  # by framework: Python, with statements joined by "; "
    numpy: str | None = None  # given only where NumPy promises the same answer
    traits: Sequence[str] = ()
    indices: Sequence[int] = ()  # which of the results are indices
    dtypes: Sequence[str] = ALL  # the usual one first
    forms: Mapping[str, str] = field(default_factory=dict)  # further spellings that all frameworks share, such as x + y
    precision: float = 0.0  # a relative error that it has by design
    setup: str = ""  # code that the spellings need
    aka: Mapping[str, str] = field(default_factory=dict)  # its name in a framework that calls it something else
    # An argument that a spelling calls is a step: source in `x`, which is written out there. Here is each in NumPy.
    steps: Mapping[str, str] = field(default_factory=dict)
    built_in: bool = False
    file: Path | None = None  # the user's file that declares it, whose names the spellings may use

    def __post_init__(self) -> None:
        fields = (
            ("trait", self.traits, TRAITS),
            ("dtype", self.dtypes, ALL),
            ("framework", [*self.spellings, *self.aka], FRAMEWORKS),
        )
        for what, given, allowed in fields:
            if unknown := [each for each in given if each not in allowed]:
                raise ValueError(f"the operator {self.name} has {unknown[0]!r}, which is no field or {what}")

    def named_for(self, framework: str) -> "Operator":
        short = short_name(self.name)
        return replace(self, name=self.name.replace(short, self.aka.get(framework, short), 1))


def short_name(name: str) -> str:
    return name.partition("/")[0]


def operator(name: str, arguments: str, traits: str = "", **fields: Any) -> Operator:
    """`traits` are separated by spaces. A keyword that is not a field of Operator is a framework."""
    own = {key: fields.pop(key) for key in list(fields) if key in Operator.__dataclass_fields__}
    spellings = {framework: spelling for framework, spelling in fields.items() if spelling}
    return Operator(name, arguments, spellings, traits=traits.split(), built_in=True, **own)
