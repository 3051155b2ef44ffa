"""Put a call's lines into a mode."""

from __future__ import annotations

import functools
import re
from typing import Sequence

from ..frameworks import Emitter
from ..frameworks.mode_support import WrappedCall
from ..model import modes
from ..model.program import Program
from .spelling import Spelling


def wrapped(
    emitter: Emitter, spelling: Spelling, program: Program, body: Sequence[str], outs: Sequence[str], device: str
) -> list[str]:
    """The lines that define a call as a function, and run that in the program's mode.

    `body` has the call's constants too, since a tracer treats a script's closures and our globals differently.
    """
    settle(emitter.modes[program.mode].settings)
    tensors = list(map(spelling.variable, modes.tensors(program)))
    needing_grad = list(map(spelling.variable, program.needing_grad))
    paired = {each: each + modes.SECOND for each in map(spelling.variable, modes.paired(program))}
    call = WrappedCall([*tensors, *outs], needing_grad, paired, program.variant, device)
    mode = modes.EVERY[program.mode]
    *steps, last = [f"{tensors[0]}.mul_(1)", *body] if modes.VARIANTS[program.variant].writes else body
    function = "\n    ".join([f"def call({call.each()}):", *steps, last.replace("result = ", "return ", 1)])
    lines = [function, *emitter.modes[program.mode].lines(call)]
    written = spelling.target(program)
    if mode.writes and mode.has_values and (written or outs):  # the caller's own tensors must show the write
        lines.append(f"result = {spelling.variable(written) if written else ', '.join(outs)}")
    return lines


@functools.lru_cache(maxsize=None)
def settle(settings: str) -> None:
    """Apply a mode's settings, once in each process."""
    exec(settings, {})


def reason(emitter: Emitter, program: Program, text: str) -> str:
    """The real reason inside an error, since a tracer wraps every error in the same words."""
    patterns = emitter.modes[program.mode].reasons if program.mode in emitter.modes else ()
    return next((found.group(1) for each in patterns for found in re.finditer(each, text)), text)
