"""How a framework runs a call in a mode, such as compile or vmap. `model.modes` says what each mode means.

The engine puts the call into a function named `call`, and the framework writes the lines that run that function.
"""

from __future__ import annotations

from typing import Callable, Mapping, NamedTuple, Sequence


class WrappedCall(NamedTuple):
    """The function `call` that a mode is to run, and the variables to run it on. As a string, it is the plain call."""

    arguments: Sequence[str]  # the variables of its tensors
    needing_grad: Sequence[str]  # those that need a gradient
    paired: Mapping[str, str]  # those with second values (a tangent, or half a batch), each with that variable
    variant: str
    device: str

    def each(self, form: str = "{}") -> str:
        """Return the arguments, separated by commas, each put into this form."""
        return ", ".join(map(form.format, self.arguments))

    def each_paired(self, form: str) -> str:
        """Return the arguments, separated by commas, with only the paired ones put into this form."""
        return ", ".join(form.format(each) if each in self.paired else each for each in self.arguments)

    def __str__(self) -> str:
        return f"call({self.each()})"


class ModeSupport(NamedTuple):
    """One framework's lines for one mode, and what it takes to run them."""

    lines: Callable[[WrappedCall], Sequence[str]]  # they leave the answer in `result`
    present: str = "True"  # an expression: whether a release has the mode
    variants: Sequence[str] = ()  # those of `model.modes.VARIANTS` that the lines can write
    settings: str = ""  # code for a process that checks it. It may not change an answer, since no script has it
    warms: bool = False  # its first use takes seconds and starts no thread, so a worker does that before it forks
    fell_back: str = "(?!)"  # a pattern for the errors which say that the call would have run in another way
    on_cpu: bool = True  # whether it does anything without a GPU
    stated: str = ""  # an expression for a result as its graph declares it, with a hole for the index
    reasons: Sequence[str] = ()  # patterns whose group is the cause inside an error that the mode has wrapped


def double_backward(call: WrappedCall) -> list[str]:
    """Return the lines whose result is the call's gradients, by the framework's own helper `gradients_of`.

    Where only one is asked for, a kernel is given no gradient for the others.
    """
    asked = call.needing_grad[-1:] if call.variant == "one-asked" else call.needing_grad
    return [f"result = gradients_of({call}, [{', '.join(asked)}])"]
