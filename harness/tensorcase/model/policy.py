"""The policy by which the engine judges a call. Each caller passes its own, and the engine does not know which.

A trait says what an operator computes. A policy says how far a call is trusted, and what is expected of it.
"""

from __future__ import annotations

from typing import NamedTuple

# What a call may return.
ARRAYS = "arrays"  # tensors and numbers, in containers. One that gives none is a mistake in its declaration
TENSORS = "tensors"  # whatever is no tensor is passed over
ANYTHING = "anything"  # whatever is no array is noted, and must not stand where another layout or dtype gives one


class Policy(NamedTuple):
    """What the engine expects of a call, and what it forgives. The defaults are for a framework's own operator."""

    returns: str = ARRAYS

    # Exceptions.
    may_refuse: bool = True  # if not, the call was meant to work, and any exception is a failure
    slips_are_bugs: bool = True  # an error that only a slip in Python code gives, as on None, is no refusal
    has_assertions: bool = False  # an `assert` that fails is a failure, unless it only guards a layout or a dtype
    error_states_limits: bool = False  # an error that names the layout is reason enough to refuse it
    docs_state_limits: bool = True  # so is such an error from a function whose documentation speaks of layouts
    may_spoil_backward: bool = True  # it may overwrite a tensor that backward needs, though not asked to write
    has_private_errors: bool = False  # a message may hold a secret of the user's

    # Gradients.
    always_runs_backward: bool = False  # even if no operand needs a gradient, since a graph's scores may take it
    differences_in_any_float: bool = False  # no other check of the call will meet finite differences in its place
    differences_in_float32: bool = False  # they are taken in float32, if float64 is refused
    blames_the_whole: bool = False  # no script is wanted, so no one element of a gradient need be shown wrong
    checks_last_digits: bool = True  # of a float64 gradient
    may_hand_on_gradient: bool = False  # as a straight-through estimator does
    may_make_up_gradient: bool = False  # where the result is the operand itself, or a staircase

    # Values.
    treats_positions_alike: bool = True  # a long operand must give what its short pieces do
    may_resample: bool = False  # it gets the slack of rounded positions, even without the trait "resamples"
    grid_has_operand_dtype: bool = False  # if it has that trait, its positions are rounded in its operands' dtype

    compares_anything: bool = False  # it is held to another release's answer, whatever its dtypes and its size

    imports_an_extension: bool = False  # the worker repeats what a child imported, so that the next child has it


BUILT_IN = Policy()
# What holds of any call that a user wrote. Each command starts from this.
USERS = Policy(slips_are_bugs=False, error_states_limits=True, has_private_errors=True, treats_positions_alike=False)
