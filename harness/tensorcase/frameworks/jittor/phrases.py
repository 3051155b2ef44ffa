"""The words by which Jittor's errors and logs are recognised."""

from __future__ import annotations

from ..phrases import Phrases

PHRASES = Phrases(
    backward_frame=r"(jt|core)\.grad\(",
    crash="^Get signal (4|6|7|8|11), exit",
    on_cuda="CUDA enabled",
    gpu_in_use="CUDA enabled",
)
