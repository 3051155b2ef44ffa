# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/141203"
# op = "native_batch_norm"
# workaround = "Pass the running mean and variance, or training=True."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["1.2.0", "1.7.1", "2.16.0"] }
# ///
"""In evaluation mode, native_batch_norm reads running statistics that were not given, and kills the process."""

import torch


def normalise(training, device):
    batch = torch.tensor([[2.0], [6.0]], device=device)
    try:
        got = torch.native_batch_norm(batch, None, None, None, None, training, 0.1, 1e-12)[0].flatten().tolist()
    except (RuntimeError, ValueError) as error:
        if training or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [-1, 1], f"the result is {got}, but should be [-1, 1]"


def trigger(device):
    normalise(False, device)


def control(device):
    normalise(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
