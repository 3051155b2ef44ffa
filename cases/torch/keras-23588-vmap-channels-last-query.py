# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/keras-team/keras/pull/23588"
# op = "is_contiguous"
# kind = "bug"
# workaround = "Move the channels last with permute, and ask plain is_contiguous() of that."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["querying is_contiguous inside of vmap"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Inside vmap, is_contiguous raises when asked about the channels-last layout, although it answers for the default one."""

import sys

import torch


def ask(is_channels_last, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    batches = torch.ones(2, 1, 4, 5, 3, device=device).permute(0, 1, 4, 2, 3)

    def check(images):
        assert is_channels_last(images), "the images do not count as channels-last"
        return images

    check(batches[0])
    torch.func.vmap(check)(batches)


def trigger(device):
    ask(lambda images: images.is_contiguous(memory_format=torch.channels_last), device)


def control(device):
    ask(lambda images: images.permute(0, 2, 3, 1).is_contiguous(), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
