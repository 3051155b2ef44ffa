"""From a call's examples and a series of choices to a program, and which of those programs a check runs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorcase.commands.check.arguments import Call, Example
from tensorcase.engine.overflow import WIDEST
from tensorcase.model import dtypes, layouts
from tensorcase.model.layouts import CONTIGUOUS
from tensorcase.model.program import Operand, Program
from tensorcase.operators.choices import LONG_SIZES, SMALL_SIZES, Choices, answering
from tensorcase.search.checks import Check, laid_out, produce

Changes = Mapping[str, Any]

MAIN_LAYOUTS = ("transposed", "stepped", "channels_last", "expanded", "offset", "padded")
UNNATURAL = ("overlapping", layouts.STRIDED)  # no slice, transpose or broadcast gives these. An example may
INDEX_DTYPES = ("int64", "int32")
DRAWN, GIVEN = "drawn", "given"  # an operand's values


@dataclass(frozen=True)
class Programs:
    call: Call
    stored: Mapping[str, str]  # for each operand, an expression that loads its example's values
    dtypes: Sequence[str]  # the example's first
    graded: Collection[str]  # the operands that usually need a gradient
    written: Collection[str] = ()
    wrapping: Collection[str] = ()  # the integer operands whose answer in int64 is the true one, and another

    def check(self, changes: Changes) -> Check | None:
        return produce(self._program, answering(changes))

    @property
    def example(self) -> Check:
        check = self.check({})
        assert check is not None
        return check

    @property
    def _families(self) -> frozenset[str]:
        emitter = self.call.framework.adapter.emitter_class
        return emitter.layout_families if emitter.has_views else frozenset()

    def _program(self, choices: Choices) -> Program:
        common = choices.pick("dtype", "dtype", self.dtypes) if self.dtypes else None
        operands = {name: self._operand(choices, name, each, common) for name, each in self.call.examples.items()}
        gradient = CONTIGUOUS
        if any(each.grad for each in operands.values()):
            families = self._families if common in dtypes.COMPLEX else self._families - {"conjugate"}
            gradient = choices.pick("gradient.layout", "layout", layouts.names(None, families))
        return Program(self.call.title, operands, gradient=gradient)

    def _operand(self, choices: Choices, name: str, example: Example, common: str | None) -> Operand:
        """The module decides its parameters' shapes, layouts and values. Only their dtype varies."""
        dtype = self._dtype(choices, name, example, common)
        reference = None if example.is_data else WIDEST if name in self.wrapping else example.dtype
        operand = Operand(example.values.shape, dtype, self.stored[name], reference)
        may_have_grad = name in self.graded and dtype in dtypes.INEXACT
        if example.is_parameter:
            return operand._replace(grad=may_have_grad)
        operand = operand._replace(shape=tuple(_size(choices, size) for size in operand.shape))
        if operand.shape != example.values.shape:
            operand = operand._replace(domain=f"{operand.domain}[{', '.join(f':{size}' for size in operand.shape)}]")
        # Like a seed, it is no cause, and the shrinker tries the first option: a script then has none of their data.
        if example.is_data and choices.pick(f"{name}.source", "seed", (DRAWN, GIVEN), usual=1) == DRAWN:
            operand = operand._replace(domain=_domain(example.values))
        # Equal elements would spoil indices that must differ, and a write to them is undefined.
        repeats = name not in self.written and (example.is_data or dtype == "bool")
        if self._families:
            operand = laid_out(choices, name, operand, self._families if repeats else self._families - {"repeated"})
        return operand._replace(grad=may_have_grad and choices.pick(f"{name}.grad", "grad", (False, True), usual=1))

    def _dtype(self, choices: Choices, name: str, example: Example, common: str | None) -> Any:
        if example.dtype in INDEX_DTYPES:
            others = [each for each in INDEX_DTYPES if each != example.dtype and _fits(example.values, each)]
            return choices.pick(f"{name}.dtype", "mix", (example.dtype, *others))
        if example.dtype != self.call.dtype:
            return example.dtype
        if example.is_parameter or name == self.call.carrier:
            return common
        others = [each for each in self.dtypes if each != common and dtypes.group(each) != "half"]
        chosen = choices.pick(f"{name}.dtype", "mix", ("same", *others))
        return common if chosen == "same" else chosen

    def as_given(self) -> Changes:
        """The examples' own strides."""
        changes: dict[str, Any] = {}
        for name, example in self.call.examples.items():
            shape, strides = example.values.shape, example.strides
            if example.is_parameter or not strides or layouts.is_plain(shape, layouts.Placement(strides, 0)):
                continue
            axes = range(-1, -len(shape) - 1, -1)
            changes |= {f"{name}.layout": layouts.STRIDED, **{f"{name}.stride[{n}]": strides[n] for n in axes}}
            changes[f"{name}.order"] = tuple(sorted(axes, key=strides.__getitem__))
        return changes

    def essential(self) -> Iterator[Changes]:
        """What a small budget does not cut: every dtype, and all operands at once in each main layout."""
        yield {}
        yield self.as_given()
        if all(len(np.unique(each.values)) <= 1 for each in self.call.examples.values() if not each.is_parameter):
            yield self._drawn
        yield from self._together({})
        yield from self._together(self._drawn)
        yield from self._each({}, "dtype")

    def further(self) -> Iterator[Changes]:
        """Those that find most come first."""
        values: list[Changes] = [self._drawn, {}]
        forward = self._all("grad", False)
        for base in values:
            yield from self._each(base, "layout", MAIN_LAYOUTS)
        yield from self._each({}, "grad")
        yield from [forward, *self._together(forward)]
        yield from self._each(forward, "mix")  # few backward passes take a mix
        for base in values:
            yield from self._each(base, "layout")
        for dtype in self._each(self._drawn, "dtype"):
            yield from self._together(dtype)
        for dtype in self._each(self._drawn, "dtype"):
            yield from self._each(dtype, "layout", MAIN_LAYOUTS)

    @property
    def _drawn(self) -> Changes:
        """Distinct values for each example that might well be the same if it were read in the wrong order."""
        data = {name: each for name, each in self.call.examples.items() if each.is_data and not each.is_parameter}
        dull = (name for name, each in data.items() if each.is_symmetric or _has_few_values(each))
        return {f"{name}.source": DRAWN for name in dull}

    def _all(self, kind: str, answer: Any) -> Changes:
        return {name: answer for name, each in self.example.questions.items() if each.kind == kind}

    def _together(self, base: Changes) -> Iterator[Changes]:
        return ({**base, **self._all("layout", layout)} for layout in MAIN_LAYOUTS)

    def _each(self, base: Changes, kind: str, only: Sequence[Any] | None = None) -> Iterator[Changes]:
        questions = [each for each in self.example.questions.values() if each.kind == kind]
        for option in only or dict.fromkeys(option for each in questions for option in each.options):
            offering = (each for each in questions if option in each.options and option != each.usual)
            yield from ({**base, each.name: option} for each in offering if option not in UNNATURAL)


def usual_dtypes(call: Call) -> list[str]:
    """The example's, and the others of its kind that hold its values."""
    kind = dtypes.COMPLEX if call.dtype in dtypes.COMPLEX else dtypes.FLOATS
    following = [each.values for each in call.examples.values() if each.dtype == call.dtype]
    offered = [each for each in kind if each in call.framework.adapter.emitter_class.dtypes]
    return [each for each in offered if all(_fits(values, each) for values in following)]


def _fits(values: Any, dtype: str) -> bool:
    """A mask's -1e9 may become infinite, and still do its work. The largest value may not."""
    if dtype in INDEX_DTYPES:
        return bool((values.astype(dtype) == values).all())
    return float(values[np.isfinite(values)].real.max(initial=0)) <= float(np.finfo(dtypes.in_numpy(dtype)).max)


def _size(choices: Choices, given: int) -> int:
    """For the shrinker alone. Axes of one length keep one length, as those of a product must."""
    smaller = [each for each in (*SMALL_SIZES, *LONG_SIZES) if each < given]
    size: int = choices.pick(f"size {given}", "size", (*smaller, given), usual=len(smaller))
    return size


def _domain(values: Any) -> str:
    if values.dtype.kind == "c" or not (values >= 0).all():
        return "real"
    return "U" if values.any() and (values <= 1).all() else "positive" if values.any() else "real"


def _has_few_values(example: Example) -> bool:
    return len(np.unique(example.values)) * 2 <= int(example.values.size)


def jittered(program: Program, seed: int) -> Program:
    """With each value a few percent nearer to 0, so that it rounds otherwise."""
    stored = {name: each for name, each in program.data.items() if each.domain.startswith("np.load")}
    moved = {name: each._replace(domain=f"{each.domain} * (1 - U / 16)") for name, each in stored.items()}
    return program._replace(operands={**program.operands, **moved}, seed=seed)
