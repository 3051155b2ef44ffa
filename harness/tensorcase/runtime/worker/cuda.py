"""What CUDA's errors mean, and which GPUs a build has kernels for."""

from __future__ import annotations

import re
from typing import Sequence

# A kernel that went astray, or was launched wrongly. Jittor gives only the name of the error's constant.
FAULT = re.compile(
    r"illegal memory access|unspecified launch failure|misaligned address|illegal instruction|hardware stack error"
    r"|invalid program counter|invalid configuration argument|too many resources requested for launch"
    r"|CUDA error(: |\(1\), )invalid argument|cudaErrorInvalidValue"  # a bad launch, from CUDA 13 on
    r"|cudaError(Illegal|Launch(Failure|OutOfResources)|Misaligned|HardwareStack|InvalidPc|InvalidConfiguration)"
    r"|CU(BLAS|DNN|SOLVER|SPARSE)_STATUS_EXECUTION_FAILED"
)
# A kernel's own check of its operands. Paddle prints one, and then stops as a fault would.
ASSERTION = re.compile(r"device-side assert triggered|cudaErrorAssert|Assertion `.*` failed")
NO_KERNELS = re.compile(
    r"no kernel image|NoKernelImage|invalid device function|Unsupported GPU architecture|STATUS_ARCH_MISMATCH"
)


def runs_on(architectures: Sequence[str], gpu: int) -> bool:
    """Whether a build for these architectures runs on this GPU.

    sm_80 runs on later GPUs of the same major version. The driver compiles compute_90 for any later GPU at all.
    """
    numbers = [(name.startswith("compute"), int(re.sub(r"\D", "", name))) for name in architectures]
    newest = max(number for _, number in numbers)
    has_binary = any(number <= gpu and number // 10 == gpu // 10 for _, number in numbers)
    has_source = any(is_source and number == newest for is_source, number in numbers)
    # An old build's compute_37 takes the driver many minutes, and its libraries still have no kernels.
    return has_binary or (has_source and 80 <= newest <= gpu)
