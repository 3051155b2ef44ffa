# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/Jittor/jittor/pull/603"
# op = "dropout"
# cause = { stage = "forward", dtype = "float16" }
# kind = "bug"
# workaround = "Cast the output back to the input's dtype."
# symptom = { outcome = "wrong-result", patterns = ["dropout turned float16 into float32"] }
# observed.cpu = { reproduced = ["1.3.8.5"], ok = ["1.3.11.0"] }
# ///
"""In training, dropout multiplies by an int32 mask and does not cast back, so float16 comes out as float32."""

import jittor as jt


def drop(dtype, device):
    jt.flags.use_cuda = int(device == "cuda")
    got = jt.nn.dropout(jt.ones((4, 4)).cast(dtype), 0.5, is_train=True).numpy()
    assert got.dtype == dtype, f"dropout turned {dtype} into {got.dtype}"
    assert set(got.flat) <= {0, 2}, f"dropout turned ones into {got}"


def trigger(device):
    drop("float16", device)


def control(device):
    drop("float32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
