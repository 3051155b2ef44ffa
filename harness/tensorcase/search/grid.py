"""The deterministic part of a sweep: each choice on its own, and then the pairs of choices that tend to interact."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from tensorcase.engine.rules import RULES
from tensorcase.model import dtypes
from tensorcase.operators.choices import Answers, answering
from tensorcase.search import pairs
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checks import SEEDS, Check, make

MAIN_LAYOUTS = ("stepped", "transposed", "expanded")
MORE_LAYOUTS = (*MAIN_LAYOUTS, "padded", "channels_last")
UNIT_LAYOUTS = ("unit-one", "unit-zero", "unit-odd")
MAIN_DTYPES = ("int64", "float16", "bfloat16", "float64", "uint8", "complex64")
MAIN_MIXES = ("float64", "int32", "bool", "uint16", "complex64", "python-float")  # one of each kind
# Layouts are judged by the cheap rules alone here: their contiguous twins meet the others as checks of their own.
LAYOUT_RULES = [name for name, rule in RULES.items() if rule.of_layouts]


def grid(bound: BoundOperator) -> Iterator[list[Check]]:
    """Each check alone; or, where kernels are compiled, with all those that need no further one."""
    if not bound.emitter.compiles:
        yield from ([check] for check in _checks(bound))
        return
    by_kernel = defaultdict(list)
    for check in _checks(bound):
        program = check.program
        operands = [
            (each.dtype, each.grad, [min(size, 2) for size in each.shape]) for each in program.operands.values()
        ]
        by_kernel[repr((program.form, program.parameters, operands))].append(check)
    yield from by_kernel.values()


def _checks(bound: BoundOperator) -> Iterator[Check]:
    """The layouts of one call have the same values, so that they share a reference."""
    seen = set()
    for changes in _plan(bound):
        call = repr([each for each in changes.items() if not each[0].endswith(".layout")])
        check = make(bound, answering({**changes, "seed": zlib.crc32(call.encode()) % len(SEEDS)}))
        if check and (key := hash(repr(check.program._replace(seed=0)))) not in seen:
            seen.add(key)
            yield check


def _plan(bound: BoundOperator) -> Iterator[Answers]:
    """The kinds of check that find most for their cost come first, since the budget may end at any point."""

    def vary(base: Answers, *kinds: str, only: Iterable[Any] | None = None) -> Iterator[Answers]:
        check = make(bound, answering(base))
        for question in check.questions.values() if check else ():
            if question.kind in kinds and question.name not in base:
                options = question.options if only is None else [each for each in only if each in question.options]
                yield from ({**base, question.name: option} for option in options if option != question.usual)

    def together(base: Answers, kind: str, options: Iterable[Any]) -> Iterator[Answers]:
        check = make(bound, answering(base))
        names = [question.name for question in check.questions.values() if question.kind == kind] if check else []
        return ({**base, **dict.fromkeys(names, option)} for option in options)

    forms = [{"form": form} for form in bound.forms]
    others = forms[1:]
    yield from forms
    for form in others:
        yield from vary(form, "layout", only=MAIN_LAYOUTS[:1])
        yield from vary(form, "dtype", only=MAIN_DTYPES[:1])
    yield from vary({}, "layout", only=MAIN_LAYOUTS[:1])
    yield from vary({}, "variant")
    for layout in vary({}, "layout", only=MAIN_LAYOUTS[:2]) if bound.mode != "eager" else ():
        yield from [layout, *vary(layout, "variant")]
    yield from vary({}, "size", only=[0])
    yield from vary({}, "mix", only=MAIN_MIXES)
    yield from vary({}, "grad")
    yield from together({}, "grad", [False])
    for point in vary({}, "rank", only=[0]):  # a tensor with no axes is promoted by rules of its own
        yield from vary(point, "mix", only=("float64", "python-float"))
    yield from vary({}, "dtype", only=MAIN_DTYPES)
    yield from vary({}, "layout", only=(*MAIN_LAYOUTS[1:], "overlapping"))
    yield from together({}, "values", ("zeros", "negative", "edges"))
    for dtype in vary({}, "dtype", only=MAIN_DTYPES[:2]):
        yield from together(dtype, "values", ("zeros", "large"))
    for form in others:
        yield from vary(form, "layout", only=MAIN_LAYOUTS[1:2])
    yield from vary({}, "layout", only=(*MORE_LAYOUTS[3:], "offset", "flipped"))
    for square in together({}, "size", [4]):  # one operand can be another's transpose, and an offset overlaps
        for shared in vary(square, "storage"):
            yield from [shared, *vary(shared, "layout", only=("transposed", "offset"))]
        for form in others:
            for shared in vary({**square, **form}, "storage"):
                yield from [shared, *vary(shared, "layout", only=("transposed", "offset"))]
    yield from vary({}, "dtype")
    yield from vary({}, "mix", "values")
    for number in vary({}, "number"):
        yield from [number, *vary(number, "dtype", only=(*MAIN_DTYPES, "int8", "int32"))]
    for form in forms:
        wide = {**form, "dtype": "float64"}
        for mix in [wide, *vary(wide, "mix", only=["python-float"])]:
            yield from together(mix, "values", ["fine"])
    variants = [*vary({}, "rank", "parameter")]
    yield from variants
    combined = list(pairs.of_options(bound))
    yield from combined
    yield from vary({}, "size", only=(1, 67))
    yield from vary({}, "layout")
    yield from vary({}, "misuse")

    for dtype in vary({}, "dtype", only=MAIN_DTYPES):
        yield from vary(dtype, "layout", only=MAIN_LAYOUTS[:2])
    for variant in variants:
        yield from vary(variant, "layout", only=MORE_LAYOUTS)
        yield from vary(variant, "grad")
        yield from vary(variant, "dtype", only=MAIN_DTYPES[:2])
        yield from vary(variant, "size", only=[0])
        for form in others:
            yield from vary({**form, **variant}, "layout", only=MAIN_LAYOUTS[:2])
    for options in combined:
        yield from vary(options, "dtype", only=("float64", "bfloat16"))
        yield from together(options, "layout", MAIN_LAYOUTS[:2])
    for form in others:
        yield from vary(form, "dtype", "mix", "layout")
        yield from vary(form, "size", only=(0, 1))
    for unit in [*together({}, "size", [1]), *vary({}, "size", only=[1])]:
        yield from vary(unit, "layout", only=(*UNIT_LAYOUTS, "transposed", "stepped", "channels_last"))
        yield from vary(unit, "dtype", only=("int8", "bfloat16"))
    for empty in vary({}, "size", only=[0]):
        yield from vary(empty, "layout", only=("offset", "stepped"))
    for dtype in vary({}, "dtype"):
        yield from together(dtype, "values", ("zeros", "negative", "large", "edges", "nonfinite"))
        yield from vary(dtype, "layout", only=MAIN_LAYOUTS[:2])
    for dtype in vary({}, "dtype", only=MAIN_DTYPES):
        yield from vary(dtype, "layout", only=("conjugate", "expanded", "channels_last"))
        yield from vary(dtype, "size", only=[0])
        for form in forms:
            for mix in vary({**form, **dtype}, "mix", only=("float32", "int32", *dtypes.SCALARS)):
                yield mix
                if not dtypes.SCALARS.keys().isdisjoint(mix.values()):
                    yield from together(mix, "values", ["large"])

    # Long axes, in the lowest rank so that they can be very long; sums of one sign, so that nothing cancels.
    lowest = {"S": 1, "S1": 1, "S2": 2, "B": 0}
    for long in vary({}, "size", only=[67]):
        yield from vary(long, "layout", only=(*MAIN_LAYOUTS[:2], "channels_last"))
        for values in together(
            long, "values", ["zeros", "nonfinite"]
        ):  # a vector body and its tail may differ at these
            yield from [values, *vary(values, "layout", only=MAIN_LAYOUTS[:1])]
        yield from vary(long, "dtype", only=MAIN_DTYPES)
    for long in vary(lowest, "size", only=(515, 4099)):
        for dtype in [long, *vary(long, "dtype", only=("float16", "bfloat16"))]:
            yield from together(dtype, "values", ["negative"])
    matrix: Answers = {"S": 2, "S1": 2, "S2": 2, "B": 0, "dtype": "bfloat16"}
    for long in vary(matrix, "size", only=[4099]):
        for values in together(long, "values", ["negative"]):
            yield from vary(values, "layout", only=("padded", "transposed"))
            yield from vary(values, "parameter")  # another axis, or an operand whose gradient is summed over this one
