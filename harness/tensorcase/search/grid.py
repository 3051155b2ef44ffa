"""The deterministic part of a sweep: each answer to each choice alone, and then every two choices together.

The checks are computed from the questions that an operator's specification asks. Only their order is chosen by hand.
"""

import itertools
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tensorcase.engine.rules import RULES
from tensorcase.model import dtypes, layouts
from tensorcase.model.program import LONGEST, VERY_LONG
from tensorcase.operators.choices import Answers, Kind, Question, answering
from tensorcase.search import pairs
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checks import SEEDS, Check, make

MAIN_LAYOUTS = ("stepped", "transposed", "expanded")
MAIN_DTYPES = ("int64", "float16", "bfloat16", "float64", "uint8", "complex64")
MAIN_MIXES = ("float64", "int32", "bool", "uint16", "complex64", "python-float")  # one of each kind
# The kinds of question that are paired, each before those whose options depend on it. Where a kind has many answers,
# one of each class stands for it. With None, all do.
PAIRED: Mapping[Kind, Sequence[Any] | None] = {
    "form": None,
    "rank": None,
    "parameter": None,
    "size": (0, 1, 67),
    "dtype": MAIN_DTYPES,
    "mix": ("float32", "float64", "int32", *dtypes.SCALARS),
    "values": ("zeros", "large", "nonfinite", "hundreds", "nan", "infinite", "equal", "axes", "rotated"),
    "layout": (*MAIN_LAYOUTS, "channels_last", "conjugate", "unit-one", "unit-zero", "unit-odd"),
    "grad": None,
}
# The same kinds, those that take part in most bugs first.
PAIR_ORDER = ("layout", "dtype", "parameter", "form", "size", "values", "grad", "mix", "rank")
LOWEST_RANKS: Answers = {"S": 1, "S1": 1, "S2": 2, "B": 0}
LARGE_STRIDE = 97
MOST_BESIDE = {VERY_LONG: 32, LONGEST: 2}  # elements in all the operands, for each entry of an axis that long
# Layouts are judged by the cheap rules alone here: their contiguous twins meet the others as checks of their own.
LAYOUT_RULES = [name for name, rule in RULES.items() if rule.of_layouts]


def grid(bound: BoundOperator) -> Iterator[list[Check]]:
    """Each check alone; or, where kernels are compiled, with all those that need no further one."""
    checks = _checks(bound, _Planner(bound).plan())
    if not bound.emitter.compiles:
        yield from ([check] for check in checks)
        return
    by_kernel = defaultdict(list)
    for check in checks:
        program = check.program
        operands = [
            (each.dtype, each.grad, [min(size, 2) for size in each.shape]) for each in program.operands.values()
        ]
        by_kernel[repr((program.form, program.parameters, operands))].append(check)
    yield from by_kernel.values()


def longest(bound: BoundOperator) -> Iterator[Check]:
    """The checks with an axis so long that float32 cannot count its entries. Each takes seconds."""
    if bound.operator.built_in and bound.mode == "eager" and "elementwise" not in bound.operator.traits:
        yield from _checks(bound, _Planner(bound).very_long(LONGEST, {"grad": False, "values": "negative"}))


def _checks(bound: BoundOperator, plan: Iterable[Answers]) -> Iterator[Check]:
    """The layouts of one call have the same values, so that they share a reference."""
    seen = set()
    for changes in plan:
        call = repr([each for each in changes.items() if not each[0].endswith(".layout")])
        check = make(bound, answering({**changes, "seed": zlib.crc32(call.encode()) % len(SEEDS)}))
        if check and (key := hash(repr(check.program._replace(seed=0)))) not in seen:
            seen.add(key)
            yield check


class _Planner:
    """The answers of one operator's checks. Those that find most for their cost come first, as a budget may end."""

    def __init__(self, bound: BoundOperator) -> None:
        self._bound = bound

    def plan(self) -> Iterator[Answers]:
        yield from self._likeliest()
        yield from self._singles()
        yield from self._kernels()
        yield from self._pairs()
        yield from self._triples()
        yield from self._long_axes()

    def _questions(self, base: Answers, *kinds: str) -> list[Question]:
        check = make(self._bound, answering(base))
        return [each for each in check.questions.values() if each.kind in kinds] if check else []

    def _vary(self, base: Answers, *kinds: str, only: Iterable[Any] | None = None) -> Iterator[Answers]:
        """Yield `base` with each unusual answer to each further question of these kinds."""
        for question in self._questions(base, *kinds):
            options = question.options if only is None else [each for each in only if each in question.options]
            if question.name not in base:
                yield from ({**base, question.name: option} for option in options if option != question.usual)

    def _together(self, base: Answers, kind: str, options: Iterable[Any] | None = None) -> Iterator[Answers]:
        """Yield `base` with one answer to all the questions of a kind, for each of these answers or of all."""
        questions = self._questions(base, kind)
        offered = dict.fromkeys(option for each in questions for option in each.options)
        for option in offered if options is None else filter(offered.__contains__, options):
            yield {**base, **{each.name: option for each in questions}}

    def _likeliest(self) -> Iterator[Answers]:
        """The few dozen checks that every operator gets in a short sweep of the whole catalogue."""
        vary, together = self._vary, self._together
        yield {}
        for form in vary({}, "form"):
            yield form
            yield from vary(form, "layout", only=MAIN_LAYOUTS[:1])
            yield from vary(form, "dtype", only=MAIN_DTYPES[:1])
        yield from vary({}, "layout", only=MAIN_LAYOUTS[:1])
        yield from vary({}, "variant")
        for layout in vary({}, "layout", only=MAIN_LAYOUTS[:2]) if self._bound.mode != "eager" else ():
            yield from [layout, *vary(layout, "variant")]
        yield from vary({}, "size", only=[0])
        yield from vary({}, "mix", only=MAIN_MIXES)
        yield from vary({}, "grad")
        yield from together({}, "grad", [False])
        for point in vary({}, "rank", only=[0]):  # a tensor with no axes is promoted by rules of its own
            yield from vary(point, "mix", only=("float64", "python-float"))
        yield from vary({}, "dtype", only=MAIN_DTYPES)
        yield from vary({}, "layout", only=(*MAIN_LAYOUTS[1:], "overlapping"))
        yield from together({}, "values")
        yield from vary({}, "parameter")
        for dtype in vary({}, "dtype", only=MAIN_DTYPES[:2]):
            yield from together(dtype, "values", ("zeros", "large"))
        for form in vary({}, "form"):
            yield from vary(form, "layout", only=MAIN_LAYOUTS[1:2])
        yield from vary({}, "layout", only=("padded", "channels_last", "offset", "flipped"))

    def _singles(self) -> Iterator[Answers]:
        """Each answer to each question, with what it needs in order to mean something."""
        vary, together = self._vary, self._together
        for square in together({}, "size", [4]):  # one operand can be another's transpose, and an offset overlaps
            for form in square, *vary(square, "form"):
                for shared in vary(form, "storage"):
                    yield from [shared, *vary(shared, "layout", only=("transposed", "offset"))]
        yield from vary({}, "dtype")
        yield from vary({}, "mix", "values")
        for number in vary({}, "number"):
            yield from [number, *vary(number, "dtype", only=(*MAIN_DTYPES, "int8", "int32"))]
        for wide in {"dtype": "float64"}, *vary({"dtype": "float64"}, "form"):
            for mix in wide, *vary(wide, "mix", only=["python-float"]):
                yield from together(mix, "values", ["fine"])
        yield from vary({}, "rank")
        yield from self._further_options()
        yield from pairs.of_options(self._bound)  # which `_pairs` repeats two at a time, since one bug can hide another
        yield from vary({}, "size", only=(1, 67))
        yield from vary({}, "layout")
        yield from vary({}, "misuse")

    def _further_options(self) -> Iterator[Answers]:
        """Each answer to each question that only an unusual option brings up, such as the kind of a mask."""
        usual = {each.name for each in self._questions({}, "parameter")}
        for option in self._vary({}, "parameter"):
            yield from (each for each in self._vary(option, "parameter") if list(each)[-1] not in usual)

    def _kernels(self) -> Iterator[Answers]:
        """Each dtype and each form has a kernel of its own, so it meets more than one answer of each class."""
        vary = self._vary
        for form in vary({}, "form"):
            yield from vary(form, "dtype", "mix", "layout")
        for dtype in {}, *vary({}, "dtype"):
            yield from vary(dtype, "layout", only=MAIN_LAYOUTS[:2])
            yield from self._together(dtype, "values")
            yield from self._mixed_strides(dtype)

    def _mixed_strides(self, base: Answers) -> Iterator[Answers]:
        """Yield each operand with a stride of 0 on every other axis, and a large one on the rest."""
        for strided in self._vary(base, "layout", only=[layouts.STRIDED]):
            owner = list(strided)[-1].removesuffix(".layout")
            for first in 0, 1:
                strides = {f"{owner}.stride[{axis}]": LARGE_STRIDE * ((axis + first) % 2) for axis in range(-5, 0)}
                yield {**strided, **strides}

    def _pairs(self) -> Iterator[Answers]:
        """Each class of answer to each question, with each class of answer to every other."""
        kinds = itertools.combinations_with_replacement(PAIRED, 2)
        for one, other in sorted(kinds, key=lambda pair: sum(map(PAIR_ORDER.index, pair))):
            for base in self._classes({}, one):
                yield from self._classes(base, other)

    def _classes(self, base: Answers, kind: Kind) -> Iterator[Answers]:
        """All the operands have one kind of values, since most operators have a way of their own for only some."""
        if kind == "values":
            return self._together(base, kind, PAIRED[kind])
        return self._vary(base, kind, only=PAIRED[kind])

    def _triples(self) -> Iterator[Answers]:
        """The few choices that interact in threes."""
        vary, together = self._vary, self._together
        for form in vary({}, "form"):
            for option in vary(form, "parameter"):
                yield from vary(option, "layout", only=MAIN_LAYOUTS[:1])
            for dtype in vary(form, "dtype", only=MAIN_DTYPES):
                yield from vary(dtype, "mix", only=("float32", "int32", *dtypes.SCALARS))
        for dtype in vary({}, "dtype", only=MAIN_DTYPES):
            for scalar in vary(dtype, "mix", only=dtypes.SCALARS):
                yield from together(scalar, "values", ["large"])
        for options in pairs.of_options(self._bound):
            yield from vary(options, "dtype", only=("float64", "bfloat16"))
            yield from together(options, "layout", MAIN_LAYOUTS[:2])
        for unit in together({}, "size", [1]):
            yield from self._classes(unit, "layout")
        for long in vary({}, "size", only=[67]):  # a vector body and its tail may differ at these values
            for values in together(long, "values", ("zeros", "nonfinite")):
                yield from vary(values, "layout", only=MAIN_LAYOUTS[:1])

    def _long_axes(self) -> Iterator[Answers]:
        """Axes in the lowest rank, so that they can be long, with values of one sign, so that nothing cancels."""
        vary, together = self._vary, self._together
        for long in vary(LOWEST_RANKS, "size", only=(515, 4099)):
            for dtype in long, *vary(long, "dtype", only=("float16", "bfloat16")):
                yield from [*together(dtype, "values", ["negative"])] or [dtype]
        matrix: Answers = {"S": 2, "S1": 2, "S2": 2, "B": 0, "dtype": "bfloat16"}
        for long in vary(matrix, "size", only=[4099]):
            for values in [*together(long, "values", ["negative"])] or [long]:
                yield from vary(values, "layout", only=("padded", "transposed"))
                for option in vary(values, "parameter"):  # other axes, or an operand whose gradient is summed over this
                    yield from [option, *vary(option, "layout", only=["padded"])]
        if self._bound.operator.built_in and self._bound.mode == "eager":
            yield from self.very_long(VERY_LONG, {"grad": False, "values": "negative", "dtype": "float16"})
            yield from self.very_long(VERY_LONG, {"grad": False, "values": "negative"})

    def very_long(self, length: int, by_kind: Mapping[str, Any]) -> Iterator[Answers]:
        """Yield each axis at this length, with the others short, and with this answer to each question of a kind."""
        base = LOWEST_RANKS
        for kind, answer in {"size": 1 if length == LONGEST else 2, **by_kind}.items():
            base = next(self._together(base, kind, [answer]), base)
        for question in self._questions(base, "size"):
            check = make(self._bound, answering({**base, question.name: length}))
            elements = check.program.elements if check else 0
            if length <= elements <= MOST_BESIDE[length] * length:
                yield {**base, question.name: length}
