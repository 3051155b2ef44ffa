"""What may vary about a call's examples, and which of those variations a check runs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tensorcase.commands.check.arguments import Example, ExampleCall
from tensorcase.engine.overflow import WIDEST
from tensorcase.model import dtypes, layouts
from tensorcase.model.program import Program, Stored, Value
from tensorcase.operators.choices import LONG_SIZES, SMALL_SIZES, Answers, answering
from tensorcase.search.builder import GENERATED, SAME, Builder, OperandOptions
from tensorcase.search.checks import Check, produce

MAIN_LAYOUTS = ("transposed", "stepped", "channels_last", "expanded", "offset", "padded")
UNNATURAL = ("overlapping", layouts.STRIDED)  # no slice, transpose or broadcast gives these. An example may
INDEX_DTYPES = ("int64", "int32")


@dataclass(frozen=True)
class Programs:
    """The programs of one call. Each is named by its changes to the example."""

    call: ExampleCall
    stored: Mapping[str, Stored]  # each example's values
    dtypes: Sequence[str]  # the example's first
    graded: Collection[str]  # the operands that usually need a gradient
    written: Collection[str] = ()
    wrapping: Collection[str] = ()  # the integer operands whose answer in int64 is the true one, and another

    def check(self, changes: Answers) -> Check | None:
        """Return the example with these changes, or None if they make no valid call."""
        return produce(self._builder.program, answering(changes))

    @property
    def example(self) -> Check:
        check = self.check({})
        assert check is not None
        return check

    @cached_property
    def _builder(self) -> Builder:
        examples = self.call.examples
        emitter = self.call.framework.adapter.emitter_class
        families = emitter.layout_families if emitter.has_views else frozenset[str]()
        return Builder(
            self.call.title,
            self.call.arrays,
            {name: self._options(name, each, families) for name, each in examples.items()},
            largest={size: size for each in examples.values() if not each.is_parameter for size in each.values.shape},
            smaller=(*SMALL_SIZES, *LONG_SIZES),
            dtypes=self.dtypes,
            gradients=layouts.names(None, families),
        )

    def _options(self, name: str, example: Example, families: frozenset[str]) -> OperandOptions:
        index_dtype = WIDEST if name in self.wrapping else example.dtype
        options = OperandOptions(
            stored=self.stored[name],
            dtypes=self._dtypes(name, example),
            index_dtype=None if example.is_data else index_dtype,
        )
        if example.is_parameter:  # the module decides its shape, layout and values
            return options._replace(grads=[name in self.graded], is_fixed=True)
        if name in self.graded:
            options = options._replace(grads=(False, True))
        if example.is_data:  # the shrinker tries generated values, so that a script may have none of the user's
            domain = _domain(example.values)
            options = options._replace(generated=lambda shape, sizes: domain)
        # Equal elements would spoil indices that must differ, and a write to them is undefined.
        if name in self.written or not (example.is_data or example.dtype == "bool"):
            families -= {"repeated"}
        return options._replace(families=families, any_strides=bool(families))

    def _dtypes(self, name: str, example: Example) -> list[str]:
        """Return the dtypes that an operand may have, its example's first."""
        if example.dtype in INDEX_DTYPES:
            return [example.dtype, *(each for each in INDEX_DTYPES if _fits(example.values, each))]
        if example.dtype != self.call.dtype:
            return [example.dtype]
        if example.is_parameter or name == self.call.carrier:
            return [SAME]
        return [SAME, *(each for each in self.dtypes if dtypes.group(each) != "half")]

    def as_given(self) -> Answers:
        """Return the changes that give each operand its example's own strides."""
        changes: dict[str, Value] = {}
        for name, example in self.call.examples.items():
            shape, strides = example.values.shape, example.strides
            if example.is_parameter or not strides or layouts.is_plain(shape, layouts.Placement(strides, 0)):
                continue
            axes = range(-1, -len(shape) - 1, -1)
            changes[f"{name}.layout"] = layouts.STRIDED
            changes |= {f"{name}.stride[{axis}]": strides[axis] for axis in axes}
            order = sorted(axes, key=strides.__getitem__)
            changes[f"{name}.order"] = tuple(order)
        return changes

    def essential(self) -> Iterator[Answers]:
        """Yield the variations that no budget cuts: every dtype, and all operands at once in each main layout."""
        yield {}
        yield self.as_given()
        if all(len(np.unique(each.values)) <= 1 for each in self.call.examples.values() if not each.is_parameter):
            yield self._drawn
        yield from self._together({})
        yield from self._together(self._drawn)
        yield from self._each({}, "dtype")

    def further(self) -> Iterator[Answers]:
        """Yield the other variations. Those that find most come first."""
        values: list[Answers] = [self._drawn, {}]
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
    def _drawn(self) -> Answers:
        """The changes that generate values for each example that might be the same if it were read out of order."""
        data = {name: each for name, each in self.call.examples.items() if each.is_data and not each.is_parameter}
        dull = (name for name, each in data.items() if each.is_symmetric or _has_few_values(each))
        return {f"{name}.source": GENERATED for name in dull}

    def _all(self, kind: str, answer: Value) -> Answers:
        """Return the changes that give every choice of this kind the same answer."""
        return {name: answer for name, each in self.example.questions.items() if each.kind == kind}

    def _together(self, base: Answers) -> Iterator[Answers]:
        """Yield `base` with all the operands at once in each main layout."""
        return ({**base, **self._all("layout", layout)} for layout in MAIN_LAYOUTS)

    def _each(self, base: Answers, kind: str, only: Sequence[str] | None = None) -> Iterator[Answers]:
        """Yield `base` with one change at a time: each option of each choice of this kind."""
        questions = [each for each in self.example.questions.values() if each.kind == kind]
        for option in only or dict.fromkeys(option for each in questions for option in each.options):
            offering = (each for each in questions if option in each.options and option != each.usual)
            yield from ({**base, each.name: option} for each in offering if option not in UNNATURAL)


def usual_dtypes(call: ExampleCall) -> list[str]:
    """Return the example's dtype, and the others of its kind that hold its values."""
    kind = dtypes.COMPLEX if call.dtype in dtypes.COMPLEX else dtypes.FLOATS
    following = [each.values for each in call.examples.values() if each.dtype == call.dtype]
    offered = [each for each in kind if each in call.framework.adapter.emitter_class.dtypes]
    return [each for each in offered if all(_fits(values, each) for values in following)]


def _fits(values: Any, dtype: str) -> bool:
    """Whether a dtype holds the largest of these values. A mask's -1e9 may become infinite, and still do its work."""
    if dtype in INDEX_DTYPES:
        return bool((values.astype(dtype) == values).all())
    return float(values[np.isfinite(values)].real.max(initial=0)) <= float(np.finfo(dtypes.in_numpy(dtype)).max)


def _domain(values: Any) -> str:
    """Return the domain from which to generate values that a function of these will take."""
    if values.dtype.kind == "c" or not (values >= 0).all() or not values.any():
        return "real"
    return "U" if (values <= 1).all() else "positive"


def has_drawn_values(check: Check) -> bool:
    """Whether any operand has generated values in place of its example's."""
    return any(each.stored is None for each in check.program.operands.values())


def _has_few_values(example: Example) -> bool:
    return len(np.unique(example.values)) * 2 <= int(example.values.size)


def jittered(program: Program, seed: int) -> Program:
    """Return the program with each stored value a few percent nearer to 0, so that it rounds otherwise."""
    moved = {
        name: each._replace(stored=each.stored._replace(jittered=True))
        for name, each in program.data.items()
        if each.stored
    }
    return program._replace(operands={**program.operands, **moved}, seed=seed)
