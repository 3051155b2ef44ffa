"""The ways to run a program other than eagerly. Each framework's own lines for them are in frameworks/NAME/modes.py."""

from __future__ import annotations

from typing import NamedTuple

from . import dtypes
from .program import Program

SECOND = "_2"  # ends the name of an operand's second values


class Mode(NamedTuple):
    """A way to run a program, such as under vmap, with what it can do and what it is compared with."""

    words: str = ""  # how a finding's message begins
    twin: str = ""  # the mode whose program must give the same answer, or at least be accepted with it
    instead: str = "run it eagerly"  # that twin, as a workaround
    share: int = 1  # of a budget that several modes have together
    seconds: float = 0.0  # that one call must be allowed
    writes: bool = True  # the in-place and out forms are tried, and operands may share memory
    backward: bool = True
    derives: bool = False  # its results are derivatives with respect to the operands that need a gradient
    has_values: bool = True
    rounds_to: str = ""  # a dtype that it may compute in, whatever the operands have
    takes_modules: bool = True  # whose parameters are not among the operands
    screen: str = ""  # a cheap mode that has many of its bugs, in which it searches first and shrinks


class Variant(NamedTuple):
    """A less usual way to use a mode, such as with dynamic shapes."""

    words: str  # for a finding's message
    of_layouts: bool = False  # it changes nothing unless an operand is a view
    least_tensors: int = 1
    batched: slice = slice(None)  # of the call's tensors, under vmap
    writes: bool = False  # to the first tensor, before the call. Its values stay as they are


VARIANTS = {
    "": Variant(""),
    "after-contiguous": Variant("it was first given contiguous operands", of_layouts=True),
    "written": Variant("its first operand has just been written to", writes=True),
    "dynamic": Variant("its shapes are dynamic"),
    "decomposed": Variant("it is decomposed"),
    "first": Variant("only the first operand is batched", least_tensors=2, batched=slice(1)),
    "others": Variant("the first operand is not batched", least_tensors=2, batched=slice(1, None)),
    "last": Variant("the batch is the last axis"),
    "one-asked": Variant("only the last operand's gradient is asked for", least_tensors=2),
    "O2": Variant("the level is O2"),
}
COMPILED = "under torch.compile"
MODES = {
    "eager": Mode(share=3),
    "vmap": Mode("under vmap", "loop", "loop over the batch", writes=False, takes_modules=False),
    "jvp": Mode("under forward AD", "eager", "use reverse mode", writes=False, backward=False, derives=True),
    "double-backward": Mode("under double backward", "eager", "differentiate only once", writes=False, derives=True),
    "autocast": Mode("under autocast", "eager", "turn autocast off", writes=False, rounds_to="bfloat16"),
    "fake": Mode(
        "under fake tensors",
        "eager",
        "use real tensors",
        seconds=20,
        backward=False,
        has_values=False,
        takes_modules=False,
    ),
    # In a static graph, Paddle defines an in-place operator as the plain one.
    "static": Mode("under to_static", "eager", share=3, seconds=20, writes=False),
    "export": Mode("under torch.export", "eager", share=2, seconds=30, backward=False, takes_modules=False),
    "compile": Mode(COMPILED, "eager", share=4, seconds=90, screen="decomposed"),
}
# No finding is in one of these.
INNER = {
    "decomposed": Mode(COMPILED, "eager", share=4, seconds=30),
    "loop": Mode(writes=False),
    "cpu": Mode(),
    "numpy": Mode(),
}
EVERY = {**MODES, **INNER}
UNWRAPPED = ("eager", "cpu", "numpy")
COMPILING = ("compile", "decomposed")
TRACED = (*COMPILING, "export", "static")
WITH_SAME_ANSWER = (*TRACED, "vmap", "autocast")
CHECKS_ARGUMENTS = (*TRACED, "fake")  # they must also refuse what eager refuses
DERIVING = ("jvp", "double-backward")
WITH_TWIN = (*WITH_SAME_ANSWER, *DERIVING, "fake")


def twin(program: Program) -> Program:
    """Return the same program in the mode that its own is compared with."""
    mode = EVERY[program.mode].twin
    return program._replace(mode=mode, variant="" if mode == "eager" else program.variant)


def tensors(program: Program) -> list[str]:
    """Return the names of the operands that are tensors, and not Python numbers."""
    return [name for name, each in program.operands.items() if each.dtype not in dtypes.SCALARS]


def paired(program: Program) -> list[str]:
    """Return the operands that have second values, in their own layout: a tangent, or the other half of a batch."""
    if program.mode in ("vmap", "loop"):
        return tensors(program)[VARIANTS[program.variant].batched]
    return program.needing_grad if program.mode == "jvp" else []
