# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/Jittor/jittor/issues/596"
# op = "MaxPool2d"
# cause = { stage = "forward", parameter = "padding" }
# kind = "bug"
# workaround = "Keep the padding smaller than the kernel."
# symptom = { outcome = "wrong-result", patterns = ["pooling ones gave -3\\.40\\d+e\\+38"] }
# observed.cpu = { reproduced = ["1.3.8.5", "1.3.11.0"] }
# ///
"""MaxPool2d accepts padding as wide as its kernel, and a window that holds only padding yields the lowest float32.

Refusing such padding, as PyTorch does, would also be right.
"""

import jittor as jt
import numpy as np


def pool(padding, device):
    jt.flags.use_cuda = int(device == "cuda")
    image = jt.array(np.ones((1, 1, 3, 3), "float32"))
    lowest = jt.nn.MaxPool2d(2, stride=1, padding=padding)(image).numpy().min().item()
    assert lowest == 1, f"pooling ones gave {lowest}"


def trigger(device):
    pool(2, device)


def control(device):
    pool(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
