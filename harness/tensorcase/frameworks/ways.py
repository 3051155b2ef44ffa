"""How each framework runs a call in a mode. The call is there already, as a function named `call`."""

from __future__ import annotations

from typing import Callable, NamedTuple, Sequence

from ..model.modes import SECOND


class Call(NamedTuple):
    arguments: Sequence[str]  # the variables of its tensors
    varied: Sequence[str]  # those that need a gradient
    paired: Sequence[str]  # those that have second values
    variant: str
    device: str

    def each(self, form: str = "{}") -> str:
        return ", ".join(map(form.format, self.arguments))

    def each_paired(self, form: str) -> str:
        """All the arguments, with only the paired ones in this form."""
        return ", ".join(form.format(each) if each in self.paired else each for each in self.arguments)

    def __str__(self) -> str:
        return f"call({self.each()})"


def second(variable: str) -> str:
    return variable + SECOND


def twice(call: Call) -> list[str]:
    """A kernel is then given no gradient for what was not asked for."""
    asked = call.varied[-1:] if call.variant == "one-asked" else call.varied
    return [f"result = gradients_of({call}, [{', '.join(asked)}])"]


class Way(NamedTuple):
    lines: Callable[[Call], Sequence[str]]  # they leave the answer in `result`
    present: str = "True"  # an expression: whether a release has it
    variants: Sequence[str] = ()
    settings: str = ""  # code for a process that checks it. It may not change an answer, since no script has it
    warms: bool = False  # its first use takes seconds and starts no thread, so a worker does that before it forks
    fell_back: str = "(?!)"  # a pattern for the errors which say that the call would have run in another way
    on_cpu: bool = True
    stated: str = ""  # an expression for a result as its graph declares it, with a hole for the index
    reasons: Sequence[str] = ()  # patterns whose group is the cause inside an error that the mode has wrapped
