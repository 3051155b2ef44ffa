"""The rule "peer": a call beside the same call in another framework.

That two frameworks differ blames neither. The reference decides for a result, and finite differences for a gradient.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator

from ..model import excuses
from ..model.value_kinds import SOME_NONFINITE
from . import conditions, gradients
from .claims import Claim, against
from .examination import Examination
from .freedoms import has_ties
from .packing import unpack
from .results import is_result


def applies(exam: Examination) -> bool:
    """Whether there are answers to compare. A replay has none, and asks finite differences at once."""
    return exam.packed.accepted and (bool(exam.peer) or exam.is_singled_out)


def claims(exam: Examination) -> Iterator[Claim]:
    """The claims about the gradients that differ from the peer's, at values that the rule "differences" leaves out.

    It notes each answer that differs in `exam.differing`. A wrong result is left to the rule "numpy".
    """
    differing = _differing(exam) if exam.peer else [name for name in exam.packed.values if not is_result(name)]
    has_a_reference = conditions.numpy_agrees(exam) and not conditions.freedom_of_a_dtype(exam)
    slopes = list(gradients.claims(exam)) if _has_slopes(exam) and not all(map(is_result, differing)) else []
    judged = {each.target for each in slopes if not each.excuse}
    if has_a_reference and exam.against_numpy:
        judged |= {each.target for each in exam.against_numpy if not each.excuse}
    exam.differing = {name: name in judged for name in differing}
    if not (conditions.has_slopes(exam) and exam.peer):
        yield from (each for each in slopes if each.target in differing and not each.excuse)


def _differing(exam: Examination) -> list[str]:
    """The answers that differ by more than rounding. In half precision, or at a dtype's limits, nearly all would."""
    ours, theirs, program = exam.packed, unpack(exam.peer or {}), exam.program
    if not program.dtypes.isdisjoint(("float16", "bfloat16")) or (
        program.extreme and program.kinds - {*SOME_NONFINITE}
    ):
        return []
    their_results = [name for name in theirs if is_result(name)]
    theirs.update(zip(ours.results, [theirs[name] for name in their_results]))  # one side may add indices
    for name, answer in ours.values.items():  # a framework without tensors of no axes gives one axis
        if name in theirs and answer.size == theirs[name].size == 1:
            theirs[name] = theirs[name].reshape(answer.shape)
    compared = against(exam.executor, ours, replace(ours, values=theirs, dtypes={}))
    found = [each.target for each in compared if (each.problem and not each.slight) or each.excuse == excuses.TIES]
    return found if len(their_results) == len(ours.results) else list(dict.fromkeys([*ours.results[:1], *found]))


def _has_slopes(exam: Examination) -> bool:
    program = exam.program
    if program.extreme or exam.freedom or program.dtypes not in conditions.DIFFERENTIABLE:
        return False
    return "own-gradient" not in exam.traits and not has_ties(exam.packed)
