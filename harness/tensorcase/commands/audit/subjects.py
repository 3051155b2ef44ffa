"""A user's call as an operator of the engine, and the programs that repeat it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tensorcase import frameworks
from tensorcase.commands.audit import expectations as promises
from tensorcase.commands.audit import formulas
from tensorcase.commands.audit.expectations import Promises, Uncheckable
from tensorcase.commands.audit.sizes import Sizes
from tensorcase.model import dtypes, layouts, names
from tensorcase.model.code_copy import Copy, Uncopyable
from tensorcase.model.layouts import CONTIGUOUS, STRIDED, Placement
from tensorcase.model.program import Operand, Program
from tensorcase.model.recorded_call import Gradient, RecordedArray, RecordedCall
from tensorcase.operators.choices import LONG_SIZES, SMALL_SIZES, Choices, Kind, Question
from tensorcase.operators.specification import Operator
from tensorcase.recorder.copies import source
from tensorcase.search import calls
from tensorcase.search.bound import BoundOperator
from tensorcase.search.calls import Call
from tensorcase.search.checks import Check, produce

USUAL_SIZE = 5
OFFSET = 3


@dataclass(frozen=True)
class Subject:
    """One stage of one kind of call."""

    call: Call
    promises: Promises
    copy: Copy | None = None  # of the user's code, if the call is to that
    setup: str = ""  # the whole copy as source, which is private
    gradient: str | None = None  # in backward: the layout in which it arrived
    result: int = 0  # and at which of the results

    @staticmethod
    def of(record: RecordedCall) -> "Subject":
        """Raises Uncheckable."""
        call = calls.from_record(record)
        promised, copy = promises.of(call), record.copy
        try:
            return Subject(call, promised, copy, source.private(copy) if copy else "")
        except Uncopyable as reason:
            raise Uncheckable(str(reason)) from None

    @property
    def op(self) -> str:
        return name_of(self.call.record)

    @property
    def framework(self) -> str:
        return self.call.record.framework

    @property
    def device(self) -> str:
        return "cuda" if any(each.cuda for each in self.call.operands.values()) else "cpu"

    @property
    def target(self) -> str | None:
        """The operand that the check writes to. A leaf cannot be written to, so in backward a clone of it is."""
        operands = self.call.operands
        if "assigns" not in self.promises.traits or self._clones:
            return None
        return next((name for name in operands if re.fullmatch(r"out(_+|\d+)", name)), next(iter(operands)))

    @property
    def _clones(self) -> bool:
        return bool(self.gradient and self.call.record.writes and next(iter(self.call.operands.values())).grad)

    @property
    def _is_autocast(self) -> bool:
        """Whether autocast can have made a difference."""
        record = self.call.record
        given = {*(each.dtype for each in self.call.operands.values()), *(each.dtype for each in record.results)}
        return bool(record.autocast and not record.writes and (record.custom or len(given & {*dtypes.FLOATS}) > 1))

    def bound(self, name: str, framework: str) -> BoundOperator:
        """`framework` is the environment's, which may build on the call's."""
        call, record, traits = self.call, self.call.record, self.promises.traits
        text, first = calls.spelling(call, call.sizes), next(iter(call.operands))
        is_private = record.name.startswith("_") or "._C" in record.prefix  # its other results are workspace
        picks = record.several and "assigns" not in traits and (self.gradient or is_private)
        text += f"[{self.result}]" * bool(picks)
        if self._clones:
            text, traits = f"{first} = {first}.clone(); {text}; {first}", traits - {"assigns"}
        forms = {"autocast": f"{record.autocast}(lambda: {text})()"} if self._is_autocast else {}
        operator = Operator(name, "x=real()", {framework: text}, self.promises.numpy, setup=self.setup)
        bound = BoundOperator(operator, framework)
        indices = [each.number for each in record.results if dtypes.rank(each.dtype) < 2]
        bound.description = bound.description._replace(
            arguments=[*call.operands, *call.sizes.values()],
            forms={"call": text, **forms},
            traits=sorted(traits),
            indices=[] if picks else indices,
            precision=self.promises.precision,
            rounds_to="bfloat16" if forms else "",
        )
        return bound

    def check(self, name: str, sizes: Sizes, *, modest: bool = False) -> Check | None:
        """The call as it was made, but for its sizes and values. None if it cannot be made at these sizes."""

        def answer(question: Question) -> Any:
            return question.usual if question.kind == "seed" else question.options[-1]

        return produce(partial(self._program, name, sizes, modest), answer)

    def _program(self, name: str, largest: Sizes, modest: bool, choices: Choices) -> Program:
        """The last option of each choice is the program's own, and the usual one is what is most often right."""
        call = self.call
        sizes = {real: _size(choices, call.sizes[real], size) for real, size in sorted(largest.items(), reverse=True)}
        data = [each.dtype for key, each in call.operands.items() if key not in self.promises.indices]
        first = next(iter(data), "float32")
        common, operands = _pick(choices, "dtype", "dtype", "float32", first), {}
        for key in sorted(call.operands, key=lambda key: key != self.target):
            each = call.operands[key]
            shape = tuple(sizes.get(size, size) for size in each.shape)
            usual = self._usual(each) if key in self.promises.indices else None
            own = "same" if each.dtype == first and not usual else each.dtype
            dtype = _pick(choices, f"{key}.dtype", "mix", usual or "same", own).replace("same", common)
            operand = Operand(shape, dtype, self._formula(key, shape, sizes, modest), usual, each.raw)
            if each.grad and call.record.records_graph and key != self.target and dtype in dtypes.INEXACT:
                operand = operand._replace(grad=choices.pick(f"{key}.grad", "grad", (False, True), usual=1))
            operands[key] = _laid_out(choices, key, each, operand)
        gradient = CONTIGUOUS
        if self.gradient and any(each.grad for each in operands.values()):
            gradient = _pick(choices, "gradient.layout", "layout", CONTIGUOUS, self.gradient)
        form = _pick(choices, "form", "form", "call", "autocast" if self._is_autocast else "call")
        spelt = names.used(calls.spelling(call, call.sizes))
        parameters = {call.sizes[real]: size for real, size in sizes.items() if call.sizes[real] in spelt}
        seed = choices.pick("seed", "seed", range(8))
        return Program(name, operands, form, parameters, gradient, seed=seed)

    def _usual(self, index: RecordedArray) -> str:
        takes_int64 = frameworks.adapter_class(self.framework).emitter_class.index_dtype == "int64"
        is_narrow = index.dtype in ("int32", "int16") and takes_int64
        takes_indices = self.promises.catalogued and len(self.promises.indices) < len(self.call.operands)
        return "int64" if is_narrow and takes_indices and self.target is None else index.dtype

    def _formula(self, key: str, shape: tuple[int, ...], sizes: Sizes, modest: bool) -> str:
        call, each = self.call, self.call.operands[key]
        every = {**{size: size for one in call.operands.values() for size in one.shape}, **sizes}
        _, *others = call.operands
        is_a_place = key in others and key in self.promises.indices and not re.match("value|src|source|upd|other", key)
        if self.promises.overwrites and is_a_place and re.search("set|put|scatter|index|unpool", call.op):
            options = promises.literals(call)
            axis = options.get("dim", options.get("axis", ""))
            return formulas.without_repeats(each, shape, every, int(axis) if axis.lstrip("-").isdigit() else None)
        if modest and dtypes.rank(each.dtype) == 1:
            return formulas.MODEST[key in self.promises.indices]
        if dtypes.rank(each.dtype) == 1 and key not in self.promises.indices:
            return formulas.numbers(each)
        return formulas.of(each, shape, every, catalogued=self.promises.catalogued)

    def in_backward(self, gradient: Gradient) -> "Subject":
        return replace(self, gradient=gradient_layout(gradient.array), result=gradient.result)


def name_of(record: RecordedCall) -> str:
    return record.prefix if record.custom and record.name == "apply" else calls.Call(record, {}, {}).op


def _size(choices: Choices, name: str, largest: int) -> int:
    options = [*(each for each in (*SMALL_SIZES[1:], *LONG_SIZES) if each < largest), largest]
    return int(choices.pick(name, "size", options, usual=sum(each <= USUAL_SIZE for each in options) - 1))


def _pick(choices: Choices, name: str, kind: Kind, usual: str, own: str) -> Any:
    return choices.pick(name, kind, list(dict.fromkeys([usual, own])))


def _laid_out(choices: Choices, name: str, real: RecordedArray, operand: Operand) -> Operand:
    """With the real layout, or a simpler one of the same families."""
    shape = operand.shape
    if not real.strides or 0 in shape:
        return operand
    placement = calls.placement_like(real, shape)
    placement = Placement(placement.strides, placement.offset + OFFSET * real.offset)
    if layouts.is_plain(shape, placement):
        return operand
    families = layouts.families_of(shape, placement)
    named = [each for each in layouts.names(shape, frozenset(families)) if layouts.families(each) <= families]
    own = next((each for each in named if layouts.place(each, shape) == placement), STRIDED)
    options = [CONTIGUOUS, *(each for each in named if each != own), own]
    layout = choices.pick(f"{name}.layout", "layout", options)
    strides, offset = placement if layout == STRIDED else ((), 0)
    return operand._replace(layout=layout, strides=strides, offset=offset)


def gradient_layout(gradient: RecordedArray) -> str:
    """A check takes the gradient's shape from the result, so its layout must have a name."""
    shape, strides = tuple(gradient.shape), gradient.strides
    if not (strides and gradient.strided):
        return CONTIGUOUS
    repeated = [axis for axis, size in enumerate(shape) if size > 1 and not strides[axis]]
    if repeated:
        is_whole = len(repeated) == sum(size > 1 for size in shape)
        return "expanded" if is_whole else f"expanded:{_listed(repeated)}"
    placement = calls.placement_like(gradient, shape)
    for name in layouts.names(shape, frozenset(layouts.families_of(shape, placement)))[1:]:
        if layouts.place(name, shape) == placement:
            return name
    order = sorted(range(len(shape)), key=lambda axis: (-abs(strides[axis]), shape[axis] == 1))
    families = layouts.families_of(shape, placement)
    parts = [f"permuted:{_listed(order)}"] * ("permuted" in families)
    if order == [0, *range(2, len(shape)), 1] and parts:
        parts = ["channels_last"]
    if "gapped" in families:
        inner = min((abs(stride) for stride, size in zip(strides, shape, strict=True) if size > 1), default=1)
        parts.append("stepped" if inner > 1 else "padded")
    return "+".join(parts) or CONTIGUOUS


def _listed(axes: Sequence[int]) -> str:
    return ",".join(map(str, axes))
