"""The words by which Paddle's errors and logs are recognised."""

from __future__ import annotations

from ..phrases import Phrases

PHRASES = Phrases(
    overwritten="inplace_version",
    no_derivative="backward can only be called in",
    not_in_mode=r"only (be )?(supported|used|available) (in|for|by) (dygraph|dynamic)|doesn't have any grad ?op"
    r"|(pir\.Value|'Variable)' object has no attribute|is a viewed Tensor in dygraph",
    dtype_module="paddle",
    backward_frame=r"run_partial_grad|paddle\.grad\(",
    crash="FatalError: `",
    passed_on="Blocking queue is killed",
    operator=r"\[operator < ?(\w{1,80}) ?> error\]",
    on_cuda=r"Place\(gpu|\(GPU, ",
    on_cpu=r"Place\(cpu|\(CPU, ",
    gpu_in_use="GPU Compute Capability",
)
