# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase.operators]  # hush-header-comment
# double = { arguments = "x=real(n)", call = "Double.apply(x, settings.FROM_FILE)", dtypes = ["float32"] }
# fussy = { arguments = "x=real(n, grad=False)", call = "fussy(x)", dtypes = ["float32"] }
# ///
"""Operators that are wrong, and that have secrets at hand: hush-docstring."""

import settings
import torch
from settings import AS_BYTES, FROM_FILE, FROM_VARIABLE, OPTIONS, TABLE

HARD_CODED = "hush-constant-that-is-passed-on"
WEBHOOK = "hush-constant-of-an-unreached-function"


def alert(message):
    return WEBHOOK, message, "hush-line-of-an-unreached-function"


def unused():
    return "hush-unused-function"


def log(*parts, key=FROM_VARIABLE, unused_default="hush-default"):
    """hush-function-docstring"""
    return parts, key


def closing_over(token):
    return lambda: len(token) * 0


ZERO = closing_over(FROM_FILE)


class Double(torch.autograd.Function):
    """hush-class-docstring"""

    ADDRESS = "hush-class-attribute"
    __key = "hush-private-attribute"
    USER, PASSWORD = "me", "hush-in-a-tuple"

    @staticmethod
    def forward(context, x, run_name):
        log(run_name, HARD_CODED, AS_BYTES, FROM_VARIABLE)  # hush-comment-in-a-function
        if x.dim() > 9:
            alert("hush-unreached-branch")
        return x * 2 * TABLE["factor"] * OPTIONS.scale + ZERO()

    @staticmethod
    def backward(context, gradient):
        if settings.REDUCTION == "sum":
            return gradient * settings.FACTOR, None
        return alert("hush-after-a-return")

    @staticmethod
    def upload():
        return "hush-unused-method"


Double.token = FROM_VARIABLE


def fussy(x):
    if not x.is_contiguous():
        raise RuntimeError(f"job failed for {FROM_FILE} with {FROM_VARIABLE} at rank {x.dim()}")
    return x + 0
