"""Failing checks of a layer and a function that have secrets at hand. It prints their messages."""

import os
import sys

import settings

import tensorcase

framework = __import__(sys.argv[1])
Layer = getattr(framework.nn, "Layer", None) or framework.nn.Module
Heads = getattr(framework.nn, "LayerDict", None) or framework.nn.ModuleDict


class Model(Layer):
    def __init__(self, **hparams):
        super().__init__()
        self.hparams, self.token, self.unused_number = hparams, settings.FROM_FILE, 987654321
        self.mode, self.linear = settings.REDUCTION, framework.nn.Linear(4, 200)
        self.heads = Heads({settings.FROM_FILE: framework.nn.ReLU()})

    def extra_repr(self):
        return f"hush-repr {self.token}"

    def forward(self, x, *, key):
        y = self.linear(x) * self.hparams["scale"] + (not x.is_contiguous())
        return y.sum(0) if self.mode == "sum" and key else y


def fussy(x, token=settings.FROM_VARIABLE):
    if not x.is_contiguous():
        raise RuntimeError(f"job failed for {token} and {open(os.environ['MY_FILE']).read()}")  # noqa: SIM115
    return x + 0


model = Model(scale=2, token=settings.FROM_VARIABLE, password="hush-literal-argument")
for function, keywords in (model, {"key": settings.FROM_FILE}), (fussy, {}):
    try:
        tensorcase.check(function, framework.randn([3, 4]), **keywords)
    except AssertionError as error:
        print(error)
