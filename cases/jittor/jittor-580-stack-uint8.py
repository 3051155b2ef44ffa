# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/Jittor/jittor/issues/580"
# op = "stack"
# cause = { stage = "forward", dtype = "uint8" }
# kind = "bug"
# workaround = "Cast the Vars to int32 before stacking them."
# symptom = { outcome = "wrong-result", patterns = ["stacked, the pixels are int8 \\[\\[1, -56\\], \\[1, -56\\]\\]"] }
# observed.cpu = { reproduced = ["1.3.11.0"], ok = ["1.3.8.5"] }
# ///
"""stack promotes two uint8 Vars to int8, so values above 127 turn negative."""

import jittor as jt
import numpy as np


def stack(dtype, device):
    jt.flags.use_cuda = int(device == "cuda")
    pixels = jt.array(np.array([1, 200], dtype))
    got = jt.stack([pixels, pixels]).numpy()
    assert got.tolist() == [[1, 200], [1, 200]], f"stacked, the pixels are {got.dtype} {got.tolist()}"


def trigger(device):
    stack("uint8", device)


def control(device):
    stack("int32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
