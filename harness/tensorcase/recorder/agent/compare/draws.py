"""The calls that may rightly give other results: random ones, and those whose answer is not unique.

The second side is given the first's results. What is the same in any right answer is still compared.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from ....frameworks.steering import BATCH
from ....model import partings
from ....model.partings import Gap, Remark
from . import agreement
from .agreement import Allowance, Verdict
from .checkpoints import OTHER_DATA
from .context import Context, is_float, terms_of
from .nodes import Mark, Node
from .records import Value
from .reporter import parted_at

OTHER_DRAWS = "This call draws other random numbers on each side, so it could not be compared."
NOT_UNIQUE = "This call has many right answers, and the sides chose different ones. Only a spectrum can be compared."
OTHER_BATCHES = (
    "The loaders give other batches, so the second side got the first's. Their transforms were not compared."
)
SAMPLED = 512  # elements
HAS_A_SPECTRUM = re.compile(r"svd|(sym)?eig(h|vals)?")


def give(context: Context, node: Node, number: int, tensor: Any, mark: Mark, value: Value) -> tuple[Any, bool]:
    """Give a call one of its partner's results. Returns the tensor to go on with, and whether it had another."""
    ours, theirs, dtype = context.steering.values(tensor), context.window.array(value), node.results[number][0]
    array = (
        None if ours is None or theirs is None or is_float(dtype) != is_float(value.dtype) else _fitted(ours, theirs)
    )
    if array is None:
        node.is_unknown = True
        if ours is not None and theirs is not None and ours.shape != theirs.shape and not context.side.is_port:
            gap = Gap(str(list(theirs.shape)), str(list(ours.shape)))
            context.reporter.differs(parted_at(context.side, node)._replace(way=partings.SHAPE, gap=gap))
        return tensor, True
    allowance = context.allowance(
        node.call, dtype, value.dtype, is_one_call=False, terms=terms_of(node.call, ours.size)
    )
    if node.call.kind == "dropout" and not agreement.are_identical(
        ours, array
    ):  # which is frequent, so a sample will do
        verdict = Verdict(gap=Gap("", ""))
        _review(context, node, ours.flat[:SAMPLED], array.flat[:SAMPLED], allowance)
    else:
        verdict = context.judge.verdict(ours, array, allowance)
        if verdict.gap:
            _review(context, node, ours, array, allowance)
    if not verdict.is_identical:
        mark.is_view = context.is_view(node.call, tensor)
    return context.adopt(tensor, mark, value.token, (), None if verdict.is_identical else array), bool(verdict.gap)


def _fitted(ours: Any, theirs: Any) -> Any:
    """Return the first side's array in the second's shape, with its axes in another order if that gives the shape."""
    found = list(agreement.arrangements(theirs, ours.shape, may_permute=not agreement.fit(ours.shape, theirs.shape)))
    return found[min(1, len(found) - 1)][1] if found else None


def _review(context: Context, node: Node, ours: Any, theirs: Any, allowance: Allowance) -> None:
    """Tell what can be said of a call that has given other values."""
    assert node.partner is not None
    call, record, reporter = node.call, node.partner.record, context.reporter
    if call.kind == "tensor":
        reporter.remark(Remark(OTHER_DATA, record.place, call.place, is_obstacle=True))
        return
    if not call.operands:
        if call.kind == BATCH and ours.dtype.kind == "f":
            reporter.remark(Remark(OTHER_BATCHES, record.place, call.place))
        return
    is_as_finite = np.isfinite(ours).all() == np.isfinite(theirs).all()  # no draw makes a NaN
    shared = _invariants(node, ours, theirs) if is_as_finite or call.kind == "dropout" else (ours, theirs)
    gap = context.judge.verdict(shared[0], shared[1], allowance).gap if shared else None
    if gap:
        reporter.differs(parted_at(context.side, node)._replace(gap=gap), node)
    elif call.traits.is_free:
        reporter.remark(Remark(NOT_UNIQUE, record.place, call.place))
    elif not call.traits.is_random:
        reporter.remark(Remark(OTHER_DRAWS, record.place, call.place))


def _invariants(node: Node, ours: Any, theirs: Any) -> tuple[Any, Any] | None:
    """Return what two right answers have in common: the elements that both dropouts kept, or a spectrum's sizes."""
    if node.call.kind == "dropout":
        is_kept = (ours != 0) & (theirs != 0)
        return ours[is_kept], theirs[is_kept]
    if HAS_A_SPECTRUM.fullmatch(node.call.kind) and ours.ndim == len(node.call.operands[0].shape) - 1:
        ours, theirs = np.sort(np.abs(ours), -1), np.sort(np.abs(theirs), -1)
        return ours + ours[..., -1:], theirs + ours[..., -1:]  # a small value is only as exact as the largest
    return None
