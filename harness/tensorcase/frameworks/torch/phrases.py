"""The words by which torch's errors and logs are recognised."""

from __future__ import annotations

from ..phrases import Phrases

PHRASES = Phrases(
    overwritten="modified by an inplace",
    no_derivative="does not require grad|ill-defined|implemented only for",
    not_in_mode=r"\bNYI\b|once_differentiable|Dynamic.?(Output)?.?Shape|Cannot access (data|storage)|have storage"
    r"|\bvmap: |tensor subclass|ill-defined",
    internal_error="INTERNAL ASSERT FAILED",
    dtype_module="torch",
    backward_frame=r"autograd\.grad\(",
    passed_on=r"Caught \w+ in (DataLoader|replica|pin memory)|ChildFailedError|ProcessRaisedException",
    on_cuda=r"_cuda\w{0,80}\"|CUDA(Type|Float)|\.cuda\.\w+Tensor",
    on_cpu=r"_cpu\w{0,80}\"|CPU(Type|Float)",
)
