"""What `tensorcase.check` needs from a framework, beyond its adapter. A framework without it cannot be checked."""

from __future__ import annotations

from typing import NamedTuple


class CheckSupport(NamedTuple):
    """How a framework's modules, tensors and settings are spelt. Each field is source, in the emitter's names."""

    layers: str  # `module` and all the modules within it
    named_layers: str  # the same, each with its path
    state: str  # the parameters and buffers of `module`
    cast: str  # a copy of the tensor `each` in `dtype`, which needs a gradient if that does
    equal: str  # whether the tensors `a` and `b` have the same shape and elements
    training: str  # the attribute that says whether a module is in training mode
    is_on_cpu: str  # whether the tensor `each` is on the CPU
    random_state: str  # the state of the default random generator
    draws: str  # defines `draws_of(call)`: a text that is the same for two calls that draw the same random numbers
    default_dtype: str  # makes `{}` the dtype of tensors that are made without one
    after_fork: str  # undoes what a fork inherits from a process that has been computing
