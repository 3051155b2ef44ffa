"""Answers that hold memory which nothing has written. glibc can fill all that it hands out, which shows them."""

from __future__ import annotations

import ctypes
import textwrap
from typing import Iterator, Sequence

import numpy as np

from .claims import Claim
from .examination import Examination
from .executor import Run
from .tolerance import shown

M_PERTURB = -6
DIRTS = 0xBF, 0xBE  # new memory holds the complement. 0x40 is 3.0 in float32, and 32.5 in float64
_usual = [0]


def make_dirty() -> None:
    """Have all memory filled that is allocated from now on."""
    _usual[0] = DIRTS[0]
    _fill(DIRTS[0])


def _fill(dirt: int) -> None:
    ctypes.CDLL(None).mallopt(M_PERTURB, dirt)


def is_likely(exam: Examination) -> bool:
    """Whether a call may well leave memory unwritten.

    A loop that runs no times writes nothing, and a kernel may take a shortcut at an axis of size 1.
    """
    program = exam.program
    if exam.executor.adapter.device != "cpu" or exam.subject.raised:
        return False
    is_edge = any(size < 2 for each in program.operands.values() for size in each.shape)
    is_plain = not program.strided and not program.kinds and program.dtypes == {"float32"}
    return exam.is_singled_out or (is_edge and is_plain and any(each.size for each in exam.subject.values.values()))


def claims(exam: Examination) -> Iterator[Claim]:
    """The claims that no answer changes with what new memory holds. A third run tells one that is random by design."""
    first, second = (_run(exam, dirt) for dirt in DIRTS)
    for name in [name for name in first.values if name in second.values]:
        one, other, problem = first.values[name], second.values[name], None
        differs = one.shape == other.shape and np.ravel((one != other) & ((one == one) | (other == other)))
        if np.any(differs) and np.array(_run(exam, DIRTS[0]).values.get(name)).tobytes() == one.tobytes():
            at = int(np.argmax(differs))
            problem = f"holds {shown(one.flat[at])} or {shown(other.flat[at])}, by what its memory held before"
        yield Claim(name, problem, first)


def _run(exam: Examination, dirt: int) -> Run:
    _fill(dirt)
    try:
        return exam.executor.run(exam.program)
    finally:
        _fill(_usual[0])


def script(lines: Sequence[str], reading: str) -> list[str]:
    """The lines that run a call on two kinds of dirty memory, and compare its answers."""
    fill = f"ctypes.CDLL(None).mallopt({M_PERTURB}, byte)  # glibc then fills new memory with its complement"
    body = textwrap.indent("\n".join([fill, *lines, f"answers.append({reading})"]), "    ")
    loop = "for byte in {:#x}, {:#x}:".format(*DIRTS)
    return ["import ctypes", "answers = []", f"{loop}\n{body}", "np.testing.assert_array_equal(*answers)"]
