"""A check is a program together with the choices that made it, so that it can be made again with others."""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tensorcase.model import dtypes, layouts, modes, views
from tensorcase.model.layouts import CONTIGUOUS, STRIDED, Placement
from tensorcase.model.program import Operand, Program, Value
from tensorcase.model.value_kinds import ACROSS_THE_RANGE
from tensorcase.model.values import RESHAPED
from tensorcase.operators.choices import MOST_ELEMENTS, Answerer, Answers, Choices, Question, answering
from tensorcase.operators.signature import Argument, Declared, Impossible, Scope
from tensorcase.search import misuse
from tensorcase.search.bound import BoundOperator
from tensorcase.search.descriptions import OUT_SHAPES

SEEDS = range(16)
MOST_STORAGE = 8 * MOST_ELEMENTS
SPACINGS = {"stepped": (range(2, 99), 0), "padded": (range(1, 99), 0), "offset": (range(1, 99), 2)}  # and the usual one


@dataclass(frozen=True)
class Check:
    """A program, with the choices that made it."""

    producer: Callable[[Choices], Program]
    program: Program
    questions: Mapping[str, Question]
    answers: Answers
    in_strides: bool = False  # its layouts are told by their strides, since its reader knows none of their names

    def answer(self, name: str) -> Any:
        """The answer to one question. The question's kind decides its type."""
        return self.answers[name]

    def simplest(self, *kinds: str) -> Answers:
        """The simplest answer to each question of these kinds."""
        return {name: question.options[0] for name, question in self.questions.items() if question.kind in kinds}

    def revised(self, changes: Answers) -> "Check | None":
        revised = produce(self.producer, answering({**self.answers, **changes}))
        return revised and replace(revised.in_mode(self.program.mode), in_strides=self.in_strides)

    def in_mode(self, mode: str) -> "Check":
        """Only between a mode and its screen, which ask the same questions."""
        return self if mode == self.program.mode else replace(self, program=self.program._replace(mode=mode))


def produce(producer: Callable[[Choices], Program], answerer: Answerer) -> Check | None:
    """The check that these answers make, or None where they make no valid call."""
    choices = Choices(answerer)
    try:
        return Check(producer, producer(choices), choices.questions, choices.answers)
    except Impossible:
        return None


def make(bound: BoundOperator, answerer: Answerer) -> Check | None:
    """The check of an operator that these answers make."""
    return produce(functools.partial(_program if bound.mode == "eager" else _in_mode, bound), answerer)


def _in_mode(bound: BoundOperator, choices: Choices) -> Program:
    program = _program(bound, choices)
    tensors = modes.tensors(program)
    has_views = any(each.layout != CONTIGUOUS for each in program.operands.values())
    offered = {name: modes.VARIANTS[name] for name in bound.emitter.modes[bound.mode].variants}
    variants = [n for n, each in offered.items() if len(tensors) >= each.least_tensors and has_views >= each.of_layouts]
    if bound.operator.steps and "stores" in bound.operator.traits and "others" in variants:
        variants.remove("others")  # vmap cannot write a batch into what is not one
    variant = choices.pick("variant", "variant", ["", *variants])
    if modes.VARIANTS[variant].writes:
        first = program.operands[tensors[0]]
        if first.dtype not in dtypes.FLOATS or "repeated" in first.families:
            raise Impossible
        program = program.with_grads([name for name in program.needing_grad if name != tensors[0]])
    return program._replace(mode=bound.mode, variant=variant)


def _program(bound: BoundOperator, choices: Choices) -> Program:
    emitter, form = bound.emitter, choices.pick("form", "form", bound.forms)
    arguments = Scope(choices, least_rank=int(not emitter.has_0d)).evaluate(bound.operator.parameters)
    declared = {name: value for name, value in arguments.items() if isinstance(value, Declared)}
    if any(size < 0 for each in declared.values() for size in each.shape):
        raise Impossible
    target = next(iter(declared)) if form == "in-place" or "assigns" in bound.operator.traits else None
    common = choices.pick("dtype", "dtype", bound.dtypes)
    others = bound.mixed_in if sum(not each.dtypes for each in declared.values()) > 1 else ()

    mode, operands = modes.EVERY[bound.mode], {}
    has_gradients = form != "out" and (mode.backward or mode.derives)
    has_a_domain = any(each.domain != "real" and not each.dtypes for each in declared.values())
    for name, each in declared.items():
        dtype = _dtype(choices, name, each, common, others)
        shape = () if dtype in dtypes.SCALARS else tuple(each.shape) or (() if emitter.has_0d else (1,))
        values = choices.pick(f"{name}.values", "values", _values(each, dtype, has_a_domain))
        operand = Operand(shape, dtype, each.domain, each.dtypes[0] if each.dtypes else None, each.raw, values)
        if dtype not in dtypes.SCALARS:
            families = layouts.NUMPY_FAMILIES if each.raw else emitter.layout_families
            if name == target or not each.repeats:  # what a write to a shared place leaves there is undefined
                families -= {"repeated"}
            operand = laid_out(choices, name, operand, families)
        if has_gradients and each.grad and dtype in dtypes.INEXACT and not (each.dtypes or each.raw or name == target):
            operand = operand._replace(grad=choices.pick(f"{name}.grad", "grad", (False, True), usual=1))
        operands[name] = operand

    gradient, out, out_wider = CONTIGUOUS, CONTIGUOUS, False
    families = _for_dtype(emitter.layout_families, common)
    if emitter.has_views and mode.backward and any(operand.grad for operand in operands.values()):
        gradient = _result_layout(choices, "gradient", families)
    if form == "out":
        out = _result_layout(choices, "out", families - {"repeated"})
        out_wider = choices.pick("out.wider", "mix", (False, True))
    parameters = _options(arguments, bound.description.defaults)
    if not bound.dropped_by[form].isdisjoint([*parameters, *operands]):
        raise Impossible
    seed = choices.pick("seed", "seed", SEEDS)
    program = Program(bound.name, _positive_beside_unsigned(operands), form, parameters, gradient, out, out_wider, seed)
    if (form, out, bound.mode) == ("out", CONTIGUOUS, "eager") and bound.operator.built_in:
        out_shape = choices.pick("out.shape", "mix", ("", *OUT_SHAPES))
        program = program._replace(out_shape=out_shape, misused="out" if out_shape == "larger" else "")
    if emitter.has_views and mode.writes and "independent" not in bound.operator.traits:
        able = {name: each for name, each in program.operands.items() if declared[name].repeats and _may_share(each)}
        program = _shared(choices, program, able, target)
    if bound.mode != "eager" or "unchecked" in bound.operator.traits:
        return program
    return misuse.chosen(choices, program, target, bound.passed_defaults)


def _options(arguments: Mapping[str, Argument], defaults: Mapping[str, Value]) -> dict[str, Value]:
    """The options that a program holds. It leaves out defaults, so that a stored one outlives a new option."""
    return {
        name: value
        for name, value in arguments.items()
        if not isinstance(value, Declared) and (name not in defaults or value != defaults[name])
    }


def _shared(choices: Choices, program: Program, able: Mapping[str, Operand], target: str | None) -> Program:
    owners: dict[str, str] = {}
    free: list[str] = []
    for name, each in able.items():
        alike = [other for other in free if _can_view(each, able[other])]
        if owner := choices.pick(f"{name}.storage", "storage", (None, *alike)):
            owners[name] = owner
        else:
            free.append(name)
    if (program.form, program.out) == ("out", CONTIGUOUS) and not (program.out_wider or program.out_shape):
        whole = [name for name in free if able[name].layout == CONTIGUOUS and name not in owners.values()]
        if owner := choices.pick("out.storage", "storage", (None, *whole)):
            owners["out"] = owner
    if not owners:
        return program
    # Backward cannot have what the call has overwritten.
    kept = [name for name in program.needing_grad if not target or owners.get(name) != target]
    return program.with_grads(kept).sharing(owners)


def _may_share(operand: Operand) -> bool:
    """Only where any of the storage's values will do in any place, as those of a formula may not."""
    is_tensor = not (operand.raw or operand.usual or operand.dtype in dtypes.SCALARS or 0 in operand.shape)
    return is_tensor and operand.domain in ("real", "positive", "U")


def _can_view(operand: Operand, owner: Operand) -> bool:
    return (operand.dtype, operand.domain, operand.values) == (owner.dtype, owner.domain, owner.values)


def _dtype(choices: Choices, name: str, declared: Declared, common: str, others: tuple[str, ...]) -> Any:
    if declared.dtypes:
        return choices.pick(f"{name}.dtype", "mix", declared.dtypes)
    chosen = choices.pick(f"{name}.dtype", "mix", _mixes(common, others, declared.scalar))
    return common if chosen == "same" else chosen


@functools.cache
def _mixes(common: str, others: tuple[str, ...], scalar: bool) -> Sequence[str]:
    return "same", *(dtype for dtype in others if dtype != common), *(dtypes.SCALARS if scalar else ())


def _values(declared: Declared, dtype: str, has_a_domain: bool) -> Sequence[str]:
    """The kinds of values that an operand may have. With `has_a_domain`, the call does not take every real number."""
    if declared.dtypes or dtypes.rank(dtype) == 0:
        return ["distinct"]
    is_float, is_complex = dtype in dtypes.FLOATS, dtype in dtypes.COMPLEX
    fine = ["fine"] if dtypes.in_numpy(dtype) == "float64" else []
    nonfinite = ["nan", "infinite", *(["outside"] if has_a_domain else [])] if is_float else []
    if declared.domain not in ("real", "positive"):
        rotated = ["rotated"] if is_complex and len(declared.shape) > 1 else []
        # A formula without a gradient may give labels, which are exact.
        return ["distinct", *([*fine, *rotated, *nonfinite] if declared.grad else [])]
    of_inexact = [*RESHAPED, *nonfinite, *ACROSS_THE_RANGE] if is_float else []
    if is_complex:
        of_inexact = ["axes", "infinite", *ACROSS_THE_RANGE]
    if declared.domain == "positive":
        return ["distinct", "zeros", "large", *fine, *of_inexact]
    limits = [] if dtype in dtypes.SCALARS else ["edges"] if dtype in dtypes.INTEGERS else ["edges", "nonfinite"]
    return ["distinct", "negative", "zeros", "large", *limits, *fine, *of_inexact]


def _for_dtype(families: frozenset[str], dtype: str) -> frozenset[str]:
    return families if dtype in dtypes.COMPLEX else families - {"conjugate"}


def laid_out(choices: Choices, name: str, operand: Operand, families: frozenset[str]) -> Operand:
    """The operand in a layout that has a name, or with strides and an offset that are chosen as numbers."""
    named = layouts.names(operand.shape, _for_dtype(families, operand.dtype))
    layout = choices.pick(f"{name}.layout", "layout", (*named, STRIDED))
    if layout != STRIDED:
        return operand._replace(layout=layout)
    shape, extent = operand.shape, 1
    strides = [0] * len(shape)
    for axis in choices.pick(f"{name}.order", "order", _orders(len(shape))):
        least = 0 if "repeated" in families else extent
        strides[axis] = choices.pick(f"{name}.stride[{axis}]", "stride", range(least, 2**40), extent - least)
        extent += strides[axis] * max(shape[axis] - 1, 0)
    offset = choices.pick(f"{name}.offset", "offset", range(99))
    flippable = [axis for axis in range(-len(shape), 0) if shape[axis] > 1 and "flipped" in families]
    if flipped := choices.pick(f"{name}.flipped", "order", [None, *flippable]):
        offset, strides[flipped] = offset + strides[flipped] * (shape[flipped] - 1), -strides[flipped]
    placement = Placement(tuple(strides), offset)
    if layouts.is_plain(shape, placement) or views.flat_size(shape, placement) > MOST_STORAGE:
        raise Impossible
    return operand._replace(layout=STRIDED, strides=placement.strides, offset=offset)


@functools.cache
def _orders(rank: int) -> Sequence[tuple[int, ...]]:
    """From the innermost axis out. They are counted from the last, so that a lower rank keeps their strides."""
    return list(itertools.permutations(range(-1, -rank - 1, -1)))


def _result_layout(choices: Choices, name: str, families: frozenset[str]) -> str:
    """A result's shape is not known before the call, so only its innermost spacing is a number."""
    layout: str = choices.pick(f"{name}.layout", "layout", layouts.names(None, families))
    if layout not in SPACINGS:
        return layout
    options, usual = SPACINGS[layout]
    number = choices.pick(f"{name}.spacing", "offset", options, usual)
    return layout if number == options[usual] else f"{layout}:{number}"


def _positive_beside_unsigned(operands: dict[str, Operand]) -> dict[str, Operand]:
    """Whether a negative number is first cast to the unsigned dtype is a convention."""
    if not any(each.dtype.startswith("uint") and not each.usual for each in operands.values()):
        return operands
    return {
        name: each._replace(domain="positive")
        if each.domain == "real" and dtypes.rank(each.dtype) == 1 and not (each.usual or each.dtype.startswith("uint"))
        else each
        for name, each in operands.items()
    }
