"""The builder of programs from a recorded call.

A command says what may vary, as the options of each choice. The first option is the simplest, and the last is the
call's own. The builder asks for each choice by name, so the shrinker treats its checks as it does a sweep's.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tensorcase.model import dtypes, layouts, real_layouts
from tensorcase.model.layouts import CONTIGUOUS, STRIDED
from tensorcase.model.program import Operand, Program, Stored
from tensorcase.model.recorded_call import RecordedArray
from tensorcase.operators.choices import Choices, Kind, Question
from tensorcase.search.checks import Check, laid_out, produce

SAME = "same"  # an operand's dtype, if it follows the call's
GENERATED, STORED = "generated", "stored"  # the sources of an operand's values, the simpler first
SOURCE_KIND: Kind = "seed"  # like a seed, a source is never a cause, and the shrinker tries the simplest

Sizes = Mapping[int, int]  # from each real size to the one that is tried
# It takes an operand's shape and all the sizes, and gives a domain or a formula to generate values from.
FormulaAt = Callable[[tuple[int, ...], Sizes], str]


class OperandOptions(NamedTuple):
    """What may vary about one operand."""

    dtypes: Sequence[str]  # the usual one first
    generated: FormulaAt | None = None  # its values, if they may be generated. It has these, stored ones or both
    stored: Stored | None = None  # its own values, which are the usual ones where it has both
    index_dtype: str | None = None  # if it is an index or a mask: its dtype in a wider call
    grads: Sequence[bool] = (False,)  # whether it needs a gradient, where its dtype can have one
    families: frozenset[str] = frozenset()  # of layouts, beside those that its own is in
    any_strides: bool = False  # it takes every layout of `families`, with strides that are chosen one by one
    is_fixed: bool = False  # it keeps its shape, and is contiguous


@dataclass(frozen=True)
class Builder:
    """The programs that repeat one call, or vary it."""

    name: str  # their `op`
    arrays: Mapping[str, RecordedArray]  # each operand as the call had it
    operands: Mapping[str, OperandOptions]  # one that the call writes to comes first
    largest: Sizes  # for each size that may shrink. Equal sizes shrink together, as they are likely to be one
    smaller: Sequence[int]  # what they may shrink to
    usual_size: float = math.inf  # if a failure needs a longer axis than this, that is part of its cause
    dtypes: Sequence[str] = ()  # of the call, the usual one first
    gradients: Sequence[str] = (CONTIGUOUS,)  # the layouts of the incoming gradient
    forms: Sequence[str] = ("call",)
    seeds: Sequence[int] = (0,)
    sizes_in_source: Mapping[int, str] = field(
        default_factory=dict
    )  # the variable of each size that an argument repeats

    def as_made(self) -> Check | None:
        """Return the check with the call's own option for each choice. None if no values fit its sizes."""

        def own(question: Question) -> Any:
            return question.usual if question.kind == "seed" else question.options[-1]

        return produce(self.program, own)

    def program(self, choices: Choices) -> Program:
        """Return the program that these choices make. Raises Impossible if they make no valid call."""
        sizes = {real: self._size(choices, real) for real in sorted(self.largest, reverse=True)}
        common = _pick(choices, "dtype", "dtype", self.dtypes) if self.dtypes else ""
        operands = {name: self._operand(choices, name, sizes, common) for name in self.operands}
        return Program(
            self.name,
            operands,
            gradient=self._gradient(choices, operands, common),
            form=_pick(choices, "form", "form", self.forms),
            parameters={name: sizes[real] for real, name in self.sizes_in_source.items()},
            seed=choices.pick("seed", "seed", self.seeds),
        )

    def _size(self, choices: Choices, real: int) -> int:
        largest = self.largest[real]
        options = [*(each for each in self.smaller if each < largest), largest]
        usual = sum(each <= self.usual_size for each in options) - 1
        return int(choices.pick(f"size {real}", "size", options, usual))

    def _operand(self, choices: Choices, name: str, sizes: Sizes, common: str) -> Operand:
        array, options = self.arrays[name], self.operands[name]
        shape = tuple(size if options.is_fixed else sizes.get(size, size) for size in array.shape)
        operand = Operand(
            shape, _dtype(choices, name, options.dtypes, common), usual=options.index_dtype, raw=array.raw
        )

        if options.generated and _source(choices, name, options) == GENERATED:
            operand = operand._replace(domain=options.generated(shape, sizes))
        else:
            operand = operand._replace(stored=options.stored)

        if options.any_strides:
            operand = laid_out(choices, name, operand, options.families)
        elif not options.is_fixed:
            operand = _laid_out_like(choices, name, operand, array, options.families)
        if operand.dtype in dtypes.INEXACT:
            operand = operand._replace(grad=choices.pick(f"{name}.grad", "grad", options.grads, usual=-1))
        return operand

    def _gradient(self, choices: Choices, operands: Mapping[str, Operand], common: str) -> str:
        """Choose the layout of the incoming gradient. It varies only while an operand needs a gradient."""
        if not any(each.grad for each in operands.values()):
            return self.gradients[0]
        offered = [each for each in self.gradients if each != "conjugate" or common in dtypes.COMPLEX]
        return _pick(choices, "gradient.layout", "layout", offered)


def _pick(choices: Choices, name: str, kind: Kind, options: Sequence[str]) -> str:
    """Choose among the distinct options. The usual one and the call's own may be the same."""
    return str(choices.pick(name, kind, list(dict.fromkeys(options))))


def _source(choices: Choices, name: str, options: OperandOptions) -> str:
    """Choose where the values come from, for an operand that may have generated ones."""
    offered = [GENERATED] if options.stored is None else [GENERATED, STORED]
    return str(choices.pick(f"{name}.source", SOURCE_KIND, offered, usual=-1))


def _dtype(choices: Choices, name: str, options: Sequence[str], common: str) -> str:
    if SAME in options:
        options = [each for each in options if each != common]
    chosen = _pick(choices, f"{name}.dtype", "mix", options)
    return common if chosen == SAME else chosen


def _laid_out_like(
    choices: Choices, name: str, operand: Operand, array: RecordedArray, families: frozenset[str]
) -> Operand:
    """Return the operand with strides of the array's kind, or with a named layout of the same families or of these."""
    own = real_layouts.kept_placement(array, operand.shape)
    if own is None:
        return operand
    families |= layouts.families_of(operand.shape, own)
    named = [each for each in layouts.names(operand.shape, families) if layouts.families(each) <= families]
    layout = _pick(choices, f"{name}.layout", "layout", [CONTIGUOUS, *named, STRIDED])
    if layout != STRIDED:
        return operand._replace(layout=layout)
    return operand._replace(layout=STRIDED, strides=own.strides, offset=own.offset)
