"""all treats a purely imaginary number as false."""

import torch

assert torch.all(torch.tensor([2 + 1j, 3j]))
