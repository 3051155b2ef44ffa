"""The events with which the second side of a comparison tells the controller where the two runs part."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from .recorded_call import CallSite, RecordedCall

FORWARD, BACKWARD, STEP = STAGES = "forward", "backward", "step"

SLIGHT = 1e-3

# The ways in which two runs part.
VALUES = "values"  # one call has given other values, on the same operands
OUTCOME = "outcome"  # it has raised on one side alone, or given another truth value
SHAPE = "shape"
DTYPE = "dtype"
OPTION = "option"  # an option differs, whose effect may hide in rounding
CALLS = "calls"  # they have made different calls, and these have led to other values
UNTRANSPOSED = "untransposed"  # a weight is stored alike, though one framework takes it transposed
REARRANGED = "rearranged"  # it has the same values in another order
WEIGHT = "weight"  # it has other values, though the programs load the same weights
DROPOUT = "dropout"
NO_GRADIENT = "no gradient"
KEPT_GRADIENT = "kept gradient"  # only one side adds to the gradients of an earlier pass
UPDATE = "update"  # a step has moved a weight elsewhere
MOVED = "moved"  # a weight has changed otherwise, and at most one side has used an optimizer
PATH = "path"  # only one side has taken a step or made a backward pass


class Gap(NamedTuple):
    """How two arrays differ."""

    first: str  # what each side has, at the element where they are furthest apart
    second: str
    wrong: int = 0  # how many elements differ
    size: int = 0
    error: float = 0.0  # the length of the difference, as a share of the longer array's. Infinite for a NaN
    worst: float = 0.0  # the largest difference of an element, as a share of the largest element


class Spot(NamedTuple):
    """One side's part in a difference."""

    op: str = ""  # empty if it made no such call
    place: CallSite = CallSite()
    call: RecordedCall | None = None  # the second side's operands are in private files
    options: str = ""  # its arguments, with a word for each tensor
    settings: Mapping[str, str] = {}  # of an optimizer


class Parted(NamedTuple):
    """The runs have parted, for the first time at this place."""

    way: str
    stage: str
    first: Spot
    second: Spot
    what: str = "result"  # or the name of a weight or an option
    gap: Gap | None = None
    step: int = 0  # of training, from 0
    number: int = 0  # among the differences, from 1
    order: int = 0  # of its call, among the second side's
    element: Sequence[int] = ()  # the index of the worst one
    others: Sequence[Spot] = ()  # in backward: the second side's other calls that add to the same gradient
    same_options: bool = False

    @property
    def may_be_rounding(self) -> bool:
        """Whether it is so slight that a repeat of the call, by the engine's tolerance, may dismiss it."""
        return self.same_options and self.gap is not None and 0 < self.gap.worst < SLIGHT


class Remark(NamedTuple):
    """Something that a reader should know, and that is no difference."""

    text: str
    first: CallSite = CallSite()
    second: CallSite = CallSite()
    is_obstacle: bool = False  # the sides cannot be said to agree


class Tally(NamedTuple):
    """What has been compared since the last such event, which was one or more steps ago."""

    step: int
    levels: Mapping[str, Mapping[str, float]] = {}  # by stage and layer, the largest relative difference
    compared: Mapping[str, int] = {}  # by stage, how many of the second side's calls, gradients or updates
    made: Mapping[str, int] = {}  # and how many it has made
    first_compared: Mapping[str, int] = {}
    first_made: Mapping[str, int] = {}
    repeats: Mapping[str, int] = {}  # of each difference, by its number
    is_last: bool = False
