"""The running statistics that a normalisation updates beside its result."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....model.partings import FORWARD, Remark
from . import agreement
from .agreement import Allowance, Verdict
from .calls import STATISTICS
from .context import Context
from .nodes import Node
from .records import Called
from .reporter import parted_at

BIASED = "One framework's running variance follows the biased estimate, and the other's the unbiased, by design."


def hold(context: Context, node: Node, record: Called) -> None:
    """Compare a call's statistics with its partner's, and replace them."""
    steering, call, is_told = context.steering, node.call, False
    for role, position, value in zip(STATISTICS, call.statistics, record.statistics):
        tensor = call.operands[position]
        ours, theirs = steering.values(tensor), context.window.array(value)
        if ours is None or theirs is None or ours.shape != theirs.shape or agreement.are_identical(ours, theirs):
            continue
        data = call.operands[0]
        dtypes = steering.dtype(tensor), value.dtype, steering.dtype(data)
        allowance = Allowance.of(*dtypes, is_same_code=False, terms=agreement.count(data.shape))
        verdict = _verdict(context, data, ours, theirs, allowance, is_variance=role == STATISTICS[1])
        context.reporter.note_level(FORWARD, call.place, verdict.rounding)
        if verdict.gap and not is_told:
            is_told = True
            context.reporter.differs(parted_at(context.side, node, role)._replace(gap=verdict.gap), node)
        steering.overwrite(tensor, theirs)


def _verdict(
    context: Context, data: Any, ours: Any, theirs: Any, allowance: Allowance, *, is_variance: bool
) -> Verdict:
    """Judge a mean or a variance. Either may be all that is left of large terms, or of their squares."""

    def noise(repeats: int) -> Any:
        usual = agreement.length(context.steering.values(data)) / allowance.terms**0.5
        return np.full(ours.shape, allowance.unit * (usual**2 if is_variance else usual))

    verdict = context.judge.verdict(ours, theirs, allowance, None, noise)
    if verdict.gap and is_variance and context.side.is_across_frameworks:
        correction = np.maximum(ours, theirs) / max(1, allowance.terms // ours.size - 1)
        if (np.abs(ours - theirs) <= 1.01 * correction + agreement.NOISE_MARGIN * noise(1)).all():
            context.reporter.remark(Remark(BIASED))
            return Verdict()
    return verdict
