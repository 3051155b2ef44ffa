# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/197867"
# op = "jacfwd"
# workaround = "Give the function a backward too, and take the outer derivative with jacrev."
# symptom = { outcome = "wrong-result", patterns = ["the second derivative is 0.0"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""Forward mode does not differentiate the jvp of a custom autograd.Function, so a second derivative comes out as 0."""

import sys

import torch


class Cube(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(x):
        return x**3

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.save_for_forward(inputs[0])

    @staticmethod
    def jvp(ctx, tangent):
        return 3 * ctx.saved_tensors[0] ** 2 * tangent


def curvature(cube, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    got = torch.func.jacfwd(torch.func.jacfwd(cube))(torch.tensor([2.0], device=device)).item()
    assert got == 12, f"the second derivative is {got}, but should be 12"


def trigger(device):
    curvature(Cube.apply, device)


def control(device):
    curvature(Cube.forward, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
