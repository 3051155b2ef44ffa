"""channel_shuffle kills the process with SIGFPE on an empty batch."""

import torch

try:
    torch.nn.ChannelShuffle(2)(torch.zeros(0, 4, 3, 3))
except (RuntimeError, IndexError, ValueError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
