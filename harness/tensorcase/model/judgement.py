"""What is asked of a worker about one program, and what it answers."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from .program import Program
from .wording import gist

# Rules that show the bugs of another. Ignoring a target's strides writes both the wrong elements and those around
# them; and it is finite differences that decide between two frameworks' gradients.
SAME_BUG = {"surroundings": "contiguous", "peer": "differences"}


class PackedArray(NamedTuple):
    """An array as JSON can hold it."""

    dtype: str
    shape: Sequence[int]
    data: str  # its bytes, in hexadecimal


class Expected(NamedTuple):
    """The answers of a reference that only the controller can compute."""

    values: Mapping[str, PackedArray] = {}
    obstacle: str = ""  # what it raised instead


class Answer(NamedTuple):
    """A result or a gradient that a user's program really got."""

    path: str  # of a file of NumPy's, which holds its values, thinned if they are many
    dtype: str


class Trial(NamedTuple):
    """A program, and the rules to judge it by."""

    program: Program
    rules: Sequence[str] | None = None  # None: all
    elsewhere: Mapping[str, PackedArray] | None = None  # another release's answers
    expected: Expected | None = None
    peer: Mapping[str, PackedArray] | None = None  # another framework's answers. It has none if it refused
    observed: Mapping[str, Answer] | None = None  # by name, the answers to judge in place of a new run's


class FailureSignature(NamedTuple):
    """What tells failures apart. With different signatures they are different bugs; exceptions with one are one bug."""

    rule: str
    stage: str  # forward or backward
    outcome: str
    gist: tuple[str, ...]  # of an exception: the words of its message that stay the same from call to call


class Failure(NamedTuple):
    """A rule that one answer of a program breaks."""

    rule: str
    target: str  # an answer such as "result[1]" or "x.grad"; an operand, for its memory; or the stage that raised
    outcome: str
    type: str | None
    text: str
    error: float | None = None  # of a wrong value, as a share of the right one or of its terms
    slight: bool = False  # a loss of a few digits, and no gross error
    shapes_differ: bool = False  # a comparison of values found another shape. A finding does not keep this

    @property
    def is_backward(self) -> bool:
        return is_backward(self.target)

    @property
    def signature(self) -> FailureSignature:
        rule = SAME_BUG.get(self.rule, self.rule)
        words = tuple(gist(self.text)) if self.outcome == "exception" else ()
        return FailureSignature(rule, "backward" if self.is_backward else "forward", self.outcome, words)


def is_backward(target: str) -> bool:
    return target == "backward" or target.endswith(".grad")


class Judgement(NamedTuple):
    """The verdict on one trial."""

    status: str  # passed, failed, excused, refused or inconclusive; or error, which is our own
    failures: Sequence[Failure] = ()
    reached: Sequence[str] = ()  # the layouts whose strides the framework confirmed
    judged: Sequence[Sequence[str]] = ()  # each rule and target that was not excused, if the trial named its rules
    backward: bool = False
    reference: str | None = None  # once NumPy has been asked: why it could not be compared with, or ""
    text: str | None = None  # what was raised
    original: str | None = None  # its own text, if that was not the real reason
    values: Mapping[str, PackedArray] | None = None  # the answers, if they were asked for
    device_failed: bool = False
    importing: float = 0.0  # seconds
    imported: Sequence[str] = ()
    errors: Mapping[str, float] = {}  # for each wrong answer that has a reference: its distance, as a share of that
    excuses: Sequence[str] = ()  # names from excuses.py
    # For a trial with a peer: each answer that differs from the peer's, and whether a reference could judge it.
    differing: Mapping[str, bool] = {}
    dtypes: Sequence[str] = ()  # of the results, for such a trial
    has_no_wider: bool = False  # an observed call refused a wider dtype, so the rule of that name held it to itself
    vanished: float = 0.0  # the greatest share of an observed float16 gradient's elements that have underflowed to 0
    source: str = ""  # the lines of a small call, if its answers were asked for and every rule judged it
