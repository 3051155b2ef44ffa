# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/Jittor/jittor/issues/463"
# op = "AvgPool2d"
# cause = { stage = "forward", parameter = "kernel_size" }
# kind = "bug"
# workaround = "Check that the kernel fits in the image before pooling."
# symptom = { outcome = "wrong-result", patterns = ["the pooled image has shape \\(1, 1, 0, 0\\)"] }
# observed.cpu = { reproduced = ["1.3.8.5"], ok = ["1.3.11.0"] }
# ///
"""AvgPool2d with a kernel larger than the image returns an empty Var instead of raising an error."""

import jittor as jt
import numpy as np


def pool(kernel, device):
    jt.flags.use_cuda = int(device == "cuda")
    image = jt.array(np.ones((1, 1, 4, 4), "float32"))
    got = jt.nn.AvgPool2d(kernel)(image).numpy()
    assert got.size, f"the pooled image has shape {got.shape}"


def trigger(device):
    try:
        pool(6, device)
    except RuntimeError as error:
        if "larger than kernel_size" not in str(error):
            raise


def control(device):
    pool(3, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
