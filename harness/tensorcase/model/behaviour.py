"""What a user's function does by design, as its example shows. A check must not hold that against it."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from .judgement import Failure


class Widening(NamedTuple):
    """What became of the answer when some integer operands were given in int64."""

    operands: Sequence[str]
    outcome: str  # same; wraps; by-dtype, if it treats dtypes differently on purpose; or refused


class Behaviour(NamedTuple):
    """What was seen when a function was called on its example."""

    problem: str | None = None  # why nothing can be checked
    death: Failure | None = None
    first_seconds: float = 0.0
    seconds: float = 0.0
    draws: bool = False  # it moves a random generator
    seeded: bool = False  # it sets the seed of each that it moves
    varying: Sequence[str] = ()  # the results in which equal calls differ
    results: Sequence[str] = ()
    unread: Mapping[str, str] = {}  # what else it gives, such as "None" or "a str"
    widening: Widening | None = None
    written: Sequence[str] = ()  # operands
    state: Mapping[str, Sequence[str]] = {}  # the paths of the tensors that it writes, in each module's copy
    discrete: Sequence[str] = ()  # the results that are integers or booleans
    receiving: Sequence[str] = ()  # the operands that get a gradient
    flowing: Sequence[str] = ()  # the results that have one
    backward_error: str | None = None
    own_backward: bool = False  # code that is not the framework's runs in the backward pass
    cuts: str | None = None  # a name such as `detach` that its forward pass uses
    resamples: bool = False  # it samples at a grid of positions, which has its operand's dtype
