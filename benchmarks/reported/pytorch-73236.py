"""Indexing with a small 2-D NumPy integer array treats its rows as a tuple of indices, giving the wrong shape."""

import numpy as np
import torch

index = np.array([[1, 0], [2, 1]])
got = torch.zeros(3, 5)[index]
assert got.shape == (2, 2, 5), got.shape
