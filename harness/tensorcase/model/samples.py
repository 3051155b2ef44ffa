"""A sample: one call of a user's program, with its real operands and the answers that it got.

The values are in private files, which go as soon as the sample has been judged.
"""

from __future__ import annotations

from typing import Collection, Mapping, NamedTuple

from . import policy, real_layouts
from .judgement import Answer, Judgement
from .layouts import CONTIGUOUS, STRIDED
from .program import Operand, Program
from .recorded_call import RecordedArray, RecordedCall

# Each sample is judged once, in the dtype that it had. Its gradient may be made up on purpose.
POLICY = policy.USERS._replace(differences_in_any_float=True, checks_last_digits=False, may_make_up_gradient=True)
CUSTOM_POLICY = POLICY._replace(may_hand_on_gradient=True, imports_an_extension=True, differences_in_float32=True)
SECOND = "second "  # before the name of a gradient that was taken through a backward pass


class Sampled(NamedTuple):
    """The event of a sample's forward pass. Every operand of its call has a path."""

    id: str
    kind: str
    call: RecordedCall
    results: Mapping[str, Answer]
    step: int = 0  # of training, from 0
    flows: bool = False  # a gradient can come back through a result
    reseeding: str = ""  # if it drew random numbers: a statement that has it draw the same again
    settings: str = ""  # statements that give a process the program's settings
    overlaps: Mapping[str, int] = {}  # the operands that share memory with its target, and where each starts in that


class SampleClosed(NamedTuple):
    """The event after which no more is seen of a sample: its backward pass has ended, or none will come."""

    id: str
    incoming: Mapping[str, RecordedArray] = {}  # the gradient that arrived at each result, by the result's name
    produced: Mapping[str, Answer] = {}  # those that it gave its operands, where they can be seen, as in "x.grad"
    judgement: Judgement | None = None  # by a fork of the program, if one could give it
    obstacle: str = ""  # why that fork gave none, if no other way may be tried
    is_derived: bool = False  # the program differentiates the backward of such calls


def program_of(name: str, sample: Sampled, closed: SampleClosed, indices: Collection[str], first: str = "") -> Program:
    """Return the program that repeats a sample. `first` is the operand that it writes to, if any."""
    operands, goes_back = {}, sample.call.records_graph and (bool(closed.incoming) or not sample.flows)
    for key, array in sorted(sample.call.operands.items(), key=lambda pair: pair[0] != first):
        operand = Operand(tuple(array.shape), array.dtype, raw=array.raw, stored=array.stored)
        operand = operand._replace(usual=array.dtype if key in indices else None)
        operands[key] = _laid_out(operand, array)._replace(grad=array.grad and goes_back and key != first)
    arrived = [real_layouts.name_of(each) for each in closed.incoming.values()]
    return Program(
        name,
        operands,
        gradient=next((each for each in arrived if each != CONTIGUOUS), CONTIGUOUS),
        incoming={key: each.stored for key, each in closed.incoming.items() if each.stored},
        thinned=True,
    )


def _laid_out(operand: Operand, array: RecordedArray) -> Operand:
    placement = real_layouts.kept_placement(array, operand.shape)
    if placement is None:
        return operand
    return operand._replace(layout=STRIDED, strides=placement.strides, offset=placement.offset)
