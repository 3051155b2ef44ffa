"""Inside an environment: `opinfo.py CHECKS` compares OpInfo's samples with their non-contiguous form.

It takes the operators that the recorded checks have too. Samples are made inside the timed loop, as a sweep's checks
are. The imports are outside it.
"""

import json
import sys
import time
import warnings

import torch
import torch.fx.experimental.symbolic_shapes
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves


def answers(op, sample):
    torch.manual_seed(0)
    results = [each for each in tree_leaves(op(sample.input, *sample.args, **sample.kwargs)) if torch.is_tensor(each)]
    operands = tree_leaves([sample.input, sample.args, sample.kwargs])
    leaves = [each for each in operands if torch.is_tensor(each) and each.requires_grad]
    flowing = [each for each in results if each.requires_grad]
    if not (leaves and flowing):
        return results
    gradients = torch.autograd.grad(flowing, leaves, [torch.ones_like(each) for each in flowing], allow_unused=True)
    return [*results, *gradients]


def compare(op, sample):
    try:
        torch.testing.assert_close(answers(op, sample.noncontiguous()), answers(op, sample), equal_nan=True)
    except (AssertionError, RuntimeError, TypeError, ValueError):
        return False  # it counts all the same, as a sweep's refused and failed checks do
    return True


warnings.simplefilter("ignore")
with open(sys.argv[1]) as file:
    swept = {name.partition("/")[0] for name in json.load(file)["operators"]}
started = time.process_time()
agreed = [
    compare(op, sample)
    for op in op_db
    if op.name.rpartition(".")[2] in swept and torch.float32 in op.supported_dtypes("cpu")
    for sample in op.sample_inputs("cpu", torch.float32, requires_grad=op.supports_autograd)
]
print(json.dumps({"checks": len(agreed), "agreed": sum(agreed), "seconds": time.process_time() - started}))
