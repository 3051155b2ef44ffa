"""Autocast leaves float64 alone, so the error names a dtype that no operand has. The caller has a decorator."""

import functools

import numpy as np
import torch


def in_half_precision(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        with torch.autocast("cpu"):
            return function(*arguments, **keywords)

    return wrapper


model = in_half_precision(torch.nn.Linear(6, 3).forward)
rows = np.ones((4, 6))  # planted
model(torch.from_numpy(rows))  # fails
