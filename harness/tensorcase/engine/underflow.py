"""Gradients that underflow in float16."""

from __future__ import annotations

import numpy as np

from ..model.judgement import is_backward
from .examination import Examination

TELLING, LEAST_TELLING = 1000, 16  # a gradient needs so many elements within that factor of its largest


def share(exam: Examination) -> float:
    """The greatest share of a gradient's elements that are 0 only because they have passed through float16."""
    run = exam.subject
    if "float16" not in run.dtypes.values() or not run.gradients:
        return 0.0
    shares = [0.0]
    for name, right in exam.executor.widened(exam.program.plain()).values.items():
        if is_backward(name) and name in run.values and run.values[name].shape == right.shape:
            is_telling = np.abs(right) > np.abs(right).max(initial=0) / TELLING
            if np.count_nonzero(is_telling) >= LEAST_TELLING and np.abs(right).max() < np.finfo("float16").tiny:
                shares.append(float(np.mean(run.values[name][is_telling] == 0)))
    return max(shares)
