"""The records that the first side sends to the second."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple, Sequence, Union

from ....model.recorded_call import CallSite


class Block(NamedTuple):
    """An array in the memory that the sides share."""

    offset: int
    carrier: str  # its NumPy dtype
    strides: Sequence[int] | None


class Value(NamedTuple):
    """One of the first side's tensors."""

    token: int  # its name, until it is written to. A weight keeps its own
    dtype: str
    shape: Sequence[int]
    block: Block | None = None  # None if its values were sent before, or cannot be
    is_weight: bool = False
    is_tapped: bool = False  # its gradient will be sent


class Part(NamedTuple):
    """A weight, or the part of one that other frameworks keep apart."""

    operand: int  # its position among the call's tensors
    kind: str  # of call that it is for
    role: str  # as in "bias"
    is_transposed: bool = False  # from (out_features, in_features)
    piece: int = 0  # along its first axis
    pieces: int = 1
    is_fresh: bool = False  # the program has loaded other weights, but not this one

    def of(self, array: Any) -> Any:
        """Return this part of the weight's array, or of its gradient's, as a view."""
        if self.pieces > 1:
            length = len(array) // self.pieces
            array = array[self.piece * length : (self.piece + 1) * length]
        return array.T if self.is_transposed else array


class Dropout(NamedTuple):
    """The dropout that has been left out of a call."""

    rate: float
    scale: float  # of the elements that are kept
    is_inner: bool = False  # it is a part of attention, or of a recurrent layer
    is_by_channel: bool = False  # it drops whole channels, or along other axes


class Called(NamedTuple):
    """A call that has returned."""

    name: str
    kind: str
    options: Any  # its arguments without the tensors
    place: CallSite
    operands: Sequence[Value]
    results: Sequence[Value]
    parts: Sequence[Part] = ()  # of the weights that it is the first to use
    statistics: Sequence[Value] = ()  # the running ones, after it
    outcome: str = ""  # if it gave no tensor: a truth value, or what it raised
    is_layer: bool = False
    is_random: bool = False
    random_state: bytes | None = None  # before it
    dropout: Dropout | None = None
    quiet_options: Mapping[str, Any] = {}
    has_gpu: bool = False  # the side has computed on one by now
    record: str = ""  # a RecordedCall, as `wire` writes it, if the other side cannot tell it from its own


def computes(kind: str, results: Sequence[tuple[str, Sequence[int]]]) -> bool:
    """Whether a call with results of these dtypes and shapes does more than fill, copy or keep a count."""
    return kind not in ("zero", "fill", "clone") and any(shape or "int" not in dtype for dtype, shape in results)


class BackwardBegan(NamedTuple):
    """A backward pass is about to run."""

    roots: Sequence[Value]
    place: CallSite
    stores: bool  # its gradients, and does not return them


class SentGradient(NamedTuple):
    """The gradient of the result or the weight that has this value's token."""

    value: Value
    uses: int = 0  # by calls that pass a gradient back
    keeps: bool = False  # of a weight: it holds an earlier pass's too


class BackwardEnded(NamedTuple):
    """All of a pass's gradients have been sent."""


class Stepped(NamedTuple):
    """An optimizer has taken a step. A `Value` follows for each of its weights."""

    name: str
    settings: Mapping[str, str]
    place: CallSite
    weights: int
    least_gradient: float


class Ended(NamedTuple):
    """The program has ended."""

    has_failed: bool


Record = Union[Called, BackwardBegan, SentGradient, BackwardEnded, Stepped, Value, Ended]
