# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/145063"
# op = "_local_scalar_dense"
# workaround = "Call Tensor.item, which checks the number of elements."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"] }
# ///
"""_local_scalar_dense reads the first element of an empty tensor, which kills the process."""

import torch


def read(length, device):
    values = torch.ones(length, device=device)
    try:
        got = torch.ops.aten._local_scalar_dense(values)
    except RuntimeError as error:
        if length or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert [got] == values.tolist(), f"the element is {got}, but should be one of {values.tolist()}"


def trigger(device):
    read(0, device)


def control(device):
    read(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
