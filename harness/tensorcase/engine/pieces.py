"""Whether a long operand gives the same answer as its short pieces, which take other paths through a kernel.

That holds along an axis whose entries are computed apart, as a batch's are. Short calls show whether an axis is one.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import Any, Iterator, Sequence

import numpy as np

from .claims import Claim, against, tolerance_of
from .examination import Examination
from .executor import Run
from .facts import fact
from .tolerance import compare

LONG = 64
PIECE = 16  # entries
MOST_PIECES = 9


def applies(exam: Examination) -> bool:
    """Whether a call is held to its pieces. A user's may treat far positions differently, unless it is elementwise."""
    description, program = exam.subject.spelling.description, exam.program
    if description.numpy or not (exam.policy.treats_positions_alike or "elementwise" in exam.traits):
        return False
    if exam.is_held_to_plain or not exam.packed.accepted or program.kinds - {"negative"}:
        return False
    length = _longest(exam)
    has_positions = any(str(length) in each.domain for each in program.operands.values() if each.usual)
    return length >= (2 if exam.is_singled_out else LONG) and not has_positions


def _longest(exam: Examination) -> int:
    return max((length for each in exam.program.operands.values() for length in each.shape), default=0)


def claims(exam: Examination) -> Iterator[Claim]:
    """The claims that each result is what its pieces give."""
    whole, length = exam.packed, _longest(exam)
    two, other_two, four = (_piece(exam, np.array(entries) % length) for entries in ([0, 1], [2, 3], [0, 1, 2, 3]))
    if not all(each.accepted and each.results == whole.results for each in (two, other_two, four)):
        return
    wanted = {}
    for name in whole.results:
        got, short = whole.values[name], two.values[name]
        if short.ndim == four.values[name].ndim != got.ndim:
            yield fact(
                name, f"has {got.ndim} axes, but should have {short.ndim}", whole, f"{name}.ndim == {short.ndim}"
            )
            return
        axis = _separate_axis(exam, name, two, other_two, four)
        if axis is not None and got.shape == (*short.shape[:axis], length, *short.shape[axis + 1 :]):
            wanted[name] = axis
        elif whole.dtypes.get(name) == "float64":
            yield from _nan_of_its_own(exam, name)
    found = _against_pieces(exam, wanted, ()) if wanted else []
    if any(each.problem for each in found):  # the short calls may have agreed by chance, as on an order to sort by
        beside = _against_pieces(exam, wanted, (0, 1, length - 1))
        if [each.problem for each in beside] != [each.problem for each in found]:
            return
    yield from found


def _nan_of_its_own(exam: Examination, name: str) -> Iterator[Claim]:
    """The claim that no NaN comes of pieces that all give finite answers, even where they are not computed apart."""
    whole, problem = exam.packed, None
    if np.isnan(whole.values[name]).any():
        size, starts = _starts(_longest(exam))
        answers = (_piece(exam, np.arange(start, start + size)).values.get(name, np.nan) for start in starts)
        if size * len(starts) < _longest(exam) or not all(np.isfinite(each).all() for each in answers):
            return
        problem = "holds nan, but should be finite"
    yield fact(name, problem, whole, f"not np.isnan({whole.readings[name]}).any()")


def _starts(length: int) -> tuple[int, Any]:
    """The size of the pieces, and where each starts. The last one ends where the axis does."""
    size = min(PIECE, length - 1)
    return size, np.linspace(0, length - size, min(MOST_PIECES, math.ceil(length / size))).astype(int)


def _against_pieces(exam: Examination, axes: dict[str, int], company: Sequence[int]) -> list[Claim]:
    joined = replace(exam.packed, values=_joined(exam, axes, company), dtypes={})
    return [claim._replace(reference=None) for claim in against(exam.executor, exam.packed, joined)]


def _piece(exam: Examination, entries: Any) -> Run:
    """The call on these entries of each axis that has the longest length."""
    whole, length = exam.packed, _longest(exam)

    def cut(values: Any) -> Any:
        for axis in np.flatnonzero(np.array(values.shape) == length):
            values = values.take(entries, axis)
        return values

    parts = {name: cut(whole.inputs[name]) for name in whole.program.operands}
    operands = {
        name: each._replace(shape=parts[name].shape, like=each.like or each, grad=False)
        for name, each in whole.program.operands.items()
    }

    def given(name: str, _: Any) -> Any:
        return parts[name]

    moves = {name: partial(given, name) for name in operands}
    return exam.executor.run(whole.program._replace(operands=operands), moves)


def _separate_axis(exam: Examination, name: str, two: Run, other_two: Run, four: Run) -> int | None:
    """The axis along which the answers of two entries and two more make up that of all four."""
    first, second, both = (each.values[name] for each in (two, other_two, four))
    grown = [axis for axis, (short, long) in enumerate(zip(first.shape, both.shape)) if short != long]
    if len(grown) != 1 or first.shape != second.shape or first.shape[grown[0]] != 2 or not _varies(both, grown[0]):
        return None
    joined = np.concatenate([first, second], grown[0])
    return None if compare(joined, both, tolerance_of(exam.executor, four, name, four)).problem else grown[0]


def _varies(values: Any, axis: int) -> bool:
    """An answer that is the same for every entry, as rounding may make it, shows nothing."""
    return bool(np.any(values != values.take([0], axis)))


def _joined(exam: Examination, axes: dict[str, int], company: Sequence[int]) -> dict[str, np.ndarray]:
    """The whole's answers, with the parts that pieces give put in. Each is computed after the entries `company`."""
    joined = {name: exam.packed.values[name].copy() for name in axes}
    size, starts = _starts(_longest(exam))
    for start in starts:
        piece = _piece(exam, np.array([*company, *range(start, start + size)]))
        for name, axis in axes.items():
            part = np.moveaxis(joined[name], axis, 0)[start : start + size]
            if name in piece.values and piece.values[name].ndim == part.ndim:
                given = np.moveaxis(piece.values[name], axis, 0)[len(company) :]
                if given.shape == part.shape:
                    part[...] = given
    return joined
